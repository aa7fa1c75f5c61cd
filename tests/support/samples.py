"""Message classes that many tests share."""

from __future__ import annotations

from attrwire import (
    ClosedEnum,
    Enum,
    Fixed32,
    Fixed64,
    Float,
    Int32,
    Int64,
    Message,
    Registry,
    SFixed32,
    SFixed64,
    SInt32,
    SInt64,
    UInt32,
    UInt64,
    extension,
    field,
    message,
    wellknown,
)


class Color(Enum, name="demo.Color"):
    NO_COLOR = 0
    RED = 1
    DARK = -1
    FAR = 1000


@message("demo.Everything")
class Everything(Message):
    """Every proto3 field shape."""

    one_double: float = field(1)
    one_float: Float = field(2)
    one_int32: Int32 = field(3)
    one_int64: Int64 = field(4)
    one_uint32: UInt32 = field(5)
    one_uint64: UInt64 = field(6)
    one_sint32: SInt32 = field(7)
    one_sint64: SInt64 = field(8)
    one_fixed32: Fixed32 = field(9)
    one_fixed64: Fixed64 = field(10)
    one_sfixed32: SFixed32 = field(11)
    one_sfixed64: SFixed64 = field(12)
    one_bool: bool = field(13)
    one_string: str = field(14)
    one_bytes: bytes = field(15)
    one_enum: Color = field(16)
    maybe_double: float | None = field(17)
    maybe_float: Float | None = field(18)
    maybe_int32: Int32 | None = field(19)
    maybe_int64: Int64 | None = field(20)
    maybe_uint32: UInt32 | None = field(21)
    maybe_uint64: UInt64 | None = field(22)
    maybe_sint32: SInt32 | None = field(23)
    maybe_sint64: SInt64 | None = field(24)
    maybe_fixed32: Fixed32 | None = field(25)
    maybe_fixed64: Fixed64 | None = field(26)
    maybe_sfixed32: SFixed32 | None = field(27)
    maybe_sfixed64: SFixed64 | None = field(28)
    maybe_bool: bool | None = field(29)
    maybe_string: str | None = field(30)
    maybe_bytes: bytes | None = field(31)
    maybe_enum: Color | None = field(32)
    maybe_message: Everything | None = field(33)
    many_double: list[float] = field(34)
    many_float: list[Float] = field(35)
    many_int32: list[Int32] = field(36)
    many_int64: list[Int64] = field(37)
    many_uint32: list[UInt32] = field(38)
    many_uint64: list[UInt64] = field(39)
    many_sint32: list[SInt32] = field(40)
    many_sint64: list[SInt64] = field(41)
    many_fixed32: list[Fixed32] = field(42)
    many_fixed64: list[Fixed64] = field(43)
    many_sfixed32: list[SFixed32] = field(44)
    many_sfixed64: list[SFixed64] = field(45)
    many_bool: list[bool] = field(46)
    many_string: list[str] = field(47)
    many_bytes: list[bytes] = field(48)
    many_enum: list[Color] = field(49)
    many_message: list[Everything] = field(50)
    loose_int32: list[Int32] = field(51, packed=False)
    loose_sint64: list[SInt64] = field(52, packed=False)
    loose_double: list[float] = field(53, packed=False)
    loose_bool: list[bool] = field(54, packed=False)
    loose_enum: list[Color] = field(55, packed=False)
    int32_to_int32: dict[Int32, Int32] = field(56)
    int64_to_double: dict[Int64, float] = field(57)
    uint32_to_enum: dict[UInt32, Color] = field(58)
    uint64_to_bytes: dict[UInt64, bytes] = field(59)
    sint32_to_float: dict[SInt32, Float] = field(60)
    sint64_to_sint64: dict[SInt64, SInt64] = field(61)
    fixed32_to_bool: dict[Fixed32, bool] = field(62)
    fixed64_to_uint64: dict[Fixed64, UInt64] = field(63)
    sfixed32_to_string: dict[SFixed32, str] = field(64)
    sfixed64_to_fixed32: dict[SFixed64, Fixed32] = field(65)
    bool_to_string: dict[bool, str] = field(66)
    string_to_string: dict[str, str] = field(67)
    string_to_message: dict[str, Everything] = field(68)
    pick_int32: Int32 | None = field(69, oneof="choice")
    pick_bool: bool | None = field(70, oneof="choice")
    pick_string: str | None = field(71, oneof="choice")
    pick_bytes: bytes | None = field(72, oneof="choice")
    pick_double: float | None = field(73, oneof="choice")
    pick_enum: Color | None = field(74, oneof="choice")
    pick_message: Everything | None = field(75, oneof="choice")
    two_byte_tag: Int32 = field(2047)
    three_byte_tag: Int32 = field(2048)
    last: Int32 = field(536870911)


@message("demo.Run")
class Run(Message):
    class State(Enum):
        UNKNOWN = 0
        DONE = 1

    name: str = field(1)
    budget: Int32 | None = field(2)
    tags: list[str] = field(3)
    children: dict[UInt32, Run] = field(4)
    state: State = field(5)
    steps: Int64 | None = field(6, oneof="limit")
    until: Run | None = field(7, oneof="limit")
    history: list[Run] = field(8)
    data: bytes = field(9)
    from_: str = field(10, name="from")
    extra: wellknown.Any | None = field(11)


@message("old.Legacy", extensions=[range(100, 200)], reserved=[20, "gone"])
class Legacy(Message):
    """Every proto2 feature. Its twin is legacy.proto."""

    class Level(ClosedEnum):
        LOW = 5
        HIGH = 7

    @message("old.Legacy.Part")
    class Part(Message):
        x: Int32 | None = field(1)
        inner: Legacy | None = field(2)

    id: Int32 | None = field(1, required=True)
    label: str | None = field(2, default="none", verify_utf8=False)
    level: Level | None = field(3, default=Level.HIGH)
    levels: list[Level] = field(4, packed=False)
    packed_levels: list[Level] = field(5)
    part: Part | None = field(6, group=True)
    parts: list[Part] = field(7)
    ratio: Float | None = field(8, default=0.1)
    after: Int32 | None = field(300)


count = extension("old.count", Legacy, 100, Int32, default=3)
notes = extension("old.notes", Legacy, 101, list[str], verify_utf8=False)
piece = extension("old.piece", Legacy, 102, Legacy.Part)
grade = extension("old.grade", Legacy, 103, Legacy.Level)
EXTENSIONS = Registry(count, notes, piece, grade)


def chain(depth, **leaf):
    """A `Run` with `depth` levels below it."""
    run = Run(**leaf)
    for _ in range(depth):
        run = Run(until=run)
    return run
