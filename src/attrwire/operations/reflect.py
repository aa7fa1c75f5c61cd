"""Questions about a message's type and about what it holds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, overload

from ..base import Message
from ..codec.display import held_fields
from ..codec.encoding import WATCH_FROM, Job, at_root
from ..errors import EncodeError, Error
from ..limits import NO_LIMITS
from ..schema.enums import Enum, EnumSchema
from ..schema.model import Field, Schema
from ..schema.names import suggest
from ..schema.values import check_value, index_step
from ..wire.raw import RawField, decode_fields
from .freeze import is_frozen, require_mutable, thaw
from .merge import put, writable


@overload
def describe(subject: type[Enum]) -> EnumSchema: ...
@overload
def describe(subject: type[Message] | Message) -> Schema: ...
def describe(subject: Any) -> Schema | EnumSchema:
    """The schema of a message class, of a message, or of an enum."""
    if not hasattr(subject, "__schema__"):
        raise TypeError(f"expected a message or an enum, got {subject!r}")
    schema: Schema | EnumSchema = subject.__schema__
    return schema


def which_oneof(m: Message, oneof: str) -> str | None:
    """The attribute name of the member that is set, or `None`."""
    schema = m.__schema__
    if oneof not in schema.oneofs:
        raise Error(f"{schema.full_name} has no oneof {oneof!r}{suggest(oneof, schema.oneofs)}")
    for field in schema.oneofs[oneof]:
        if getattr(m, field.slot) is not None:
            return field.attribute
    return None


def set_fields(m: Message) -> list[tuple[Field, Any]]:
    """The fields and extensions that are set, each with its value, in number order."""
    return sorted(held_fields(m), key=lambda pair: pair[0].number)


def unknown_fields(m: Message) -> list[RawField]:
    """The fields of `m` itself that its class does not declare, in the order in which they came."""
    return decode_fields(bytes(m._unknown), limits=NO_LIMITS)


def byte_size(m: Message) -> int:
    """The length of the encoded message. It costs as much as encoding it."""
    return len(m.to_bytes(partial=True))


def walk(m: Message) -> Iterator[tuple[str, Message]]:
    """Yield `m` and every message inside it, parents first, each with its path from `m`."""
    cycles = Job()
    levels: list[Iterator[tuple[str, Any]]] = [iter([("", m)])]
    while levels:
        for path, part in levels[-1]:
            yield path[1:], part
            try:
                if len(levels) >= WATCH_FROM:
                    cycles.watch(part, len(levels))
                children = [
                    (field, check_value(field, held)) for field, held in _sub_messages(part)
                ]
            except EncodeError as error:
                raise at_root(error.within(path), m) from None
            if children:
                levels.append(_places(path, children))
                break
        else:
            levels.pop()


def _sub_messages(m: Any) -> list[tuple[Field, Any]]:
    """The message-typed fields and extensions of `m` that hold anything, with their values."""
    schema = m.__schema__
    if (fields := schema.derived.get(walk)) is None:
        fields = schema.derived[walk] = [f for f in schema.by_number.values() if f.is_message]
    held = [(f, value) for f in fields if (value := getattr(m, f.slot)) is not None]
    if schema.extension_ranges:
        held += [(e, value) for e, value in m._extensions.items() if e.is_message]
    return held


def _places(path: str, children: list[tuple[Field, Any]]) -> Iterator[tuple[str, Any]]:
    for field, value in children:
        here = path + field.step
        if field.shape == "list":
            yield from ((f"{here}[{index}]", item) for index, item in enumerate(value))
        elif field.shape == "map":
            yield from ((here + index_step(key), item) for key, item in value.items())
        else:
            yield here, value


def missing_required(m: Message) -> list[str]:
    """The paths of the required fields that are unset, at any depth."""
    return [
        f"{path}.{field.name}".removeprefix(".")
        for path, part in walk(m)
        for field in part.__schema__.fields
        if field.required and getattr(part, field.slot) is None
    ]


def discard_unknown(m: Message) -> None:
    """Drop the unknown fields of `m` and of every message inside it."""
    require_mutable(m)
    for _, part in walk(m):
        part._unknown = b""
        for field, value in _sub_messages(part):
            items = value.values() if field.key else value if field.container else [value]
            if any(map(is_frozen, items)):
                _thaw_children(part, field, writable(field, value))


def _thaw_children(m: Any, field: Field, value: Any) -> None:
    if field.container:
        for place in list(value) if field.key else range(len(value)):
            value[place] = thaw(value[place]) if is_frozen(value[place]) else value[place]
    put(m, field, value)
