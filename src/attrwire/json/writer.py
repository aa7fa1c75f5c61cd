"""Writing ProtoJSON, with a generated function per schema and style.

    write(m, out, depth, job) -> the JSON text

It gathers the text of each member in the list `out`. Writing text directly takes half the time of
building dicts for the standard library to write, so `to_dict` parses the text instead.
"""

from __future__ import annotations

import json
import math
from binascii import b2a_base64
from functools import cache
from json.encoder import encode_basestring, encode_basestring_ascii
from typing import Any, NamedTuple

from .. import wellknown
from ..base import Message
from ..codec.encoding import at_root
from ..codec.readable import PrintJob, spell_float32
from ..codec.source import Generator, Source
from ..codec.walker import PrintingWalker, extensions_in
from ..errors import DecodeError, EncodeError, SchemaError
from ..limits import DEFAULT_LIMITS, Limits
from ..registry import Registry
from ..schema import kinds
from ..schema.model import Cell, Field, Schema
from ..wellknown import catalog
from . import strings
from .forms import field_indexes, has_own_form


class _Style(NamedTuple):
    proto_names: bool
    defaults: bool
    enum_numbers: bool
    ensure_ascii: bool


class _Job(PrintJob):
    writer: Generator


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
    """Write ProtoJSON. It has no place for unknown fields, so they are left out.

    Args:
        indent: As for `json.dumps`.
        ensure_ascii: As for `json.dumps`.
        registry: Supplies the types inside `Any`, besides well-known ones and those that `m` uses.
        proto_names: Use `cpu_budget`, rather than `cpuBudget`.
        defaults: Also write empty lists and maps, and the zeros of fields without presence.
        enum_numbers: Write enums as numbers.
        deterministic: Sort maps by key.
        limits: Apply to decoding the contents of each `Any`.
    """
    job = _Job()
    job.root, job.registry, job.limits = m.__schema__, registry, limits
    job.deterministic = deterministic
    job.writer = _generator(proto_names, defaults, enum_numbers, ensure_ascii)
    try:
        text: str = job.writer(job.root)(m, [], 0, job)
        if indent is not None:
            text = json.dumps(json.loads(text), indent=indent, ensure_ascii=ensure_ascii)
    except (EncodeError, RecursionError) as fault:
        raise at_root(fault, m) from None
    return text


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
    """What `dumps` writes, as plain data: a dict, except for some well-known types."""
    text = dumps(
        m,
        registry=registry,
        proto_names=proto_names,
        defaults=defaults,
        enum_numbers=enum_numbers,
        deterministic=deterministic,
        limits=limits,
    )
    try:
        return json.loads(text)
    except RecursionError as fault:
        raise at_root(fault, m) from None


@cache
def _generator(*style: bool) -> Generator:
    def write(source: Source, schema: Schema) -> None:
        _Writer(source, schema, generator, _Style(*style)).write()

    generator = Generator("write", write)
    return generator


