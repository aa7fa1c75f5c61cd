"""What the record formats share: keeping count, and saying where in a stream an error is."""

from __future__ import annotations

from typing import Any

from ..base import Message
from ..errors import DecodeError, TruncatedError
from ..limits import Limits
from ..registry import Registry


class Records:
    """Decodes the payloads of one stream in turn. With no class, they pass through as bytes."""

    def __init__(
        self, cls: type[Message] | None, registry: Registry | None, limits: Limits
    ) -> None:
        self._cls, self._registry, self.limits = cls, registry, limits
        self.most = min(
            limits.max_size, limits.max_size if limits.max_memory is None else limits.max_memory
        )
        """The longest payload that the limits allow."""
        self.number = 0
        """Of the current record, from 0."""
        self.offset = 0
        """Where the current record starts."""

    def error(self, reason: str, kind: type[DecodeError] = DecodeError) -> DecodeError:
        """An error in the framing of the current record."""
        return kind(reason, offset=self.offset, record=self.number)

    def too_long(self, length: int) -> DecodeError:
        """The error for a length above `most`."""
        limit = "max_size" if length > self.limits.max_size else "max_memory"
        return self.error(f"its length, {length}, is more than {limit} ({self.most})")

    def truncated(self) -> DecodeError:
        """The error for a stream that ends inside the current record."""
        return self.error("the stream ends inside the record that starts", TruncatedError)

    def decode(self, payload: bytes, before: int, after: int = 0) -> Any:
        """Decode a payload with that many bytes of framing around it, and go to the next record."""
        start = self.offset + before
        self.offset = start + len(payload) + after
        self.number += 1
        if self._cls is None:
            return payload
        try:
            return self._cls.from_bytes(payload, registry=self._registry, limits=self.limits)
        except DecodeError as error:
            error.offset = start + (error.offset or 0)
            error.record = self.number - 1
            raise
