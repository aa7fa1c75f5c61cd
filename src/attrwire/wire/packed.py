"""Packed runs of varints.

Short runs are decoded in a loop, and encoded by the generated code. Long ones are handled a chunk
at a time with no Python step per value: each varint is given a fixed-width lane, the chunk is read
as one big integer, and a few masks squeeze out (or spread in) the continuation bits of all lanes
at once.

A `code` is the `struct` letter of the values: `i`, `I`, `q` or `Q`.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from ..errors import DecodeError
from .varint import read_long_varint, read_varint

_CHUNK = 8192
_FEWEST_BYTES = 64
_RANGES = {"i": (2**31, 2**32), "I": (2**32, 2**32), "q": (2**63, 2**64), "Q": (2**64, 2**64)}

_NEGATIVE_TAIL = b"\xff" * 6 + b"\x01"
_TAB_IF_LAST = b"\t" * 128 + b"\0" * 128
_SET_TOP_BIT = bytes(range(128, 256)) * 2
_PAYLOAD_ONLY = bytes(128) + bytes(range(128))


def narrow(value: int, code: str) -> int:
    """Keep the bits of an unsigned value that fit the type, as a C cast does."""
    limit, modulus = _RANGES[code]
    value %= modulus
    return value - modulus if value >= limit else value


def read_narrowed(buf: bytes, pos: int, code: str) -> tuple[int, int]:
    """Read one varint as the type."""
    value, pos = read_varint(buf, pos)
    return value if value < 2**30 else narrow(value, code), pos


def decode_varints(run: bytes, code: str, offset: int) -> Sequence[int]:
    """Decode a whole run, which starts at `offset` in the input."""
    if run and run[-1] > 127:
        raise DecodeError("a packed varint is cut off", offset=offset + len(run))
    if len(run) < _FEWEST_BYTES:
        return _decode_each(run, 0, code, offset)
    values: list[int] = []
    start = 0
    while start < len(run):
        stop = min(start + _CHUNK, len(run))
        while run[stop - 1] > 127 and stop < start + _CHUNK + 11:
            stop += 1
        values += _decode_chunk(run[start:stop], code) or _decode_each(run, start, code, offset)
        start = stop
    return values


def _decode_each(run: bytes, pos: int, code: str, offset: int) -> list[int]:
    values, end = [], len(run)
    while pos < end:
        value = run[pos]
        pos += 1
        if value > 127:
            byte = run[pos]
            pos += 1
            if byte < 128:
                value += byte * 128 - 128
            else:
                try:
                    value, pos = read_long_varint(run, pos, value + byte * 128)
                except DecodeError as error:
                    raise DecodeError(error.reason, offset=offset + pos - 2) from None
                if value >= 2**31:
                    value = narrow(value, code)
        values.append(value)
    return values


def _decode_chunk(chunk: bytes, code: str) -> Sequence[int]:
    """Decode whole varints, or return nothing if one is too long: the loop will say where."""
    if code.islower() and (values := _decode_near_zero(chunk)):
        return values
    tabs = chunk.translate(_TAB_IF_LAST)
    width = 4 if bytes(4) not in tabs else 8 if bytes(8) not in tabs else 16
    if width == 16 and bytes(10) in tabs:
        return ()
    lanes, size = _squeeze(chunk, tabs, width)
    code = "I" if width == 4 else code
    per_lane = width // struct.calcsize(code)
    words = struct.unpack(f"<{size // width * per_lane}{code}", lanes.to_bytes(size, "little"))
    return words[::per_lane]


def _decode_near_zero(chunk: bytes) -> Sequence[int]:
    """Decode small numbers of which some are negative, as padding often is, or return nothing.

    Such a number is three bytes and a fixed tail. Cut to 28 bits, it fits in the narrowest lane.
    """
    short = chunk.replace(_NEGATIVE_TAIL, b"\x7f")
    negatives = (len(chunk) - len(short)) // (len(_NEGATIVE_TAIL) - 1)
    if not negatives or bytes(4) in (tabs := short.translate(_TAB_IF_LAST)):
        return ()
    lanes, size = _squeeze(short, tabs, 4)
    signs = lanes & _repeat(1 << 27, 4, 4)
    # A large positive number can end in that tail too, or can reach the sign bit.
    if not negatives == signs.bit_count() == chunk.translate(_TAB_IF_LAST).count(bytes(9)):
        return ()
    return struct.unpack(f"<{size // 4}i", (lanes | signs * 30).to_bytes(size, "little"))


def _squeeze(chunk: bytes, tabs: bytes, width: int) -> tuple[int, int]:
    """The values of varints of at most `width` bytes, each in a lane, and the size of all lanes."""
    woven = bytearray(2 * len(chunk))
    woven[0::2] = chunk.translate(_SET_TOP_BIT)
    # A varint that fills its lane must lose its tab, which would make an empty lane after it.
    woven[1::2] = tabs.replace(bytes(width - 1) + b"\t", bytes(width))
    padded = woven.translate(None, b"\0").expandtabs(width).translate(_PAYLOAD_ONLY)
    lanes = int.from_bytes(padded, "little")
    for gap, mask in _steps(width):
        low = lanes & mask
        lanes = low | (lanes ^ low) >> gap
    return lanes, len(padded)


@cache
def _steps(width: int) -> list[tuple[int, int]]:
    """For each round that joins neighbouring bit groups: their gap, and the lower ones' mask."""
    return [
        (gap, _repeat(2 ** (7 * gap) - 1, 2 * gap, width)) for gap in (1, 2, 4, 8) if gap < width
    ]


