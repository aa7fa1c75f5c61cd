"""A field's default: in source, as the string that a descriptor holds, and as a Python value."""

from __future__ import annotations

import math
from typing import Any

from ..errors import DecodeError, SchemaError
from ..schema import kinds
from ..schema.kinds import Kind
from ..schema.values import check_scalar, round_to_float32
from ..text.literals import escape_bytes, parse_float, parse_integer, unescape
from ..text.tokens import Tokens
from .descriptor import FieldDescriptorProto


def kind_of(field_type: FieldDescriptorProto.Type) -> Kind:
    """The kind that a descriptor's type stands for."""
    return kinds.KINDS[field_type - 1]


def read_constant(tokens: Tokens, kind: Kind) -> Any:
    """Take a scalar as a default or an option spells it, which is stricter than text format."""
    if kind.python is int:
        return tokens.integer(kind.range, kind.name)
    if kind.python is bytes:
        return tokens.data()
    if kind.python is str:
        return tokens.string("surrogateescape")
    if kind.python is bool:
        if tokens.peek() not in ("true", "false"):
            raise tokens.expected("true or false")
        return tokens.take() == "true"
    sign = -1.0 if tokens.accept("-") else 1.0
    token = tokens.peek()
    whole = parse_integer(token)
    value = float(whole) if whole is not None and whole < 2**64 else parse_float(token)
    if token not in ("inf", "nan") and (value is None or (whole is None and token[-1] in "fF")):
        raise tokens.expected("a number")
    tokens.take()
    return _fit(kind, sign * (float(token) if value is None else value))


def _fit(kind: Kind, value: float) -> float:
    try:
        return round_to_float32(value) if kind is kinds.FLOAT else value
    except OverflowError:
        return math.copysign(math.inf, value)


def read_default(tokens: Tokens, field_type: FieldDescriptorProto.Type | None) -> str:
    """Take a default from source. With no type yet, it can only be an enum value's name."""
    if field_type is None or kind_of(field_type) is kinds.GROUP:
        return tokens.identifier("the name of an enum value")
    return spell_default(kind_of(field_type), read_constant(tokens, kind_of(field_type)))


def spell_default(kind: Kind, value: Any) -> str:
    """A scalar as protoc writes it in `default_value`."""
    if kind.python is float:
        short, full = (".6g", ".9g") if kind is kinds.FLOAT else (".15g", ".17g")
        return format(value, short if _fit(kind, float(format(value, short))) == value else full)
    if kind.python is bytes:
        return escape_bytes(value)
    return str(value).lower() if kind.python is bool else str(value)


def default_value(kind: Kind, text: str) -> Any:
    """The inverse of `spell_default`. An enum's default stays a name."""
    try:
        if kind is kinds.ENUM or kind.python is str:
            return text
        if kind.python is bytes:
            return unescape(text)
        if kind.python is bool:
            return {"true": True, "false": False}[text]
        return (
            _fit(kind, float(text))
            if kind.python is float
            else check_scalar(kind, int(text[:100], 0))
        )
    except (KeyError, ValueError, DecodeError):
        raise SchemaError(f"{text[:100]!r} is not a valid default for {kind.name}") from None
