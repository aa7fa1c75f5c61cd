"""The grammar of `.proto` files: tokens to a descriptor whose names are not resolved yet."""

from __future__ import annotations

from typing import Any

from ..errors import DecodeError
from ..schema import kinds
from ..schema.names import json_name_of
from ..text.tokens import END, PROTO, Tokens
from ..wire.tags import MAX_FIELD_NUMBER
from . import descriptor as d
from .clauses import INT32_MAX, ClauseParser
from .descriptor import FieldDescriptorProto as FieldProto
from .naming import add_synthetic_oneofs, entry_name
from .source import Source, schema_error

MAX_NESTING = 31
"""Of messages inside messages, as in protoc."""
SCALARS = {
    kind.name: FieldProto.Type(kind.number)
    for kind in kinds.KINDS
    if kind not in (kinds.MESSAGE, kinds.GROUP, kinds.ENUM)
}
# The unstable edition, which one conformance schema uses, renames the integers as of protoc 36.2.
_RENAMED = {"int": "varint", "uint": "uvarint", "sint": "zigzag", "sfixed": "int", "fixed": "uint"}
_UNSTABLE_SCALARS = {
    _RENAMED.get(name[:-2], name[:-2]) + name[-2:]: scalar for name, scalar in SCALARS.items()
}
_LABELS = {
    name: FieldProto.Label[f"LABEL_{name.upper()}"] for name in ("optional", "required", "repeated")
}
_EDITIONS = {name: d.Edition[f"EDITION_{name}"] for name in ("2023", "2024", "UNSTABLE")}
_VISIBILITY = {
    "export": d.SymbolVisibility.VISIBILITY_EXPORT,
    "local": d.SymbolVisibility.VISIBILITY_LOCAL,
}
_NUMBERS = range(2**31)


def parse_file(name: str, shown_name: str, text: str) -> tuple[d.FileDescriptorProto, Source]:
    """Parse one file. Errors call it `shown_name`."""
    try:
        source = Source(shown_name, Tokens(text, PROTO))
        return _Parser(name, source).parse(), source
    except DecodeError as error:
        raise schema_error(shown_name, error) from None


