"""Examples, tensors and events."""

import numpy as np
import pytest

from attrwire import DecodeError, EncodeError, TruncatedError, text
from attrwire.streams import tfrecord
from attrwire.tensorflow import events, examples, tensors
from attrwire.tensorflow.protos.event import Event
from attrwire.tensorflow.protos.example import Example, SequenceExample
from attrwire.tensorflow.protos.summary import Summary
from attrwire.tensorflow.protos.tensor import TensorProto


def test_examples_from_plain_values():
    given = {
        "i": 1,
        "b": [True],
        "f": [1, 0.5],
        "s": "é",
        "y": (b"a", bytearray(b"b")),
        "none": None,
    }
    given |= {
        "a": np.arange(4).reshape(2, 2),
        "h": np.float16(0.5),
        "t": np.array(["x"]),
        "n": [np.int8(1)],
    }
    example = Example.from_bytes(examples.from_dict(given).to_bytes())
    expected = {
        "i": [1],
        "b": [1],
        "f": [1.0, 0.5],
        "s": ["é".encode()],
        "y": [b"a", b"b"],
        "none": [],
    }
    expected |= {"a": [0, 1, 2, 3], "h": [0.5], "t": [b"x"], "n": [1]}
    assert repr(examples.to_dict(example)) == repr(expected)
    assert examples.from_dict({"e": np.zeros(0)}).features.feature["e"].float_list is not None


@pytest.mark.parametrize("value", [[1, "a"], [[1]], {"a": 1}, np.array([1j])])
def test_what_is_no_feature(value):
    with pytest.raises(EncodeError, match=r"\['x'\]"):
        examples.from_dict({"x": value})


def test_a_feature_list_has_one_kind():
    example = examples.sequence_from_dicts({}, {"x": [1, [0.5, 2]]})
    assert repr(examples.sequence_to_dicts(example)) == "({}, {'x': [[1.0], [0.5, 2.0]]})"


def test_real_examples_go_through_dicts(data):
    for example in tfrecord.read(data / "tabular.tfrecord", Example):
        plain = examples.to_dict(example)
        assert examples.to_dict(examples.from_dict(plain)) == plain
    for example in tfrecord.read(data / "sequence.tfrecord", SequenceExample):
        plain = examples.sequence_to_dicts(example)
        assert examples.sequence_to_dicts(examples.sequence_from_dicts(*plain)) == plain


@pytest.mark.parametrize("dtype", ["?", "i1", ">i4", "u8", "f2", "f4", "c16"])
def test_tensors_round_trip(dtype):
    array = np.arange(6).reshape(2, 3).astype(dtype).T
    back = tensors.to_numpy(tensors.from_numpy(array))
    assert back.dtype == array.dtype.newbyteorder("<") and back.flags.writeable
    np.testing.assert_array_equal(back, array)


def test_strings_keep_trailing_zero_bytes():
    assert tensors.to_numpy(tensors.from_numpy([b"a\0", "é"])).tolist() == [b"a\0", "é".encode()]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("dtype: DT_VARIANT", "no NumPy form"),
        ("dtype: DT_FLOAT tensor_shape { dim { size: -1 } }", "not fully known"),
        ("dtype: DT_FLOAT tensor_shape { dim { size: 1000000000000 } } float_val: 1", "max_memory"),
        ("dtype: DT_FLOAT tensor_content: 'abc'", "does not hold 1 values"),
        ("dtype: DT_FLOAT float_val: [1, 2]", "room for 1"),
    ],
)
def test_bad_tensors(source, cause):
    with pytest.raises(DecodeError, match=cause):
        tensors.to_numpy(text.loads(TensorProto, source))


def log(folder, *tags):
    folder.mkdir()
    values = [Summary.Value(tag=tag, simple_value=0.1) for tag in tags]
    written = [
        Event(wall_time=1.5, step=-step, summary=Summary(value=[value]))
        for step, value in enumerate(values)
    ]
    tfrecord.write(folder / "events.out.tfevents.1", written)
    return folder / "events.out.tfevents.1"


def test_names_stay_text_in_a_spreadsheet(cli, tmp_path):
    log(tmp_path / "@run", "=1+1", "a,\n\x1b")
    assert cli("scalars", tmp_path).out.splitlines() == [
        "run,tag,step,wall_time,value",
        "'@run,'=1+1,0,1.5,0.1",
        '\'@run,"a,\\n\\x1b",-1,1.5,0.1',
    ]


def test_a_log_that_is_still_being_written_hides_nothing(tmp_path):
    live = log(tmp_path / "a", "one", "cut")
    live.write_bytes(live.read_bytes()[:-2])
    log(tmp_path / "b", "two")
    found = events.scalars(tmp_path)
    assert [next(found)[:2], next(found)[:2]] == [("a", "one"), ("b", "two")]
    with pytest.raises(TruncatedError, match=r"a/events\.out"):
        next(found)


def test_linked_runs_are_followed_but_not_in_circles(tmp_path):
    log(tmp_path / "real", "x")
    (tmp_path / "linked").symlink_to(tmp_path / "real")
    (tmp_path / "real/up").symlink_to(tmp_path)
    assert [point.run for point in events.scalars(tmp_path)] == ["linked", "real"]
