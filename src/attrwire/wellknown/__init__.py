"""Google's well-known types: the package `google.protobuf`."""

from .api import Api, Enum, EnumValue, Field, Method, Mixin, Option, SourceContext, Syntax, Type
from .catalog import registry
from .field_mask import FieldMask
from .packed import Any
from .struct import ListValue, NullValue, Struct, Value
from .time import Duration, Timestamp
from .wrappers import (
    BoolValue,
    BytesValue,
    DoubleValue,
    Empty,
    FloatValue,
    Int32Value,
    Int64Value,
    StringValue,
    UInt32Value,
    UInt64Value,
)

__all__ = [
    "Any",
    "Api",
    "BoolValue",
    "BytesValue",
    "DoubleValue",
    "Duration",
    "Empty",
    "Enum",
    "EnumValue",
    "Field",
    "FieldMask",
    "FloatValue",
    "Int32Value",
    "Int64Value",
    "ListValue",
    "Method",
    "Mixin",
    "NullValue",
    "Option",
    "SourceContext",
    "StringValue",
    "Struct",
    "Syntax",
    "Timestamp",
    "Type",
    "UInt32Value",
    "UInt64Value",
    "Value",
    "registry",
]
