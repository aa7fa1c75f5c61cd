"""Types that describe services and messages, as Google's APIs exchange them."""

from __future__ import annotations

from ..base import Message, message
from ..schema import enums
from ..schema.declare import field
from ..schema.kinds import Int32
from .packed import Any


@message("google.protobuf.SourceContext")
class SourceContext(Message):
    """The `.proto` file in which something is declared."""

    file_name: str = field(1)


class Syntax(enums.Enum, name="google.protobuf.Syntax"):
    """The dialect of a `.proto` file."""

    SYNTAX_PROTO2 = 0
    SYNTAX_PROTO3 = 1
    SYNTAX_EDITIONS = 2


@message("google.protobuf.Type")
class Type(Message):
    """A message type."""

    name: str = field(1)
    fields: list[Field] = field(2)
    oneofs: list[str] = field(3)
    options: list[Option] = field(4)
    source_context: SourceContext | None = field(5)
    syntax: Syntax = field(6)
    edition: str = field(7)


@message("google.protobuf.Field")
class Field(Message):
    """One field of a `Type`."""

    class Kind(enums.Enum):
        TYPE_UNKNOWN = 0
        TYPE_DOUBLE = 1
        TYPE_FLOAT = 2
        TYPE_INT64 = 3
        TYPE_UINT64 = 4
        TYPE_INT32 = 5
        TYPE_FIXED64 = 6
        TYPE_FIXED32 = 7
        TYPE_BOOL = 8
        TYPE_STRING = 9
        TYPE_GROUP = 10
        TYPE_MESSAGE = 11
        TYPE_BYTES = 12
        TYPE_UINT32 = 13
        TYPE_ENUM = 14
        TYPE_SFIXED32 = 15
        TYPE_SFIXED64 = 16
        TYPE_SINT32 = 17
        TYPE_SINT64 = 18

    class Cardinality(enums.Enum):
        CARDINALITY_UNKNOWN = 0
        CARDINALITY_OPTIONAL = 1
        CARDINALITY_REQUIRED = 2
        CARDINALITY_REPEATED = 3

    kind: Kind = field(1)
    cardinality: Cardinality = field(2)
    number: Int32 = field(3)
    name: str = field(4)
    type_url: str = field(6)
    oneof_index: Int32 = field(7)
    packed: bool = field(8)
    options: list[Option] = field(9)
    json_name: str = field(10)
    default_value: str = field(11)


@message("google.protobuf.Enum")
class Enum(Message):
    """An enum type."""

    name: str = field(1)
    enumvalue: list[EnumValue] = field(2)
    options: list[Option] = field(3)
    source_context: SourceContext | None = field(4)
    syntax: Syntax = field(5)
    edition: str = field(6)


@message("google.protobuf.EnumValue")
class EnumValue(Message):
    """One value of an `Enum`."""

    name: str = field(1)
    number: Int32 = field(2)
    options: list[Option] = field(3)


@message("google.protobuf.Option")
class Option(Message):
    """A named option on any of these descriptions."""

    name: str = field(1)
    value: Any | None = field(2)


@message("google.protobuf.Api")
class Api(Message):
    """A service and its methods."""

    name: str = field(1)
    methods: list[Method] = field(2)
    options: list[Option] = field(3)
    version: str = field(4)
    source_context: SourceContext | None = field(5)
    mixins: list[Mixin] = field(6)
    syntax: Syntax = field(7)
    edition: str = field(8)


@message("google.protobuf.Method")
class Method(Message):
    """One call of an `Api`."""

    name: str = field(1)
    request_type_url: str = field(2)
    request_streaming: bool = field(3)
    response_type_url: str = field(4)
    response_streaming: bool = field(5)
    options: list[Option] = field(6)
    syntax: Syntax = field(7)
    edition: str = field(8)


@message("google.protobuf.Mixin")
class Mixin(Message):
    """An `Api` whose methods another one includes."""

    name: str = field(1)
    root: str = field(2)
