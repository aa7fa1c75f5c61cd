"""Streams in which each message follows its length, as Java's `writeDelimitedTo` writes them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Generic

from ..base import M, Message
from ..limits import DEFAULT_LIMITS, Limits
from ..registry import Registry
from ..wire.varint import encode_varint, read_varint
from .files import Readable, StrPath, Writable, read_up_to, reading, write_each, writing
from .records import Records

if TYPE_CHECKING:
    from typing_extensions import Buffer

__all__ = ["Framer", "frame", "read", "write"]

_LONGEST_PREFIX = 5


def _length(prefix: bytes, records: Records) -> tuple[int, int] | None:
    """The length at the start of `prefix` and the bytes it takes, or `None` if more are needed."""
    try:
        length, size = read_varint(prefix, 0)
    except IndexError:
        if len(prefix) < _LONGEST_PREFIX:
            return None
        raise records.error(f"its length is longer than {_LONGEST_PREFIX} bytes") from None
    if length > records.most:
        raise records.too_long(length)
    return length, size


def read(
    source: StrPath | Readable,
    cls: type[M],
    *,
    registry: Registry | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Iterator[M]:
    """Yield the messages of a path or a binary file, of which nothing past each one is consumed."""
    records = Records(cls, registry, limits)
    with reading(source) as file:
        while prefix := read_up_to(file, 1):
            while (found := _length(prefix, records)) is None:
                if not (byte := read_up_to(file, 1)):
                    raise records.truncated()
                prefix += byte
            length, size = found
            payload = read_up_to(file, length)
            if len(payload) < length:
                raise records.truncated()
            yield records.decode(payload, size)


def frame(m: Message) -> bytes:
    """One record: the message's length, then the message."""
    data = m.to_bytes()
    return encode_varint(len(data)) + data


def write(target: StrPath | Writable, messages: Iterable[Message]) -> int:
    """Write messages, and return how many. A path is replaced only once all are written."""
    with writing(target) as file:
        return write_each(file, map(frame, messages))


class Framer(Generic[M]):
    """Turns bytes, fed in pieces of any size, into messages. It does no I/O."""

    def __init__(
        self, cls: type[M], *, registry: Registry | None = None, limits: Limits = DEFAULT_LIMITS
    ) -> None:
        self._records = Records(cls, registry, limits)
        self._buffer = bytearray()

    def feed(self, data: Buffer) -> Iterator[M]:
        """Add bytes, and iterate over the messages now complete. Any not taken come next time."""
        self._buffer += memoryview(data).tobytes()
        return self._drain()

    def _drain(self) -> Iterator[M]:
        while (span := self._next_span()) is not None:
            payload = bytes(self._buffer[span])
            del self._buffer[: span.stop]
            yield self._records.decode(payload, span.start)

    def _next_span(self) -> slice | None:
        found = (
            _length(bytes(self._buffer[:_LONGEST_PREFIX]), self._records) if self._buffer else None
        )
        if found is None or sum(found) > len(self._buffer):
            return None
        return slice(found[1], sum(found))

    def close(self) -> list[M]:
        """End the stream, and return any messages not yet taken. Raises if a record is cut off."""
        rest = list(self._drain())
        if self._buffer:
            raise self._records.truncated()
        return rest
