"""Single varints.

Readers take a buffer and a position, and return the value and the position after it. They raise
`IndexError` at the end of the buffer: the caller knows which field was cut off, and names it.
"""

from __future__ import annotations

from functools import cache

from ..errors import DecodeError

UINT64_MAX = 2**64 - 1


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
    """Finish a varint from its third byte. `head` is the first byte plus 128 times the second.

    Bytes are added whole, and their continuation bits are taken off together at the end.
    """
    byte = buf[pos]
    if byte < 128:
        return head - 0x4080 + byte * 2**14, pos + 1
    head += byte * 2**14
    byte = buf[pos + 1]
    if byte < 128:
        return head - 0x204080 + byte * 2**21, pos + 2
    head += byte * 2**21
    byte = buf[pos + 2]
    if byte < 128:
        return head - 0x10204080 + byte * 2**28, pos + 3
    # The upper bytes are summed apart, which keeps both sums to one machine digit for longer.
    high = byte - 128
    head -= 0x10204080
    byte = buf[pos + 3]
    if byte < 128:
        return head + (high + byte * 2**7) * 2**28, pos + 4
    high += byte * 2**7
    byte = buf[pos + 4]
    if byte < 128:
        return head + (high - 0x4000 + byte * 2**14) * 2**28, pos + 5
    high += byte * 2**14
    byte = buf[pos + 5]
    if byte < 128:
        return head + (high - 0x204000 + byte * 2**21) * 2**28, pos + 6
    high += byte * 2**21 - 0x10204000
    byte = buf[pos + 6]
    if byte < 128:
        return head + (high + byte * 2**28) * 2**28, pos + 7
    last = buf[pos + 7]
    if last < 128:
        return head + (high + (byte - 128 + (last & 1) * 128) * 2**28) * 2**28, pos + 8
    raise DecodeError("a varint is longer than 10 bytes", offset=pos - 2)


def read_length(buf: bytes, pos: int) -> tuple[int, int]:
    """Read a length prefix, which takes at most five bytes."""
    length, after = read_varint(buf, pos)
    if after - pos > 5:
        raise DecodeError("a length is longer than 5 bytes", offset=pos)
    return length, after


def encode_varint(value: int) -> bytes:
    """Encode a number from 0 to 2**64 - 1."""
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    out.append(value)
    return bytes(out)


@cache
def varint_tables() -> tuple[list[bytes], list[bytes]]:
    """The encodings of every 14-bit group: when more groups follow, and when it is the last."""
    ends = [bytes([bits]) for bits in range(128)]
    continues = [bytes([bits | 128]) for bits in range(128)]
    more = [low + high for high in continues for low in continues]
    last = ends + [low + high for high in ends[1:] for low in continues]
    return more, last
