"""Which well-known types there are, and how the readable formats recognise them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ..base import Message
from ..errors import DecodeError
from ..limits import DEFAULT_LIMITS
from ..operations.reflect import discard_unknown, unknown_fields, walk
from ..registry import Registry
from ..schema.model import Schema, schemas_inside
from . import api, field_mask, packed, struct, time, wrappers

WRAPPERS: list[type] = [
    wrappers.DoubleValue,
    wrappers.FloatValue,
    wrappers.Int64Value,
    wrappers.UInt64Value,
    wrappers.Int32Value,
    wrappers.UInt32Value,
    wrappers.BoolValue,
    wrappers.StringValue,
    wrappers.BytesValue,
]

FILES: dict[str, list[type]] = {
    "google/protobuf/any.proto": [packed.Any],
    "google/protobuf/api.proto": [api.Api, api.Method, api.Mixin],
    "google/protobuf/duration.proto": [time.Duration],
    "google/protobuf/empty.proto": [wrappers.Empty],
    "google/protobuf/field_mask.proto": [field_mask.FieldMask],
    "google/protobuf/source_context.proto": [api.SourceContext],
    "google/protobuf/struct.proto": [
        struct.Struct,
        struct.Value,
        struct.ListValue,
        struct.NullValue,
    ],
    "google/protobuf/timestamp.proto": [time.Timestamp],
    "google/protobuf/type.proto": [
        api.Type,
        api.Field,
        api.Enum,
        api.EnumValue,
        api.Option,
        api.Syntax,
    ],
    "google/protobuf/wrappers.proto": WRAPPERS,
}

registry = Registry(*(cls for classes in FILES.values() for cls in classes))
"""Every well-known type."""


def well_known_class(schema: Schema) -> type[Message] | None:
    """Our class for the well-known type that `schema` describes, whoever declared that schema."""
    cls: type[Message] | None = registry.get(schema.full_name)
    if cls is None or not issubclass(cls, Message):
        return None
    ours, theirs = (
        [(f.number, f.attribute, f.kind, f.shape) for f in side.by_number.values()]
        for side in (cls.__schema__, schema)
    )
    return cls if ours == theirs else None


def class_for_url(type_url: str, given: Registry | None, root: Schema) -> type[Message] | None:
    """The class that an `Any` names: one that is given, well known, or used by the root message."""
    found = packed.find_class(type_url, given) or packed.find_class(type_url, registry)
    return found or packed.find_class(type_url, _used_by(root))


def _used_by(root: Schema) -> Registry:
    if _used_by not in root.derived:
        used = Registry()
        for schema in *schemas_inside(root), root:
            used.defer(schema.full_name, partial(getattr, schema, "cls"))
        root.derived[_used_by] = used
    found: Registry = root.derived[_used_by]
    return found


def _unpacked(part: Message, given: Registry | None, root: Schema, depth: int) -> Message | None:
    """The message inside an `Any`, if text and JSON could expand it."""
    if isinstance(part, packed.Any) and depth < DEFAULT_LIMITS.max_depth:
        cls = class_for_url(part.type_url, given, root)
        with suppress(DecodeError):
            return cls.from_bytes(part.value, registry=given) if cls else None
    return None


def unknown_places(m: Message, given: Registry | None) -> Iterator[str]:
    """Describe each group of unknown fields, those inside an `Any` too."""
    pending = [(m.__schema__.full_name, m, 0)]
    while pending:
        root, outer, depth = pending.pop()
        for path, part in walk(outer):
            where = f"{root}.{path}" if path else root
            if part._unknown:
                numbers = sorted({field.number for field in unknown_fields(part)})
                shown = ", ".join(map(str, numbers[:20]))
                yield f"field{'s' * (len(numbers) > 1)} {shown} of {where}"
            if inner := _unpacked(part, given, m.__schema__, depth):
                pending.append((where, inner, depth + 1))


def drop_unknown(m: Message, given: Registry | None, root: Schema, depth: int = 0) -> None:
    """Drop all that `unknown_places` finds."""
    discard_unknown(m)
    for _, part in walk(m):
        if isinstance(part, packed.Any) and (inner := _unpacked(part, given, root, depth)):
            drop_unknown(inner, given, root, depth + 1)
            part.value = inner.to_bytes(partial=True)
