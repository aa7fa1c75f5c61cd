"""The differences between two messages of one type."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from ..base import Message, explain
from ..codec.display import Display
from ..codec.methods import align_extensions, same_item, same_value
from ..errors import EncodeError
from ..schema.model import Field
from ..schema.values import check_list, index_step
from .reflect import unknown_fields


class Difference(NamedTuple):
    """One place where two messages differ. A side that has nothing there is `None`."""

    path: str
    """From the root, as in errors. Unknown fields are at `<unknown>`."""
    old: Any
    new: Any

    def __str__(self) -> str:
        old, new = ("unset" if side is None else Display().show(side) for side in self[1:])
        return f"{self.path}: {old} -> {new}"


def diff(a: Message, b: Message) -> list[Difference]:
    """Where `b` differs from `a`, in field order. It is empty exactly when `a == b`."""
    if a.__schema__ is not b.__schema__:
        raise TypeError(
            f"cannot compare a {a.__schema__.full_name} with a {b.__schema__.full_name}"
        )
    try:
        return [Difference(path[1:], old, new) for path, old, new in _messages("", a, b)]
    except (EncodeError, RecursionError) as fault:
        raise explain(fault, a) from None


def _messages(path: str, a: Any, b: Any) -> Iterator[tuple[str, Any, Any]]:
    for field in a.__schema__.by_number.values():
        old, new = getattr(a, field.slot), getattr(b, field.slot)
        if old is not new:
            yield from _values(path + field.step, field, old, new)
    if a.__schema__.extension_ranges:
        a, b = align_extensions(a, b)
        for field in sorted(a._extensions | b._extensions, key=lambda e: e.number):
            old, new = (side._extensions.get(field, field.unset()) for side in (a, b))
            yield from _values(path + field.step, field, old, new)
    if a._unknown != b._unknown:
        yield path + ".<unknown>", unknown_fields(a) or None, unknown_fields(b) or None


def _values(path: str, field: Field, a: Any, b: Any) -> Iterator[tuple[str, Any, Any]]:
    pairs: Any = [(None, (a, b))]
    if field.container and not field.is_message and same_value(field, a, b):
        return
    if field.shape == "list":
        pairs = enumerate(zip_longest(check_list(a), check_list(b)))
    elif field.shape == "map":
        pairs = ((key, (a.get(key), b.get(key))) for key in {**a, **b})
    for place, (old, new) in pairs:
        nested = field.is_message and old is not None and new is not None
        if nested or not same_item(field, old, new):
            here = path if place is None else path + index_step(place)
            yield from _messages(here, old, new) if nested else [(here, old, new)]
