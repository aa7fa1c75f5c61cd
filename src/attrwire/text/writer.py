"""Writing text format, with a generated function per schema.

    write(m, out, depth, job, pad) -> None

It appends lines to the list `out`, each starting with the indentation `pad`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..base import Message
from ..codec.encoding import at_root
from ..codec.readable import PrintJob, spell_float32
from ..codec.source import Generator
from ..codec.walker import PrintingWalker, extensions_in
from ..errors import DecodeError, EncodeError
from ..limits import DEFAULT_LIMITS, NO_LIMITS, Limits
from ..operations.reflect import walk
from ..registry import Registry
from ..schema import kinds
from ..schema.model import Cell, Extension, Field, Schema
from ..wellknown import catalog, packed
from ..wire import tags
from ..wire.raw import RawField, decode_fields
from .literals import escape_bytes, escape_string

TYPE_URL = r"(?:[\w\-.~!$&()*+,;=]|%[0-9a-fA-F]{2})(?:[\w\-.~!$&()*+,;=/]|%[0-9a-fA-F]{2})*/[\w.]+"
"""What may stand in brackets for an expanded `Any`."""
_MOST_GUESSES = 32
"""How many levels of unknown payloads are tried as messages. Each level copies its payload."""
_RAW_FORMS = {
    tags.VARINT: "{}",
    tags.LEN: '"{}"',
    tags.FIXED32: "0x{:08x}",
    tags.FIXED64: "0x{:016x}",
}


class _Job(PrintJob):
    unknown: bool


def dumps(
    m: Message,
    *,
    registry: Registry | None = None,
    unknown: bool = False,
    deterministic: bool = False,
    limits: Limits = DEFAULT_LIMITS,
) -> str:
    """Write text format.

    An `Any` is expanded if its type is well known or in `registry`, and decodes within `limits`.
    `unknown` adds unknown fields by number, which no parser reads back. `deterministic` sorts maps.
    """
    job, out = _Job(), list[str]()
    job.root = m.__schema__
    job.registry, job.limits, job.unknown, job.deterministic = (
        registry,
        limits,
        unknown,
        deterministic,
    )
    try:
        _WRITER(m.__schema__)(m, out, 0, job, "")
    except (EncodeError, RecursionError) as fault:
        raise at_root(fault, m) from None
    return "".join(out)


def dumps_raw(data: bytes, *, limits: Limits = DEFAULT_LIMITS) -> str:
    """Write an encoded message of unknown type, by field number."""
    return "".join(_raw_lines(decode_fields(data, limits=limits), "", _MOST_GUESSES))


def _raw_lines(fields: list[RawField], pad: str, guesses: int) -> Iterator[str]:
    for number, wire_type, value in fields:
        if wire_type == tags.LEN:
            value = _guess(value, guesses)
        if isinstance(value, list):
            yield f"{pad}{number} {{\n"
            yield from _raw_lines(value, pad + "  ", guesses - 1)
            yield f"{pad}}}\n"
        else:
            yield f"{pad}{number}: {_RAW_FORMS[wire_type].format(value)}\n"


def _guess(payload: bytes, guesses: int) -> list[RawField] | str:
    """A payload's fields if it may be a message and is not plain text, or else its spelling."""
    text = payload.decode("utf-8", "surrogateescape")
    if guesses > 0 and not text.isprintable():
        with suppress(DecodeError):
            return decode_fields(payload, limits=Limits(max_depth=guesses))
    return escape_string(text, "surrogateescape")


def label_of(schema: Schema, field: Field) -> str:
    """A field's name in text format. A group declared the proto2 way goes by its type's name."""
    if isinstance(field, Extension):
        inside = field.type and f"{field.type.__schema__.full_name}.message_set_extension"
        by_type = field.extendee.__schema__.message_set and inside == field.full_name
        return f"[{field.type.__schema__.full_name if by_type else field.full_name}]"
    if field.kind is kinds.GROUP:
        scope, _, name = field.type.__schema__.full_name.rpartition(".")
        if scope == schema.full_name and name.lower() == field.name:
            return str(name)
    return field.name


class _Writer(PrintingWalker):
    arguments = "out, depth, job, pad"
    pad = "pad"
    """The variable that holds the current indentation."""

    def write(self) -> None:
        with self.block(f"def write(m, {self.arguments})"):
            if catalog.well_known_class(self.schema) is packed.Any:
                self.add(f"if {self.bind(_expand_any)}(m, {self.arguments}):", "    return")
            if any(field.is_message or field.key for field in self.schema.fields):
                self.add("inner = pad + '  '")
            self.fields(_write_extensions)
            with self.block("if m._unknown and job.unknown"):
                self.add(f"out += {self.bind(_unknown_lines)}(m, pad)")

    def line(self, text: str) -> None:
        """`text` is the body of an f-string."""
        self.add(f"out.append(f'{{{self.pad}}}{text}\\n')")

    def entry(self, field: Field, key: Field, value: Field) -> None:
        self.line(f"{field.name} {{{{")
        self.pad = "inner"
        self.value(key, "key")
        self.value(value, "v")
        self.pad = "pad"
        self.line("}}")

    def value(self, field: Field, name: str) -> None:
        label, kind = label_of(self.schema, field), field.kind
        if field.is_message:
            deeper = "inner" if self.pad == "pad" else "inner + '  '"
            self.line(f"{label} {{{{")
            write = self.source.link(_WRITER, field.type.__schema__)
            self.add(f"{write}({name}, out, depth, job, {deeper})")
            self.line("}}")
        elif kind is kinds.STRING:
            errors = "" if field.verify_utf8 else ", 'surrogateescape'"
            self.add(f"{name} = {self.bind(escape_string)}({name}{errors})")
            self.line(f'{label}: "{{{name}}}"')
        elif kind is kinds.BYTES:
            self.line(f'{label}: "{{{self.bind(escape_bytes)}({name})}}"')
        else:
            if kind is kinds.ENUM:
                names = self.bind(field.type.__schema__.names, f"names_{field.name}")
                name = f"{names}.get({name}) or int({name})"
            elif kind is kinds.BOOL:
                name = f'"true" if {name} else "false"'
            elif kind is kinds.FLOAT:
                name = f"{self.bind(spell_float32)}({name})"
            self.line(f"{label}: {{{name}}}")


_WRITER = Generator("write", lambda source, schema: _Writer(source, schema).write())


def _unknown_lines(m: Any, pad: str) -> Iterator[str]:
    return _raw_lines(decode_fields(bytes(m._unknown), limits=NO_LIMITS), pad, _MOST_GUESSES)


def _write_extensions(m: Any, out: list[str], depth: int, job: _Job, pad: str, span: range) -> None:
    for extension in extensions_in(m, span):
        _WRITER(extension.cell)(Cell(m._extensions[extension]), out, depth, job, pad)


def _expand_any(m: Any, out: list[str], depth: int, job: _Job, pad: str) -> bool:
    """Write the message inside an `Any`, unless only its bytes can show all that it holds."""
    cls = (
        catalog.class_for_url(m.type_url, job.registry, job.root)
        if isinstance(m.type_url, str)
        else None
    )
    if cls is None or m._unknown or not re.fullmatch(TYPE_URL, m.type_url, re.ASCII):
        return False
    try:
        inner = job.unpack(m, cls, depth)
    except DecodeError:
        return False
    if not job.unknown and any(part._unknown for _, part in walk(inner)):
        return False
    out.append(f"{pad}[{m.type_url}] {{\n")
    _WRITER(cls.__schema__)(inner, out, depth + 1, job, pad + "  ")
    out.append(f"{pad}}}\n")
    return True
