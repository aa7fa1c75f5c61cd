"""Hostile input is refused within its limits, and first use is safe."""

import contextlib
import gzip
import io
import linecache
import struct
import subprocess
import sys
import threading
import tracemalloc

import pytest

from attrwire import DecodeError, EncodeError, Limits, json, text
from attrwire.proto import load
from attrwire.streams import tfrecord
from attrwire.streams.crc32c import masked_crc32c
from attrwire.wellknown import Any, BytesValue
from attrwire.wire import encode_varint
from oracle import HERE
from samples import Everything, Legacy, Run, chain

LIMIT = 4_000_000


def repeated(count, **fields):
    return Everything(**fields).to_bytes() * count


def peak_of(call):
    """The most memory that a refused call took."""
    tracemalloc.start()
    try:
        with pytest.raises(DecodeError, match="max_memory"):
            call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


DENSE = Everything(
    **{
        f.name: 70_000
        for f in Everything.__schema__.fields
        if f.kind.python is int and not (f.container or f.oneof or f.type)
    }
)
BOMBS = {
    "empty wide messages": lambda: repeated(100_000, many_message=[Everything()]),
    "dense messages": lambda: repeated(10_000, many_message=[DENSE]),
    "map values": lambda: Everything(
        string_to_message=dict.fromkeys(map(str, range(20_000)), Everything())
    ).to_bytes(),
    "short strings": lambda: repeated(300_000, many_string=["ab"]),
    "packed numbers": lambda: Everything(many_int32=[300] * 500_000).to_bytes(),
    "packed floats": lambda: Everything(many_float=[0.5] * 500_000).to_bytes(),
    "unnamed enum values": lambda: Everything(many_enum=list(range(2000, 40_000))).to_bytes(),
    "map entries": lambda: Everything(int32_to_int32=dict.fromkeys(range(200_000), 300)).to_bytes(),
    "one payload": lambda: Everything(one_bytes=bytes(2 * LIMIT)).to_bytes(),
}


@pytest.mark.parametrize("name", BOMBS)
def test_max_memory_bounds_memory(name):
    data = BOMBS[name]()
    Everything.from_bytes(
        repeated(1, maybe_message=Everything())
    )  # Compiling is not what is measured.
    assert (
        peak_of(lambda: Everything.from_bytes(data, limits=Limits(max_memory=LIMIT))) < 1.25 * LIMIT
    )


@pytest.mark.parametrize(
    ("loads", "source"),
    [
        (text.loads, "many_message {}" * 10_000),
        (text.loads, "many_int32: [" + "300," * 200_000 + "1]"),
        (text.loads, "ab " * 500_000),
        (text.loads, "many_enum: [" + "9," * 20_000 + "1]"),
        (json.loads, '{"manyEnum": [' + "9," * 20_000 + "1]}"),
        (json.from_dict, {"int32ToInt32": dict.fromkeys(map(str, range(100_000)), 1)}),
        (json.loads, '{"manyMessage": [' + "{}," * 10_000 + "{}]}"),
        (json.loads, '{"manyInt32": [' + "300," * 200_000 + "1]}"),
    ],
    ids=range(8),
)
def test_max_memory_bounds_text_and_json(loads, source):
    loads(Everything, {json.loads: "{}", text.loads: ""}.get(loads, {}))
    assert (
        peak_of(lambda: loads(Everything, source, limits=Limits(max_memory=LIMIT))) < 1.25 * LIMIT
    )


