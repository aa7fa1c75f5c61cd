"""Reading ProtoJSON. The standard library parses the syntax; this gives it the schema's meaning."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any, NoReturn

from .. import wellknown
from ..base import M
from ..codec.readable import Reader, error_at, read_root
from ..errors import DecodeError
from ..limits import DEFAULT_LIMITS, TOO_DEEP, Limits
from ..registry import Registry
from ..schema import kinds
from ..schema.model import Extension, Field, Schema
from ..schema.names import suggest
from ..schema.values import index_step
from ..wellknown import catalog
from . import scalars, strings
from .scalars import READERS, Members, Number, items_of, members_of, read_string

_Convert = Callable[["_Reader", Any, int], Any]
"""Takes a JSON value and the levels allowed below its message. `None` means that it is ignored."""


def loads(
    cls: type[M],
    text: str | bytes,
    *,
    registry: Registry | None = None,
    ignore_unknown: bool = False,
    limits: Limits = DEFAULT_LIMITS,
) -> M:
    """Parse ProtoJSON, from a string or from UTF-8. The options are `from_dict`'s."""
    reader = _Reader(cls.__schema__, registry, ignore_unknown, limits)

    def read() -> Any:
        return reader.message(cls.__schema__, _parse(reader.admit(text, ",[{:")), limits.max_depth)

    m: M = read_root(cls, read)
    return m


def from_dict(
    cls: type[M],
    data: Any,
    *,
    registry: Registry | None = None,
    ignore_unknown: bool = False,
    limits: Limits = DEFAULT_LIMITS,
) -> M:
    """Build a message from plain JSON data. Fields go by their JSON names or their proto names.

    `registry` supplies extensions and the types inside `Any`. `ignore_unknown` skips field names
    and enum value names that the schema lacks.
    """
    reader = _Reader(cls.__schema__, registry, ignore_unknown, limits)
    m: M = read_root(cls, lambda: reader.message(cls.__schema__, data, limits.max_depth))
    return m


class _BareConstantError(Exception):
    """`NaN` or `Infinity` stands without quotes."""


def _refuse_constant(_: str) -> NoReturn:
    raise _BareConstantError


_DECODER = json.JSONDecoder(
    object_pairs_hook=Members, parse_int=Number, parse_float=Number, parse_constant=_refuse_constant
)


