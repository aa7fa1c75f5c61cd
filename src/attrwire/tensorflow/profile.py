"""Reading a profile, an `XSpace` or a `Trace`, as devices and a stream of trace events.

Events are decoded a batch at a time, so that memory stays close to the size of the file.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..base import M
from ..errors import DecodeError
from ..limits import DEFAULT_LIMITS, Limits
from ..streams.files import StrPath
from ..wire.raw import Span, split_field
from .files import misfit, wrong_kind
from .protos.xplane import XEvent, XEventMetadata, XLine, XPlane, XSpace, XStat
from .trace import Device, Resource, Trace, TraceEvent

HOST_DEVICE = 701
_HOST_PLANE = "/host:CPU"
_ACCELERATOR_PLANES = ("/device:GPU:", "/device:TPU:", "/device:CUSTOM:")
_ASYNC_LINE = "Async XLA Ops"
_HIDDEN_STATS = {
    "_p",
    "_pt",
    "_c",
    "_ct",
    "_r",
    "flops",
    "program_id",
    "symbol_id",
    "kernel_details",
}
_DROPPED_EVENT = re.compile(
    r"Memory(Allocation|Deallocation)|ParallelInterleaveInitializeInput"
    r"|(Prefetch|ParallelInterleave|ParallelMap|MapAndBatch|ParseExample)(Produce|Consume)"
)
_BATCH = 1 << 15
"""Bytes of events that are decoded at once."""
_PLANES, _LINES, _EVENTS = 1, 3, 4
"""Field numbers. A `Trace` has its events at the same number as a line."""
_METADATA = (4, 5)


class _Line(NamedTuple):
    resource_id: int
    start_ps: int
    batches: list[Span]


class _Plane(NamedTuple):
    device_id: int
    head: list[Span]
    """All of it but the lines."""
    lines: list[_Line]


class Profile:
    """A profiler's capture. `source` is a path, its bytes, or a message."""

    def __init__(
        self, source: StrPath | bytes | XSpace | Trace, *, limits: Limits = DEFAULT_LIMITS
    ) -> None:
        if isinstance(source, (XSpace, Trace)):
            source = source.to_bytes()
        elif not isinstance(source, bytes):
            limits.admit(Path(source).stat().st_size)
            source = Path(source).read_bytes()
        limits.admit(len(source))
        self._data, self._limits = source, limits
        self.devices: dict[int, Device] = {}
        """By id, each with its resources."""
        self._planes: list[_Plane] = []
        self._trace_batches: list[Span] = []
        try:
            found = self._index_trace() or self._index_space()
        except DecodeError as error:
            raise wrong_kind(XSpace, Trace, cause=error) from None
        if not found:
            raise wrong_kind(XSpace, Trace)

    def _split(self, span: Span, number: int, batch: int = 0) -> tuple[list[Span], list[Span]]:
        return split_field(self._data, span, number, batch, self._limits.max_depth)

    def _decode(self, cls: type[M], spans: list[Span]) -> M:
        try:
            return cls.from_bytes(b"".join(self._data[a:b] for a, b in spans), limits=self._limits)
        except DecodeError as error:  # Give its offset in the file.
            offset = error.offset or 0
            for start, stop in spans:
                error.offset, offset = start + offset, offset - (stop - start)
                if offset <= 0:
                    break
            raise

    def _index_trace(self) -> bool:
        try:
            batches, head = self._split((0, len(self._data)), _EVENTS, _BATCH)
            # Both types start with field 1, but only a plane has lines, and is too big to try.
            planes = (plane for span in head for plane in self._split(span, _PLANES)[0])
            if any(self._split(plane, _LINES)[0] for plane in planes):
                return False
            sample = self._decode(Trace, head + batches[:1])
        except DecodeError:
            return False
        if misfit(sample) is None or not (sample.devices or sample.trace_events):
            return False
        self.devices, self._trace_batches = sample.devices, batches
        return True

    def _index_space(self) -> bool:
        spans, head = self._split((0, len(self._data)), _PLANES)
        space = self._decode(XSpace, head)
        parts = [self._split(span, _LINES) for span in spans]
        space.planes = [self._decode(XPlane, self._without_metadata(rest)) for _, rest in parts]
        if misfit(space) is None or not any(plane.name for plane in space.planes):
            return False
        names = [plane.name for plane in space.planes]
        prefix = next((p for p in _ACCELERATOR_PLANES if any(n.startswith(p) for n in names)), None)
        for plane, (lines, rest) in zip(space.planes, parts, strict=True):
            if plane.name == _HOST_PLANE:
                self._index_plane(HOST_DEVICE, plane.name, lines, rest)
            elif prefix is not None and plane.name.startswith(prefix):
                self._index_plane((1 + plane.id) & 0xFFFFFFFF, plane.name, lines, rest)
        return True

    def _without_metadata(self, spans: list[Span]) -> list[Span]:
        for number in _METADATA:
            spans = [rest for span in spans for rest in self._split(span, number, _BATCH)[1]]
        return spans

    def _index_plane(self, device_id: int, name: str, spans: list[Span], head: list[Span]) -> None:
        device = self.devices.setdefault(device_id, Device(name=name, device_id=device_id))
        lines = []
        for position, span in enumerate(spans, 1):
            batches, rest = self._split(span, _EVENTS, _BATCH)
            line = self._decode(XLine, rest)
            resource_id = (line.display_id or line.id) & 0xFFFFFFFF
            shown = line.display_name or line.name
            if device_id == HOST_DEVICE or shown != _ASYNC_LINE:
                sort_index = position if device_id == HOST_DEVICE else 0
                device.resources[resource_id] = Resource(
                    name=shown, resource_id=resource_id, sort_index=sort_index
                )
                lines.append(_Line(resource_id, line.timestamp_ns * 1000, batches))
        self._planes.append(_Plane(device_id, head, lines))

    def events(self, *, args: bool = True) -> Iterator[TraceEvent]:
        """Every event, in the order of the file. `args=False` leaves out their details."""
        for batch in self._trace_batches:
            yield from self._decode(Trace, [batch]).trace_events
        starts = [line.start_ps for plane in self._planes for line in plane.lines if line.batches]
        # Picoseconds since 1970 do not fit in a `TraceEvent`, so such a capture is moved to zero.
        origin = min(filter(None, starts)) if max(starts, default=0) >= 2**63 else 0
        for plane in self._planes:
            convert = _Converter(self._decode(XPlane, plane.head), plane.device_id, args).convert
            for line in plane.lines:
                start_ps = line.start_ps and line.start_ps - origin
                for batch in line.batches:
                    yield from convert(
                        self._decode(XLine, [batch]).events, line.resource_id, start_ps
                    )


