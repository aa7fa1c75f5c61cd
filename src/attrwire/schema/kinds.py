"""The kinds of value that a field can hold, each described once, and their annotations."""

from __future__ import annotations

from typing import Annotated, Any

from ..wire import tags


class Kind:
    """One of the 18 field types of Protocol Buffers. Compare kinds with `is`."""

    __slots__ = ("code", "name", "number", "python", "range", "wire_type", "zero", "zigzag")

    def __init__(
        self, name: str, number: int, wire_type: int, python: type, code: str = ""
    ) -> None:
        self.name = name
        """Its keyword in a `.proto` file."""
        self.number = number
        """Its `FieldDescriptorProto.Type`."""
        self.wire_type = wire_type
        self.python = python
        self.code = code
        """Its `struct` letter, for numbers."""
        self.zigzag = name.startswith("sint")
        self.zero: Any = _ZEROS.get(python)
        self.range = _RANGES.get(code, range(0))
        """The integers that fit."""

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name.upper()


_ZEROS: dict[type, Any] = {python: python() for python in (bool, int, float, str, bytes)}
_RANGES = {
    "i": range(-(2**31), 2**31),
    "I": range(2**32),
    "q": range(-(2**63), 2**63),
    "Q": range(2**64),
}

DOUBLE = Kind("double", 1, tags.FIXED64, float, "d")
FLOAT = Kind("float", 2, tags.FIXED32, float, "f")
INT64 = Kind("int64", 3, tags.VARINT, int, "q")
UINT64 = Kind("uint64", 4, tags.VARINT, int, "Q")
INT32 = Kind("int32", 5, tags.VARINT, int, "i")
FIXED64 = Kind("fixed64", 6, tags.FIXED64, int, "Q")
FIXED32 = Kind("fixed32", 7, tags.FIXED32, int, "I")
BOOL = Kind("bool", 8, tags.VARINT, bool, "Q")
STRING = Kind("string", 9, tags.LEN, str)
GROUP = Kind("group", 10, tags.START_GROUP, object)
MESSAGE = Kind("message", 11, tags.LEN, object)
BYTES = Kind("bytes", 12, tags.LEN, bytes)
UINT32 = Kind("uint32", 13, tags.VARINT, int, "I")
ENUM = Kind("enum", 14, tags.VARINT, int, "i")
SFIXED32 = Kind("sfixed32", 15, tags.FIXED32, int, "i")
SFIXED64 = Kind("sfixed64", 16, tags.FIXED64, int, "q")
SINT32 = Kind("sint32", 17, tags.VARINT, int, "i")
SINT64 = Kind("sint64", 18, tags.VARINT, int, "q")

KINDS = tuple(kind for kind in list(globals().values()) if isinstance(kind, Kind))
"""Every kind, in order of number."""
PLAIN: dict[type, Kind] = {bool: BOOL, str: STRING, bytes: BYTES, float: DOUBLE, int: INT64}
"""The kind that a built-in type stands for."""

Double = Annotated[float, DOUBLE]
Float = Annotated[float, FLOAT]
Int32 = Annotated[int, INT32]
Int64 = Annotated[int, INT64]
UInt32 = Annotated[int, UINT32]
UInt64 = Annotated[int, UINT64]
SInt32 = Annotated[int, SINT32]
SInt64 = Annotated[int, SINT64]
Fixed32 = Annotated[int, FIXED32]
Fixed64 = Annotated[int, FIXED64]
SFixed32 = Annotated[int, SFIXED32]
SFixed64 = Annotated[int, SFIXED64]


def annotation_of(kind: Kind) -> Any:
    """The annotation of a scalar kind, for declarations made at run time."""
    return Annotated[kind.python, kind]
