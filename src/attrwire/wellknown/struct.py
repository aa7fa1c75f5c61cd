"""`Struct`, `Value` and `ListValue`: JSON-like data as messages."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from ..base import Message, message
from ..errors import EncodeError
from ..limits import NO_STACK
from ..schema import kinds
from ..schema.declare import field
from ..schema.enums import Enum
from ..schema.values import check_list, check_map, check_scalar, index_step

_T = TypeVar("_T")


class NullValue(Enum, name="google.protobuf.NullValue"):
    """JSON's `null`."""

    NULL_VALUE = 0


@message("google.protobuf.Struct")
class Struct(Message):
    """A JSON object."""

    fields: dict[str, Value] = field(1)

    @classmethod
    def from_python(cls, mapping: Mapping[str, Any]) -> Struct:
        items = check_map(mapping).items()
        return cls(
            fields={check_scalar(kinds.STRING, k): _at(k, Value.from_python, v) for k, v in items}
        )

    def to_python(self) -> dict[str, Any]:
        return {key: value.to_python() for key, value in self.fields.items()}


@message("google.protobuf.Value")
class Value(Message):
    """Any JSON value."""

    null_value: NullValue | None = field(1, oneof="kind")
    number_value: float | None = field(2, oneof="kind")
    string_value: str | None = field(3, oneof="kind")
    bool_value: bool | None = field(4, oneof="kind")
    struct_value: Struct | None = field(5, oneof="kind")
    list_value: ListValue | None = field(6, oneof="kind")

    @classmethod
    def from_python(cls, value: Any) -> Value:
        """Takes `None`, bools, numbers that a double holds exactly, strings, mappings and lists."""
        if hasattr(value, "tolist"):
            value = value.tolist()
        if value is None:
            return cls(null_value=NullValue.NULL_VALUE)
        if isinstance(value, bool):
            return cls(bool_value=value)
        if isinstance(value, (int, float)):
            return cls(number_value=check_scalar(kinds.DOUBLE, value))
        if isinstance(value, str):
            return cls(string_value=value)
        if isinstance(value, Mapping):
            return cls(struct_value=Struct.from_python(value))
        if isinstance(value, (list, tuple)):
            return cls(list_value=ListValue.from_python(value))
        raise EncodeError(f"a Value cannot hold a {type(value).__qualname__}")

    def to_python(self) -> Any:
        """Numbers come back as `float`. A value with nothing set gives `None`."""
        nested = self.struct_value or self.list_value
        if nested is not None:
            return nested.to_python()
        scalars = self.number_value, self.string_value, self.bool_value
        return next((value for value in scalars if value is not None), None)


@message("google.protobuf.ListValue")
class ListValue(Message):
    """A JSON array."""

    values: list[Value] = field(1)

    @classmethod
    def from_python(cls, items: Sequence[Any]) -> ListValue:
        return cls(values=[_at(i, Value.from_python, v) for i, v in enumerate(check_list(items))])

    def to_python(self) -> list[Any]:
        return [value.to_python() for value in self.values]


def _at(place: object, convert: Callable[[Any], _T], value: Any) -> _T:
    try:
        return convert(value)
    except EncodeError as error:
        raise error.within(index_step(place)) from None
    except RecursionError:
        raise EncodeError(NO_STACK) from None
