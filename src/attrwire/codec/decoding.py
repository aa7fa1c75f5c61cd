"""What generated decoders call for their rare paths: unknown fields, odd forms and errors."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NoReturn

from ..errors import DecodeError
from ..limits import TOO_BIG
from ..registry import Registry
from ..schema import kinds
from ..schema.enums import Enum
from ..schema.model import Cell, Field, Schema
from ..schema.values import index_step
from ..wire.packed import decode_varints, narrow
from ..wire.tags import END_GROUP, LEN, cut_off, read_tag, skip_value
from ..wire.varint import encode_varint
from .encoder import encode_cell

ITEM_COST: dict[type, int] = {bool: 8, int: 40, float: 32, str: 64, bytes: 48, object: 0}
"""The memory of one value and the reference to it, payload aside. A message charges for itself."""
UNNAMED_MEMBER_COST = 400

UNPACK = {code: struct.Struct("<" + code).unpack_from for code in "dfiIqQ"}


class Job:
    """The state that one top-level decode shares among its messages."""

    __slots__ = ("memory", "registry")
    memory: int
    """What is left of `max_memory`."""
    registry: Registry | None


class _OverrunError(Exception):
    """The value that was just stored ends after its message does."""


FAULTS = (DecodeError, IndexError, UnicodeDecodeError, struct.error, _OverrunError)


def overrun() -> NoReturn:
    raise _OverrunError


def entry_cost(field: Field) -> int:
    """The memory of one entry of a map."""
    return 56 + sum(ITEM_COST[part.kind.python] for part in field.entry.fields)


def full_size(schema: Schema) -> int:
    """The memory of an instance with every single scalar set, payloads aside."""
    costs: dict[object, int] = {}
    for field in schema.fields:
        if not field.container and not field.type:
            holder = field.oneof or field.number
            costs[holder] = max(costs.get(holder, 0), ITEM_COST[field.kind.python] - 8)
    return schema.empty_size + sum(costs.values())


def dispatch_key(tag: int) -> int:
    """What a decoder compares for a tag: its first byte, plus 128 times the second if it has two.

    That sum never reaches the keys of longer tags, which `read_others` supplies.
    """
    return tag if tag < 2**7 else tag + 2**7 if tag < 2**14 else tag + 2**15


class Tags:
    """The tags that one decoder knows, and what it does about all others."""

    def __init__(self, schema: Schema, *, group: bool, read_extension: Callable[..., bool]) -> None:
        self.fields: dict[int, Field] = {}
        """By dispatch key."""
        self._sizes: dict[int, int] = {}
        self._group = group
        self._read_extension = read_extension if schema.extension_ranges else None
        for field in schema.fields:
            wire_types = {LEN} if field.shape == "map" else {field.kind.wire_type}
            if field.shape == "list" and field.kind.code:
                wire_types.add(LEN)
            for tag in (field.number << 3 | wire_type for wire_type in wire_types):
                self.fields[dispatch_key(tag)] = field
                self._sizes[tag] = len(encode_varint(tag))

    def read_others(
        self, buf: bytes, pos: int, end: int, depth: int, job: Job, m: Any
    ) -> tuple[int, int]:
        """Read up to the next known tag, and return its key and position, or 0 if none follows.

        For a padded tag, the position is where it would start if it were not padded.
        """
        sizes, start, key = self._sizes, pos, 0
        read_extension = self._read_extension if job.registry is not None else None
        while pos < end:
            tag, after = buf[pos], pos + 1
            if not 7 < tag < 128 or tag & 7 > 5:
                tag, after = read_tag(buf, pos)
            if tag in sizes:
                key = dispatch_key(tag)
                break
            if self._group and tag & 7 == END_GROUP:
                break
            stop = skip_value(buf, after, end, tag, depth)
            if read_extension:
                keep_unknown(m, buf[start:pos])
                start = stop if read_extension(buf, pos, stop, tag, depth, job, m) else pos
            pos = stop
        else:
            if self._group or pos > end:
                raise cut_off(end)
        keep_unknown(m, buf[start:pos])
        return key, after - sizes[tag] if key else pos

    def locate(self, fault: Exception, key: int, m: Any, pos: int, end: int) -> DecodeError:
        """Turn any fault in the field with this key into a `DecodeError` that names it."""
        if pos <= end and isinstance(fault, DecodeError):
            error = fault
        elif pos <= end and isinstance(fault, UnicodeDecodeError):
            error = DecodeError("invalid UTF-8", offset=pos - len(fault.object) + fault.start)
        else:
            error = cut_off(end)
        field = self.fields.get(key)
        if field is None:
            return error
        if field.shape == "list" and key & 7 == field.kind.wire_type:
            stored = isinstance(fault, _OverrunError)
            error.within(index_step(max(0, len(getattr(m, field.slot)) - stored)))
        return error.within(field.step)


def keep_unknown(m: Any, data: bytes | bytearray) -> None:
    """Append to a message's unknown fields, in amortised constant time."""
    if type(m._unknown) is bytearray:
        m._unknown += data
    elif m._unknown:
        m._unknown = bytearray(m._unknown) + data
    else:
        m._unknown = bytes(data)


def unnamed_member(cls: type[Enum], number: int, pos: int, job: Job) -> Enum:
    """The value of an open enum for a number that has no name."""
    job.memory -= UNNAMED_MEMBER_COST
    if job.memory < 0:
        raise DecodeError(TOO_BIG, offset=pos)
    return cls(number)


def unpack_run(run: bytes, code: str, end: int) -> tuple[Any, ...]:
    """Decode a packed run of fixed-width numbers."""
    count, rest = divmod(len(run), 4 if code in "fiI" else 8)
    if rest:
        raise DecodeError("a packed number is cut off", offset=end)
    return struct.unpack(f"<{count}{code}", run)


def read_converted_run(run: bytes, field: Field, start: int, job: Job, m: Any) -> Sequence[Any]:
    """Decode a packed run of varints that are bools, zigzag numbers or enums."""
    kind = field.kind
    if kind.zigzag:
        return [v >> 1 ^ -(v & 1) for v in decode_varints(run, kind.code.upper(), start)]
    if kind is kinds.BOOL:
        return list(map(bool, run if run.isascii() else decode_varints(run, kind.code, start)))
    numbers = run if run.isascii() else decode_varints(run, kind.code, start)
    members = field.type.__schema__.by_number
    with suppress(KeyError):
        return [members[number] for number in numbers]
    if not field.type.__schema__.closed:
        made = lru_cache(lambda number: unnamed_member(field.type, number, start, job))
        return [members[number] if number in members else made(number) for number in numbers]
    tag = encode_varint(field.number << 3)
    for wide in decode_varints(run, "Q", start):
        if narrow(wide, kind.code) not in members:
            keep_unknown(m, tag + encode_varint(wide))
    return [members[number] for number in numbers if number in members]


def read_entry(cell: Cell, field: Field, job: Job, m: Any) -> None:
    """Store a decoded map entry. As in upb, one with unknown fields becomes unknown as a whole."""
    if cell._unknown:
        entry = encode_cell(field.entry, cell)
        keep_unknown(m, encode_varint(field.number << 3 | LEN) + encode_varint(len(entry)) + entry)
        return
    value = field.default if cell.value is None else cell.value
    if value is None:
        job.memory -= field.type.__schema__.empty_size
        value = field.type()
    getattr(m, field.slot)[cell.key] = value