def _parse(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        reason = (
            error.msg.removesuffix(" at").removesuffix(" starting").replace("Expecting", "expected")
        )
        raise error_at(text, error.pos, reason[0].lower() + reason[1:]) from None
    except _BareConstantError:
        words = re.finditer(r'"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity)', text)
        found = next(word for word in words if word[1])
        raise error_at(text, found.start(), f"expected {found[1]} in quotes") from None
    except RecursionError:
        raise DecodeError(TOO_DEEP) from None


class _Plan:
    """How to read one schema."""

    def __init__(self, schema: Schema) -> None:
        known = catalog.well_known_class(schema)
        self.own_form = _OWN_FORMS.get(known)
        steps = [(field, _converter(field)) for field in schema.fields]
        # JSON names win, unless some are shared: then only proto names can have been written.
        self.names = {step[0].json_name: step for step in steps}
        by_proto_name = {step[0].name: step for step in steps}
        unique = len(self.names) == len(steps)
        self.names = by_proto_name | self.names if unique else self.names | by_proto_name


def _plan(schema: Schema) -> _Plan:
    plan: _Plan = schema.derived.get(_Plan) or schema.derived.setdefault(_Plan, _Plan(schema))
    return plan


def has_own_form(schema: Schema) -> bool:
    """Whether this is a well-known type that JSON does not write as an object of its fields."""
    return _plan(schema).own_form is not None


class _Reader(Reader):
    def message(self, schema: Schema, data: Any, depth: int) -> Any:
        plan = schema.derived.get(_Plan) or _plan(schema)
        m = self.new(schema, depth)
        if plan.own_form:
            plan.own_form(self, m, data, depth)
            return m
        names = plan.names
        given: dict[object, str] = {}
        for name, value in data if type(data) is Members else members_of(data):
            if (known := names.get(name) or self.unusual_field(schema, name)) is None:
                continue
            field, convert = known
            try:
                if field.number in given:
                    raise DecodeError(f"the field is already given as {given[field.number]!r}")
                given[field.number] = name
                if value is None and (field.container or not _takes_null(field)):
                    continue
                if (value := convert(self, value, depth)) is None:
                    continue
                if field.oneof and given.setdefault(field.oneof, name) is not name:
                    raise DecodeError(f"oneof {field.oneof} already has {given[field.oneof]!r}")
            except DecodeError as error:
                raise error.within(field.step) from None
            if type(field) is Extension:
                m._extensions[field] = value
            else:
                setattr(m, field.slot, value)
        return m

    def unusual_field(self, schema: Schema, name: Any) -> tuple[Field, _Convert] | None:
        name = read_string(name)
        if name[:1] + name[-1:] == "[]" and (extension := self.extension(schema, name[1:-1])):
            return extension, _plan(extension.cell).names[extension.name][1]
        if self.ignore_unknown:
            return None
        raise DecodeError(f"unknown field {name[:200]!r}{suggest(name, _plan(schema).names)}")


def _takes_null(field: Field) -> bool:
    name = field.type and field.type.__schema__.full_name
    return name in ("google.protobuf.Value", "google.protobuf.NullValue")


# Converters, made once per field.


def _converter(field: Field) -> _Convert:
    convert = _item_converter(field)
    if field.key is not None:
        return _map_converter(field.key, convert)
    return _list_converter(convert) if field.shape == "list" else convert


def _item_converter(field: Field) -> _Convert:
    if field.is_message:
        schema = field.type.__schema__
        return lambda reader, value, depth: reader.message(schema, value, depth - 1)
    if field.kind is kinds.ENUM:
        return _enum_converter(field)
    read = READERS[field.kind]
    return lambda reader, value, depth: read(value)


def _enum_converter(field: Field) -> _Convert:
    schema = field.type.__schema__

    def convert(reader: _Reader, value: Any, depth: int) -> Any:
        if value is None and _takes_null(field):
            return field.type(0)
        if type(value) is str and value in schema.by_name:
            return schema.by_name[value]
        if type(value) is not Number and isinstance(value, str) and not value.lstrip("-").isdigit():
            if value in schema.by_name or reader.ignore_unknown:
                return schema.by_name.get(value)
            hint = suggest(value, schema.by_name)
            raise DecodeError(f"{schema.full_name} has no value {value[:200]!r}{hint}")
        number = READERS[kinds.ENUM](value)
        if not schema.closed or number in schema.by_number:
            return field.type(number)
        if reader.ignore_unknown:
            return None
        raise DecodeError(f"{number} is not a value of the closed enum {schema.full_name}")

    return convert


def _list_converter(convert_item: _Convert) -> _Convert:
    def convert(reader: _Reader, data: Any, depth: int) -> list[Any]:
        items = []
        for index, value in enumerate(items_of(data)):
            try:
                if (item := convert_item(reader, value, depth)) is not None:
                    items.append(item)
            except DecodeError as error:
                raise error.within(index_step(index)) from None
        return items

    return convert


def _map_converter(key_kind: kinds.Kind, convert_value: _Convert) -> _Convert:
    read_key = scalars.read_bool_key if key_kind is kinds.BOOL else READERS[key_kind]

    def convert(reader: _Reader, data: Any, depth: int) -> dict[Any, Any]:
        entries: dict[Any, Any] = {}
        for name, value in members_of(data):
            try:
                if depth < 1:
                    raise DecodeError(TOO_DEEP)
                if (key := read_key(name)) in entries:
                    raise DecodeError("the key is given twice")
                if (item := convert_value(reader, value, depth - 1)) is not None:
                    entries[key] = item
            except DecodeError as error:
                raise error.within(index_step(name)) from None
        return entries

    return convert


# Well-known types. Each fills in the empty message `m`.


def _read_field(reader: _Reader, m: Any, name: str, data: Any, depth: int) -> None:
    field, convert = _plan(m.__schema__).names[name]
    setattr(m, field.slot, convert(reader, data, depth))


def _read_only_field(reader: _Reader, m: Any, data: Any, depth: int) -> None:
    _read_field(reader, m, m.__schema__.fields[0].name, data, depth)


def _read_value(reader: _Reader, m: Any, data: Any, depth: int) -> None:
    if data is None or isinstance(data, bool):
        name = "null_value" if data is None else "bool_value"
    elif isinstance(data, (Number, int, float)):
        name = "number_value"
    elif isinstance(data, str):
        name = "string_value"
    else:
        name = (
            "list_value"
            if isinstance(data, (list, tuple)) and type(data) is not Members
            else "struct_value"
        )
    _read_field(reader, m, name, data, depth)


def _read_any(reader: _Reader, m: Any, data: Any, depth: int) -> None:
    members = list(members_of(data))
    if not members:
        return
    urls = [value for name, value in members if name == "@type"]
    if len(urls) != 1:
        raise DecodeError("an Any needs exactly one '@type'")
    m.type_url = read_string(urls[0])
    cls = catalog.class_for_url(m.type_url, reader.registry, reader.root)
    if cls is None:
        raise DecodeError(f"the type {m.type_url[:200]!r} is not in the registry")
    content: Any = Members(member for member in members if member[0] != "@type")
    if has_own_form(cls.__schema__):
        values = [value for name, value in content if name == "value"]
        if len(values) != 1 or (len(content) > 1 and not reader.ignore_unknown):
            raise DecodeError(f"an Any that holds a {cls.__name__} has just '@type' and 'value'")
        content = values[0]
    m.value = reader.message(cls.__schema__, content, depth - 1).to_bytes(partial=True)


_OWN_FORMS: dict[type | None, Callable[[_Reader, Any, Any, int], None]] = {
    **dict.fromkeys([*catalog.WRAPPERS, wellknown.Struct, wellknown.ListValue], _read_only_field),
    wellknown.Value: _read_value,
    wellknown.Any: _read_any,
    wellknown.Duration: lambda reader, m, data, depth: strings.read_duration(m, data),
    wellknown.Timestamp: lambda reader, m, data, depth: strings.read_timestamp(m, data),
    wellknown.FieldMask: lambda reader, m, data, depth: strings.read_field_mask(m, data),
}
