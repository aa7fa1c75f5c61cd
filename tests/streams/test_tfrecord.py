import gzip
import io
import random
import zlib

import google_crc32c
import numpy as np
import pytest

from attrwire import DecodeError, EncodeError, Limits, TruncatedError
from attrwire.streams import tfrecord
from attrwire.streams.crc32c import pure_crc32c
from samples import Run

ABC = bytes.fromhex("0300000000000000 b099490e 616263 6e57f121")
EMPTY = bytes.fromhex("0000000000000000 29039807 d8ea82a2")


def read(data, *args, **options):
    return list(tfrecord.read(io.BytesIO(data), *args, **options))


@pytest.mark.parametrize("size", [0, 1, 9, 63, 64, 65, 4095, 4096, 4097, 4096 + 64, 20_000])
def test_our_checksum_is_googles(size):
    data = random.Random(size).randbytes(size)
    assert pure_crc32c(data) == google_crc32c.value(data)


def test_the_framing_is_tensorflows():
    target = io.BytesIO()
    assert tfrecord.write(target, [b"abc", bytearray()]) == 2
    assert target.getvalue() == ABC + EMPTY
    assert read(ABC + EMPTY) == [b"abc", b""]
    assert read(b"") == []


@pytest.mark.parametrize(
    ("name", "unpack"), [("a", bytes), ("a.gz", gzip.decompress), ("a.zz", zlib.decompress)]
)
def test_compression(tmp_path, name, unpack):
    runs = [Run(name="a"), Run(data=bytes(200_000))]
    tfrecord.write(tmp_path / name, runs)
    data = (tmp_path / name).read_bytes()
    assert unpack(data) == b"".join(map(tfrecord.frame, runs))
    assert read(data + data, Run) == runs + runs


@pytest.mark.parametrize("size", [0x8B1F, 0x9C78])
def test_a_length_that_looks_like_compression(size):
    assert read(tfrecord.frame(bytes(size))) == [bytes(size)]


@pytest.mark.parametrize("cut", [1, 4, 6, 10])
def test_a_cut_off_file_gives_its_whole_records_first(cut):
    reader = tfrecord.read(io.BytesIO((ABC + ABC)[:-cut]))
    assert next(reader) == b"abc"
    with pytest.raises(TruncatedError) as caught:
        next(reader)
    assert (caught.value.record, caught.value.offset) == (1, len(ABC))


def test_compressed_files_that_are_cut_off_or_corrupt():
    data = gzip.compress(ABC * 3)
    reader = tfrecord.read(io.BytesIO(data[:-3]))
    assert [next(reader) for _ in range(3)] == [b"abc"] * 3
    with pytest.raises(TruncatedError):
        next(reader)
    with pytest.raises(DecodeError, match="compression is corrupt"):
        read(data[:-6] + b"\0" * 6)


def test_only_bytes_and_messages_are_records():
    for wrong in "text", np.str_("text"), np.array(["a"], object):
        with pytest.raises(EncodeError, match="expected bytes"):
            tfrecord.frame(wrong)


def test_checksums():
    bad = ABC + ABC.replace(b"abc", b"abd")
    with pytest.raises(DecodeError, match=r"record 1: the data .* checksum.* at byte 19"):
        read(bad)
    assert read(bad, verify=False) == [b"abc", b"abd"]
    with pytest.raises(DecodeError, match="not a TFRecord file"):
        read(b"hello, this is some text")


def test_limits_hold_for_what_is_decompressed():
    data = gzip.compress(tfrecord.frame(bytes(1_000_000)))
    for limits in Limits(max_size=999_999), Limits(max_memory=999_999):
        with pytest.raises(DecodeError, match="more than max_"):
            read(data, limits=limits)
