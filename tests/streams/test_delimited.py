import io
import os
import tracemalloc

import pytest
from google.protobuf import proto

from attrwire import DecodeError, EncodeError, Limits, TruncatedError
from attrwire.streams import delimited
from oracle import twin
from samples import Run

RUNS = [Run(name="a"), Run(), Run(data=bytes(300))]
DATA = b"".join(map(delimited.frame, RUNS))


class Trickle(io.RawIOBase):
    """Moves one byte per call."""

    def __init__(self, data=b""):
        self.inner = io.BytesIO(data)

    def read(self, size):
        return self.inner.read(min(size, 1))

    def write(self, data):
        return self.inner.write(data[:1])


def test_the_framing_is_googles():
    theirs = io.BytesIO()
    for run in RUNS:
        proto.serialize_length_prefixed(twin(Run).FromString(run.to_bytes()), theirs)
    assert theirs.getvalue() == DATA


def test_one_byte_at_a_time():
    target = Trickle()
    assert delimited.write(target, RUNS) == 3
    assert list(delimited.read(Trickle(target.inner.getvalue()), Run)) == RUNS
    framer = delimited.Framer(Run)
    assert [m for byte in DATA for m in framer.feed(bytes([byte]))] == RUNS
    assert framer.close() == []


def test_nothing_past_a_record_is_consumed():
    source = io.BytesIO(DATA)
    assert next(delimited.read(source, Run)) == RUNS[0]
    assert source.tell() == 4


@pytest.mark.parametrize("size", [6, 7, 100])
def test_a_cut_off_stream_gives_its_whole_records_first(size):
    framer, reader = delimited.Framer(Run), delimited.read(io.BytesIO(DATA[:size]), Run)
    assert [next(reader), next(reader)] == list(framer.feed(DATA[:size])) == RUNS[:2]
    for finish in framer.close, reader.__next__:
        with pytest.raises(TruncatedError) as caught:
            finish()
        assert (caught.value.record, caught.value.offset) == (2, 5)


def test_corruption_is_not_truncation():
    with pytest.raises(DecodeError, match=r"record 1: demo\.Run\.name: .* at byte 7") as caught:
        list(delimited.read(io.BytesIO(DATA[:4] + b"\x02\x0a\x05"), Run))
    assert not isinstance(caught.value, TruncatedError)


def test_a_claimed_length_allocates_nothing(tmp_path):
    path = tmp_path / "claim"
    path.write_bytes(b"\xff\xff\xff\xff\x07abc")
    tracemalloc.start()
    with pytest.raises(TruncatedError):
        list(delimited.read(path, Run))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000
    with pytest.raises(DecodeError, match="max_size"):
        list(delimited.Framer(Run, limits=Limits(max_size=10)).feed(b"\x0b"))
    with pytest.raises(DecodeError, match="longer than 5 bytes"):
        list(delimited.read(io.BytesIO(b"\x80" * 20), Run))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "runs"
    path.write_bytes(b"old")
    path.chmod(0o600)
    with pytest.raises(EncodeError):
        delimited.write(path, [Run(), Run(name=1)])
    assert path.read_bytes() == b"old" and os.listdir(tmp_path) == ["runs"]
    (tmp_path / "link").symlink_to(path)
    delimited.write(tmp_path / "link", RUNS)
    assert path.read_bytes() == DATA and path.stat().st_mode & 0o777 == 0o600
