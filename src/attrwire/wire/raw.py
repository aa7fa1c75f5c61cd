"""The raw view of a message: fields by number, with no schema."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..errors import DecodeError
from ..limits import DEFAULT_LIMITS, TOO_BIG, Limits
from .tags import END_GROUP, FIXED64, LEN, START_GROUP, VARINT, cut_off, read_tag, skip_value
from .varint import encode_varint, read_length, read_varint

Span = tuple[int, int]
"""Where some bytes start and stop."""
_FIELD_COST = 160


class RawField(NamedTuple):
    """One field as it stands on the wire."""

    number: int
    wire_type: int
    value: Any
    """An unsigned `int`; `bytes` for `LEN`; a list of `RawField` for `START_GROUP`."""


def scan(
    buf: bytes, pos: int, end: int, depth: int, *, group: bool = False
) -> Iterator[tuple[int, int, int, int]]:
    """Check each field in a span, and yield its tag, its start, its value's start and its end.

    Inside a `group`, stop at the tag that ends it.
    """
    try:
        while pos < end:
            tag, value = read_tag(buf, pos)
            if group and tag & 7 == END_GROUP:
                return
            stop = skip_value(buf, value, end, tag, depth)
            yield tag, pos, value, stop
            pos = stop
    except IndexError:
        raise cut_off(end) from None


def decode_fields(data: bytes, *, limits: Limits = DEFAULT_LIMITS) -> list[RawField]:
    """Split an encoded message into its fields, in order."""
    room = limits.admit(len(data)) // _FIELD_COST
    for _ in scan(data, 0, len(data), limits.max_depth):
        pass
    # All is now known to be well formed, so groups need only be matched up.
    levels: list[list[RawField]] = [[]]
    pos = 0
    while pos < len(data):
        if (room := room - 1) < 0:
            raise DecodeError(TOO_BIG, offset=pos)
        tag, pos = read_varint(data, pos)
        wire_type = tag & 7
        if wire_type == END_GROUP:
            levels.pop()
            continue
        value, pos = _read_value(data, pos, wire_type)
        levels[-1].append(RawField(tag >> 3, wire_type, value))
        if wire_type == START_GROUP:
            levels.append(value)
    return levels[0]


def _read_value(data: bytes, pos: int, wire_type: int) -> tuple[Any, int]:
    if wire_type == VARINT:
        return read_varint(data, pos)
    if wire_type == START_GROUP:
        return [], pos
    if wire_type == LEN:
        length, pos = read_length(data, pos)
        return bytes(data[pos : pos + length]), pos + length
    stop = pos + (8 if wire_type == FIXED64 else 4)
    return int.from_bytes(data[pos:stop], "little"), stop


def encode_fields(fields: Iterable[RawField]) -> bytes:
    """The inverse of `decode_fields`."""
    out = bytearray()
    for number, wire_type, value in fields:
        out += encode_varint(number << 3 | wire_type)
        if wire_type == VARINT:
            out += encode_varint(value)
        elif wire_type == LEN:
            out += encode_varint(len(value)) + value
        elif wire_type == START_GROUP:
            out += encode_fields(value) + encode_varint(number << 3 | END_GROUP)
        else:
            out += value.to_bytes(8 if wire_type == FIXED64 else 4, "little")
    return bytes(out)


def split_field(
    buf: bytes, span: Span, number: int, batch: int, depth: int
) -> tuple[list[Span], list[Span]]:
    """Find one length-delimited field among the others of a message, without decoding either.

    The first list has the span of each of its payloads or, if `batch` is not 0, spans of about
    that many bytes of whole neighbouring occurrences. The second has the spans of all else.
    """
    wanted = number << 3 | LEN
    found: list[Span] = []
    others: list[Span] = []
    pos, end = span
    try:
        while pos < end:
            start = pos
            if batch and wanted < 128:  # Short occurrences, such as events, in a tight loop.
                limit = min(end - 129, pos + batch)
                while pos < limit and buf[pos] == wanted and buf[pos + 1] < 128:
                    pos += buf[pos + 1] + 2
            tag = wanted
            if pos == start:
                tag, value = read_tag(buf, pos)
                pos = skip_value(buf, value, end, tag, depth)
            spans = found if tag == wanted else others
            if tag == wanted and not batch:
                found.append((read_length(buf, value)[1], pos))
            elif (
                spans and spans[-1][1] == start and (spans is others or pos - spans[-1][0] <= batch)
            ):
                spans[-1] = spans[-1][0], pos
            else:
                spans.append((start, pos))
    except IndexError:
        raise cut_off(end) from None
    return found, others
