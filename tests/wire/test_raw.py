import pytest

from attrwire import DecodeError, Limits, wire
from attrwire.wire import RawField
from attrwire.wire.raw import split_field

DATA = bytes.fromhex("089601 120161 1b 0801 1c 2501000000 290200000000000000")
FIELDS = [
    RawField(1, wire.VARINT, 150),
    RawField(2, wire.LEN, b"a"),
    RawField(3, wire.START_GROUP, [RawField(1, wire.VARINT, 1)]),
    RawField(4, wire.FIXED32, 1),
    RawField(5, wire.FIXED64, 2),
]


def test_fields_round_trip():
    assert wire.decode_fields(DATA) == FIELDS
    assert wire.encode_fields(FIELDS) == DATA


@pytest.mark.parametrize("size", [1, 2, 4, 5, 7, 9, 12, 20])
def test_cut_off_fields_are_refused(size):
    with pytest.raises(DecodeError, match="cut off"):
        wire.decode_fields(DATA[:size])


def test_limits_hold():
    with pytest.raises(DecodeError, match="max_depth"):
        wire.decode_fields(b"\x0b" * 101 + b"\x0c" * 101)
    with pytest.raises(DecodeError, match="max_memory"):
        wire.decode_fields(b"\x08\x01" * 1000, limits=Limits(max_memory=10_000))


def test_splitting_covers_every_byte_once():
    data = (b"\x08\x01" + b"\x22\x02ab" * 500 + b"\x22\xc8\x01" + bytes(200)) * 2
    batches, others = split_field(data, (0, len(data)), 4, 300, 0)
    assert b"".join(data[a:b] for a, b in sorted(batches + others)) == data
    assert [data[a:b] for a, b in others] == [b"\x08\x01"] * 2
    assert max(b - a for a, b in batches) <= 304
    payloads, _ = split_field(data, (0, len(data)), 4, 0, 0)
    assert [data[a:b] for a, b in payloads] == ([b"ab"] * 500 + [bytes(200)]) * 2
