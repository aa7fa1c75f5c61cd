"""GZIP and ZLIB around a whole stream, inflated a bounded piece at a time."""

from __future__ import annotations

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from .files import Readable, Writable, read_up_to, write_all

Compression = Literal["none", "gzip", "zlib"]
_WINDOW_BITS = {"gzip": 31, "zlib": 15}
_PIECE = 1 << 16


def compression_of(head: bytes) -> Compression:
    """What the first two bytes of a file claim."""
    if head.startswith(b"\x1f\x8b"):
        return "gzip"
    is_zlib = len(head) > 1 and head[0] & 0x8F == 8 and (head[0] * 256 + head[1]) % 31 == 0
    return "zlib" if is_zlib else "none"


class Inflater(io.RawIOBase):
    """The contents of a compressed file. Raises `EOFError` if it is cut off, or `zlib.error`."""

    def __init__(self, file: Readable, head: bytes, compression: Compression) -> None:
        self._file, self._pending, self._bits = file, head, _WINDOW_BITS[compression]
        self._state = zlib.decompressobj(self._bits)
        self.consumed = len(head)
        """Compressed bytes read so far."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            if not self._pending:
                self._pending = read_up_to(self._file, _PIECE)
                self.consumed += len(self._pending)
            at_end = not self._pending
            if self._state.eof:
                if at_end:
                    return 0
                self._state = zlib.decompressobj(self._bits)  # Files that were concatenated.
            data = self._state.decompress(self._pending, len(buffer))
            self._pending = (
                self._state.unused_data if self._state.eof else self._state.unconsumed_tail
            )
            if data:
                buffer[: len(data)] = data
                return len(data)
            if at_end and not self._state.eof:
                raise EOFError


class _Deflater:
    def __init__(self, file: Writable, compression: Compression) -> None:
        self._file, self._state = file, zlib.compressobj(wbits=_WINDOW_BITS[compression])

    def write(self, data: bytes) -> None:
        write_all(self._file, self._state.compress(data))

    def finish(self) -> None:
        write_all(self._file, self._state.flush())


@contextmanager
def compressing(file: Writable, compression: Compression) -> Iterator[Writable]:
    """A file that compresses into `file`. The stream is ended only if the `with` succeeds."""
    if compression == "none":
        yield file
    elif compression in _WINDOW_BITS:
        yield (deflater := _Deflater(file, compression))
        deflater.finish()
    else:
        raise ValueError(f"compression must be 'none', 'gzip' or 'zlib', not {compression!r}")