class _Writer(PrintingWalker):
    """A `template` is a part of an f-string. Names from the schema are never put in one."""

    def __init__(self, source: Source, schema: Schema, generator: Generator, style: _Style) -> None:
        super().__init__(source, schema)
        self.generator, self.style = generator, style
        self.quote = self.bind(
            encode_basestring_ascii if style.ensure_ascii else encode_basestring, "quote"
        )
        self.own_form = has_own_form(schema)
        # A type with its own form has each field checked, and gathers their values with no names.
        self.defaults = self.own_form or (style.defaults and schema.cls is not Cell)

    def write(self) -> None:
        fields, indexes = self.schema.fields, field_indexes(self.schema)
        for field in fields:
            if (other := fields[indexes[name := self.name(field)]]) is not field:
                remedy = f"use proto_names={not self.style.proto_names}"
                clash = f"{other.name} and {field.name} share the JSON name {name!r}"
                raise SchemaError(f"{self.schema.full_name}: {clash}; {remedy}")
        with self.block("def write(m, out, depth, job)"):
            self.fields(_write_extensions)
            if self.schema.cls is not Cell:
                self.add(f"return {self.result()}")

    def result(self) -> str:
        """An expression for the message's text, once `out` holds its members."""
        if not self.own_form:
            return """f'{{{", ".join(out)}}}'"""
        known = catalog.well_known_class(self.schema)
        if known in (wellknown.Duration, wellknown.Timestamp):
            write = (
                strings.write_duration if known is wellknown.Duration else strings.write_timestamp
            )
            return f"{self.quote}({self.bind(write)}(int(m.seconds), int(m.nanos)))"
        if known is wellknown.FieldMask:
            return f"{self.quote}({self.bind(strings.write_field_mask)}(list(m.paths)))"
        if known is wellknown.Any:
            return f"{self.bind(_write_any)}(m, out[0], depth, job)"
        return f"{self.bind(_write_value)}(m, out)" if known is wellknown.Value else "out[0]"

    def name(self, field: Field) -> str:
        return (
            field.name
            if self.style.proto_names and self.schema.cls is not Cell
            else field.json_name
        )

    def member(self, field: Field, template: str) -> None:
        label = (
            ""
            if self.own_form
            else json.dumps(self.name(field), ensure_ascii=self.style.ensure_ascii) + ": "
        )
        self.add(f"out.append({label!r} f'{template}')")

    def may_be_set(self, field: Field) -> str:
        return "True" if self.defaults and field.shape != "explicit" else super().may_be_set(field)

    def single(self, field: Field) -> None:
        if self.defaults:
            self.check(field, "v")
            self.value(field, "v")
        else:
            super().single(field)

    def repeated(self, field: Field) -> None:
        self.add("items = []")
        super().repeated(field)
        with self.block(f"if {self.defaults or 'items'}"):
            self.member(field, '[{", ".join(items)}]')

    def map(self, field: Field) -> None:
        self.add("items = []")
        super().map(field)
        with self.block(f"if {self.defaults or 'items'}"):
            self.member(field, '{{{", ".join(items)}}}')

    def entry(self, field: Field, key: Field, value: Field) -> None:
        name = self.template(key, "key")
        name = name if key.kind is kinds.STRING or name.startswith('"') else f'"{name}"'
        self.add(f"items.append(f'{name}: {self.template(value, 'v')}')")

    def value(self, field: Field, name: str) -> None:
        template = self.template(field, name)
        if field.shape == "list":
            self.add(f"items.append(f'{template}')")
        else:
            self.member(field, template)

    def template(self, field: Field, name: str) -> str:
        kind = field.kind
        if field.is_message:
            write = self.source.link(self.generator, field.type.__schema__)
            return f"{{{write}({name}, [], depth, job)}}"
        if kind is kinds.ENUM:
            schema = field.type.__schema__
            if schema.full_name == "google.protobuf.NullValue":
                return "null"
            quoted = (
                {}
                if self.style.enum_numbers
                else {n: f'"{text}"' for n, text in schema.names.items()}
            )
            return f"{{{self.bind(quoted, f'names_{field.name}')}.get({name}) or int({name})}}"
        if kind is kinds.STRING:  # Encoding fails on a lone surrogate, which JSON cannot carry.
            self.add(f"{name}.isascii() or {name}.encode()")
            return f"{{{self.quote}({name})}}"
        if kind is kinds.BYTES:
            return f'"{{{self.bind(b2a_base64)}({name}, newline=False).decode()}}"'
        if kind is kinds.BOOL:
            return f'{{"true" if {name} else "false"}}'
        if kind.python is float:
            finite = f"{self.bind(spell_float32)}({name})" if kind is kinds.FLOAT else name
            return f"{{{finite} if {name} - {name} == 0.0 else {self.bind(_not_finite)}({name})}}"
        return f'"{{{name}}}"' if kind.code in "qQ" else f"{{{name}}}"


def _not_finite(value: float) -> str:
    return f'"{json.dumps(value)}"'


def _write_extensions(m: Any, out: list[str], depth: int, job: _Job, span: range) -> None:
    for extension in extensions_in(m, span):
        job.writer(extension.cell)(Cell(m._extensions[extension]), out, depth, job)


def _write_value(m: Any, members: list[str]) -> str:
    if not members:
        raise EncodeError("a Value with nothing set has no JSON form")
    if not math.isfinite(m.number_value or 0):
        raise EncodeError(f"a Value of {m.number_value} has no JSON form")
    return members[0]


def _write_any(m: Any, quoted_url: str, depth: int, job: _Job) -> str:
    if not m.type_url and not len(m.value):
        return "{}"
    cls = catalog.class_for_url(m.type_url, job.registry, job.root)
    if cls is None:
        raise EncodeError(f"the type {m.type_url!r} is not in the registry")
    try:
        inner = job.unpack(m, cls, depth)
    except DecodeError as error:
        raise EncodeError(f"the packed message does not decode: {error}") from None
    write, label = job.writer(cls.__schema__), f'"@type": {quoted_url}'
    if has_own_form(cls.__schema__):
        return f'{{{label}, "value": {write(inner, [], depth + 1, job)}}}'
    text: str = write(inner, [label], depth + 1, job)
    return text
