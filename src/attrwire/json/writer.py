"""Writing ProtoJSON, with a generated function per schema and style.

    write(m, out, depth, job) -> the JSON value

An ordinary message fills the dict `out` and returns it. A well-known type returns its own form.
"""

from __future__ import annotations

import json
import math
from binascii import b2a_base64
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from .. import wellknown
from ..base import Message
from ..codec.encoding import at_root
from ..codec.readable import PrintJob, shortest_float32
from ..codec.source import Generator, Source
from ..codec.walker import PrintingWalker, extensions_in
from ..errors import DecodeError, EncodeError, SchemaError
from ..limits import DEFAULT_LIMITS, Limits
from ..registry import Registry
from ..schema import kinds
from ..schema.model import Cell, Field, Schema
from ..wellknown import catalog
from . import strings
from .reader import has_own_form


class _Style(NamedTuple):
    proto_names: bool
    defaults: bool
    enum_numbers: bool


class _Job(PrintJob):
    writer: Generator


def to_dict(
    m: Message,
    *,
    registry: Registry | None = None,
    proto_names: bool = False,
    defaults: bool = False,
    enum_numbers: bool = False,
    deterministic: bool = False,
    limits: Limits = DEFAULT_LIMITS,
) -> Any:
    """The message as plain JSON data: a dict, except for well-known types with their own form.

    JSON has no place for unknown fields, so they are left out.

    Args:
        registry: Supplies the types inside `Any`, apart from the well-known ones.
        proto_names: Use `cpu_budget`, rather than `cpuBudget`.
        defaults: Also write empty lists and maps, and the zeros of fields without presence.
        enum_numbers: Write enums as numbers.
        deterministic: Sort maps by key.
        limits: Apply to decoding the contents of each `Any`.
    """
    job = _Job()
    job.root = m.__schema__
    job.registry, job.limits, job.deterministic = registry, limits, deterministic
    job.writer = _generator(proto_names, defaults, enum_numbers)
    try:
        return job.writer(m.__schema__)(m, {}, 0, job)
    except (EncodeError, RecursionError) as fault:
        raise at_root(fault, m) from None


def dumps(
    m: Message,
    *,
    indent: int | None = None,
    ensure_ascii: bool = True,
    registry: Registry | None = None,
    proto_names: bool = False,
    defaults: bool = False,
    enum_numbers: bool = False,
    deterministic: bool = False,
    limits: Limits = DEFAULT_LIMITS,
) -> str:
    """Write ProtoJSON. `indent` and `ensure_ascii` are `json.dumps`'s, the rest `to_dict`'s."""
    data = to_dict(
        m,
        registry=registry,
        proto_names=proto_names,
        defaults=defaults,
        enum_numbers=enum_numbers,
        deterministic=deterministic,
        limits=limits,
    )
    try:
        return _encoder(indent, ensure_ascii)(data)
    except RecursionError as fault:
        raise at_root(fault, m) from None


@cache
def _encoder(indent: int | None, ensure_ascii: bool) -> Callable[[Any], str]:
    return json.JSONEncoder(indent=indent, ensure_ascii=ensure_ascii, check_circular=False).encode


@cache
def _generator(*style: bool) -> Generator:
    def write(source: Source, schema: Schema) -> None:
        _Writer(source, schema, generator, _Style(*style)).write()

    generator = Generator("write", write)
    return generator


