"""`Duration` and `Timestamp`, which keep nanoseconds."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone

from ..base import Message, message
from ..errors import Error
from ..schema.declare import field
from ..schema.kinds import Int32, Int64

NANOS = 10**9
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MICROSECOND = timedelta(microseconds=1)


@message("google.protobuf.Duration")
class Duration(Message):
    """A signed length of time. Both fields have the same sign."""

    seconds: Int64 = field(1)
    nanos: Int32 = field(2)

    @classmethod
    def from_nanoseconds(cls, nanoseconds: int) -> Duration:
        seconds, nanos = divmod(abs(nanoseconds), NANOS)
        sign = -1 if nanoseconds < 0 else 1
        return cls(seconds=sign * seconds, nanos=sign * nanos)

    def to_nanoseconds(self) -> int:
        return int(self.seconds) * NANOS + int(self.nanos)

    @classmethod
    def from_timedelta(cls, delta: timedelta) -> Duration:
        return cls.from_nanoseconds(delta // _MICROSECOND * 1000)

    def to_timedelta(self) -> timedelta:
        """What is finer than a microsecond is dropped, towards zero."""
        nanoseconds = self.to_nanoseconds()
        try:
            return timedelta(microseconds=abs(nanoseconds) // 1000 * (-1 if nanoseconds < 0 else 1))
        except OverflowError:
            raise Error(f"{self!r} is too long for a timedelta") from None


@message("google.protobuf.Timestamp")
class Timestamp(Message):
    """A moment, counted from the start of 1970 in UTC. `nanos` is never negative."""

    seconds: Int64 = field(1)
    nanos: Int32 = field(2)

    @classmethod
    def from_nanoseconds(cls, nanoseconds: int) -> Timestamp:
        seconds, nanos = divmod(nanoseconds, NANOS)
        return cls(seconds=seconds, nanos=nanos)

    def to_nanoseconds(self) -> int:
        return int(self.seconds) * NANOS + int(self.nanos)

    @classmethod
    def from_datetime(cls, moment: datetime) -> Timestamp:
        """`moment` needs a time zone: without one it could mean UTC or local time."""
        if moment.utcoffset() is None:
            raise Error(f"{moment} has no time zone: use astimezone(), or replace(tzinfo=...)")
        return cls.from_nanoseconds((moment - EPOCH) // _MICROSECOND * 1000)

    def to_datetime(self) -> datetime:
        """The moment in UTC, rounded down to a microsecond."""
        try:
            return EPOCH + timedelta(microseconds=self.to_nanoseconds() // 1000)
        except OverflowError:
            raise Error(f"{self!r} is outside the years 1 to 9999") from None
