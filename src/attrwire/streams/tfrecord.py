"""TFRecord files. A record is a length and then the data, each followed by its checksum."""

from __future__ import annotations

import io
import os
import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, overload

from ..base import M, Message
from ..limits import DEFAULT_LIMITS, Limits
from ..registry import Registry
from ..schema.kinds import BYTES
from ..schema.values import check_scalar
from .compression import Compression, Inflater, compressing, compression_of
from .crc32c import masked_crc32c
from .files import Readable, StrPath, Writable, read_up_to, reading, write_each, writing
from .records import Records

if TYPE_CHECKING:
    from typing_extensions import Buffer

__all__ = ["compression_for", "frame", "read", "write"]

_HEADER = struct.Struct("<QI")
_SUFFIXES: dict[str, Compression] = {".gz": "gzip", ".gzip": "gzip", ".zz": "zlib", ".zlib": "zlib"}
_SMALL = 1 << 16
"""A record below this size cannot exhaust the default memory limit, however it was compressed."""


@overload
def read(
    source: StrPath | Readable, cls: None = None, *, verify: bool = ..., limits: Limits = ...
) -> Iterator[bytes]: ...
@overload
def read(
    source: StrPath | Readable,
    cls: type[M],
    *,
    verify: bool = ...,
    registry: Registry | None = ...,
    limits: Limits = ...,
) -> Iterator[M]: ...
def read(
    source: StrPath | Readable,
    cls: type[Message] | None = None,
    *,
    verify: bool = True,
    registry: Registry | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Iterator[Any]:
    """Yield the records of a path or a binary file: messages of a class, or else bytes.

    GZIP and ZLIB are recognised by content. `verify=False` skips the checksums of the data.
    """
    records = Records(cls, registry, limits)
    with reading(source) as file:
        header = read_up_to(file, _HEADER.size)
        inflater = None
        try:
            if not _is_sound(header) and (compression := compression_of(header)) != "none":
                inflater = Inflater(file, header, compression)
                file = io.BufferedReader(inflater)
                header = read_up_to(file, _HEADER.size)
            while header:
                if not _is_sound(header):
                    raise _bad_header(header, records)
                length, _ = _HEADER.unpack(header)
                if length > records.most:
                    raise records.too_long(length)
                if inflater is not None and length >= _SMALL and limits.max_memory is None:
                    payload = _inflate(file, length, inflater, records, limits)
                else:
                    payload, records.limits = read_up_to(file, length), limits
                checksum = read_up_to(file, 4)
                if len(checksum) < 4:
                    raise records.truncated()
                if verify and masked_crc32c(payload) != int.from_bytes(checksum, "little"):
                    raise records.error("the data does not match its checksum, in the record")
                yield records.decode(payload, _HEADER.size, 4)
                header = read_up_to(file, _HEADER.size)
        except EOFError:
            raise records.truncated() from None
        except zlib.error as error:
            raise records.error(f"the compression is corrupt ({error}), in the record") from None


def _is_sound(header: bytes) -> bool:
    return len(header) == _HEADER.size and masked_crc32c(header[:8]) == _HEADER.unpack(header)[1]


def _bad_header(header: bytes, records: Records) -> Exception:
    if len(header) < _HEADER.size:
        return records.truncated()
    verdict = "this is not a TFRecord file: " * (records.number == 0)
    return records.error(f"{verdict}the length does not match its checksum, in the record")


def _inflate(
    file: Readable, length: int, inflater: Inflater, records: Records, limits: Limits
) -> bytes:
    """Read a large record. The default memory limit counts the input as it came: compressed."""
    payload, before = io.BytesIO(), max(0, inflater.consumed - _SMALL)
    allowed = limits.admit(0)
    while piece := read_up_to(file, min(length - payload.tell(), 16 * _SMALL)):
        payload.write(piece)
        allowed = DEFAULT_LIMITS.admit(inflater.consumed - before)
        if payload.tell() > allowed:
            raise records.error("more than max_memory inflates from the record")
    records.limits = limits._replace(max_memory=allowed)
    return payload.getvalue()


def frame(record: Message | Buffer) -> bytes:
    """One record, with its length and checksums."""
    data = record.to_bytes() if isinstance(record, Message) else check_scalar(BYTES, record)
    header = _HEADER.pack(len(data), masked_crc32c(len(data).to_bytes(8, "little")))
    return b"".join((header, data, masked_crc32c(data).to_bytes(4, "little")))


def compression_for(path: StrPath) -> Compression:
    """The compression that a file's suffix asks for."""
    return _SUFFIXES.get(os.path.splitext(path)[1].lower(), "none")


def write(
    target: StrPath | Writable,
    records: Iterable[Message | Buffer],
    *,
    compression: Compression | None = None,
) -> int:
    """Write messages or bytes, and return how many. A path is replaced only once all are written.

    By default a path's suffix decides the compression: `.gz` for GZIP, `.zz` or `.zlib` for ZLIB.
    """
    if compression is None:
        compression = compression_for(target) if isinstance(target, (str, os.PathLike)) else "none"
    with writing(target) as raw, compressing(raw, compression) as file:
        return write_each(file, map(frame, records))
