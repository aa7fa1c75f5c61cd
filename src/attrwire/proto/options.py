"""Interpreting the options of a parsed file: looking up their names, and reading their values."""

from __future__ import annotations

from typing import Any

from ..codec.decoding import keep_unknown
from ..codec.encoder import encode_cell
from ..errors import DecodeError
from ..limits import DEFAULT_LIMITS, TOO_DEEP
from ..operations.extensions import get_extension, set_extension
from ..schema import kinds
from ..schema.model import Cell, Extension, Field, Schema
from ..schema.names import suggest
from ..text.reader import TextReader
from ..wire.raw import RawField, decode_fields, encode_fields
from .builder import Builder
from .defaults import read_constant
from .source import RawOption, schema_error
from .symbols import File, Symbol

_DEEPEST = 50
"""How deep an option's value may be, so that the descriptor set around it is still readable."""


class OptionInterpreter(TextReader):
    """An option's value in braces is text format, read from the file's own tokens."""

    def __init__(self, builder: Builder, file: File) -> None:
        super().__init__(file.proto.__schema__, None, False, DEFAULT_LIMITS)
        self.memory = DEFAULT_LIMITS.admit(0)
        self._builder, self._file = builder, file
        self._scope = ""
        self._cells: dict[Field, Schema] = {}

    def apply(self, *, custom: bool) -> None:
        """Set either the built-in options of every element, or those that name an extension."""
        source = self._file.source
        if source is None:
            return
        self.tokens = source.tokens
        for symbol in self._file.root, *self._file.symbols:
            for element in symbol.proto, *getattr(symbol.proto, "extension_range", ()):
                raws = [r for r in source.options.get(id(element), ()) if r.is_custom == custom]
                try:
                    if raws:
                        self._set_all(symbol, element, raws, custom)
                except DecodeError as error:
                    raise schema_error(source.shown_name, error) from None

    def _set_all(self, symbol: Symbol, element: Any, raws: list[RawOption], custom: bool) -> None:
        own_scope = symbol.role == "package" or element is not symbol.proto
        self._scope = symbol.name if own_scope else symbol.name.rpartition(".")[0]
        options = element.options = element.options or element.__schema__.by_name["options"].type()
        seen = type(options)() if custom else options
        for raw in raws:
            try:
                path, value = self._read(options.__schema__, raw)
                _assign(seen, path, value, raw)
            except DecodeError as error:
                raise self.placed(error, raw.name_at) from None
            if custom:  # As with protoc, each becomes an unknown field, which needs no class.
                keep_unknown(options, self._encode(path, value))

    def _read(self, schema: Schema, raw: RawOption) -> tuple[list[Field], Any]:
        """The fields that an option's name goes through, and its value."""
        if raw.parts[0] in [("uninterpreted_option", False), ("map_entry", False)]:
            raise DecodeError(f"the option {raw.parts[0][0]} cannot be set by hand")
        if len(raw.parts) > _DEEPEST:
            raise DecodeError(TOO_DEEP)
        path = [self._field(schema, *raw.parts[0])]
        for part in raw.parts[1:]:
            if not path[-1].is_message or path[-1].container:
                raise DecodeError(f"the option {path[-1].name} is not a single message")
            path.append(self._field(path[-1].type.__schema__, *part))
        self.tokens.index = raw.value_at
        value = self._value(path[-1], _DEEPEST - len(path))
        if self.tokens.index != raw.end:
            raise self.tokens.expected("the end of the value")
        return path, value

    def _encode(self, path: list[Field], value: Any) -> bytes:
        *parents, leaf = path
        if leaf not in self._cells:
            shape = "map" if leaf.key else "explicit"
            alone = Field(**vars(leaf) | {"slot": "value", "shape": shape, "packed": False})
            self._cells[leaf] = Schema(Cell, leaf.name, lambda: [alone])
        data = encode_cell(self._cells[leaf], Cell(dict([value]) if leaf.key else value))
        for field in reversed(parents):
            inner = decode_fields(data) if field.kind is kinds.GROUP else data
            data = encode_fields([RawField(field.number, field.kind.wire_type, inner)])
        return data

    def _field(self, schema: Schema, name: str, in_parentheses: bool) -> Field:
        field = self.extension(schema, name) if in_parentheses else schema.by_name.get(name)
        if field is not None:
            return field
        if in_parentheses:
            raise DecodeError(f"({name}) is not an extension of {schema.full_name} in any import")
        raise DecodeError(f"unknown option {name!r}{suggest(name, schema.by_name)}")

    def _value(self, field: Field, depth: int) -> Any:
        if field.is_message or field.key:
            return self.entry(field, depth) if field.key else self.message(field, depth)
        if field.kind is kinds.ENUM:
            if not self.tokens.peek().isidentifier():
                raise self.tokens.expected("the name of an enum value")
            return self.enum(field, depth)
        if field.kind is kinds.STRING and field.verify_utf8:
            return self.tokens.string()
        return read_constant(self.tokens, field.kind)

    def _find(self, name: str) -> Symbol | None:
        files = (
            self._file.visible | self._file.for_options
            if self._file.for_options
            else self._file.visible
        )
        return self._builder.pool.find(name, self._scope, files, types=False)

    def extension(self, schema: Schema, name: str) -> Extension | None:
        found = self._find(name)
        if (
            found is None
            or found.role != "extension"
            or found.proto.extendee[1:] != schema.full_name
        ):
            return None
        extension: Extension = self._builder.build(found.name)
        return extension

    def packed_class(self, url: str) -> Any:
        found = self._find("." + url.rpartition("/")[2])
        usable = found is not None and found.role == "message" and not found.is_map_entry
        return self._builder.build(found.name) if found and usable else None


def _assign(m: Any, path: list[Field], value: Any, raw: RawOption) -> None:
    *parents, leaf = path
    for field in parents:
        if _get(m, field) is None:
            _put(m, field, field.type())
        m = _get(m, field)
    if leaf.shape == "list":
        _get(m, leaf).append(value)
    elif leaf.shape == "map":
        _get(m, leaf).update([value])
    elif leaf.is_set(_get(m, leaf)):
        raise DecodeError(f"the option {raw.parts[-1][0]} is already set")
    else:
        _put(m, leaf, value)


def _get(m: Any, field: Field) -> Any:
    return get_extension(m, field) if isinstance(field, Extension) else getattr(m, field.attribute)


def _put(m: Any, field: Field, value: Any) -> None:
    if isinstance(field, Extension):
        set_extension(m, field, value)
    else:
        setattr(m, field.attribute, value)