class _Parser(ClauseParser):
    depth = 0
    """Of the message being read."""

    # The file.

    def parse(self) -> d.FileDescriptorProto:
        file, tokens = self.file, self.tokens
        self.dialect()
        for word in self.statements(file, END):
            if word == "import":
                self.import_statement()
            elif word == "package":
                if file.package is not None:
                    raise tokens.error("the file already has a package")
                tokens.take()
                self.mark(file, "name")
                if tokens.peek() == ".":
                    raise tokens.expected("the package's name")
                file.package = self.dotted("the package's name")
                tokens.expect(";")
            elif word == "service":
                file.service.append(self.service())
            elif not self.declaration(file, file.message_type):
                raise tokens.expected("message, enum, service, extend, import, package or option")
        return file

    def dialect(self) -> None:
        tokens = self.tokens
        if tokens.peek() not in ("syntax", "edition"):
            return
        keyword = tokens.take()
        tokens.expect("=")
        at, value = tokens.index, tokens.string()
        known = ["proto2", "proto3"] if keyword == "syntax" else list(_EDITIONS)
        if value not in known:
            raise tokens.error(
                f"unknown {keyword} {value!r}: expected {' or '.join(known[:2])}", at
            )
        if value != "proto2":
            self.file.syntax = value if keyword == "syntax" else "editions"
            self.file.edition = _EDITIONS.get(value)
        tokens.expect(";")

    @property
    def since_2024(self) -> bool:
        return (self.file.edition or 0) >= d.Edition.EDITION_2024

    def import_statement(self) -> None:
        file, tokens = self.file, self.tokens
        at = tokens.index
        tokens.take()
        allowed = ("public", "option" if self.since_2024 else "weak")
        modifier = tokens.take() if tokens.peek() in allowed else None
        name = tokens.string()
        self.source.places[f"import {name}"][id(file)] = at
        if modifier == "option":
            file.option_dependency.append(name)
        elif file.option_dependency:
            raise tokens.error("option imports must come after all other imports", at)
        else:
            if modifier is not None:
                getattr(file, f"{modifier}_dependency").append(len(file.dependency))
            file.dependency.append(name)
        tokens.expect(";")

    def declaration(self, parent: Any, messages: list[d.DescriptorProto]) -> bool:
        """Read a message, an enum or an `extend` block, if one comes next."""
        tokens, first = self.tokens, self.tokens.index
        visibility = None
        if (
            tokens.peek() in _VISIBILITY
            and tokens.peek(1) in ("message", "enum")
            and self.since_2024
        ):
            visibility = _VISIBILITY[tokens.take()]
        if tokens.accept("message"):
            message = self.name(d.DescriptorProto(visibility=visibility), "the message's name")
            messages.append(self.message_body(message, first))
        elif tokens.accept("enum"):
            parent.enum_type.append(self.enum(d.EnumDescriptorProto(visibility=visibility), first))
        elif tokens.accept("extend"):
            at, extendee = tokens.index, self.dotted("the message to extend")
            tokens.expect("{")
            while True:
                parent.extension.append(self.field(FieldProto(extendee=extendee), messages))
                self.source.places["extendee"][id(parent.extension[-1])] = at
                if tokens.accept("}"):
                    break
        else:
            return False
        return True

    # Messages.

    def message_body(self, message: d.DescriptorProto, first: int) -> d.DescriptorProto:
        tokens = self.tokens
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise tokens.error(f"messages are nested more than {MAX_NESTING} deep")
        self.end_head(message, first, "{")
        for word in self.statements(message):
            if word == "oneof":
                self.oneof(message)
            elif word == "reserved":
                self.reserved(message)
            elif word == "extensions":
                self.extension_ranges(message)
            elif not self.declaration(message, message.nested_type):
                message.field.append(self.field(FieldProto(), message.nested_type))
        is_set = any(
            raw.parts == [("message_set_wire_format", False)]
            and tokens.items[raw.value_at] == "true"
            for raw in self.source.options.get(id(message), ())
        )
        spans: list[Any] = [*message.extension_range, *message.reserved_range]
        for span in spans:
            if span.end is None:
                span.end = INT32_MAX if is_set else MAX_FIELD_NUMBER + 1
        add_synthetic_oneofs(message)
        self.depth -= 1
        return message

    def extension_ranges(self, message: d.DescriptorProto) -> None:
        self.tokens.take()
        first, *others = self.field_ranges(message.extension_range, message.ExtensionRange)
        self.bracketed_options(first)
        for span in others:
            self.source.options[id(span)] = self.source.options.get(id(first), [])
        self.tokens.expect(";")

    def oneof(self, message: d.DescriptorProto) -> None:
        self.tokens.take()
        oneof = self.name(d.OneofDescriptorProto(), "the oneof's name")
        self.tokens.expect("{")
        for _ in self.statements(oneof):
            member = FieldProto(oneof_index=len(message.oneof_decl))
            message.field.append(self.field(member, message.nested_type))
        message.oneof_decl.append(oneof)

    def field(self, field: FieldProto, messages: list[d.DescriptorProto]) -> FieldProto:
        tokens, first = self.tokens, self.tokens.index
        entry = self.label_and_type(field)
        self.name(field, "the field's name")
        tokens.expect("=")
        self.mark(field, "number")
        field.number = tokens.integer(_NUMBERS, "a field number")
        self.bracketed_options(field)
        assert field.name is not None
        if field.type is FieldProto.Type.TYPE_GROUP:
            if not field.name[0].isupper():
                raise self.source.error("a group's name must start with a capital letter", field)
            field.type_name, field.name = field.name, field.name.lower()
            messages.append(
                self.message_body(
                    self.beside(field, d.DescriptorProto(name=field.type_name)), first
                )
            )
        else:
            self.end_head(field, first, ";")
        if field.json_name is None:
            field.json_name = json_name_of(field.name)
        if entry is not None:
            entry.name = field.type_name = entry_name(field.name)
            messages.append(self.beside(field, entry))
            raws = self.source.options.get(id(field), [])
            for part in entry.field:  # A map's features are those of its key and value too.
                self.source.options[id(part)] = [
                    r for r in raws if r.parts[0] == ("features", False)
                ]
        return field

    def beside(self, field: FieldProto, implied: d.DescriptorProto) -> d.DescriptorProto:
        """Place a message that a field implies where the field's name is."""
        self.source.places["name"][id(implied)] = self.source.places["name"][id(field)]
        return implied

    def label_and_type(self, field: FieldProto) -> d.DescriptorProto | None:
        """Read all before a field's name. For a map, return the entry's message."""
        tokens, first = self.tokens, self.tokens.index
        label = tokens.take() if tokens.peek() in _LABELS else None
        is_map = tokens.peek() == "map" and tokens.peek(1) == "<"
        in_oneof = field.oneof_index is not None
        if is_map and (label or in_oneof or field.extendee):
            raise tokens.error("a map cannot have a label, or be in a oneof or an extension", first)
        if label and in_oneof:
            raise tokens.error("a member of a oneof cannot have a label", first)
        if label in ("optional", "required") and self.file.edition:
            raise tokens.error(
                f"editions have features.field_presence in place of {label!r}", first
            )
        if not (label or in_oneof or is_map or self.file.syntax):
            raise tokens.expected("optional, required or repeated")
        field.label = _LABELS["repeated" if is_map else label or "optional"]
        if label == "optional" and self.file.syntax == "proto3":
            field.proto3_optional = True
        self.mark(field, "type")
        if is_map:
            return self.map_entry()
        if tokens.accept("group"):
            field.type = FieldProto.Type.TYPE_GROUP
        else:
            self.type(field)
        return None

    def type(self, field: FieldProto) -> None:
        scalars = _UNSTABLE_SCALARS if self.file.edition is d.Edition.EDITION_UNSTABLE else SCALARS
        if self.tokens.peek() in scalars:
            field.type = scalars[self.tokens.take()]
        else:
            field.type_name = self.dotted("a type")

    def map_entry(self) -> d.DescriptorProto:
        entry = d.DescriptorProto(options=d.MessageOptions(map_entry=True))
        self.tokens.take()
        for number, (name, before) in enumerate([("key", "<"), ("value", ",")], 1):
            self.tokens.expect(before)
            part = FieldProto(name=name, json_name=name, number=number, label=_LABELS["optional"])
            self.mark(part, "name")
            self.type(part)
            entry.field.append(part)
        self.tokens.expect(">")
        return entry

    # Enums and services.

    def enum(self, enum: d.EnumDescriptorProto, first: int) -> d.EnumDescriptorProto:
        tokens = self.tokens
        self.name(enum, "the enum's name")
        self.end_head(enum, first, "{")
        for word in self.statements(enum):
            if word == "reserved":
                self.reserved(enum)
                continue
            first = tokens.index
            value = self.name(d.EnumValueDescriptorProto(), "the name of an enum value")
            tokens.expect("=")
            self.mark(value, "number")
            value.number = tokens.integer(kinds.ENUM.range, "an enum")
            self.bracketed_options(value)
            self.end_head(value, first, ";")
            enum.value.append(value)
        return enum

    def service(self) -> d.ServiceDescriptorProto:
        tokens = self.tokens
        tokens.take()
        service: d.ServiceDescriptorProto = self.name(
            d.ServiceDescriptorProto(), "the service's name"
        )
        tokens.expect("{")
        for _ in self.statements(service):
            tokens.expect("rpc")
            method = self.name(d.MethodDescriptorProto(), "the method's name")
            method.client_streaming, method.input_type = self.rpc_type(method, "input_type")
            tokens.expect("returns")
            method.server_streaming, method.output_type = self.rpc_type(method, "output_type")
            if tokens.accept("{"):
                method.options = d.MethodOptions()
                for _ in self.statements(method):
                    raise tokens.expected("option or '}'")
            else:
                tokens.expect(";")
            service.method.append(method)
        return service

    def rpc_type(self, method: object, part: str) -> tuple[bool | None, str]:
        self.tokens.expect("(")
        streaming = self.tokens.accept("stream") or None
        self.mark(method, part)
        name = self.dotted("a message type")
        self.tokens.expect(")")
        return streaming, name
