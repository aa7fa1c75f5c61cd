"""JSON values as the reader sees them, and their conversion to each kind of scalar."""

from __future__ import annotations

import binascii
import math
import re
from base64 import b64decode
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

from ..errors import DecodeError
from ..schema import kinds
from ..schema.kinds import Kind
from ..schema.values import round_to_float32

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_NOT_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}


class Number(str):
    """A number as it was written, so that no digit is lost before its field's type is known."""

    __slots__ = ()


class Members(tuple[tuple[str, Any], ...]):
    """An object as it was written, so that a name given twice is noticed."""

    __slots__ = ()


def unexpected(expected: str, value: Any) -> DecodeError:
    """The error for a value of the wrong type or form."""
    if isinstance(value, (Members, Mapping)):
        found = "an object"
    elif isinstance(value, (list, tuple)):
        found = "an array"
    elif value is None or isinstance(value, bool):
        found = {None: "null", True: "true", False: "false"}[value]
    elif isinstance(value, str):
        found = value[:40] + "..." * (len(value) > 40)
        found = found if isinstance(value, Number) else repr(found)
    else:
        short = isinstance(value, float) or (isinstance(value, int) and value.bit_length() < 200)
        found = repr(value) if short else f"a value of type {type(value).__name__}"
    return DecodeError(f"expected {expected}, found {found}")


def members_of(value: Any) -> Iterable[tuple[Any, Any]]:
    """The names and values of an object."""
    if type(value) is Members:
        return value
    if type(value) is not dict and not isinstance(value, Mapping):
        raise unexpected("an object", value)
    return value.items()


def items_of(value: Any) -> list[Any] | tuple[Any, ...]:
    """The items of an array."""
    if type(value) is Members or not isinstance(value, (list, tuple)):
        raise unexpected("an array", value)
    return value


def read_string(value: Any) -> str:
    if type(value) is not str:
        if type(value) is Number or not isinstance(value, str):
            raise unexpected("a string", value)
        value = str.__str__(value)
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            raise DecodeError("the string holds a lone surrogate") from None
    text: str = value
    return text


def read_bytes(value: Any) -> bytes:
    """Either alphabet of base64, with or without padding."""
    text = read_string(value)
    try:
        alphabet = b"-_" if "-" in text or "_" in text else None
        return b64decode(text + "=" * (-len(text) % 4), alphabet, validate=True)
    except (binascii.Error, ValueError):
        raise unexpected("base64", value) from None


def read_bool(value: Any) -> bool:
    if value is not True and value is not False:
        raise unexpected("true or false", value)
    return value


def read_double(value: Any) -> float:
    if not isinstance(value, (float, Number)):
        if isinstance(value, str) and value in _NOT_FINITE:
            return _NOT_FINITE[value]
        if not (_NUMBER.fullmatch(value) if isinstance(value, str) else _is_int(value)):
            raise unexpected("a number", value)
    try:
        if math.isfinite(number := float(value)):
            return number
    except OverflowError:
        pass
    raise DecodeError("the number is out of range for double")


def read_float(value: Any) -> float:
    try:
        return round_to_float32(read_double(value))
    except OverflowError:
        raise DecodeError("the number is out of range for float") from None


def _is_int(value: Any) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)


def _integer_reader(kind: Kind) -> Callable[[Any], int]:
    low, high = kind.range[0], kind.range[-1]

    def read_integer(value: Any) -> int:
        if isinstance(value, str) and value.isdigit() and value.isascii() and len(value) <= 20:
            number: Any = int(value)
        else:
            number = _exact(value)
        if not low <= number <= high:
            raise DecodeError(f"the number is out of range for {kind.name}")
        return number if type(number) is int else int(number)

    return read_integer


def _exact(value: Any) -> int | float | Decimal:
    """A whole number in any spelling. It is not yet an `int`, which could be vast."""
    if isinstance(value, float) and abs(value) >= 2**53:
        raise unexpected("an integer, or a float below 2**53", value)
    if _is_int(value) or (isinstance(value, float) and value.is_integer()):
        number: int | float = value
        return number
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        try:
            if (exact := Decimal(value)) == exact.to_integral_value():
                return exact
        except InvalidOperation:
            pass
    raise unexpected("an integer", value)


_BY_TYPE: dict[type, Callable[[Any], Any]] = {bool: read_bool, str: read_string, bytes: read_bytes}
READERS: dict[Kind, Callable[[Any], Any]] = {
    kinds.DOUBLE: read_double,
    kinds.FLOAT: read_float,
    **{kind: _integer_reader(kind) for kind in kinds.KINDS if kind.python is int},
    **{kind: _BY_TYPE[kind.python] for kind in kinds.KINDS if kind.python in _BY_TYPE},
}
"""The conversion for each kind of scalar."""


def read_bool_key(name: Any) -> bool:
    """A map's key is always a string."""
    return read_bool({"true": True, "false": False}.get(name, name))
