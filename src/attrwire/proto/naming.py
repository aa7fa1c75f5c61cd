"""Names that protoc makes up, and the Python names of what a schema declares."""

from __future__ import annotations

import keyword
from collections.abc import Collection, Iterable
from typing import Any

from ..schema.classes import RESERVED_ATTRIBUTES
from ..schema.names import json_name_of, unused
from .descriptor import DescriptorProto, EnumDescriptorProto, OneofDescriptorProto

# What an enum member inherits, written out so that names do not vary with Python's version.
_MEMBER_ATTRIBUTES = frozenset(
    {"name", "value", "mro", "real", "imag", "numerator", "denominator", "conjugate", "to_bytes"}
    | {"from_bytes", "bit_length", "bit_count", "is_integer", "as_integer_ratio"}
)


def entry_name(field_name: str) -> str:
    """The name of the message that a map field implies."""
    return json_name_of("_" + field_name) + "Entry"


def add_synthetic_oneofs(message: DescriptorProto) -> None:
    """Give each proto3 `optional` field the oneof of its own that descriptors require."""
    optional = [field for field in message.field if field.proto3_optional]
    taken = (
        {f.name for f in message.field} | {o.name for o in message.oneof_decl}
        if optional
        else set()
    )
    for field in optional:
        name = "_" + str(field.name).removeprefix("_")
        while name in taken:
            name = "X" + name
        taken.add(name)
        field.oneof_index = len(message.oneof_decl)
        message.oneof_decl.append(OneofDescriptorProto(name=name))


def python_names(names: Iterable[str], reserved: Collection[str] = ()) -> dict[str, str]:
    """Distinct Python names for distinct proto names. Those that cannot stay gain underscores.

    Leading underscores go, since attrs, `enum` and Python itself each give them a meaning.
    """

    def usable(name: str) -> bool:
        return not (name.startswith("_") or keyword.iskeyword(name) or name in reserved)

    chosen = {name: name for name in names}
    taken = set(filter(usable, chosen))
    for name in chosen:
        if not usable(name):
            stem = name.lstrip("_")
            chosen[name] = unused(stem + "_" if stem.isidentifier() else f"x{stem}_", taken)
            taken.add(chosen[name])
    return chosen


def attribute_names(message: DescriptorProto) -> dict[str, str]:
    """The Python names of a message's fields and nested types."""
    children: list[Any] = [*message.field, *message.nested_type, *message.enum_type]
    return python_names([child.name for child in children], RESERVED_ATTRIBUTES)


def member_names(enum: EnumDescriptorProto) -> dict[str, str]:
    """The Python names of an enum's values."""
    return python_names([str(value.name) for value in enum.value], _MEMBER_ATTRIBUTES)