class _Writer(PrintingWalker):
    def __init__(self, source: Source, schema: Schema, generator: Generator, style: _Style) -> None:
        super().__init__(source, schema)
        self.generator, self.style = generator, style
        self.known = catalog.well_known_class(schema)
        if self.known and has_own_form(schema):  # Its fields are checked and converted as usual.
            self.style = _Style(proto_names=True, defaults=True, enum_numbers=False)

    def write(self) -> None:
        owners: dict[str, Field] = {}
        for field in self.schema.fields:
            if (other := owners.setdefault(self.target(field), field)) is not field:
                names = f"{other.name} and {field.name} share the JSON name {field.json_name!r}"
                raise SchemaError(f"{self.schema.full_name}: {names}; use proto_names=True")
        with self.block("def write(m, out, depth, job)"):
            self.fields(_write_extensions)
            self.add(f"return {self.result()}")

    def result(self) -> str:
        """An expression for the message's JSON value, once `out` holds its fields."""
        if self.known in (wellknown.Duration, wellknown.Timestamp):
            write = (
                strings.write_duration
                if self.known is wellknown.Duration
                else strings.write_timestamp
            )
            return f"{self.bind(write)}(int(m.seconds), out['nanos'])"
        if self.known is wellknown.FieldMask:
            return f"{self.bind(strings.write_field_mask)}(out['paths'])"
        if self.known is wellknown.Any:
            return f"{self.bind(_write_any)}(m, out['type_url'], depth, job)"
        if self.known is wellknown.Value:
            return f"{self.bind(_write_value)}(out)"
        return f"out[{self.schema.fields[0].name!r}]" if has_own_form(self.schema) else "out"

    def target(self, field: Field) -> str:
        proto_name = self.style.proto_names and self.schema.cls is not Cell
        return f"out[{field.name if proto_name else field.json_name!r}]"

    def may_be_set(self, field: Field) -> str:
        always = self.style.defaults and field.shape != "explicit" and self.schema.cls is not Cell
        return "True" if always else super().may_be_set(field)

    def single(self, field: Field) -> None:
        if self.style.defaults:
            self.check(field, "v")
            self.value(field, "v")
        else:
            super().single(field)

    def repeated(self, field: Field) -> None:
        self.add(
            "items = []", f"if {self.style.defaults or 'v'}:", f"    {self.target(field)} = items"
        )
        super().repeated(field)

    def map(self, field: Field) -> None:
        self.add("entries = {}")
        super().map(field)
        self.add(f"if {self.style.defaults or 'entries'}:", f"    {self.target(field)} = entries")

    def entry(self, field: Field, key: Field, value: Field) -> None:
        name = "str(key)" if key.kind.python is int else self.expression(key, "key")
        if key.kind is kinds.BOOL:
            name = "'true' if key else 'false'"
        self.add(f"entries[{name}] = {self.expression(value, 'v')}")

    def value(self, field: Field, name: str) -> None:
        value = self.expression(field, name)
        self.add(
            f"items.append({value})" if field.shape == "list" else f"{self.target(field)} = {value}"
        )

    def expression(self, field: Field, name: str) -> str:
        kind = field.kind
        if field.is_message:
            write = self.source.link(self.generator, field.type.__schema__)
            return f"{write}({name}, {{}}, depth, job)"
        if kind is kinds.ENUM:
            if field.type.__schema__.full_name == "google.protobuf.NullValue":
                return "None"
            names = self.bind(field.type.__schema__.names, f"names_{field.name}")
            return (
                f"int({name})" if self.style.enum_numbers else f"{names}.get({name}) or int({name})"
            )
        if kind is kinds.STRING:  # Encoding fails on a lone surrogate, which JSON cannot carry.
            return f"{name} if {name}.isascii() or {name}.encode() else None"
        if kind is kinds.BYTES:
            return f"{self.bind(b2a_base64)}({name}, newline=False).decode()"
        if kind.python is float:
            finite = f"{self.bind(shortest_float32)}({name})" if kind is kinds.FLOAT else name
            return f"{finite} if {name} - {name} == 0.0 else {self.bind(_not_finite)}({name})"
        return f"str({name})" if kind.python is int and kind.code in "qQ" else name


def _not_finite(value: float) -> str:
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def _write_extensions(m: Any, out: dict[str, Any], depth: int, job: _Job, span: range) -> None:
    for extension in extensions_in(m, span):
        job.writer(extension.cell)(Cell(m._extensions[extension]), out, depth, job)


def _write_value(members: dict[str, Any]) -> Any:
    if not members:
        raise EncodeError("a Value with nothing set has no JSON form")
    if isinstance(members.get("number_value"), str):
        raise EncodeError(f"a Value of {members['number_value']} has no JSON form")
    return members.popitem()[1]


def _write_any(m: Any, url: str, depth: int, job: _Job) -> dict[str, Any]:
    if not url and not len(m.value):
        return {}
    cls = catalog.class_for_url(url, job.registry, job.root)
    if cls is None:
        raise EncodeError(f"the type {url!r} is not in the registry")
    try:
        inner = job.unpack(m, cls, depth)
    except DecodeError as error:
        raise EncodeError(f"the packed message does not decode: {error}") from None
    out = {"@type": url}
    value = job.writer(cls.__schema__)(inner, {}, depth + 1, job)
    return out | ({"value": value} if has_own_form(cls.__schema__) else value)
