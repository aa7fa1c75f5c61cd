from datetime import datetime, timedelta, timezone

import pytest
from google.protobuf import duration_pb2, struct_pb2, timestamp_pb2
from hypothesis import given
from hypothesis import strategies as st

from attrwire import DecodeError, EncodeError, Error, Registry, json
from attrwire.wellknown import Any, Duration, FieldMask, Struct, Timestamp, Value
from samples import Everything, Run

UTC = timezone.utc


def test_times_that_peers_got_wrong():
    assert json.dumps(Duration.from_timedelta(timedelta(microseconds=25))) == '"0.000025s"'
    assert Duration.from_timedelta(timedelta(seconds=-1.5)) == Duration(
        seconds=-1, nanos=-500_000_000
    )
    assert json.loads(Duration, '"-0.5s"') == Duration(nanos=-500_000_000)
    before = datetime(1969, 12, 31, 23, 59, 59, 500_000, UTC)
    assert Timestamp.from_datetime(before) == Timestamp(seconds=-1, nanos=500_000_000)
    first = Timestamp.from_datetime(datetime.min.replace(tzinfo=UTC))
    assert (json.dumps(first), first.to_datetime().year) == ('"0001-01-01T00:00:00Z"', 1)


@given(st.timedeltas(timedelta(days=-3_000_000), timedelta(days=3_000_000)), st.datetimes())
def test_times_match_google(delta, moment):
    duration, timestamp = duration_pb2.Duration(), timestamp_pb2.Timestamp()
    duration.FromTimedelta(delta)
    timestamp.FromDatetime(moment)
    moment = moment.replace(tzinfo=UTC)
    for ours, theirs in (
        (Duration.from_timedelta(delta), duration),
        (Timestamp.from_datetime(moment), timestamp),
    ):
        assert ours.to_bytes() == theirs.SerializeToString()
        assert json.to_dict(ours) == theirs.ToJsonString()
    assert Duration.from_timedelta(delta).to_timedelta() == delta
    assert Timestamp.from_datetime(moment).to_datetime() == moment


def test_times_that_do_not_convert():
    with pytest.raises(Error, match="no time zone"):
        Timestamp.from_datetime(datetime(2020, 1, 1))
    with pytest.raises(Error, match="years 1 to 9999"):
        Timestamp(seconds=2**40).to_datetime()


def test_struct():
    data = {"a": [1.5, None, True, "x", {}], "b": {"c": []}, "d": False, "e": 0}
    theirs = struct_pb2.Struct()
    theirs.update(data)
    assert Struct.from_python(data) == Struct.from_bytes(theirs.SerializeToString())
    assert Struct.from_python(data).to_python() == data
    with pytest.raises(EncodeError, match=r"\['a'\]\[0\]: .* exactly"):
        Value.from_python({"a": [2**60 + 1]})


def test_any():
    packed = Any.pack(Run(name="a"))
    assert (packed.type_url, packed.type_name) == ("type.googleapis.com/demo.Run", "demo.Run")
    assert packed.unpack(Run) == packed.unpack(Registry(Run)) == Run(name="a")
    for wrong in Everything, Registry():
        with pytest.raises(DecodeError, match=r"demo\.Run' is not"):
            packed.unpack(wrong)


def test_field_mask():
    source = Run(name="a", tags=["t"], until=Run(budget=1, name="b"))
    mask = FieldMask(paths=["tags", "until.budget", "budget"])
    assert mask.select(source) == Run(tags=["t"], until=Run(budget=1))
    target = Run(name="kept", budget=3, tags=["old"], steps=1)
    mask.update(target, source)
    assert target == Run(name="kept", tags=["t"], until=Run(budget=1))
    with pytest.raises(Error, match="no field 'nope'"):
        FieldMask(paths=["name", "nope"]).update(target, source)
    assert target.name == "kept"
