"""Refusing integer map keys that were chosen to collide.

An integer is its own hash, so chosen keys can make each insertion walk most of a dict. Only the
dict knows how far a look-up goes, so readers time one, at unpredictable intervals, once a map is
large. An honest key takes a few probes. One is refused only if every one of many tries takes as
long as about a thousand would, which no pause or slow machine can imitate.
"""

from __future__ import annotations

from time import perf_counter_ns
from typing import Any

from ..errors import DecodeError
from ..schema.model import Field
from .source import Source

WATCHED_FROM = 1000
"""A map with fewer entries cannot be made slow."""
_TRIES = 30
_SLOWER_BY = 30
_CONTROL = {0: None}


def is_exposed(field: Field) -> bool:
    """Whether a field is a map with integer keys. Strings have a secret hash."""
    return field.key is not None and field.key.python is int


def write_check(source: Source, entries: str, offset: str) -> None:
    """Emit the check of the variable `key`. The variable `unchecked` must start at 0."""
    with source.block(f"if len({entries}) > {WATCHED_FROM} and (unchecked := unchecked - 1) < 0"):
        source.add(f"unchecked = {source.bind(check_key)}({entries}, key, {offset})")


def check_key(entries: dict[Any, Any], key: object, offset: int | None = None) -> int:
    """Time the look-up of the key just added, and return how many entries to let pass next."""
    control = 10**9
    for _ in range(_TRIES):
        start = perf_counter_ns()
        _CONTROL.get(0)
        middle = perf_counter_ns()
        entries.get(key)
        stop = perf_counter_ns()
        control = min(control, middle - start)
        if stop - middle <= _SLOWER_BY * max(control, 50):
            return hash((stop, middle)) % 256
    raise DecodeError("the keys of the map collide as only chosen keys can", offset=offset)
