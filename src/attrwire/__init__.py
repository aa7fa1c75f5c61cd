"""Protocol Buffers for Python, declared as attrs classes, with no protoc."""

from typing import TYPE_CHECKING

from .base import Message, message
from .errors import DecodeError, EncodeError, Error, SchemaError, TruncatedError
from .limits import Limits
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

if TYPE_CHECKING:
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
else:

    def __getattr__(name):
        """Import the operations on first use: a program that only decodes starts sooner."""
        from importlib import import_module

        modules = ("freeze", "merge", "reflect", "paths", "extensions", "diff")
        for module in modules if name in __all__ else ():
            if found := getattr(import_module(f".operations.{module}", __name__), name, None):
                return globals().setdefault(name, found)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})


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
