"""What linked symbols mean as attrwire declarations, for both built and generated classes."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..schema import kinds
from ..schema.kinds import Kind
from ..schema.model import Shape
from ..schema.names import json_name_of
from .defaults import default_value, kind_of
from .descriptor import FeatureSet, FieldDescriptorProto
from .symbols import Pool, Symbol

REPEATED = FieldDescriptorProto.Label.LABEL_REPEATED
REQUIRED = FieldDescriptorProto.Label.LABEL_REQUIRED


class FieldPlan(NamedTuple):
    """A field's annotation, and the keyword arguments of its `field` or `extension` call."""

    shape: Shape
    item: Kind | Symbol
    key: Kind | None
    options: dict[str, Any]


def is_closed(enum: Symbol) -> bool:
    return enum.features["enum_type"] is FeatureSet.EnumType.CLOSED


def has_implicit_presence(field: Symbol) -> bool:
    proto = field.proto
    return (
        field.features["field_presence"] is FeatureSet.FieldPresence.IMPLICIT
        and field.role == "field"
        and proto.label is not REPEATED
        and proto.oneof_index is None
        and kind_of(proto.type).python is not object
    )


def is_required(field: Symbol) -> bool:
    legacy = field.features["field_presence"] is FeatureSet.FieldPresence.LEGACY_REQUIRED
    return legacy or field.proto.label is REQUIRED


def plan_field(pool: Pool, field: Symbol, attribute: str | None = None) -> FieldPlan:
    """Plan a field that is held in `attribute`, or an extension."""
    proto, features = field.proto, field.features
    kind, target = kind_of(proto.type), pool.type_of(field)
    options: dict[str, Any] = {}
    if field.parent and proto.oneof_index is not None and not proto.proto3_optional:
        options["oneof"] = field.parent.proto.oneof_decl[proto.oneof_index].name
    if attribute not in (None, proto.name):
        options["name"] = proto.name
    if attribute is not None and proto.json_name not in (None, json_name_of(proto.name)):
        options["json_name"] = proto.json_name
    key = None
    shape: Shape = "implicit" if has_implicit_presence(field) else "explicit"
    if target is not None and target.is_map_entry:
        key_field, value_field = target.declared("field")
        shape, key = "map", kind_of(key_field.proto.type)
        kind, target = kind_of(value_field.proto.type), pool.type_of(value_field)
    elif proto.label is REPEATED:
        shape = "list"
        by_feature = features["repeated_field_encoding"] is FeatureSet.RepeatedFieldEncoding.PACKED
        if kind.code and not (
            by_feature if field.option("packed") is None else field.option("packed")
        ):
            options["packed"] = False
    if is_required(field):
        options["required"] = True
    if proto.default_value is not None:
        options["default"] = default_value(kind, proto.default_value)
    delimited = features["message_encoding"] is FeatureSet.MessageEncoding.DELIMITED
    if kind is kinds.GROUP or (kind is kinds.MESSAGE and delimited and key is None):
        options["group"] = True
    if (
        kinds.STRING in (kind, key)
        and features["utf8_validation"] is FeatureSet.Utf8Validation.NONE
    ):
        options["verify_utf8"] = False
    return FieldPlan(shape, target or kind, key, options)


def plan_message(message: Symbol) -> dict[str, Any]:
    """The keyword arguments of a message's `@message`."""

    def spans(protos: list[Any]) -> list[int | range]:
        return [p.start if p.end == p.start + 1 else range(p.start, p.end) for p in protos]

    proto = message.proto
    options = {
        "extensions": spans(proto.extension_range),
        "reserved": [*spans(proto.reserved_range), *proto.reserved_name],
        "message_set": message.option("message_set_wire_format"),
    }
    return {name: value for name, value in options.items() if value}


def nested_types(parent: Symbol) -> list[Symbol]:
    """The enums and messages directly inside a file or a message that become classes."""
    return [s for s in parent.children if s.role in ("enum", "message") and not s.is_map_entry]