@pytest.mark.skipif(sys.platform != "linux", reason="it sets Linux's resource limits")
def test_the_defaults_refuse_bombs_under_a_cap_on_memory_and_time(tmp_path):
    (tmp_path / "messages").write_bytes(repeated(2_000_000, many_message=[Everything()]))
    length = struct.pack("<Q", 2**31 - 1)
    zeros = gzip.compress(bytes(10**7))
    (tmp_path / "records").write_bytes(
        gzip.compress(length + struct.pack("<I", masked_crc32c(length))) + zeros * 215
    )
    program = """
import resource, sys
from attrwire import DecodeError
from attrwire.streams import tfrecord
from samples import Everything
resource.setrlimit(resource.RLIMIT_AS, (1000 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for read in (
    lambda: Everything.from_bytes(open(sys.argv[1] + "/messages", "rb").read()),
    lambda: list(tfrecord.read(sys.argv[1] + "/records")),
):
    try:
        read()
    except DecodeError as error:
        print("max_memory" in error.reason)
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program, tmp_path], cwd=HERE).split()
        == [b"True"] * 2
    )


def test_each_level_of_any_counts_against_max_memory():
    nested = Any.pack(BytesValue(value=bytes(LIMIT // 10)))
    for _ in range(90):
        nested = Any.pack(nested)
    with pytest.raises(EncodeError, match="max_memory"):
        json.dumps(nested, limits=Limits(max_memory=LIMIT))
    assert json.loads(Any, json.dumps(nested)) == nested


def test_streams_run_in_constant_memory():
    source = io.BytesIO(gzip.compress(tfrecord.frame(Run(data=bytes(1000))) * 20_000))
    tracemalloc.start()
    assert sum(1 for _ in tfrecord.read(source, Run)) == 20_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


def keys_that_collide():
    """Keys that fill one probe sequence of CPython's dict, then many that must walk all of it."""
    mask, keys = 2**16 - 1, {}
    slot = 1
    for _ in range(25_000):
        keys[slot] = None
        slot = (5 * slot + 1) & mask

    def stays_inside(key):
        slot = key & mask
        while key and slot in keys:
            key >>= 5
            slot = (5 * slot + 1 + key) & mask
        return slot in keys

    late = filter(stays_inside, range(mask + 1, 2**20))
    return [*keys, *(next(late) for _ in range(8000))]


def test_keys_chosen_to_collide_are_refused_and_honest_ones_are_not():
    tag = Everything(int32_to_int32={0: 0}).to_bytes()[:2]
    readers = [
        lambda keys: Everything.from_bytes(
            b"".join(
                tag + bytes([len(k) + 3, 8]) + k + b"\x10\x01" for k in map(encode_varint, keys)
            )
        ),
        lambda keys: text.loads(
            Everything, "".join(f"int32_to_int32 {{ key: {key} }}" for key in keys)
        ),
        lambda keys: json.loads(
            Everything, '{"int32ToInt32": {' + ",".join(f'"{key}": 1' for key in keys) + "}}"
        ),
    ]
    hostile = keys_that_collide()
    for read in readers:
        with pytest.raises(DecodeError, match=r"int32_to_int32.*collide"):
            read(hostile)
        for step in 1, 1000, 2**15:
            assert len(read(range(0, 30_000 * step, step)).int32_to_int32) == 30_000


def test_a_caller_deep_in_the_stack_gets_our_errors():
    m = chain(100)
    data, as_text, as_json = m.to_bytes(), text.dumps(m), json.dumps(m)

    def with_room(room, call):
        """Call with about `room` frames to spare."""
        try:
            left = with_room(room, call)
        except RecursionError:
            return room
        if left == 1:
            with contextlib.suppress(DecodeError, EncodeError):
                call()
                outcomes.append("done")
            outcomes.append("ours")
        return left - 1

    for call in (
        lambda: Run.from_bytes(data),
        lambda: text.loads(Run, as_text),
        lambda: json.loads(Run, as_json),
        m.to_bytes,
    ):
        outcomes = []
        with_room(40, call)
        assert outcomes == ["ours"]


def test_first_use_from_many_threads(tmp_path):
    (tmp_path / "fresh.proto").write_text(
        (HERE / "legacy.proto").read_text().replace("package old", "package fresh")
    )
    registry, data = (
        load(tmp_path / "fresh.proto"),
        Legacy(id=1, part=Legacy.Part(inner=Legacy(id=2))).to_bytes(),
    )
    barrier, results = threading.Barrier(16), []

    def use():
        barrier.wait()
        cls = registry["fresh.Legacy"]
        m = json.loads(
            cls, json.dumps(text.loads(cls, text.dumps(cls.from_bytes(data, registry=registry))))
        )
        results.append((cls, m.to_bytes()))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        threads = [threading.Thread(target=use) for _ in range(16)]
        for step in threading.Thread.start, threading.Thread.join:
            for thread in threads:
                step(thread)
    finally:
        sys.setswitchinterval(interval)
    assert results == [(registry["fresh.Legacy"], data)] * 16
    assert any("attrwire decode fresh.Legacy" in name for name in linecache.cache)


def test_no_setting_of_the_process_changes():
    program = """
import gc, sys, warnings
import attrs
def state():
    return gc.isenabled(), gc.get_threshold(), sys.getrecursionlimit(), sys.path[:], sys.meta_path[:], warnings.filters[:]
before = state()
from attrwire import json, text
from attrwire.proto import load
cls = load("legacy.proto")["old.Legacy"]
cls.from_bytes(text.loads(cls, text.dumps(json.loads(cls, json.dumps(cls(id=1))))).to_bytes())
print(state() == before)
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=HERE).strip() == b"True"
