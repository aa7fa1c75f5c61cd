"""Reading text format.

An error about a value is raised with no position. The field that was being read supplies one,
along with its step of the path.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from itertools import islice
from typing import Any

from ..base import M
from ..codec import collisions
from ..codec.readable import Reader, read_root
from ..errors import DecodeError
from ..limits import DEFAULT_LIMITS, TOO_DEEP, Limits
from ..registry import Registry
from ..schema import kinds
from ..schema.model import Extension, Field, Schema
from ..schema.names import suggest
from ..schema.values import index_step, round_to_float32
from ..wellknown import catalog, packed
from .literals import mask_escapes, parse_float, parse_integer
from .tokens import END, QUOTES, TEXT_FORMAT, Tokens
from .writer import TYPE_URL, label_of

_TOKEN_COST = 72
_CLOSERS = {"{": "}", "<": ">"}
_BOOLS = dict.fromkeys(("true", "True", "t"), True) | dict.fromkeys(("false", "False", "f"), False)
_NOT_FINITE = {"inf": math.inf, "infinity": math.inf, "nan": math.nan}


def loads(
    cls: type[M],
    text: str | bytes,
    *,
    registry: Registry | None = None,
    ignore_unknown: bool = False,
    limits: Limits = DEFAULT_LIMITS,
) -> M:
    """Parse text format, from a string or from UTF-8.

    `registry` supplies extensions and the types inside `Any`. `ignore_unknown` skips field names
    and enum value names that the schema lacks.
    """
    reader = TextReader(cls.__schema__, registry, ignore_unknown, limits)
    m: M = read_root(cls, reader.parse, text)
    return m


def _plan(schema: Schema) -> dict[str, tuple[Field, Callable[..., Any]]]:
    """Each name that a message accepts, with its field and the method that reads a value of it."""
    plan = {}
    for field in schema.fields:
        plan[label_of(schema, field)] = plan[field.name] = field, _value_reader(field)
    schema.derived[_plan] = plan
    return plan


def _value_reader(field: Field) -> Callable[..., Any]:
    if field.shape == "map":
        return TextReader.entry
    if field.kind is kinds.ENUM:
        return TextReader.enum
    by_type: dict[type, Callable[..., Any]] = {
        object: TextReader.message,
        int: TextReader.integer,
        float: TextReader.real,
        bool: TextReader.boolean,
        str: TextReader.string,
        bytes: TextReader.data,
    }
    return by_type[field.kind.python]


class TextReader(Reader):
    """A recursive-descent parser over `tokens`."""

    tokens: Tokens
    ignored = 0
    """How many enum value names were skipped."""

    def parse(self, data: str | bytes) -> Any:
        text = self.admit(data)
        if self.memory < _TOKEN_COST * len(text) and self.limits.max_memory is not None:
            room = self.memory // _TOKEN_COST + 1
            self.spend(
                _TOKEN_COST
                * sum(1 for _ in islice(TEXT_FORMAT.finditer(mask_escapes(text)), max(room, 0)))
            )
        self.tokens = Tokens(text, TEXT_FORMAT)
        return self.body(self.root, END, self.limits.max_depth)

    def body(self, schema: Schema, closer: str, depth: int) -> Any:
        """Read the fields of a new message, and the token that closes it."""
        tokens = self.tokens
        items = tokens.items
        plan = schema.derived.get(_plan) or _plan(schema)
        m = self.new(schema, depth)
        given: dict[object, Field] = {}
        while (name := items[start := tokens.index]) != closer:
            if (known := plan.get(name)) is not None:
                tokens.index = start + 1
            else:
                known = self.unusual_field(m, schema, closer, given, depth)
            if known is not None:
                field, read = known
                try:
                    if items[tokens.index] == ":":
                        tokens.index += 1
                    elif not (field.is_message or field.key):
                        raise tokens.expected("':'")
                    if field.shape == "list" or field.key:
                        self.repeated(m, field, read, depth)
                    elif (value := read(self, field, depth)) is not None:
                        if (holder := field.oneof or field.number) in given:
                            raise _given_twice(field, given[holder])
                        given[holder] = field
                        if type(field) is Extension:
                            m._extensions[field] = value
                        else:
                            setattr(m, field.slot, value)
                except DecodeError as error:
                    raise self.placed(error, start).within(field.step) from None
            if items[tokens.index] in (",", ";"):
                tokens.index += 1
        tokens.index += 1
        return m

    def placed(self, error: DecodeError, index: int) -> DecodeError:
        return error if error.line else self.tokens.error(error.reason, index).within(error.path)

    def repeated(self, m: Any, field: Field, read: Callable[..., Any], depth: int) -> None:
        tokens = self.tokens
        extension = type(field) is Extension
        held = m._extensions.setdefault(field, []) if extension else getattr(m, field.slot)
        listed = tokens.items[tokens.index] == "[" and tokens.accept("[")
        if listed and tokens.accept("]"):
            return
        while True:
            try:
                value = read(self, field, depth)
            except DecodeError as error:
                raise error.within("" if field.key else index_step(len(held))) from None
            if value is not None and field.key:
                held[value[0]] = value[1]
                if len(held) > collisions.WATCHED_FROM and collisions.is_exposed(field):
                    collisions.check_key(held, value[0])
            elif value is not None:
                held.append(value)
            if not listed or tokens.accept("]"):
                return
            if not tokens.accept(","):
                raise tokens.expected("',' or ']'")

    def unusual_field(
        self, m: Any, schema: Schema, closer: str, given: dict[object, Field], depth: int
    ) -> tuple[Field, Callable[..., Any]] | None:
        """Take a name that is not a field's. Return its extension, or deal with its value too."""
        tokens, start = self.tokens, self.tokens.index
        bracketed = tokens.peek() == "["
        name = self.field_name(closer)
        if "/" in name and catalog.well_known_class(schema) is packed.Any:
            self.expanded_any(m, schema, name, start, given, depth)
            return None
        if bracketed and (extension := self.extension(schema, name)):
            return extension, _value_reader(extension)
        if not self.ignore_unknown and (bracketed or name not in schema.reserved_names):
            if bracketed:
                raise tokens.error(f"no extension {name!r} of this message is registered", start)
            raise tokens.error(f"unknown field {name!r}{suggest(name, schema.by_name)}", start)
        self.skip_value(depth)
        return None

    def field_name(self, closer: str) -> str:
        tokens, start = self.tokens, self.tokens.index
        if tokens.peek().isascii() and tokens.peek().isdigit():
            return tokens.take()
        if not tokens.accept("["):
            return tokens.identifier(f"a field name or {closer!r}" if closer else "a field name")
        while tokens.peek() not in ("]", "{", "<", END):
            tokens.take()
        name = "".join(tokens.items[start + 1 : tokens.index])
        if not re.fullmatch(TYPE_URL if "/" in name else r"[\w.]+", name, re.ASCII):
            raise tokens.error("expected the name of an extension, or a type URL", start + 1)
        tokens.expect("]")
        return name

    def expanded_any(
        self, m: Any, schema: Schema, url: str, start: int, given: dict[object, Field], depth: int
    ) -> None:
        cls = self.packed_class(url)
        if cls is None and not self.ignore_unknown:
            raise self.tokens.error(f"the type {url!r} is not in the registry", start)
        if given:
            raise self.tokens.error("an Any can hold only one message", start)
        given.update(schema.by_number)  # type: ignore[arg-type]
        if cls is None:
            self.skip_value(depth)
            return
        self.tokens.accept(":")
        try:
            inner = self.body(cls.__schema__, self.opener(), depth - 1)
        except DecodeError as error:
            raise self.placed(error, start).within(f".[{cls.__schema__.full_name}]") from None
        m.type_url, m.value = url, inner.to_bytes(partial=True)

    def packed_class(self, url: str) -> Any:
        return catalog.class_for_url(url, self.registry, self.root)

    def opener(self) -> str:
        """Take the token that opens a message, and return the one that will close it."""
        tokens = self.tokens
        if (closer := _CLOSERS.get(tokens.items[tokens.index])) is None:
            raise tokens.expected("'{'")
        tokens.index += 1
        return closer

    # Values. Each returns `None` for one that is ignored.

    def message(self, field: Field, depth: int) -> Any:
        return self.body(field.type.__schema__, self.opener(), depth - 1)

    def entry(self, field: Field, depth: int) -> tuple[Any, Any] | None:
        ignored = self.ignored
        cell = self.body(field.entry, self.opener(), depth - 1)
        if field.kind is kinds.ENUM and self.ignored != ignored:
            return None
        value = field.default if cell.value is None else cell.value
        key = field.entry.fields[0].default if cell.key is None else cell.key
        return key, self.new(field.type.__schema__, 0) if value is None else value

    def enum(self, field: Field, _: int) -> Any:
        tokens, schema = self.tokens, field.type.__schema__
        if (member := schema.by_name.get(tokens.peek())) is not None:
            tokens.index += 1
            return member
        if not tokens.peek().isidentifier():
            number = tokens.integer(kinds.ENUM.range, "an enum")
            if schema.closed and number not in schema.by_number:
                raise DecodeError(f"{number} is not a value of the closed enum {schema.full_name}")
            return self.member(field, number)
        name = tokens.identifier("an enum value")
        if not self.ignore_unknown:
            reason = f"{schema.full_name} has no value {name!r}{suggest(name, schema.by_name)}"
            raise tokens.error(reason, tokens.index - 1)
        self.ignored += 1
        return None

    def integer(self, field: Field, _: int) -> int:
        tokens = self.tokens
        token = tokens.items[tokens.index]
        plain = token.isdigit() and "1" <= token < ":" and len(token) < 20
        if plain and (value := int(token)) < field.kind.range.stop:
            tokens.index += 1
            return value
        return tokens.integer(field.kind.range, field.kind.name)

    def real(self, field: Field, _: int) -> float:
        tokens = self.tokens
        negative = tokens.accept("-")
        token = tokens.items[tokens.index]
        if (value := parse_float(token)) is None and (
            value := _NOT_FINITE.get(token.lower())
        ) is None:
            raise tokens.expected("a decimal number")
        tokens.index += 1
        if field.kind is kinds.FLOAT:
            try:
                value = round_to_float32(value)
            except OverflowError:  # The specification asks for this.
                value = math.inf
        return -value if negative else value

    def boolean(self, *_: object) -> bool:
        token = self.tokens.peek()
        value = _BOOLS[token] if token in _BOOLS else parse_integer(token)
        if value not in (0, 1):
            raise self.tokens.expected("true or false")
        self.tokens.index += 1
        return bool(value)

    def string(self, field: Field, _: int) -> str:
        tokens = self.tokens
        token = tokens.items[tokens.index]
        simple = token[:1] == '"' == token[1:][-1:] and "\\" not in token and token.isascii()
        if simple and tokens.items[tokens.index + 1][:1] not in QUOTES:
            tokens.index += 1
            return token[1:-1]
        return tokens.string("strict" if field.verify_utf8 else "surrogateescape")

    def data(self, *_: object) -> bytes:
        return self.tokens.data()

    # Skipping a field that the schema lacks.

    def skip_value(self, depth: int) -> None:
        tokens = self.tokens
        colon = tokens.accept(":")
        if not tokens.accept("["):
            self.skip_item(colon, depth)
        elif not tokens.accept("]"):
            self.skip_item(colon, depth)
            while tokens.accept(","):
                self.skip_item(colon, depth)
            tokens.expect("]")

    def skip_item(self, colon: bool, depth: int) -> None:
        tokens = self.tokens
        if tokens.peek() in _CLOSERS or not colon:
            if depth <= 0:
                raise tokens.error(TOO_DEEP)
            closer = self.opener()
            while not tokens.accept(closer):
                self.field_name(closer)
                self.skip_value(depth - 1)
                _ = tokens.accept(",") or tokens.accept(";")
        elif tokens.peek().startswith(QUOTES):
            tokens.data()
        else:
            tokens.accept("-")
            if parse_integer(tokens.peek()) is None and parse_float(tokens.peek()) is None:
                tokens.identifier("a value")
            else:
                tokens.take()


def _given_twice(field: Field, earlier: Field) -> DecodeError:
    if earlier.number == field.number:
        return DecodeError("the field is given twice")
    return DecodeError(f"oneof {field.oneof} already has {earlier.name}")
