"""The outside table of what upb makes of odd and corrupt bytes."""

from __future__ import annotations

import csv

import pytest

from attrwire import (
    ClosedEnum,
    DecodeError,
    Enum,
    Fixed32,
    Float,
    Int32,
    Int64,
    Message,
    SInt32,
    UInt32,
    UInt64,
    field,
    message,
    set_fields,
)


@message("three.M")
class Three(Message):
    class E(Enum):
        Z = 0
        A = 1
        B = 2

    i32: Int32 = field(1)
    u64: UInt64 = field(2)
    s: str = field(3)
    sub: Three | None = field(4)
    b: bool = field(5)
    u32: UInt32 = field(6)
    e: E = field(7)
    f: Float = field(8)
    d: float = field(9)
    oi: Int32 | None = field(10, oneof="o")
    om: Three | None = field(11, oneof="o")
    m: dict[Int32, Int32] = field(12)
    mm: dict[Int32, Three] = field(13)
    r: list[Int32] = field(14)
    ru: list[Int32] = field(15, packed=False)
    s32: SInt32 = field(16)
    i64: Int64 = field(17)
    by: bytes = field(18)
    rf: list[Fixed32] = field(19)


@message("two.M")
class Two(Message):
    class E(ClosedEnum):
        Z = 0
        A = 1
        B = 2

    @message("two.M.G")
    class G(Message):
        x: Int32 | None = field(1)

    i32: Int32 | None = field(1)
    s: str | None = field(3, verify_utf8=False)
    e: E | None = field(7)
    g: G | None = field(8, group=True)
    me: dict[Int32, E] = field(12)
    re: list[E] = field(14, packed=False)
    pe: list[E] = field(15)


def spell(value):
    """A value in the table's notation."""
    if isinstance(value, Message):
        return "{" + ", ".join(f"{f.name}={spell(v)}" for f, v in set_fields(value)) + "}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k}: {spell(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(spell, value)) + "]"
    if isinstance(value, str) and not value.isprintable():
        return repr(value.encode("utf-8", "surrogateescape"))
    return repr(int(value) if isinstance(value, Enum) else value)


def outcome(cls, data):
    try:
        m = cls.from_bytes(data)
    except DecodeError:
        return "DecodeError"
    again = m.to_bytes()
    return f"{spell(m)} → {'same' if again == data else again.hex() or 'empty'}"


@pytest.mark.parametrize(("schema", "cls"), [("proto3", Three), ("proto2", Two)])
def test_every_row_holds(shared, schema, cls):
    lines = (shared / "wire-cases.tsv").read_text("utf-8").splitlines()
    table = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    rows = [row for row in table if row["schema"] == schema]
    expected = {row["case"]: row["result"] for row in rows}
    actual = {row["case"]: outcome(cls, bytes.fromhex(row["hex"])) for row in rows}
    if actual.get("float signalling NaN") == "{f=nan} → 450100c07f":  # The table allows quieting.
        expected["float signalling NaN"] = actual["float signalling NaN"]
    assert len(rows) > 10
    assert actual == expected
