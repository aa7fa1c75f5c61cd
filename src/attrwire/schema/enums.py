"""Open and closed enums."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

from ..errors import SchemaError
from .kinds import ENUM
from .names import check_name


class EnumSchema:
    """What `describe` gives for an enum."""

    def __init__(self, cls: type[Enum], name: str | None, proto_names: Mapping[str, str]) -> None:
        self.cls = cls
        self.full_name = name or cls.__name__
        self.named = name is not None
        """Whether `full_name` was declared, or taken from an enclosing message."""
        self._proto_names = proto_names

    @property
    def closed(self) -> bool:
        """Whether a number with no name is an unknown field, rather than a value."""
        return issubclass(self.cls, ClosedEnum)

    @cached_property
    def by_name(self) -> dict[str, Enum]:
        """Members by proto name, aliases included, in order of declaration."""
        members = {}
        for attribute, member in self.cls.__members__.items():
            where = f"{self.cls.__qualname__}.{attribute}"
            if int(member) not in ENUM.range:
                raise SchemaError(f"{where}: {int(member)} does not fit in an int32")
            members[check_name(self._proto_names.get(attribute, attribute), where)] = member
        if not members:
            raise SchemaError(f"{self.cls.__qualname__}: an enum needs at least one value")
        return members

    @cached_property
    def by_number(self) -> dict[int, Enum]:
        """Members by number."""
        return {int(member): member for member in self.by_name.values()}

    @cached_property
    def names(self) -> dict[int, str]:
        """The first proto name of each number."""
        return {int(member): name for name, member in reversed(self.by_name.items())}

    def __repr__(self) -> str:
        return f"<enum schema {self.full_name}>"


class Enum(enum.IntEnum):
    """An open enum: a number with no name is kept, typed as the enum, with a `name` of `None`.

    The class keyword `name` gives the full proto name of an enum outside any message, and
    `proto_names` maps members to their proto names where the two must differ.
    """

    __schema__: ClassVar[EnumSchema]

    def __init_subclass__(
        cls, name: str | None = None, proto_names: Mapping[str, str] | None = None
    ) -> None:
        if name is not None:
            check_name(name, cls.__qualname__, dotted=True)
        cls.__schema__ = EnumSchema(cls, name, proto_names or {})

    @classmethod
    def _missing_(cls, value: object) -> Any:
        if cls.__schema__.closed or not isinstance(value, int) or int(value) not in ENUM.range:
            return None
        unnamed: Any = int.__new__(cls, value)
        unnamed._name_, unnamed._value_ = None, int(value)
        return unnamed

    def __repr__(self) -> str:
        cls = type(self).__name__
        return f"{cls}.{self._name_}" if self._name_ else f"{cls}({int(self)})"

    # As from Python 3.11 on.
    __str__, __format__ = int.__repr__, int.__format__  # type: ignore[assignment]

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return type(self), (int(self),)


class ClosedEnum(Enum):
    """A proto2 enum: a number with no name goes to the message's unknown fields."""
