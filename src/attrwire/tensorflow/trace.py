"""The profiler's trace: timed events on the resources of devices."""

from __future__ import annotations

from ..base import Message, message
from ..schema.declare import field
from ..schema.kinds import UInt32, UInt64


@message("tsl.profiler.Resource")
class Resource(Message):
    """Something that events run on, such as a thread or a GPU stream: one row of a trace viewer."""

    name: str = field(1)
    resource_id: UInt32 = field(2)
    """Unique within its device."""
    sort_index: UInt32 = field(3)
    """Its place among the rows of its device. With 0, the id decides."""


@message("tsl.profiler.Device")
class Device(Message):
    """The host or an accelerator: one group of rows."""

    name: str = field(1)
    device_id: UInt32 = field(2)
    """Unique within the trace."""
    resources: dict[UInt32, Resource] = field(3)
    """By `resource_id`."""


@message("tsl.profiler.TraceEvent")
class TraceEvent(Message):
    """One stretch of work on one resource."""

    device_id: UInt32 = field(1)
    resource_id: UInt32 = field(2)
    name: str = field(3)
    timestamp_ps: UInt64 = field(9)
    """Its start, in picoseconds from the start of the trace."""
    duration_ps: UInt64 = field(10)
    """0 marks an instant."""
    args: dict[str, str] = field(11)
    """Details that a viewer shows for it."""


@message("tsl.profiler.Trace")
class Trace(Message):
    """A whole profile, ready for a trace viewer."""

    devices: dict[UInt32, Device] = field(1)
    """By `device_id`."""
    trace_events: list[TraceEvent] = field(4)
