"""Interpreting the options of a parsed file: looking up their names, and reading their values."""

from __future__ import annotations

from typing import Any

from ..errors import DecodeError
from ..limits import DEFAULT_LIMITS, TOO_DEEP
from ..operations.extensions import get_extension, set_extension
from ..schema import kinds
from ..schema.model import Extension, Field, Schema
from ..schema.names import suggest
from ..text.reader import TextReader
from .builder import Builder
from .defaults import read_constant
from .source import RawOption
from .symbols import File, Symbol

_DEEPEST = 50
"""How deep an option's value may be, so that the descriptor set around it is still readable."""


class OptionInterpreter(TextReader):
    """An option's value in braces is text format, read from the file's own tokens."""

    def __init__(self, builder: Builder, file: File) -> None:
        super().__init__(None, False, DEFAULT_LIMITS)
        self._builder, self._file = builder, file
        self._scope = ""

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
                    raise source.convert(error) from None

    def _set_all(self, symbol: Symbol, element: Any, raws: list[RawOption], custom: bool) -> None:
        own_scope = symbol.role == "package" or element is not symbol.proto
        self._scope = symbol.name if own_scope else symbol.name.rpartition(".")[0]
        options = element.options or element.__schema__.by_name["options"].type()
        for raw in raws:
            try:
                self._set(options, raw)
            except DecodeError as error:
                raise self.placed(error, raw.name_at) from None
        # Custom options become unknown fields, so that the descriptors need no class from here.
        element.options = (
            type(options).from_bytes(options.to_bytes(partial=True)) if custom else options
        )

    def _set(self, m: Any, raw: RawOption) -> None:
        if raw.parts[0] in [("uninterpreted_option", False), ("map_entry", False)]:
            raise DecodeError(f"the option {raw.parts[0][0]} cannot be set by hand")
        if len(raw.parts) > _DEEPEST:
            raise DecodeError(TOO_DEEP)
        for part in raw.parts[:-1]:
            field = self._field(m.__schema__, *part)
            if not field.is_message or field.container:
                raise DecodeError(f"the option {part[0]} is not a single message")
            if _get(m, field) is None:
                _put(m, field, field.type())
            m = _get(m, field)
        field = self._field(m.__schema__, *raw.parts[-1])
        self.tokens.index = raw.value_at
        value = self._value(field, _DEEPEST - len(raw.parts))
        if self.tokens.index != raw.end:
            raise self.tokens.expected("the end of the value")
        if field.shape == "list":
            _get(m, field).append(value)
        elif field.shape == "map":
            _get(m, field).update([value])
        elif field.is_set(_get(m, field)):
            raise DecodeError(f"the option {raw.parts[-1][0]} is already set")
        else:
            _put(m, field, value)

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


def _get(m: Any, field: Field) -> Any:
    return get_extension(m, field) if isinstance(field, Extension) else getattr(m, field.attribute)


def _put(m: Any, field: Field, value: Any) -> None:
    if isinstance(field, Extension):
        set_extension(m, field, value)
    else:
        setattr(m, field.attribute, value)
