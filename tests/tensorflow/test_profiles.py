import gzip
import io
import json
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attrwire import DecodeError, Error
from attrwire.tensorflow import chrome, timing
from attrwire.tensorflow.profile import to_trace
from attrwire.tensorflow.protos.xplane import (
    XEvent,
    XEventMetadata,
    XLine,
    XPlane,
    XSpace,
    XStat,
    XStatMetadata,
)
from attrwire.tensorflow.trace import Device, Resource, Trace, TraceEvent


def test_the_export_equals_what_jax_wrote(cli, data, tmp_path):
    assert (
        cli("trace", "export", data / "jax.xplane.pb", "-o", tmp_path / "t.json.gz").out
        == "Wrote 1,687 events.\n"
    )
    ours, theirs = (
        json.loads(gzip.decompress(p.read_bytes()))
        for p in (tmp_path / "t.json.gz", data / "jax.trace.json.gz")
    )
    theirs["traceEvents"].remove({})  # JAX ends its list with an empty object.
    assert ours == theirs


def test_chrome_devtools_reads_every_event(data, tmp_path):
    if "ATTRWIRE_NODE_MODULES" not in os.environ:
        pytest.skip("ATTRWIRE_NODE_MODULES does not name a folder with Chrome's trace engine")
    chrome.export(data / "jax.xplane.pb", tmp_path / "t.json")
    command = [
        "node",
        Path(__file__).with_name("devtools.mjs"),
        os.environ["ATTRWIRE_NODE_MODULES"],
        tmp_path / "t.json",
    ]
    assert subprocess.check_output(command, text=True).strip() == "1687"


@pytest.mark.parametrize("name", ["jax.trace.pb", "tf_small.trace.pb"])
def test_a_trace_read_in_pieces_is_the_same_trace(data, name):
    assert to_trace(data / name) == Trace.from_bytes((data / name).read_bytes())


def test_accelerators_names_and_stats():
    stats = {
        n: XStatMetadata(name=name)
        for n, name in enumerate(["flops", "r", "d", "b", "step_name", "target"], 1)
    }
    metadata = {
        1: XEventMetadata(
            name="long", display_name="short", stats=[XStat(metadata_id=3, double_value=1 / 3)]
        ),
        2: XEventMetadata(name="PrefetchProduce"),
    }
    shown = [
        XStat(metadata_id=1, int64_value=1),
        XStat(metadata_id=2, ref_value=6),
        XStat(metadata_id=4, bytes_value=b""),
    ]
    events = [
        XEvent(metadata_id=1, offset_ps=5, duration_ps=7, stats=shown),
        XEvent(metadata_id=2),
        XEvent(metadata_id=9, stats=[XStat(metadata_id=5, str_value="step 1")]),
    ]
    lines = [
        XLine(id=-1, name="stream", timestamp_ns=2, events=events),
        XLine(name="Async XLA Ops", events=events),
    ]
    planes = [
        XPlane(
            id=3,
            name=f"/device:{kind}:0",
            lines=lines,
            event_metadata=metadata,
            stat_metadata=stats,
        )
        for kind in ("TPU", "GPU")
    ]
    place = {"device_id": 4, "resource_id": 2**32 - 1}
    args = {"long_name": "long", "d": "0.333333", "r": "target", "b": "<opaque bytes>"}
    assert to_trace(XSpace(planes=planes)) == Trace(
        devices={
            4: Device(
                name="/device:GPU:0",
                device_id=4,
                resources={2**32 - 1: Resource(name="stream", resource_id=2**32 - 1)},
            )
        },
        trace_events=[
            TraceEvent(**place, name="short", timestamp_ps=2005, duration_ps=7, args=args),
            TraceEvent(**place, name="step 1", timestamp_ps=2000, args={"step_name": "step 1"}),
        ],
    )


def test_an_error_inside_the_events_gives_its_offset_in_the_file():
    event = XEvent(stats=[XStat(str_value="marker")])
    space = XSpace(
        planes=[XPlane(name="/host:CPU", lines=[XLine(events=[XEvent()] * 50_000 + [event])])]
    )
    broken = space.to_bytes().replace(b"marker", b"\xffarker")
    with pytest.raises(DecodeError, match="invalid UTF-8") as caught:
        chrome.export(broken, io.BytesIO())
    assert caught.value.offset == broken.index(b"\xffarker")


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 15), st.integers(0, 1))))
def test_self_time_gives_each_instant_to_the_innermost_event(spans):
    events = [
        TraceEvent(name=str(n), timestamp_ps=at, duration_ps=size, resource_id=row)
        for n, (at, size, row) in enumerate(spans)
    ]
    expected = dict.fromkeys((event.name for event in events), 0)
    for row in 0, 1:
        for instant in range(45):
            covering = [
                (at, -size, n)
                for n, (at, size, r) in enumerate(spans)
                if r == row and at <= instant < at + size
            ]
            if covering:
                expected[str(max(covering)[2])] += 1
    assert {
        operation.name: operation.self_ps for operation in timing.operations(events)
    } == expected


@pytest.fixture
def trace():
    resources = {1: Resource(name="main"), 2: Resource(name="worker\x1b[2J")}
    spans = [("outer", 0, 10, 1), ("inner\x1b", 2, 7, 1), ("outer", 0, 1, 2)]
    events = [
        TraceEvent(
            device_id=5, resource_id=r, name=n, timestamp_ps=at * 10**6, duration_ps=d * 10**6
        )
        for n, at, d, r in spans
    ]
    return Trace(
        devices={5: Device(name="host", device_id=5, resources=resources)}, trace_events=events
    )


def test_top_can_be_narrowed(trace):
    assert (
        timing.top(trace, device="host", resource="work")
        == timing.top(trace, resource=2)
        == [("outer", 1, 10**6, 10**6)]
    )
    with pytest.raises(Error, match="no device 'gpu'"):
        timing.top(trace, device="gpu")


def test_the_commands(cli, trace):
    assert cli("trace", "top", "-", stdin=trace.to_bytes()).out.splitlines() == [
        "   self  share                           total  count  operation",
        "7.00 us  63.6%  ####################   7.00 us      1  inner\\x1b",
        "4.00 us  36.4%  ###########           11.00 us      2  outer",
    ]
    rows = json.loads(
        cli("trace", "top", "-", "--json", "--resource", "main", stdin=trace.to_bytes()).out
    )
    assert rows[1] == {"name": "outer", "count": 1, "total_ps": 10**7, "self_ps": 3 * 10**6}
    assert cli("trace", "info", "-", stdin=trace.to_bytes()).out.endswith(
        "2       1  worker\\x1b[2J\n"
    )


def test_a_device_is_labelled_by_its_key():
    chrome.export(Trace(devices={5: Device(name="gpu")}), out := io.BytesIO())
    assert {event["pid"] for event in json.loads(out.getvalue())["traceEvents"]} == {5}
