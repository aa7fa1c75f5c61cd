"""Writing a profile as the JSON that Perfetto and Chrome open."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from json.encoder import encode_basestring_ascii as quote

from ..streams.compression import compressing
from ..streams.files import StrPath, Writable, write_all, writing
from .profile import Profile
from .protos.xplane import XSpace
from .trace import Device, Trace, TraceEvent

_OPENING = '{"displayTimeUnit":"ns","metadata":{"highres-ticks":true},"traceEvents":[\n'


def export(source: StrPath | bytes | XSpace | Trace, target: StrPath | Writable) -> int:
    """Export an `XSpace` or a `Trace`, and return the number of events. `.gz` is compressed."""
    profile = Profile(source)
    return write(target, profile.devices, profile.events())


def write(
    target: StrPath | Writable, devices: Mapping[int, Device], events: Iterable[TraceEvent]
) -> int:
    """Write devices and any number of events, in constant memory. Return the number of events."""
    zipped = isinstance(target, (str, os.PathLike)) and os.fspath(target).lower().endswith(".gz")
    labels = [
        json.dumps(label, separators=(",", ":"))
        for pair in devices.items()
        for label in _labels(*pair)
    ]
    lines, count = map(_event, events), 0
    with writing(target) as raw, compressing(raw, "gzip" if zipped else "none") as file:
        write_all(file, (_OPENING + ",\n".join(labels)).encode())
        while batch := list(islice(lines, 1000)):
            separator = ",\n" if labels or count else ""
            write_all(file, (separator + ",\n".join(batch)).encode())
            count += len(batch)
        write_all(file, b"\n]}\n")
    return count


def _labels(device_id: int, device: Device) -> Iterator[dict[str, object]]:
    """The metadata events that name and order a device and its resources."""
    rows: list[tuple[str, dict[str, int], str, int]] = [("process", {}, device.name, device_id)]
    for key, resource in sorted(device.resources.items()):
        rows.append(("thread", {"tid": key}, resource.name, resource.sort_index or key))
    for kind, thread, name, index in rows:
        head = {"ph": "M", "pid": device_id, **thread}
        if name:
            yield head | {"name": f"{kind}_name", "args": {"name": name}}
        yield head | {"name": f"{kind}_sort_index", "args": {"sort_index": index}}


def _event(event: TraceEvent) -> str:
    args = ",".join([f"{quote(name)}:{quote(value)}" for name, value in event.args.items()])
    return (
        f'{{"ph":"X","pid":{event.device_id},"tid":{event.resource_id},'
        f'"ts":{event.timestamp_ps / 1e6},"dur":{(event.duration_ps or 1) / 1e6},'
        f'"name":{quote(event.name)}'
    ) + (f',"args":{{{args}}}}}' if args else "}")
