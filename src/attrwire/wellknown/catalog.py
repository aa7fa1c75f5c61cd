"""Which well-known types there are, and how the readable formats recognise them."""

from __future__ import annotations

from ..base import Message
from ..registry import Registry
from ..schema.model import Schema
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


def class_for_url(type_url: str, given: Registry | None) -> type[Message] | None:
    """The class that an `Any` names: from the registry given, or else a well-known one."""
    return packed.find_class(type_url, given) or packed.find_class(type_url, registry)