class _Converter:
    """Turns the events of one plane into trace events."""

    def __init__(self, plane: XPlane, device_id: int, args: bool) -> None:
        self._device_id, self._metadata = device_id, plane.event_metadata
        self._strings = {key: stat.name for key, stat in plane.stat_metadata.items()}
        # A step's name replaces the event's, so that one is needed even without args.
        wanted = (lambda name: name not in _HIDDEN_STATS) if args else "step_name".__eq__
        self._shown = {key: name for key, name in self._strings.items() if wanted(name)}
        self._templates: dict[int, tuple[str, dict[str, str]] | None] = {}

    def convert(
        self, events: list[XEvent], resource_id: int, start_ps: int
    ) -> Iterator[TraceEvent]:
        templates = self._templates
        for event in events:
            key = event.metadata_id
            if (template := templates[key] if key in templates else self._template(key)) is None:
                continue
            name, args = template
            args = self._add_stats(args.copy(), event.stats)
            yield TraceEvent(
                device_id=self._device_id,
                resource_id=resource_id,
                name=args.get("step_name", name),
                timestamp_ps=start_ps + (event.offset_ps or 0),
                duration_ps=event.duration_ps,
                args=args,
            )

    def _template(self, key: int) -> tuple[str, dict[str, str]] | None:
        """The name and args that events share through their metadata, or `None` to drop them."""
        metadata = self._metadata.get(key) or XEventMetadata()
        args = {"long_name": metadata.name} if metadata.display_name else {}
        template = metadata.display_name or metadata.name, self._add_stats(args, metadata.stats)
        self._templates[key] = None if _DROPPED_EVENT.fullmatch(metadata.name) else template
        return self._templates[key]

    def _add_stats(self, args: dict[str, str], stats: list[XStat]) -> dict[str, str]:
        for stat in stats:
            if (name := self._shown.get(stat.metadata_id)) is None:
                continue
            value: Any
            if (value := stat.int64_value) is not None or (value := stat.uint64_value) is not None:
                args[name] = str(value)
            elif (value := stat.ref_value) is not None:
                args[name] = self._strings.get(value, "")
            elif (value := stat.str_value) is not None:
                args[name] = value
            elif (value := stat.double_value) is not None:
                args[name] = f"{value:g}"
            elif stat.bytes_value is not None:
                args[name] = "<opaque bytes>"
        return args


def to_trace(source: StrPath | bytes | XSpace | Trace) -> Trace:
    """A whole profile as one `Trace`, with its devices and resources."""
    profile = Profile(source)
    return Trace(devices=profile.devices, trace_events=list(profile.events()))
