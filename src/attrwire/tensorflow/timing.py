"""Where the time in a profile went."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from ..errors import Error
from ..schema.names import suggest
from ..streams.files import StrPath
from .profile import Profile
from .protos.xplane import XSpace
from .trace import Device, Trace, TraceEvent

_K = TypeVar("_K")
_LATEST = 2**63 - 1


class Operation(NamedTuple):
    """All the events of one name."""

    name: str
    calls: int
    total_ps: int
    self_ps: int
    """The total, less the time that events inside these ones took on the same resource."""


def top(
    source: StrPath | bytes | XSpace | Trace,
    *,
    device: int | str | None = None,
    resource: int | str | None = None,
) -> list[Operation]:
    """A profile's operations by self time. `device` and `resource` each take an id or a name."""
    profile = Profile(source)
    return operations(narrow(profile.events(args=False), profile.devices, device, resource))


def narrow(
    events: Iterable[TraceEvent],
    devices: dict[int, Device],
    device: int | str | None,
    resource: int | str | None,
) -> Iterable[TraceEvent]:
    """The events on one device or resource, given by its id, its name, or a part of its name."""
    if device is not None:
        chosen = _choose("device", device, [(key, key, d.name) for key, d in devices.items()])
        devices = {key: devices[key] for key in chosen}
        events = (event for event in events if event.device_id in devices)
    if resource is not None:
        rows = [((d, key), key, r.name) for d in devices for key, r in devices[d].resources.items()]
        places = _choose("resource", resource, rows)
        events = (event for event in events if (event.device_id, event.resource_id) in places)
    return events


def _choose(what: str, wanted: int | str, rows: list[tuple[_K, int, str]]) -> set[_K]:
    exact = {key for key, number, name in rows if str(wanted) in (str(number), name)}
    by_part = isinstance(wanted, str) and not wanted.isdigit()
    chosen = exact or {key for key, _, name in rows if by_part and str(wanted) in name}
    if not chosen:
        raise Error(
            f"there is no {what} {wanted!r}{suggest(str(wanted), (row[2] for row in rows))}"
        )
    return chosen


def operations(events: Iterable[TraceEvent]) -> list[Operation]:
    """Sum events by name, with the most self time first. It holds 24 bytes for each event."""
    names: dict[str, int] = {}
    rows: dict[tuple[int, int], array[int]] = defaultdict(lambda: array("q"))
    for event in events:
        name = names.setdefault(event.name, len(names))
        try:
            rows[event.device_id, event.resource_id].extend(
                (event.timestamp_ps, max(event.duration_ps, 0), name)
            )
        except OverflowError:
            raise Error(f"the times of the event {event.name!r} are out of range") from None
    calls, totals, selves = ([0] * len(names) for _ in range(3))
    while rows:
        # Each instant belongs to the open event that started last.
        open_events: list[tuple[int, int]] = []
        now = 0
        for start, duration, name in _in_order(rows.popitem()[1]):
            while open_events:
                end, owner = open_events[-1]
                if (until := min(end, start)) > now:
                    selves[owner] += until - now
                    now = until
                if end > start:
                    break
                open_events.pop()
            if name >= 0:
                now = start
                open_events.append((start + duration, name))
                calls[name] += 1
                totals[name] += duration
    summed = map(Operation, names, calls, totals, selves)
    return sorted(summed, key=lambda operation: (-operation.self_ps, operation.name))


def _in_order(row: array[int]) -> Iterator[tuple[int, int, int]]:
    """One resource's events by start, enclosing ones first, then a mark that ends them all."""
    # One integer for each event sorts in far less memory than tuples would.
    keys = [(row[i] << 64 | _LATEST - row[i + 1]) << 32 | i // 3 for i in range(0, len(row), 3)]
    keys.sort()
    for key in keys:
        at = (key & 0xFFFFFFFF) * 3
        yield row[at], row[at + 1], row[at + 2]
    yield 2 * _LATEST + 1, 0, -1
