import array
import copy
import decimal
import pickle
import tracemalloc

import numpy as np
import pytest

from attrwire import EncodeError, freeze, json, missing_required, text
from attrwire.wellknown import Any
from oracle import twin
from samples import Color, Everything, Legacy, Run, chain

WRITERS = [lambda m: m.to_bytes(), json.dumps, text.dumps, freeze]


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize(
    ("name", "value", "place", "cause"),
    [
        ("one_int32", 2**31, "", "out of range"),
        ("one_uint64", -1, "", "out of range"),
        ("one_sint32", -(2**31) - 1, "", "out of range"),
        ("one_fixed32", 2**32, "", "out of range"),
        pytest.param("one_int64", 10**5000, "", "out of range", id="vast"),
        ("one_int32", False, "", "expected int, got bool"),
        ("one_int32", 0.0, "", "expected int, got float"),
        ("one_int32", None, "", "got NoneType"),
        ("one_bool", 0, "", "expected bool"),
        ("one_float", 1e39, "", "out of range"),
        ("one_double", 2**53 + 1, "", "exactly"),
        ("one_double", decimal.Decimal(1), "", "expected float"),
        ("one_string", b"", "", "expected str"),
        ("one_bytes", "", "", "expected bytes"),
        ("one_bytes", np.float64(1), "", "expected bytes"),
        ("one_enum", Run.State.DONE, "", "expected Color"),
        ("one_enum", "RED", "", "expected int"),
        ("maybe_message", Run(), "", "expected samples.Everything"),
        ("many_string", "abc", "", "expected a list"),
        ("many_string", "", "", "expected a list"),
        ("many_int32", None, "", "expected a list"),
        ("many_int32", b"ab", "", "expected a list"),
        ("many_int32", [1, True], "[1]", "got bool"),
        ("many_int32", [1] * 99 + [2**31], "[99]", "out of range"),
        ("many_uint64", [1, -1], "[1]", "out of range"),
        ("many_sint32", [2**31], "[0]", "out of range"),
        ("many_int64", np.array([1.0]), "[0]", "got float"),
        ("many_float", [0.5] * 99 + [True], "[99]", "got bool"),
        ("many_float", [0.5, 1e39], "[1]", "out of range"),
        ("many_double", [0.5] * 99 + [2**53 + 1], "[99]", "exactly"),
        ("many_bool", [True, 2], "[1]", "expected bool"),
        ("loose_int32", [1, 2.0], "[1]", "got float"),
        ("many_message", [Everything(), None], "[1]", "got NoneType"),
        ("many_message", [Everything(), Everything(last="")], "[1].last", "got str"),
        ("int32_to_int32", {"1": 1}, "['1']", "got str"),
        ("int32_to_int32", [], "", "expected a dict"),
        ("string_to_message", {"k": Everything(last=1.5)}, "['k'].last", "got float"),
    ],
)
def test_a_value_that_does_not_fit_is_named(write, name, value, place, cause):
    m = Everything()
    setattr(m, name, value)
    with pytest.raises(EncodeError, match=cause) as caught:
        write(m)
    assert caught.value.path == f"demo.Everything.{name}{place}"


@pytest.mark.parametrize("write", WRITERS[:3])
def test_a_lone_surrogate_is_named(write):
    with pytest.raises(EncodeError, match=r"tags\[1\]: lone surrogate"):
        write(Run(tags=["a", "b\udc80"]))


@pytest.mark.parametrize("write", WRITERS)
def test_other_types_are_accepted_where_they_fit(write):
    odd = Everything(
        one_int32=np.int8(-3),
        one_float=np.float32(0.5),
        one_double=3,
        one_bool=np.True_,
        one_string=np.str_("a"),
        one_bytes=memoryview(b"ab"),
        one_enum=1,
        many_int64=np.arange(3),
        many_float=array.array("f", [0.5]),
        many_string=("a",),
        many_bytes=[bytearray(b"a")],
        many_uint32=range(2),
        many_bool=(),
    )
    plain = Everything(
        one_int32=-3,
        one_float=0.5,
        one_double=3.0,
        one_bool=True,
        one_string="a",
        one_bytes=b"ab",
        one_enum=Color.RED,
        many_int64=[0, 1, 2],
        many_float=[0.5],
        many_string=["a"],
        many_bytes=[b"a"],
        many_uint32=[0, 1],
    )
    assert write(odd) == write(plain)
    assert odd == plain


@pytest.mark.parametrize("write", [*WRITERS, pickle.dumps, copy.deepcopy, missing_required])
def test_a_cycle_is_refused_before_it_costs_much(write):
    run = Run(data=b"a" * 1_000_000, tags=[""] * 50_000)
    run.history.append(Run(until=run))
    tracemalloc.start()
    try:
        with pytest.raises(EncodeError, match=r"contains itself"):
            write(run)
        assert tracemalloc.get_traced_memory()[1] < 60_000_000
    finally:
        tracemalloc.stop()


def test_a_shared_message_is_no_cycle():
    leaf = chain(12)
    assert Run.from_bytes(Run(history=[leaf, leaf], until=leaf).to_bytes()).history == [leaf, leaf]


@pytest.mark.parametrize("size", [100, 126, 127, 128, 16380, 16384, 65525, 65536, 2**21 - 9, 2**21])
def test_lengths_of_every_size_match_google(size):
    m = Run(
        history=[chain(3, data=bytes(size)), Run(name="b"), chain(1, name="c" * size)], from_="end"
    )
    m.children[1] = chain(2, data=bytes(size))
    data = m.to_bytes()
    assert twin(Run).FromString(data).SerializeToString() == data
    assert Run.from_bytes(data) == m


def test_map_order():
    m = Everything(int32_to_int32={2: 0, -1: 0}, string_to_string={"é": "", "z": ""})
    kept, ordered = (
        Everything.from_bytes(m.to_bytes(deterministic=flag)) for flag in (False, True)
    )
    assert [*kept.int32_to_int32, *kept.string_to_string] == [2, -1, "é", "z"]
    assert [*ordered.int32_to_int32, *ordered.string_to_string] == [-1, 2, "z", "é"]


def test_required_fields():
    m = Legacy(id=1, parts=[Legacy.Part(inner=Legacy())])
    with pytest.raises(EncodeError, match=r"old\.Legacy\.parts\[0\]\.inner\.id: a required"):
        m.to_bytes()
    assert Legacy.from_bytes(m.to_bytes(partial=True)) == m
    assert missing_required(m) == ["parts[0].inner.id"]
    with pytest.raises(EncodeError, match="closed enum"):
        Legacy(id=1, level=6).to_bytes()


def test_negative_zero_and_negative_enums():
    assert Everything(one_double=-0.0).to_bytes().hex() == "090000000000000080"
    assert Everything(one_float=1e-60).to_bytes() == b""
    data = Everything(one_enum=Color.DARK).to_bytes()
    assert data.hex() == "8001" + "ff" * 9 + "01"
    assert Everything.from_bytes(data).one_enum is Color.DARK


@pytest.mark.parametrize("write", [json.dumps, text.dumps])
def test_one_any_at_every_depth_is_no_cycle(write):
    packed = Any.pack(Run(name="a"))
    m = Run(history=[chain(depth, extra=packed) for depth in range(20)])
    assert write(m).count("demo.Run") == 20
