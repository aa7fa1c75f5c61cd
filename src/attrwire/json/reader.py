"""Reading ProtoJSON, with a generated function per schema.

    read(reader, data, depth) -> a new message

The standard library parses the syntax. Each function takes the usual spelling of a scalar in line,
and leaves the other spellings, and the errors, to `scalars`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any, NoReturn

from .. import wellknown
from ..base import M
from ..codec import collisions
from ..codec.decoding import ITEM_COST, entry_cost
from ..codec.readable import Reader, error_at, read_root
from ..codec.source import Generator, Source
from ..errors import DecodeError
from ..limits import DEFAULT_LIMITS, NO_LIMITS, TOO_BIG, TOO_DEEP, Limits
from ..registry import Registry
from ..schema import kinds
from ..schema.model import Field, Schema
from ..schema.names import suggest
from ..schema.values import FLOAT32, index_step
from ..wellknown import catalog
from . import scalars
from .forms import TO_MEMBERS, field_indexes, has_own_form
from .scalars import READERS, Members, Number, members_of, read_string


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
    m: M = read_root(cls, reader.parse, text)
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
    # The data is already in memory, and takes more than the default limit would count.
    reader.memory = (NO_LIMITS if limits.max_memory is None else limits).admit(0)
    m: M = read_root(cls, reader.convert, data)
    return m


class _BareConstantError(ValueError):
    """`NaN` or `Infinity` stands without quotes."""


def _refuse_constant(_: str) -> NoReturn:
    raise _BareConstantError


_VALUE_COST = 100
_HOOKS: dict[str, Any] = {"object_pairs_hook": Members, "parse_constant": _refuse_constant}
_PLAIN_NUMBERS = json.JSONDecoder(**_HOOKS)
_EXACT_NUMBERS = json.JSONDecoder(**_HOOKS, parse_int=Number, parse_float=Number)
_NEGATIVE_ZERO = re.compile(r"-0(?![.0-9])")


def _parse_exactly(text: str) -> Any:
    try:
        return _EXACT_NUMBERS.decode(text)
    except json.JSONDecodeError as error:
        reason = (
            error.msg.removesuffix(" at").removesuffix(" starting").replace("Expecting", "expected")
        )
        found = text[error.pos : error.pos + 20].partition("\n")[0]
        reason = f"{reason[0].lower()}{reason[1:]}, found {repr(found) if found else 'the end'}"
        raise error_at(text, error.pos, reason) from None
    except _BareConstantError:
        words = re.finditer(r'"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity)', text)
        bare = next(word for word in words if word[1])
        raise error_at(text, bare.start(), f"expected {bare[1]} in quotes") from None
    except RecursionError:
        raise DecodeError(TOO_DEEP) from None


class _Reader(Reader):
    """What the generated functions call for their rare paths."""

    rounded = False
    """Whether a float may not be the number that was written."""

    def parse(self, data: str | bytes) -> Any:
        """Python's numbers are quick, but lose the sign of -0 and the digits of a large float.

        A float is refused for an integer, and whatever fails is read again with numbers as text.
        """
        text = self.admit(data)
        if self.limits.max_memory is not None:  # The default always has room for the parsed text.
            self.spend(_VALUE_COST * sum(map(text.count, ",[{:")))
        memory = self.memory
        if not _NEGATIVE_ZERO.search(text):
            self.rounded = True
            try:
                return self.convert(_PLAIN_NUMBERS.decode(text))
            except (ValueError, RecursionError):
                self.memory, self.rounded = memory, False
        return self.convert(_parse_exactly(text))

    def convert(self, data: Any) -> Any:
        return _READER(self.root)(self, data, self.limits.max_depth)

    def unusual_field(self, m: Any, name: Any, value: Any, depth: int) -> None:
        schema, name = m.__schema__, read_string(name)
        if name[:1] + name[-1:] == "[]" and (extension := self.extension(schema, name[1:-1])):
            if extension in m._extensions:
                raise DecodeError("the field is given twice", path=extension.step)
            held = _READER(extension.cell)(self, {extension.name: value}, depth).value
            if held is not None:
                m._extensions[extension] = held
        elif not self.ignore_unknown:
            raise DecodeError(f"unknown field {name[:200]!r}{suggest(name, field_indexes(schema))}")

    def integer(self, kind: kinds.Kind, value: Any) -> Any:
        if self.rounded and type(value) is float:
            raise DecodeError("the number may have been rounded")
        return READERS[kind](value)

    def enum(self, field: Field, value: Any) -> Any:
        """An enum's value in any spelling, or `None` for one that is ignored."""
        schema = field.type.__schema__
        if value is None and _takes_null(field):
            return field.type(0)
        if type(value) is not Number and isinstance(value, str) and not value.lstrip("-").isdigit():
            if value in schema.by_name or self.ignore_unknown:
                return schema.by_name.get(value)
            hint = suggest(value, schema.by_name)
            raise DecodeError(f"{schema.full_name} has no value {value[:200]!r}{hint}")
        number = self.integer(kinds.ENUM, value)
        if not schema.closed or number in schema.by_number:
            return self.member(field, number)
        if self.ignore_unknown:
            return None
        raise DecodeError(f"{number} is not a value of the closed enum {schema.full_name}")

    def any(self, m: Any, data: Any, depth: int) -> None:
        members = list(members_of(data))
        if not members:
            return
        urls = [value for name, value in members if name == "@type"]
        if len(urls) != 1:
            raise DecodeError("an Any needs exactly one '@type'")
        m.type_url = read_string(urls[0])
        cls = catalog.class_for_url(m.type_url, self.registry, self.root)
        if cls is None:
            raise DecodeError(f"the type {m.type_url[:200]!r} is not in the registry")
        content: Any = Members(member for member in members if member[0] != "@type")
        if has_own_form(cls.__schema__):
            values = [value for name, value in content if name == "value"]
            if len(values) != 1 or (len(content) > 1 and not self.ignore_unknown):
                raise DecodeError(
                    f"an Any that holds a {cls.__name__} has just '@type' and 'value'"
                )
            content = values[0]
        m.value = _READER(cls.__schema__)(self, content, depth - 1).to_bytes(partial=True)


