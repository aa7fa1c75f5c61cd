"""Writes the encoder of one schema.

    encode(m, out, depth, job) -> None

It appends the fields of `m` to the bytearray `out`. `depth` counts the levels above `m`. A length
is not known until its payload is written, so one byte is reserved for it and patched afterwards.
"""

from __future__ import annotations

import struct
from typing import Any

from ..errors import EncodeError
from ..schema import kinds, values
from ..schema.model import Cell, Field, Schema
from ..wire.tags import END_GROUP, LEN, START_GROUP, VARINT
from ..wire.varint import UINT64_MAX, encode_varint, varint_tables
from . import encoding
from .encoding import Job
from .source import Generator
from .walker import Walker, extensions_in

_FEW = 40
_PACK = {code: struct.Struct("<" + code).pack for code in "dfiIqQ"}


class _Writer(Walker):
    """Emits one encoder, with a method for each shape of field."""

    def write(self) -> None:
        self.more, self.last = map(self.bind, varint_tables(), ("MORE", "LAST"))
        with self.block("def encode(m, out, depth, job)"):
            self.fields(_write_extensions)
            self.add("if m._unknown:", "    out += m._unknown")

    def field(self, field: Field) -> None:
        super().field(field)
        if field.required:
            missing = (
                f"{self.bind(EncodeError)}('a required field is not set', path={field.step!r})"
            )
            self.add("elif not job.partial:", f"    raise {missing}")

    def repeated(self, field: Field) -> None:
        if not field.packed:
            super().repeated(field)
            return
        # A loop in line is quicker for a few items, and `struct` for many.
        with self.block(f"if len(v) > {_FEW if field.kind.wire_type == VARINT else 2}"):
            self.add(f"v = {self.bind(encoding.packer(field), f'pack_{field.name}')}(v)")
            self.delimited(field.number, "v")
        with self.block("elif v"):
            self.open(field.number, "start")
            super().repeated(field)
            self.close("start")

    def entry(self, field: Field, key: Field, value: Field) -> None:
        self.open(field.number, "entry")
        self.value(key, "key")
        self.value(value, "v")
        self.close("entry")

    def value(self, field: Field, name: str) -> None:
        kind = field.kind
        if field.is_message:
            call = f"{self.source.link(ENCODER, field.type.__schema__)}({name}, out, depth, job)"
            if kind is kinds.GROUP:
                self.tag(field.number, START_GROUP)
                self.add(call)
                self.tag(field.number, END_GROUP)
            else:
                self.open(field.number, "start")
                self.add(call)
                self.close("start")
        elif kind.wire_type == LEN:
            if kind is kinds.STRING:
                errors = "" if field.verify_utf8 else "'utf-8', 'surrogateescape'"
                self.add(f"{name} = {name}.encode({errors})")
            self.delimited(field.number, name)
        elif kind is kinds.BOOL:
            tag = b"" if field.packed else encode_varint(field.number << 3)
            true, false = tag + b"\1", tag + b"\0"
            self.add(f"out += {true!r} if {name} else {false!r}")
        else:
            if not field.packed:
                self.tag(field.number, kind.wire_type)
            if kind.wire_type == VARINT:
                self.varint(field, name)
            else:
                self.add(f"out += {self.bind(_PACK[kind.code], f'pack_{kind.name}')}({name})")

    def varint(self, field: Field, name: str) -> None:
        more, last = self.more, self.last
        kind = field.kind
        check = f"{self.bind(values.check_scalar)}({self.bind(kind, kind.name.upper())}, {name})"
        if kind.zigzag:
            self.add(f"if not {kind.range[0]} <= {name} <= {kind.range[-1]}:", f"    {check}")
            self.add(f"{name} = {name} * 2 if {name} >= 0 else ~({name} * 2)")
            self.add(f"if {name} < 16384:", f"    out += {last}[{name}]")
        else:
            self.add(f"if {name} < 16384 and {name} >= 0:", f"    out += {last}[{name}]")
        self.add(f"elif {name} < {2**28} and {name} >= 0:", f"    out += {more}[{name} & 16383]")
        self.add(f"    out += {last}[{name} >> 14]")
        with self.block("else"):
            if not kind.zigzag:
                self.add(f"if {name} < 0 or {name} > {kind.range[-1]}:")
                self.add(f"    {name} = {check} & {UINT64_MAX:#x}")
            self.add(
                f"while {name} > 16383:", f"    out += {more}[{name} & 16383]", f"    {name} >>= 14"
            )
            self.add(f"out += {last}[{name}]")

    def tag(self, number: int, wire_type: int) -> None:
        tag = number << 3 | wire_type
        self.add(f"out.append({tag})" if tag < 128 else f"out += {encode_varint(tag)!r}")

    def delimited(self, number: int, name: str) -> None:
        self.tag(number, LEN)
        self.add(f"n = len({name})", "if n < 128:", "    out.append(n)")
        self.add(
            "else:", f"    out += {self.last}[n] if n < 16384 else {self.bind(encode_varint)}(n)"
        )
        self.add(f"out += {name}")

    def open(self, number: int, mark: str) -> None:
        self.add(f"out += {encode_varint(number << 3 | LEN) + bytes(1)!r}", f"{mark} = len(out)")

    def close(self, mark: str) -> None:
        self.add(f"n = len(out) - {mark}", "if n < 128:", f"    out[{mark} - 1] = n")
        self.add("elif n < 16384:", f"    out[{mark} - 1 : {mark}] = {self.last}[n]")
        self.add("else:", f"    job.patch(out, {mark}, n)")


ENCODER = Generator("encode", lambda source, schema: _Writer(source, schema).write())


def encode_cell(schema: Schema, cell: Cell) -> bytes:
    """Encode a map entry, or one field, as a message of its own."""
    out, job = bytearray(), Job()
    job.partial = True
    ENCODER(schema)(cell, out, 0, job)
    return job.finish(out)


def _write_extensions(m: Any, out: bytearray, depth: int, job: Job, span: range) -> None:
    for extension in extensions_in(m, span):
        job.note(extension)
        cell = Cell(m._extensions[extension])
        if m.__schema__.message_set:  # Group 1 holds the number as field 2, the message as field 3.
            out += b"\x0b\x10" + encode_varint(extension.number)
            ENCODER(extension.item_cell)(cell, out, depth, job)
            out.append(0x0C)
        else:
            ENCODER(extension.cell)(cell, out, depth, job)
