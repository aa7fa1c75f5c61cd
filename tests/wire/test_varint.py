import ctypes

import pytest
from google.protobuf.internal.encoder import _VarintBytes as google_varint
from hypothesis import given
from hypothesis import strategies as st

from attrwire import DecodeError
from attrwire.wire import encode_varint, read_varint
from attrwire.wire.packed import decode_varints, encode_varints

BOUNDS = {"i": (-(2**31), 2**31), "I": (0, 2**32), "q": (-(2**63), 2**63), "Q": (0, 2**64)}


@pytest.mark.parametrize("bits", range(65))
def test_every_length_matches_google(bits):
    for value in {2**bits - 1, 2**bits % 2**64, 0x5A5A5A5A5A5A5A5A >> (64 - bits)}:
        data = google_varint(value)
        assert encode_varint(value) == data
        assert read_varint(b"\xff" + data + b"\xff", 1) == (value, len(data) + 1)


@st.composite
def runs(draw):
    """Lists long enough for the lanes and for several chunks, with each width of lane."""
    code = draw(st.sampled_from("iIqQ"))
    low, high = BOUNDS[code]
    bits = draw(st.integers(1, 64))
    low = max(low, -(2**bits)) if draw(st.booleans()) else 0
    pattern = draw(st.lists(st.integers(low, min(high, 2**bits) - 1), min_size=1, max_size=40))
    return code, pattern * draw(st.sampled_from([1, 3, 70, 900]))


@given(runs())
def test_packed_runs_match_google(run):
    code, values = run
    data = b"".join(google_varint(value % 2**64) for value in values)
    assert encode_varints(values, code) == data
    assert list(decode_varints(data, code, 0)) == values


@pytest.mark.parametrize("size", range(1, 11))
def test_a_varint_that_fills_its_lane(size):
    values = [1, 2 ** min(7 * size, 64) - 1, 0, 300] * 50
    assert list(decode_varints(b"".join(map(google_varint, values)), "Q", 0)) == values


@pytest.mark.parametrize("before", [0, 100, 8186, 20_000])
@pytest.mark.parametrize("length", [10, 30, 5000])
def test_an_overlong_varint_is_found_in_any_chunk(before, length):
    with pytest.raises(DecodeError, match="longer than 10 bytes") as caught:
        decode_varints(b"\x01" * before + b"\x80" * length + b"\x01" * 100, "q", 7)
    assert caught.value.offset == 7 + before


@pytest.mark.parametrize("code", "iq")
@pytest.mark.parametrize(
    "others",
    [
        [],
        [2**27 - 1],
        [2**27],
        [2**43 - 1],
        [2**57 - 1],
        [2**50 - 1, 2**28 - 1],
        [-(2**21)],
        [-(2**21) - 1],
    ],
)
def test_small_negative_numbers_among_those_that_resemble_them(code, others):
    values = [-1, 0, -100, 30_000, *others] * 20
    data = b"".join(google_varint(value % 2**64) for value in values)
    cast = ctypes.c_int32 if code == "i" else ctypes.c_int64
    assert list(decode_varints(data, code, 0)) == [cast(value).value for value in values]


def test_a_cut_off_run_is_refused():
    with pytest.raises(DecodeError, match="cut off"):
        decode_varints(b"\x81\x01" * 100 + b"\x81", "q", 0)