@cache
def _repeat(pattern: int, size: int, width: int) -> int:
    """A mask that repeats a pattern of `size` bytes over a chunk of lanes of `width` bytes."""
    count = (_CHUNK + 16) * width // size
    return int.from_bytes(pattern.to_bytes(size, "little") * count, "little")


def encode_varints(values: list[int], code: str) -> bytes:
    """Encode a list of `int`. Raises `struct.error` for one that is out of range."""
    chunks = (values[start : start + _CHUNK] for start in range(0, len(values), _CHUNK))
    return b"".join([_encode_lanes(chunk, code) for chunk in chunks])


def _encode_lanes(values: list[int], code: str) -> bytes:
    with suppress(ValueError):
        if values[0] < 128 and (small := bytes(values)).isascii():
            return small
    count = len(values)
    for width, unsigned in [(4, "I"), (8, "Q")][: struct.calcsize(code) // 4]:
        with suppress(struct.error):
            lanes = int.from_bytes(struct.pack(f"<{count}{unsigned}", *values), "little")
            if not lanes & _repeat(256**width - 128**width, width, width):
                break
    else:  # Some value takes more bytes as a varint than as a word, so each gets two 64-bit words.
        struct.pack(f"<{count}{code}", *values)  # Only to refuse a value that is out of range.
        words = struct.pack(f"<{count}{'q' if code.islower() else 'Q'}", *values)
        wide = bytearray(16 * count)
        memoryview(wide).cast("Q")[::2] = memoryview(words).cast("Q")
        lanes, width = int.from_bytes(wide, "little"), 16
    for gap, mask in reversed(_steps(width)):
        low = lanes & mask
        lanes = low | (lanes ^ low) << gap
    # A byte continues if any later byte of its lane is not zero.
    within = (1 << 8 * width * count) - 1
    used = (lanes + (_repeat(0x7F, 1, width) & within)) & _repeat(0x80, 1, width)
    for gap, _ in _steps(width):
        used |= used >> 8 * gap & _repeat(256 ** (width - gap) - 1, width, width)
    lanes |= used >> 8 & _repeat(256 ** (width - 1) - 1, width, width)
    # Every zero byte is padding, apart from one for each lane that is all zero.
    parts = lanes.to_bytes(width * count, "little").split(bytes(width))
    return b"\0".join([part.translate(None, b"\0") for part in parts])
