"""What a message looks like in JSON: the names of its fields, or a well-known type's own form.

To be read, each such form is first turned into the members that an ordinary object would have had.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .. import wellknown
from ..schema.model import Schema
from ..wellknown import catalog
from . import strings
from .scalars import Members, Number, unexpected


def _only(name: str) -> Callable[[Any], dict[str, Any]]:
    def members(data: Any) -> dict[str, Any]:
        if data is None:
            raise unexpected("a value", data)
        return {name: data}

    return members


def _value(data: Any) -> dict[str, Any]:
    if data is None or isinstance(data, bool):
        return {"null_value" if data is None else "bool_value": data}
    if isinstance(data, (Number, int, float)):
        return {"number_value": data}
    if isinstance(data, str):
        return {"string_value": data}
    is_array = isinstance(data, (list, tuple)) and type(data) is not Members
    return {"list_value" if is_array else "struct_value": data}


TO_MEMBERS: dict[type | None, Callable[[Any], dict[str, Any]]] = {
    **dict.fromkeys(catalog.WRAPPERS, _only("value")),
    wellknown.Struct: _only("fields"),
    wellknown.ListValue: _only("values"),
    wellknown.Value: _value,
    wellknown.Duration: strings.read_duration,
    wellknown.Timestamp: strings.read_timestamp,
    wellknown.FieldMask: strings.read_field_mask,
}


def has_own_form(schema: Schema) -> bool:
    """Whether `schema` is one of these types, or `Any`."""
    known = catalog.well_known_class(schema)
    return known in TO_MEMBERS or known is wellknown.Any


def field_indexes(schema: Schema) -> dict[str, int]:
    """The index of the field that goes by each name."""
    json_names = {field.json_name: index for index, field in enumerate(schema.fields)}
    proto_names = {field.name: index for index, field in enumerate(schema.fields)}
    # JSON names win, unless some are shared: then only proto names can have been written.
    unique = len(json_names) == len(proto_names)
    return proto_names | json_names if unique else json_names | proto_names
