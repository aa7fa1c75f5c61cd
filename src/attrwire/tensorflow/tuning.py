"""Choosing among autotune results, and merging files of them, by XLA's rules."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from ..errors import DecodeError, Error
from ..operations.freeze import thaw
from ..streams.files import StrPath
from .autotune import AutotuneResult, AutotuneResults, AutotuningLog, AutotuningLogs
from .files import read_one_of

FILE_VERSION = 3
_AS_GOOD_NS = 2000
Rule = Literal["first", "last", "fastest"]


def read(path: StrPath, *, ignore_unknown: bool = False) -> AutotuneResults | AutotuningLogs:
    """Read a results file or a log, in binary, text or JSON. A single log is put in a list."""
    found = read_one_of(
        path, AutotuneResults, AutotuningLogs, AutotuningLog, ignore_unknown=ignore_unknown
    )
    return AutotuningLogs(logs=[found]) if isinstance(found, AutotuningLog) else found


def best(results: Iterable[AutotuneResult]) -> AutotuneResult | None:
    """XLA's choice: of those within 2 µs of the fastest, the least scratch, then the least time.

    Failures and results with no time are never chosen, so there may be none.
    """
    timed = [(r.run_time.to_nanoseconds(), r) for r in results if r.failure is None and r.run_time]
    if not timed:
        return None
    limit = min(time for time, _ in timed) + _AS_GOOD_NS
    close = [(time, result) for time, result in timed if time <= limit]
    return min(close, key=lambda pair: (pair[1].scratch_bytes, pair[0]))[1]


def merge_results(
    files: Iterable[AutotuneResults | StrPath],
    *,
    on_conflict: Rule | None = None,
    ignore_unknown: bool = False,
) -> AutotuneResults:
    """One file with each key once, sorted as XLA sorts it. A key is (device, hlo, version).

    Equal entries collapse. Others with one key are an error, unless `on_conflict` says which to
    keep: the `first`, the `last`, or the `fastest` by the rule of `best`.
    """
    if on_conflict not in (None, "first", "last", "fastest"):
        raise Error(f"on_conflict must be 'first', 'last' or 'fastest', not {on_conflict!r}")
    merged = AutotuneResults(version=FILE_VERSION)
    rivals: dict[tuple[str, str, int], list[tuple[str, AutotuneResults.Entry]]] = {}
    for number, given in enumerate(files, 1):
        name = f"file {number}" if isinstance(given, AutotuneResults) else str(given)
        file = given if isinstance(given, AutotuneResults) else _read_results(given, ignore_unknown)
        if file.version != FILE_VERSION:
            raise Error(f"{name} has version {file.version}, and XLA loads only {FILE_VERSION}")
        merged._unknown = bytes(merged._unknown) + bytes(file._unknown)
        for entry in file.results:
            rivals.setdefault((entry.device, entry.hlo, entry.version), []).append((name, entry))
    merged.results = [thaw(_settle(rivals[key], on_conflict)) for key in sorted(rivals)]
    return merged


def _read_results(path: StrPath, ignore_unknown: bool) -> AutotuneResults:
    try:
        results: AutotuneResults = read_one_of(path, AutotuneResults, ignore_unknown=ignore_unknown)
    except DecodeError as error:
        raise error.within(str(path)) from None
    return results


def _settle(
    rivals: list[tuple[str, AutotuneResults.Entry]], rule: Rule | None
) -> AutotuneResults.Entry:
    name, first = rivals[0]
    other = next((other for other, entry in rivals if entry != first), None)
    if other is None or rule == "first":
        return first
    if rule == "last":
        return rivals[-1][1]
    winner = best(entry.result for _, entry in rivals if entry.result) if rule else None
    if winner is not None:
        return next(entry for _, entry in rivals if entry.result is winner)
    remedy = (
        "none has a time without a failure"
        if rule
        else "name a rule for conflicts: first, last or fastest"
    )
    raise Error(f"{name} and {other} differ on {first.hlo[:80]!r} for {first.device!r}: {remedy}")
