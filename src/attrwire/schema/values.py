"""Checking a value against its field, and converting it to the plain type that the field holds.

Generated code tests `type(value) is T` itself, and comes here only when that fails.
"""

from __future__ import annotations

import reprlib
import struct
from collections.abc import Mapping, Sequence
from operator import countOf
from typing import Any

from ..errors import EncodeError
from . import kinds
from .enums import Enum
from .kinds import Kind
from .model import Field

FLOAT32 = struct.Struct("<f")


def _unexpected(expected: str, value: object) -> EncodeError:
    return EncodeError(f"expected {expected}, got {type(value).__qualname__}")


def round_to_float32(value: float) -> float:
    """The nearest value that a `Float` field can hold. Raises `OverflowError` if none is near."""
    rounded: float = FLOAT32.unpack(FLOAT32.pack(value))[0]
    return rounded


def check_scalar(kind: Kind, value: Any) -> Any:
    """Return `value` as exactly `kind.python`, in range."""
    if type(value) is not kind.python:
        value = _convert(kind, value)
    if kind.python is int and value not in kind.range:
        shown = value if value.bit_length() < 200 else f"a number of {value.bit_length()} bits"
        raise EncodeError(f"{shown} is out of range for {kind.name}")
    if kind is kinds.FLOAT:
        try:
            return round_to_float32(value)
        except OverflowError:
            raise EncodeError(f"{value} is out of range for float") from None
    return value


def plain_scalar(value: Any) -> Any:
    """Python's own value for a NumPy scalar. Anything else is left as it is."""
    is_numpy = getattr(value, "shape", None) == () and hasattr(value, "item")
    return value.item() if is_numpy else value


def _convert(kind: Kind, value: Any) -> Any:
    if kind.python is bytes:
        return _to_bytes(value)
    if kind.python is str and isinstance(value, str):
        return str.__str__(value)
    plain = plain_scalar(value)
    if isinstance(plain, bool):
        if kind.python is bool:
            return plain
    elif kind.python is int and isinstance(plain, int):
        return int(plain)
    elif kind.python is float and isinstance(plain, (int, float)):
        return _to_float(kind, plain)
    raise _unexpected(kind.python.__name__, value)


def _to_float(kind: Kind, number: float) -> float:
    try:
        value = float(number)
    except OverflowError:
        raise EncodeError(f"the integer is out of range for {kind.name}") from None
    if kind is kinds.DOUBLE and isinstance(number, int) and value != number:
        raise EncodeError(f"a double cannot hold {reprlib.repr(number)} exactly")
    return value


def _to_bytes(value: Any) -> bytes:
    try:
        view = memoryview(value)
    except (TypeError, ValueError):
        raise _unexpected("bytes", value) from None
    # NumPy lends the memory of numbers, text and object pointers too.
    if view.ndim == 0 or view.format[-1] in "Ow":
        raise _unexpected("bytes", value)
    return view.tobytes()


def encode_string(field: Field, value: str) -> bytes:
    """The bytes of a string. One that is not verified as UTF-8 may hold escaped bytes."""
    try:
        return value.encode("utf-8", "strict" if field.verify_utf8 else "surrogateescape")
    except UnicodeEncodeError as error:
        raise EncodeError(f"lone surrogate at index {error.start} of the string") from None


def check_item(field: Field, value: Any) -> Any:
    """Check one value of a field: the single value, a list's item or a map's value."""
    if field.is_message:
        if getattr(type(value), "__schema__", None) is not field.type.__schema__:
            raise _unexpected(f"{field.type.__module__}.{field.type.__qualname__}", value)
        return value
    if field.kind is kinds.ENUM:
        return value if type(value) is field.type else _to_member(field.type, value)
    return check_scalar(field.kind, value)


def _to_member(cls: type[Enum], value: Any) -> Enum:
    if isinstance(value, Enum):
        raise _unexpected(cls.__qualname__, value)
    number = check_scalar(kinds.ENUM, value)
    if cls.__schema__.closed and number not in cls.__schema__.by_number:
        raise EncodeError(f"{number} is not a value of the closed enum {cls.__schema__.full_name}")
    return cls(number)


def check_list(value: Any) -> list[Any]:
    """Return a new list of the items of a sequence or a one-dimensional array."""
    if not isinstance(value, (str, bytes, bytearray)):
        if getattr(value, "ndim", None) == 1:
            return list(value.tolist())
        if isinstance(value, Sequence):
            return list(value)
    raise _unexpected("a list", value)


def check_map(value: Any) -> dict[Any, Any]:
    """Return a new dict of the items of a mapping."""
    if not isinstance(value, Mapping):
        raise _unexpected("a dict", value)
    return dict(value)


def check_value(field: Field, value: Any) -> Any:
    """Check all that a field holds. Lists and maps come back new; messages are not entered.

    The path of an error starts at the field.
    """
    place: tuple[Any, ...] = ()
    try:
        if field.shape == "list":
            items = value.copy() if type(value) is list else check_list(value)
            if not items or _all_plain(field, items):
                return items
            for index, item in enumerate(items):
                place = (index,)
                items[index] = check_item(field, item)
            return items
        if field.key is not None:
            entries = {}
            for key, item in check_map(value).items():
                place = (key,)
                entries[check_scalar(field.key, key)] = check_item(field, item)
            return entries
        return None if value is None and field.shape == "explicit" else check_item(field, value)
    except EncodeError as error:
        raise error.within(field.step + "".join(map(index_step, place))) from None


def _all_plain(field: Field, items: list[Any]) -> bool:
    """Whether `check_item` would leave every item as it is, found with no loop in Python."""
    kind = field.kind
    if kind is kinds.FLOAT or countOf(map(type, items), field.type or kind.python) < len(items):
        return False
    return (
        bool(field.type)
        or kind.python is not int
        or (min(items) in kind.range and max(items) in kind.range)
    )


def index_step(key: object) -> str:
    """The part of a path for a list's index or a map's key. A huge key is cut short."""
    if isinstance(key, int) and key.bit_length() > 200:
        return "[...]"
    text = repr(key)
    return f"[{text}]" if len(text) <= 200 else f"[{text[:200]}...]"
