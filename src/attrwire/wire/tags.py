"""Tags, wire types, and skipping a value whose type is not known."""

from __future__ import annotations

from ..errors import DecodeError
from ..limits import TOO_DEEP
from .varint import read_length, read_varint

VARINT, FIXED64, LEN, START_GROUP, END_GROUP, FIXED32 = range(6)
MAX_FIELD_NUMBER = 2**29 - 1


def cut_off(end: int) -> DecodeError:
    """The error for a field that does not end by `end`."""
    return DecodeError("a field is cut off by the end of its message", offset=end)


def read_tag(buf: bytes, pos: int) -> tuple[int, int]:
    """Read and check a tag: the field number times 8, plus the wire type."""
    tag, after = read_varint(buf, pos)
    if after - pos > 5:
        raise DecodeError("a tag is longer than 5 bytes", offset=pos)
    if not 0 < tag >> 3 <= MAX_FIELD_NUMBER:
        raise DecodeError(f"invalid field number {tag >> 3}", offset=pos)
    if tag & 7 > FIXED32:
        raise DecodeError(f"invalid wire type {tag & 7}", offset=pos)
    return tag, after


def close_group(buf: bytes, pos: int, number: int) -> int:
    """Step over the tag at `pos`, which must end group `number`."""
    tag, after = read_tag(buf, pos)
    if tag != number << 3 | END_GROUP:
        raise DecodeError(f"group {number} ends with the tag of group {tag >> 3}", offset=pos)
    return after


def skip_value(buf: bytes, pos: int, end: int, tag: int, depth: int) -> int:
    """Check the value after `tag`, and return where it ends. Groups may nest `depth` levels."""
    wire_type = tag & 7
    if wire_type == VARINT:
        pos = pos + 1 if buf[pos] < 128 else read_varint(buf, pos)[1]
    elif wire_type == LEN:
        length, pos = read_length(buf, pos)
        pos += length
    elif wire_type == START_GROUP:
        pos = _skip_group(buf, pos, end, tag >> 3, depth)
    elif wire_type == END_GROUP:
        raise DecodeError(f"group {tag >> 3} ends but never started", offset=pos - 1)
    else:
        pos += 8 if wire_type == FIXED64 else 4
    if pos > end:
        raise cut_off(end)
    return pos


def _skip_group(buf: bytes, pos: int, end: int, number: int, depth: int) -> int:
    open_groups = [number]
    while open_groups:
        if len(open_groups) > depth:
            raise DecodeError(TOO_DEEP, offset=pos)
        if pos >= end:
            raise cut_off(end)
        tag, after = read_tag(buf, pos)
        if tag & 7 == START_GROUP:
            open_groups.append(tag >> 3)
            pos = after
        elif tag & 7 == END_GROUP:
            pos = close_group(buf, pos, open_groups.pop())
        else:
            pos = skip_value(buf, after, end, tag, 0)
    return pos
