"""Single varints.

Readers take a buffer and a position, and return the value and the position after it. They raise
`IndexError` at the end of the buffer: the caller knows which field was cut off, and names it.
"""

from __future__ import annotations

from functools import cache

from ..errors import DecodeError

UINT64_MAX = 2**64 - 1
_ONE_BYTE = [bytes([bits]) for bits in range(128)]

# What a byte is worth at each place: a look-up is quicker than a mask and a shift. The third place
# also takes off the continuation bits of the first two bytes, which readers add whole.
PLACE_3, PLACE_4, _PLACE_5, *_LATER_PLACES = (
    [(bits << shift & UINT64_MAX) - (shift == 14) * 0x4080 for bits in range(128)] * 2
    for shift in range(14, 64, 7)
)


def read_varint(buf: bytes, pos: int) -> tuple[int, int]:
    """Read up to ten bytes. Bits past the 64th are dropped."""
    first = buf[pos]
    if first < 128:
        return first, pos + 1
    second = buf[pos + 1]
    if second < 128:
        return first - 128 + second * 128, pos + 2
    return read_long_varint(buf, pos + 2, first + second * 128)


def read_long_varint(buf: bytes, pos: int, head: int) -> tuple[int, int]:
    """Finish a varint from its third byte. `head` is the first byte plus 128 times the second."""
    third = buf[pos]
    if third < 128:
        return head + PLACE_3[third], pos + 1
    byte = buf[pos + 1]
    value = head + PLACE_3[third] + PLACE_4[byte]
    if byte < 128:
        return value, pos + 2
    byte = buf[pos + 2]
    value += _PLACE_5[byte]
    if byte < 128:
        return value, pos + 3
    pos += 3
    for place in _LATER_PLACES:
        byte = buf[pos]
        value += place[byte]
        pos += 1
        if byte < 128:
            return value, pos
    raise DecodeError("a varint is longer than 10 bytes", offset=pos - 10)


def read_length(buf: bytes, pos: int) -> tuple[int, int]:
    """Read a length prefix, which takes at most five bytes."""
    if (first := buf[pos]) > 127 and (second := buf[pos + 1]) < 128:
        return first - 128 + second * 128, pos + 2
    length, after = read_varint(buf, pos)
    if after - pos > 5:
        raise DecodeError("a length is longer than 5 bytes", offset=pos)
    return length, after


def encode_varint(value: int) -> bytes:
    """Encode a number from 0 to 2**64 - 1."""
    if value < 128:
        return _ONE_BYTE[value]
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    out.append(value)
    return b"" + out


@cache
def varint_tables() -> tuple[list[bytes], list[bytes]]:
    """The encodings of every 14-bit group: when more groups follow, and when it is the last."""
    continues = [bytes([bits | 128]) for bits in range(128)]
    more = [low + high for high in continues for low in continues]
    last = _ONE_BYTE + [low + high for high in _ONE_BYTE[1:] for low in continues]
    return more, last
