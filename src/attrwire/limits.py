"""What a reader may spend on one input."""

from __future__ import annotations

import sys
from typing import NamedTuple

from .errors import DecodeError

MAX_SIZE = 2**31 - 1
"""The largest message that the format allows, in bytes."""


class Limits(NamedTuple):
    """Bounds that every reader applies to each message it reads."""

    max_depth: int = 100
    """Levels of nesting below the root. A map entry and an unknown group each count as one."""
    max_size: int = MAX_SIZE
    """Bytes of input."""
    max_memory: int | None = None
    """Bytes of decoded objects. `None` means 256 MB plus 50 times the input."""

    def admit(self, size: int) -> int:
        """Refuse input of `size` bytes, or return the memory left after a copy of its payloads."""
        if size > self.max_size:
            raise DecodeError(f"{size} bytes are more than max_size ({self.max_size})", offset=0)
        if self.max_memory is None:
            return 256_000_000 + 49 * size
        return self.max_memory - size


DEFAULT_LIMITS = Limits()
NO_LIMITS = Limits(sys.maxsize, sys.maxsize, sys.maxsize)
"""For bytes that this process has already accepted or produced."""

TOO_DEEP = "nesting is deeper than max_depth"
TOO_BIG = "the decoded message would take more than max_memory"
NO_STACK = "nesting is deeper than Python's remaining stack allows"
