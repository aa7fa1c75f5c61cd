"""The description of a message, which every format and operation works from."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sized
from functools import cached_property
from math import copysign
from typing import Any, Literal

from . import kinds
from .kinds import Kind

Shape = Literal["implicit", "explicit", "list", "map"]


class Field:
    """One field of a message. Treat it as read-only."""

    attribute: str
    """The Python attribute."""
    slot: str
    """Where the value is stored. It bypasses the hook that clears the rest of a oneof."""
    name: str
    """The proto name."""
    json_name: str
    number: int
    shape: Shape
    """A single value with implicit or explicit presence, a list, or a map."""
    kind: Kind
    """The kind of the value, of a list's items, or of a map's values."""
    type: Any = None
    """The class, for messages, groups and enums."""
    key: Kind | None = None
    """The kind of a map's keys."""
    oneof: str | None = None
    packed: bool = False
    required: bool = False
    verify_utf8: bool = True
    default: Any = None
    """What an unset scalar or enum reads as."""
    has_default: bool = False
    """Whether `default` was declared."""

    def __init__(self, **facts: Any) -> None:
        for name, value in facts.items():
            setattr(self, name, value)

    @property
    def is_message(self) -> bool:
        """Whether the values are messages, however they are delimited."""
        return self.kind.python is object

    @property
    def container(self) -> str | None:
        """The name of the Python type of a list or a map."""
        return "list" if self.shape == "list" else "dict" if self.shape == "map" else None

    @property
    def step(self) -> str:
        """The field's part of a path."""
        return f".{self.name}"

    def unset(self) -> Any:
        """The attribute's value in a new message."""
        if self.shape == "implicit":
            return self.default
        return None if self.shape == "explicit" else [] if self.shape == "list" else {}

    def is_set(self, value: Any) -> bool:
        """Whether an attribute that holds `value` is written out (or refused, if it is invalid)."""
        if self.shape == "explicit":
            return value is not None
        if isinstance(value, Sized):
            return len(value) > 0
        return bool(value != self.default) or (self.kind.python is float and copysign(1, value) < 0)

    @cached_property
    def entry(self) -> Schema:
        """For a map, the message that each entry is on the wire: a `Cell` of key and value."""

        def part(name: str, number: int, kind: Kind, cls: Any) -> Field:
            closed = kind is kinds.ENUM and cls.__schema__.closed
            return Field(
                **dict.fromkeys(("attribute", "slot", "name", "json_name"), name),
                number=number,
                shape="explicit" if closed or kind is kinds.MESSAGE else "implicit",
                kind=kind,
                type=cls,
                verify_utf8=self.verify_utf8,
                default=self.default if number == 2 else kind.zero,
            )

        assert self.key is not None
        parts = [part("key", 1, self.key, None), part("value", 2, self.kind, self.type)]
        return Schema(Cell, f"{self.name}_entry", lambda: parts)

    def __repr__(self) -> str:
        kind = self.type.__schema__.full_name if self.type else self.kind.name
        if self.key:
            kind = f"map<{self.key.name}, {kind}>"
        return f"<field {'repeated ' * (self.shape == 'list')}{kind} {self.name} = {self.number}>"


class Extension(Field):
    """A field declared outside the message that it belongs to."""

    full_name: str
    extendee: Any
    """The message class that it extends."""
    recipe: tuple[Any, ...]
    """The call that declares it again, for `pickle`."""

    @property
    def step(self) -> str:
        return f".[{self.full_name}]"

    @cached_property
    def cell(self) -> Schema:
        """A message with this field alone, through which the codec reads and writes it."""
        return Schema(Cell, self.full_name, lambda: [self])

    @cached_property
    def item_cell(self) -> Schema:
        """Like `cell`, with the number that the payload has inside a MessageSet item."""
        payload = Extension(**vars(self) | {"number": 3})
        return Schema(Cell, self.full_name, lambda: [payload])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Extension):
            return NotImplemented
        return (self.number, self.full_name) == (other.number, other.full_name)

    def __hash__(self) -> int:
        return self.number

    def __reduce__(self) -> tuple[Any, ...]:
        return self.recipe


class Cell:
    """Holds a map entry or an extension's value while the codec works on it."""

    __slots__ = ("_unknown", "key", "value")

    def __init__(self, value: Any = None, key: Any = None) -> None:
        self.key, self.value = key, value
        self._unknown = b""


class Schema:
    """What `describe` gives for a message. Annotations are resolved when `fields` is first read."""

    def __init__(
        self,
        cls: Any,
        full_name: str,
        resolve: Callable[[], Iterable[Field]],
        *,
        extension_ranges: tuple[range, ...] = (),
        reserved_ranges: tuple[range, ...] = (),
        reserved_names: tuple[str, ...] = (),
        message_set: bool = False,
    ) -> None:
        self.cls = cls
        self.full_name = full_name
        self.extension_ranges = extension_ranges
        self.reserved_ranges = reserved_ranges
        self.reserved_names = reserved_names
        self.message_set = message_set
        self.derived: dict[object, Any] = {}
        """What other modules build once per schema, kept here so that it dies with the class."""
        self._resolve = resolve

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        """In order of declaration."""
        fields = tuple(self._resolve())
        self._resolve = lambda: fields  # Lets go of the scope that the class was declared in.
        return fields

    @cached_property
    def by_number(self) -> dict[int, Field]:
        """In order of number."""
        return {field.number: field for field in sorted(self.fields, key=lambda f: f.number)}

    @cached_property
    def by_name(self) -> dict[str, Field]:
        """By proto name."""
        return {field.name: field for field in self.fields}

    @cached_property
    def oneofs(self) -> dict[str, tuple[Field, ...]]:
        """The members of each oneof."""
        members: dict[str, list[Field]] = {}
        for field in self.fields:
            if field.oneof is not None:
                members.setdefault(field.oneof, []).append(field)
        return {name: tuple(fields) for name, fields in members.items()}

    @cached_property
    def empty_size(self) -> int:
        """The memory that an empty instance takes, with the reference that holds it."""
        allocated = sys.getsizeof(object.__new__(self.cls)) + 8
        containers = (field.unset() for field in self.fields if field.container)
        return allocated + sum(map(sys.getsizeof, containers)) + 64 * bool(self.extension_ranges)

    def __getstate__(self) -> dict[str, Any]:
        """For cloudpickle, which sends a class from a script or a notebook by value."""
        return vars(self) | {"fields": self.fields, "derived": {}, "_resolve": None}

    def __repr__(self) -> str:
        return f"<message schema {self.full_name}>"


def schemas_inside(root: Schema) -> list[Schema]:
    """Those of every message that a message can hold in its fields, at any depth."""
    found: dict[Schema, None] = {}
    pending = [root]
    while pending:
        for field in pending.pop().fields:
            if field.is_message and field.type.__schema__ not in found:
                found[field.type.__schema__] = None
                pending.append(field.type.__schema__)
    return list(found)
