"""Writing the descriptors of declared classes as `.proto` source."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from ..operations.reflect import set_fields
from ..registry import Registry
from ..schema import kinds
from ..schema.model import Extension
from ..schema.names import json_name_of
from ..text.literals import escape_string
from .builtin import builtin_file
from .declarations import REPEATED, REQUIRED, nested_types
from .defaults import kind_of
from .describe import describe
from .parser import SCALARS
from .symbols import File, Pool, Symbol

_KEYWORDS = {*SCALARS, "optional", "required", "repeated", "map", "group", "option", "oneof"}
_KEYWORDS |= {"message", "enum", "extend", "extensions", "reserved", "export", "local"}


def write_protos(members: Iterable[type | Extension]) -> dict[str, str]:
    """Source for declared classes and all that they use, by file name, but for built-in files."""
    members = list(members)
    pool, classes = describe(members), Registry(*members)
    return {
        name: "\n".join(_Printer(pool, file, classes).lines()).rstrip() + "\n"
        for name, file in pool.files.items()
        if builtin_file(name) is None
    }


def _quote(text: str) -> str:
    return f'"{escape_string(text, "surrogateescape")}"'


def _options(options: Any, prefix: str = "") -> Iterator[str]:
    for field, value in set_fields(options) if options else ():
        if field.is_message:
            yield from _options(value, f"{prefix}{field.name}.")
        else:
            shown = (
                value.name
                if field.type
                else _quote(value)
                if isinstance(value, str)
                else str(value).lower()
            )
            yield f"{prefix}{field.name} = {shown}"


def _block(head: str, body: Iterable[str]) -> list[str]:
    lines = textwrap.indent("\n".join(body).strip("\n"), "  ").split("\n")
    return [f"{head} {{", *lines, "}"] if any(lines) else [f"{head} {{}}"]


class _Printer:
    def __init__(self, pool: Pool, file: File, classes: Registry) -> None:
        self.pool, self.file, self.classes = pool, file, classes

    def lines(self) -> Iterator[str]:
        proto = self.file.proto
        yield (
            f'edition = "{proto.edition.name[-4:]}";'
            if proto.edition
            else f'syntax = "{self.file.syntax}";'
        )
        yield ""
        if proto.package:
            yield from (f"package {proto.package};", "")
        if proto.dependency:
            yield from (*(f"import {_quote(name)};" for name in proto.dependency), "")
        yield from self.declarations(self.file.root)

    def declarations(self, parent: Symbol) -> Iterator[str]:
        for symbol in nested_types(parent):
            docstring = getattr(self.classes.get(symbol.name), "__dict__", {}).get("__doc__") or ""
            if docstring != "An enumeration.":  # What Python 3.10 gives an enum that has none.
                for line in inspect.cleandoc(docstring).splitlines():
                    yield f"// {''.join(filter(str.isprintable, line))}".rstrip()
            body = self.enum(symbol) if symbol.role == "enum" else self.message(symbol)
            options = [f"option {option};" for option in _options(symbol.proto.options)]
            yield from (*_block(f"{symbol.role} {symbol.proto.name}", [*options, *body]), "")
        for extension in parent.declared("extension"):
            extendee = self.reference(extension.proto.extendee, parent.name)
            yield from (*_block(f"extend {extendee}", [self.field(extension)]), "")

    def enum(self, enum: Symbol) -> Iterator[str]:
        return (f"{value.name} = {value.number};" for value in enum.proto.value)

    def message(self, message: Symbol) -> Iterator[str]:
        proto = message.proto
        yield from self.declarations(message)

        def oneof_of(field: Symbol) -> int | None:
            return None if field.proto.proto3_optional else field.proto.oneof_index

        for index, fields in groupby(message.declared("field"), oneof_of):
            lines = [self.field(field) for field in fields]
            yield from (
                lines if index is None else _block(f"oneof {proto.oneof_decl[index].name}", lines)
            )
        for word, spans in (
            ("extensions", proto.extension_range),
            ("reserved", proto.reserved_range),
        ):
            if spans:
                shown = (f"{s.start}" + f" to {s.end - 1}" * (s.end > s.start + 1) for s in spans)
                yield f"{word} {', '.join(shown)};"
        if proto.reserved_name:
            bare = self.file.proto.edition is not None
            names = (n if bare and n.isidentifier() else _quote(n) for n in proto.reserved_name)
            yield f"reserved {', '.join(names)};"

    def field(self, field: Symbol) -> str:
        proto, target, kind = field.proto, self.pool.type_of(field), kind_of(field.proto.type)
        scope = field.name.rpartition(".")[0]
        if target is not None and target.is_map_entry:
            head = "map<{}, {}>".format(*(self.type(part, scope) for part in target.proto.field))
        else:
            labelled = self.file.syntax == "proto2" and proto.oneof_index is None
            label = {REPEATED: "repeated ", REQUIRED: "required "}.get(proto.label)
            head = (label or "optional " * bool(labelled or proto.proto3_optional)) + self.type(
                proto, scope
            )
        options = list(_options(proto.options))
        if proto.json_name != json_name_of(proto.name):
            options.append(f"json_name = {_quote(proto.json_name)}")
        if (default := proto.default_value) is not None:
            spelled = (
                _quote(default)
                if kind is kinds.STRING
                else f'"{default}"'
                if kind is kinds.BYTES
                else default
            )
            options.append(f"default = {spelled}")
        tail = f" [{', '.join(options)}]" if options else ""
        return f"{head} {proto.name} = {proto.number}{tail};"

    def type(self, field: Any, scope: str) -> str:
        return (
            self.reference(field.type_name, scope) if field.type_name else kind_of(field.type).name
        )

    def reference(self, name: str, scope: str) -> str:
        """The shortest way to write a name in `scope`, keeping another package's name whole."""
        target = self.pool.symbols[name[1:]]
        parts = target.name.split(".")
        last = len(parts) - 1 if target.file.root.name == self.file.root.name else 0
        for start in range(last, -1, -1):
            short = ".".join(parts[start:])
            if (
                parts[start] not in _KEYWORDS
                and self.pool.find(short, scope, self.file.visible) is target
            ):
                return short
        return name