def _takes_null(field: Field) -> bool:
    name = field.type and field.type.__schema__.full_name
    return name in ("google.protobuf.Value", "google.protobuf.NullValue")


class _Writer:
    """Emits one reader. Each field starts with its JSON value in `v`."""

    def __init__(self, source: Source, schema: Schema) -> None:
        self.source, self.schema = source, schema
        self.add, self.block, self.bind = source.add, source.block, source.bind
        self.oneofs = [name for name, members in schema.oneofs.items() if len(members) > 1]

    def refuse(self, test: str, reason: str) -> None:
        self.add(f"if {test}:", f"    raise {self.bind(DecodeError)}({reason!r})")

    def spend(self, cost: object) -> None:
        self.add(f"reader.memory = memory = reader.memory - {cost}")
        self.refuse("memory < 0", TOO_BIG)

    def write(self) -> None:
        known = catalog.well_known_class(self.schema)
        with self.block("def read(reader, data, depth)"):
            self.refuse("depth < 0", TOO_DEEP)
            self.spend(self.schema.empty_size)
            self.source.instantiate(self.schema)
            if known is wellknown.Any:
                self.add("reader.any(m, data, depth)")
            elif known in TO_MEMBERS:
                self.members(f"{self.bind(TO_MEMBERS[known], 'to_members')}(data).items()")
            else:
                self.members(
                    f"data if type(data) is {self.bind(Members)} else {self.bind(members_of)}(data)"
                )
            self.add("return m")

    def members(self, pairs: str) -> None:
        fields = self.schema.fields
        bits = self.bind([1 << index for index in range(len(fields))], "bits")
        self.add("".join(f"taken_{name} = " for name in self.oneofs) + "seen = 0")
        with self.block(f"for name, v in {pairs}"):
            with self.block(
                f"if (index := {self.bind(field_indexes(self.schema), 'names')}.get(name)) is None"
            ):
                self.add("reader.unusual_field(m, name, v, depth)", "continue")
            with self.block("try"):
                self.refuse(f"seen & (bit := {bits}[index])", "the field is given twice")
                self.add("seen += bit")
                self.choose(range(len(fields)))
            with self.block(f"except {self.bind(DecodeError)} as error"):
                self.add(f"raise error.within({self.bind(fields, 'fields')}[index].step) from None")

    def choose(self, indexes: range) -> None:
        """A binary search for the field."""
        if len(indexes) > 1:
            middle = len(indexes) // 2
            with self.block(f"if index < {indexes[middle]}"):
                self.choose(indexes[:middle])
            with self.block("else"):
                self.choose(indexes[middle:])
        for field in self.schema.fields[indexes.start : indexes.stop] if len(indexes) == 1 else ():
            takes_null = _takes_null(field) and not field.container
            with self.block(f"if {takes_null or 'v is not None'}"):
                {"list": self.repeated, "map": self.map}.get(field.shape, self.single)(field)

    def single(self, field: Field) -> None:
        def store() -> None:
            if field.oneof in self.oneofs:
                self.refuse(f"taken_{field.oneof}", f"oneof {field.oneof} already has a member")
                self.add(f"taken_{field.oneof} = 1")
            self.add(f"m.{field.slot} = v")

        self.value(field, "depth - 1", store)

    def repeated(self, field: Field) -> None:
        self.add(f"given = v if type(v) is list else {self.bind(scalars.items_of)}(v)")
        self.add(f"items = m.{field.slot}")
        if not field.is_message:
            self.spend(f"{ITEM_COST[field.kind.python]} * len(given)")
        with self.block("try"), self.block("for v in given"):
            self.value(field, "depth - 1", lambda: self.add("items.append(v)"))
        self.place("len(items)")

    def map(self, field: Field) -> None:
        key, value = field.entry.fields
        self.add(f"given = {self.bind(members_of)}(v)", f"items = m.{field.slot}", "unchecked = 0")
        self.refuse("depth < 1 and given", TOO_DEEP)
        self.spend(f"{entry_cost(field)} * len(given)")
        with self.block("try"), self.block("for name, v in given"):
            is_bool = key.kind is kinds.BOOL
            self.add(f"key = {self.bind(scalars.read_bool_key)}(name)" if is_bool else "key = name")
            if not is_bool:
                self.scalar(key.kind, "key")
            self.refuse("key in items", "the key is given twice")
            self.value(value, "depth - 2", lambda: self.add("items[key] = v"))
            if collisions.is_exposed(field):
                collisions.write_check(self.source, "items", "None")
        self.place("name")

    def place(self, index: str) -> None:
        with self.block(f"except {self.bind(DecodeError)} as error"):
            self.add(f"raise error.within({self.bind(index_step)}({index})) from None")

    def value(self, field: Field, depth: str, store: Callable[[], None]) -> None:
        """Convert `v`, and `store` it unless it is ignored."""
        if field.kind is kinds.ENUM:
            members = self.bind(field.type.__schema__.by_name, f"members_{field.name}")
            other = f"reader.enum({self.source.field(field)}, v)"
            self.add(f"v = {members}[v] if type(v) is str and v in {members} else {other}")
            with self.block("if v is not None"):
                store()
            return
        if field.is_message:
            self.add(f"v = {self.source.link(_READER, field.type.__schema__)}(reader, v, {depth})")
        else:
            self.scalar(field.kind, "v")
        store()

    def scalar(self, kind: kinds.Kind, v: str) -> None:
        """Convert the variable named `v`."""
        if kind.python is int:
            most = len(str(kind.range[-1]))
            with self.block(
                f"if type({v}) is str and {v}.isdigit() and len({v}) < {most} and {v}.isascii()"
            ):
                self.add(f"{v} = int({v})")
            test = f"elif type({v}) is not int or {v} < 0 or {v} > {kind.range[-1]}"
        elif kind is kinds.FLOAT:
            with self.block(f"if type({v}) is float and {v} < 1e38 and {v} > -1e38"):
                self.add(f"({v},) = {self.bind(FLOAT32, 'float32')}.unpack(float32.pack({v}))")
            test = "else"
        else:
            test = {
                str: f"if type({v}) is not str or not {v}.isascii()",
                bool: f"if type({v}) is not bool",
                float: f"if type({v}) is not float or {v} - {v} != 0.0",
                bytes: "if True",
            }[kind.python]
        with self.block(test):
            if kind.python is int:
                self.add(f"{v} = reader.integer({self.bind(kind, kind.name.upper())}, {v})")
            else:
                self.add(f"{v} = {self.bind(READERS[kind])}({v})")


_READER = Generator("read", lambda source, schema: _Writer(source, schema).write())
