"""Protocol Buffers for Python, declared as attrs classes, with no protoc."""

from .base import Message, message
from .errors import DecodeError, EncodeError, Error, SchemaError, TruncatedError
from .limits import Limits
from .operations.diff import Difference, diff
from .operations.extensions import get_extension, set_extension
from .operations.freeze import freeze, is_frozen, thaw
from .operations.merge import merge
from .operations.paths import clear, get_path, has_path, set_path
from .operations.reflect import (
    byte_size,
    describe,
    discard_unknown,
    missing_required,
    set_fields,
    unknown_fields,
    walk,
    which_oneof,
)
from .registry import Registry
from .schema.declare import extension, field
from .schema.enums import ClosedEnum, Enum
from .schema.kinds import (
    Double,
    Fixed32,
    Fixed64,
    Float,
    Int32,
    Int64,
    SFixed32,
    SFixed64,
    SInt32,
    SInt64,
    UInt32,
    UInt64,
)
from .schema.model import Extension, Field, Schema

__all__ = [
    "ClosedEnum",
    "DecodeError",
    "Difference",
    "Double",
    "EncodeError",
    "Enum",
    "Error",
    "Extension",
    "Field",
    "Fixed32",
    "Fixed64",
    "Float",
    "Int32",
    "Int64",
    "Limits",
    "Message",
    "Registry",
    "SFixed32",
    "SFixed64",
    "SInt32",
    "SInt64",
    "Schema",
    "SchemaError",
    "TruncatedError",
    "UInt32",
    "UInt64",
    "byte_size",
    "clear",
    "describe",
    "diff",
    "discard_unknown",
    "extension",
    "field",
    "freeze",
    "get_extension",
    "get_path",
    "has_path",
    "is_frozen",
    "merge",
    "message",
    "missing_required",
    "set_extension",
    "set_fields",
    "set_path",
    "thaw",
    "unknown_fields",
    "walk",
    "which_oneof",
]
