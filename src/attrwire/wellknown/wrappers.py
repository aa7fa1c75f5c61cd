"""Messages that hold one value, from before proto3 had explicit presence, and `Empty`."""

from __future__ import annotations

from ..base import Message, message
from ..schema.declare import field
from ..schema.kinds import Float, Int32, Int64, UInt32, UInt64


@message("google.protobuf.Empty")
class Empty(Message):
    """No data, as for a call that returns nothing."""


@message("google.protobuf.DoubleValue")
class DoubleValue(Message):
    """A double that may be absent."""

    value: float = field(1)


@message("google.protobuf.FloatValue")
class FloatValue(Message):
    """A 32-bit float that may be absent."""

    value: Float = field(1)


@message("google.protobuf.Int64Value")
class Int64Value(Message):
    """An int64 that may be absent."""

    value: Int64 = field(1)


@message("google.protobuf.UInt64Value")
class UInt64Value(Message):
    """A uint64 that may be absent."""

    value: UInt64 = field(1)


@message("google.protobuf.Int32Value")
class Int32Value(Message):
    """An int32 that may be absent."""

    value: Int32 = field(1)


@message("google.protobuf.UInt32Value")
class UInt32Value(Message):
    """A uint32 that may be absent."""

    value: UInt32 = field(1)


@message("google.protobuf.BoolValue")
class BoolValue(Message):
    """A bool that may be absent."""

    value: bool = field(1)


@message("google.protobuf.StringValue")
class StringValue(Message):
    """A string that may be absent."""

    value: str = field(1)


@message("google.protobuf.BytesValue")
class BytesValue(Message):
    """Bytes that may be absent."""

    value: bytes = field(1)
