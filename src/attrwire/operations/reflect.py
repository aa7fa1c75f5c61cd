"""Questions about a message's type and about what it holds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, overload

from ..base import Message
from ..codec.display import held_fields
from ..codec.encoding import UNWATCHED_DEPTH, Job, at_root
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
    pending: list[tuple[str, Any, int]] = [("", m, 1)]
    cycles = Job()
    while pending:
        path, current, depth = pending.pop()
        yield path.removeprefix("."), current
        try:
            cycles.watch(current, depth + UNWATCHED_DEPTH)
            children = [child for pair in set_fields(current) for child in _children(*pair)]
        except EncodeError as error:
            raise at_root(error.within(path), m) from None
        pending += [(path + step, child, depth + 1) for step, child in reversed(children)]


def _children(field: Field, value: Any) -> list[tuple[str, Any]]:
    if not field.is_message:
        return []
    value = check_value(field, value)
    if not field.container:
        return [(field.step, value)]
    places = value.items() if field.key else enumerate(value)
    return [(field.step + index_step(place), item) for place, item in places]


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
        for field, value in held_fields(part):
            if any(is_frozen(child) for _, child in _children(field, value)):
                _thaw_children(part, field, writable(field, value))


def _thaw_children(m: Any, field: Field, value: Any) -> None:
    if field.container:
        for place in list(value) if field.key else range(len(value)):
            value[place] = thaw(value[place]) if is_frozen(value[place]) else value[place]
    put(m, field, value)
