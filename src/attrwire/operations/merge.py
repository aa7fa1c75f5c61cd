"""Protobuf merge: set values overwrite, lists append, sub-messages merge, map entries replace."""

from __future__ import annotations

from collections.abc import Iterator
from math import copysign
from typing import TYPE_CHECKING, Any

from ..base import Message, deep_copy, explain
from ..codec import decoding
from ..codec.decoder import DECODER, EXTENSION_READER
from ..codec.display import held_fields
from ..codec.methods import copy_expression
from ..codec.source import Function, Generator, Source
from ..errors import EncodeError
from ..limits import DEFAULT_LIMITS, NO_LIMITS, Limits
from ..registry import Registry
from ..schema.model import Cell, Extension, Field, Schema, schemas_inside
from ..schema.values import check_value
from .freeze import is_frozen, require_mutable

if TYPE_CHECKING:
    from typing_extensions import Buffer


def merge(
    target: Message,
    source: Message | Buffer,
    *,
    registry: Registry | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> None:
    """Merge a message of the same type, or its bytes, into `target`, sharing nothing mutable.

    `registry` and `limits` apply to bytes. Bytes that do not decode leave `target` as it was.
    """
    schema = target.__schema__
    if type(target) is not schema.cls:
        require_mutable(target)
    try:
        if not isinstance(source, Message):
            _merge_bytes(target, source, registry, limits)
        elif source.__schema__ is schema:
            (schema.derived.get(_merger_for) or _merger_for(schema))(target, source)
        else:
            raise TypeError(f"cannot merge a {source.__schema__.full_name} into {schema.full_name}")
    except (EncodeError, RecursionError) as fault:
        raise explain(fault, source if isinstance(source, Message) else target) from None


def _merger_for(schema: Schema) -> Function:
    """Where one message may lie inside the other, the source is copied before anything changes."""
    merger = _MERGER(schema)

    def merge_copy(target: Message, source: Message) -> None:
        merger(target, deep_copy(source))

    inside = schemas_inside(schema)
    may_overlap = schema in inside or any(each.extension_ranges for each in (schema, *inside))
    chosen = schema.derived[_merger_for] = merge_copy if may_overlap else merger
    return chosen


def _merge_bytes(
    target: Message, source: Buffer, registry: Registry | None, limits: Limits
) -> None:
    # Bytes can say more than a message can (a zero that overwrites), so they are decoded into the
    # target itself, once a trial has shown that they are sound and which parts they touch.
    # Extensions that the target has decoded are decoded from the bytes too, so that order holds.
    while True:
        trial = target.__schema__.cls.from_bytes(source, registry=registry, limits=limits)
        held = {e for part in _open_up(target, trial) for e in part._extensions}
        if not (missing := [e for e in held if registry is None or e.full_name not in registry]):
            break
        registry = Registry(Registry(*missing), *filter(None, [registry]))
    data = source if type(source) is bytes else memoryview(source).tobytes()
    job = decoding.Job()
    job.memory, job.registry = NO_LIMITS.admit(0), registry
    DECODER(target.__schema__)(data, 0, len(data), limits.max_depth, job, target)


def _open_up(target: Any, trial: Any) -> Iterator[Any]:
    """Ready each part of `target` that `trial` sets for a decoder. Yield the extendable ones."""
    if target.__schema__.extension_ranges:
        _absorb(target, trial)
        yield target
    for field, incoming in held_fields(trial):
        extension = isinstance(field, Extension)
        value = target._extensions.get(field) if extension else getattr(target, field.slot)
        if value is not None and (field.container or field.is_message):
            value = writable(field, value)
            put(target, field, value)
            if not field.container:
                yield from _open_up(value, incoming)


def put(m: Any, field: Field, value: Any) -> None:
    """Replace the value of a field or an extension that is already set."""
    if isinstance(field, Extension):
        m._extensions[field] = value
    else:
        setattr(m, field.slot, value)


def writable(field: Field, value: Any) -> Any:
    """A field's list, map or sub-message, or a mutable copy of it if it cannot be changed."""
    if type(value) is (list if field.shape == "list" else dict if field.key else field.type):
        return value
    value = check_value(field, value)
    return deep_copy(value) if not field.container and is_frozen(value) else value


def _absorb(m: Any, other: Any) -> None:
    """Have `m` decode, from its unknown fields, each extension that only `other` holds."""
    for extension in other._extensions.keys() - m._extensions.keys() if m._unknown else ():
        EXTENSION_READER.absorb(m, extension)


def _merge_extensions(target: Any, source: Any) -> None:
    """`source` is a copy, since a message with extensions may hold itself."""
    _absorb(target, source)
    _absorb(source, target)
    for extension, value in source._extensions.items():
        cell = Cell(target._extensions.get(extension, extension.unset()))
        _MERGER(extension.cell)(cell, Cell(value))
        target._extensions[extension] = cell.value


def _write_merger(source: Source, schema: Schema) -> None:
    with source.block("def merge(target, source, depth=0, job=None)"):
        for field in schema.fields:
            source.add(f"v = source.{field.slot}")
            if field.container:
                _merge_container(source, field)
            elif field.is_message:
                _merge_message(source, field)
            else:
                test = "v is not None" if field.shape == "explicit" else "v"
                if field.shape == "implicit" and field.kind.python is float:
                    test += (
                        f" or v is not {source.zero(field)} and {source.bind(copysign)}(1.0, v) < 0"
                    )
                value = copy_expression(source, field, "v")
                source.add(f"if {test}:", f"    target.{field.attribute} = {value}")
        if schema.extension_ranges:
            source.add(f"{source.bind(_merge_extensions)}(target, source)")
        with source.block("if source._unknown"):
            source.add(f"{source.bind(decoding.keep_unknown)}(target, bytes(source._unknown))")


def _load_writable(source: Source, field: Field, expected: str) -> None:
    with source.block(f"if type(held) is not {expected}"):
        source.add(
            f"held = target.{field.slot} = {source.bind(writable)}({source.field(field)}, held)"
        )


def _merge_container(source: Source, field: Field) -> None:
    with source.block(f"if type(v) is not {field.container} or v"):
        source.add(f"held = target.{field.slot}")
        _load_writable(source, field, str(field.container))
        source.add(f"held {'|=' if field.key else '+='} {copy_expression(source, field, 'v')}")


def _merge_message(source: Source, field: Field) -> None:
    with source.block("if v is not None"):
        source.add(f"held = target.{field.slot}", "if held is None:")
        source.add(f"    target.{field.attribute} = {copy_expression(source, field, 'v')}")
        with source.block("else"):
            _load_writable(source, field, source.type(field))
            source.add(f"if type(v) is not {source.type(field)}:")
            source.add(f"    {source.bind(check_value)}({source.field(field)}, v)")
            source.add(f"{source.link(_MERGER, field.type.__schema__)}(held, v)")


_MERGER = Generator("merge", _write_merger)
