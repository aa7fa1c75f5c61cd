"""What generated encoders call for their rare paths: long lengths, cycles, packed runs, errors."""

from __future__ import annotations

import struct
from collections.abc import Callable
from operator import countOf
from typing import Any

from ..errors import EncodeError
from ..limits import MAX_SIZE, NO_STACK
from ..schema import kinds
from ..schema.model import Extension, Field
from ..schema.values import check_item, check_map, check_value, encode_string, index_step
from ..wire.packed import encode_varints
from ..wire.tags import VARINT
from ..wire.varint import encode_varint

WATCH_FROM, WATCH_EVERY = 8, 4
"""The levels that are checked for cycles. A cycle reaches them all, and most messages none."""
_DEFER_FROM = 65536

FAULTS = (EncodeError, UnicodeEncodeError, OverflowError, struct.error)


class Job:
    """The options and state of one top-level encode. Class defaults make a new one cheap."""

    deterministic = False
    partial = False
    extensions: dict[int, Extension] | None = None
    """Those that were written, by identity."""
    deferred: list[tuple[int, bytes]] | None = None
    """Lengths that `finish` puts in: where each payload starts, and the varint to go before it."""
    _ancestors: dict[int, int] | None = None

    def watch(self, m: object, depth: int) -> None:
        """Refuse a message that is its own ancestor. Call it for every parent at a level."""
        ancestors = self._ancestors = self._ancestors or {}
        while ancestors and next(reversed(ancestors.values())) >= depth:
            ancestors.popitem()
        if id(m) in ancestors:
            raise EncodeError("the message contains itself")
        ancestors[id(m)] = depth

    def note(self, extension: Extension) -> None:
        self.extensions = self.extensions or {}
        self.extensions[id(extension)] = extension

    def arrange(self, key: Field, entries: Any) -> dict[Any, Any]:
        """A map as a dict, in the order in which it is written."""
        if not self.deterministic:
            return check_map(entries)
        entries = check_map(entries)
        if key.kind is kinds.STRING:  # Escaped bytes sort differently from their code points.
            order = sorted(entries, key=lambda text: encode_string(key, check_item(key, text)))
        else:
            order = sorted(entries, key=lambda number: check_item(key, number))
        return {name: entries[name] for name in order}

    def patch(self, out: bytearray, start: int, length: int) -> None:
        """Replace the byte before `start` with a length of three bytes or more.

        That moves the payload, so a large one would move once per level. Its length waits for
        `finish` instead. Nothing before it can move: whatever encloses it is large too.
        """
        if length < _DEFER_FROM:
            out[start - 1 : start] = encode_varint(length)
        else:
            deferred = self.deferred = self.deferred or []
            for inner, prefix in reversed(deferred):
                if inner < start:
                    break
                length += len(prefix) - 1
            deferred.append((start, encode_varint(length)))

    def finish(self, out: bytearray) -> bytes:
        """The finished message."""
        if len(out) < _DEFER_FROM:
            return b"" + out
        view, pieces, done = memoryview(out), list[Any](), 0
        for start, prefix in sorted(self.deferred or ()):
            pieces += view[done : start - 1], prefix
            done = start
        pieces.append(view[done:])
        if (size := sum(map(len, pieces))) > MAX_SIZE:
            raise EncodeError(f"{size} bytes are more than the format allows ({MAX_SIZE})")
        return b"".join(pieces)


def packer(field: Field) -> Callable[[list[Any]], bytes]:
    """A function that checks and packs the field's list. `struct` does the range checks."""
    kind, code = field.kind, field.kind.code
    expected = field.type or kind.python

    def checked(items: list[Any]) -> list[Any]:
        if countOf(map(type, items), expected) == len(items):
            return items
        return [check_item(field, item) for item in items]

    def pack_fixed(items: list[Any]) -> bytes:
        if kind is kinds.FLOAT and len(items) > 64 and _sums_to_float(items):
            data = struct.pack(f"<{len(items)}f", *items)
            if b"\0\0" not in data:  # There is no 0.0 or 1.0, which could have been a bool.
                return data
        return struct.pack(f"<{len(items)}{code}", *checked(items))

    def pack_varints(items: list[Any]) -> bytes:
        return encode_varints(checked(items), code)

    def pack_zigzag(items: list[Any]) -> bytes:
        return encode_varints([v * 2 if v >= 0 else ~(v * 2) for v in checked(items)], code.upper())

    if kind is kinds.BOOL:
        return lambda items: bytes(checked(items))
    return pack_fixed if kind.wire_type != VARINT else pack_zigzag if kind.zigzag else pack_varints


def _sums_to_float(items: list[Any]) -> bool:
    """A quick sign that every item is a float, an int or a bool."""
    try:
        return type(items[0]) is float and type(sum(items)) is float
    except TypeError:
        return False


def locate(fault: Exception, field: Field, m: Any, item: Any) -> EncodeError:
    """Name the cause and the place of a failure in one field, at a list's `item` or a map's key."""
    value = getattr(m, field.slot)
    try:
        value = check_value(field, value)
    except EncodeError as error:
        return error
    if isinstance(fault, UnicodeEncodeError):
        fault = EncodeError(f"lone surrogate at index {fault.start} of the string")
    assert isinstance(fault, EncodeError)
    if field.shape == "list":
        same = (lambda other: other is item) if field.is_message else (lambda other: other == item)
        fault.within(index_step(next(i for i, other in enumerate(value) if same(other))))
    elif field.shape == "map" and item is not None:
        fault.within(index_step(item))
    return fault.within(field.step)


def at_root(fault: EncodeError | RecursionError, m: Any) -> EncodeError:
    """Finish the error for a failure anywhere inside `m`."""
    error = fault if isinstance(fault, EncodeError) else EncodeError(NO_STACK)
    return error.within(m.__schema__.full_name)
