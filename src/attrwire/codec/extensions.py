"""Decoding registered extensions, MessageSet items included."""

from __future__ import annotations

from typing import Any

from ..errors import DecodeError
from ..limits import DEFAULT_LIMITS
from ..registry import Registry
from ..schema.model import Cell, Extension
from ..wire.raw import scan
from ..wire.tags import LEN, START_GROUP, VARINT, read_tag
from ..wire.varint import read_length, read_varint
from .decoding import Job, keep_unknown
from .source import Generator

_ITEM = 1 << 3 | START_GROUP
_TYPE_ID = 2 << 3 | VARINT
_PAYLOAD = 3 << 3 | LEN
_EXTENSION_COST = 256


class ExtensionReader:
    """Reads extensions with the decoders that `decoder` generates."""

    def __init__(self, decoder: Generator) -> None:
        self._decoder = decoder

    def read(self, buf: bytes, pos: int, end: int, tag: int, depth: int, job: Job, m: Any) -> bool:
        """Decode the well-formed field `buf[pos:end]` into `m`, if it is a registered extension."""
        assert job.registry is not None
        number, payload = tag >> 3, None
        if m.__schema__.message_set and tag == _ITEM:
            number, payload = read_item(buf, pos, end, depth)
        found = job.registry.find_extension(m.__schema__.full_name, number)
        if found is None:
            return False
        if found not in m._extensions:
            job.memory -= _EXTENSION_COST
        if payload is None:
            self._read_field(buf, pos, end, found, depth, job, m)
            return True
        decode = self._decoder(found.type.__schema__)
        try:
            m._extensions[found] = decode(buf, *payload, depth - 1, job, m._extensions.get(found))
        except DecodeError as error:
            raise error.within(found.step) from None
        return True

    def absorb(self, m: Any, extension: Extension) -> None:
        """Decode what the unknown fields of `m` hold of an extension that was not registered."""
        data, others = split_unknown(m, extension.number)
        if not data:
            return
        job = Job()
        job.memory, job.registry = DEFAULT_LIMITS.admit(len(data)), Registry(extension)
        result = m.__schema__.cls(_unknown=others, _extensions=m._extensions)
        try:
            self._decoder(m.__schema__)(data, 0, len(data), DEFAULT_LIMITS.max_depth, job, result)
        except DecodeError as error:
            raise error.within(m.__schema__.full_name) from None
        m._unknown, m._extensions = result._unknown, result._extensions

    def _read_field(
        self, buf: bytes, pos: int, end: int, found: Extension, depth: int, job: Job, m: Any
    ) -> None:
        cell = Cell(m._extensions.get(found, found.unset()))
        self._decoder(found.cell)(buf, pos, end, depth, job, cell)
        keep_unknown(m, cell._unknown)
        if found.is_set(cell.value):
            m._extensions[found] = cell.value


def read_item(buf: bytes, pos: int, end: int, depth: int) -> tuple[int, tuple[int, int] | None]:
    """The field number and the payload's span in a MessageSet item. The first of each counts."""
    number = payload = None
    for tag, _, value, stop in scan(buf, read_tag(buf, pos)[1], end, depth, group=True):
        if tag == _TYPE_ID and number is None:
            number = read_varint(buf, value)[0]
        elif tag == _PAYLOAD and payload is None:
            payload = read_length(buf, value)[1], stop
    return (0, None) if number is None or payload is None else (number, payload)


def split_unknown(m: Any, number: int) -> tuple[bytes, bytes]:
    """A message's unknown fields in two parts: those of one extension number, and the others."""
    data = bytes(m._unknown)
    parts = bytearray(), bytearray()
    for tag, start, _, stop in scan(data, 0, len(data), len(data)):
        is_item = m.__schema__.message_set and tag == _ITEM
        owner = read_item(data, start, stop, len(data))[0] if is_item else tag >> 3
        parts[owner != number].extend(data[start:stop])
    return bytes(parts[0]), bytes(parts[1])
