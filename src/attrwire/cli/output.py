"""What commands print. Text from a file stays text: it cannot drive a terminal or a spreadsheet."""

from __future__ import annotations

import json
import re
import sys
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, TypeVar

from ..errors import Error

_T = TypeVar("_T")


def printable(text: str) -> str:
    """`text`, with each character that is not printable as an escape."""
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    )


def spreadsheet_cell(text: str) -> str:
    """`text` for a CSV file, with a quote in front if it would otherwise be a formula."""
    text = printable(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def safe_json(text: str) -> str:
    """JSON that keeps its printable non-ASCII characters, and escapes the others."""

    def escape(run: re.Match[str]) -> str:
        return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in run[0])

    return text if text.isascii() and "\x7f" not in text else re.sub(r"[^\0-~]+", escape, text)


def print_json(data: Any) -> None:
    print(safe_json(json.dumps(data, indent=2, ensure_ascii=False)))


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], right: Collection[int] = ()
) -> None:
    """Print aligned columns. `right` has the indexes of those that hold numbers."""
    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)]
        print(
            "  ".join(
                gaps[i] + c if i in right else c + gaps[i] for i, c in enumerate(line)
            ).rstrip()
        )


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


def shorten(text: str, width: int) -> str:
    """`text` on one line of at most `width` characters."""
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 3] + "..."


def duration(picoseconds: int) -> str:
    """A time in the unit that suits it."""
    for unit, size in ("s", 10**12), ("ms", 10**9), ("us", 10**6):
        if abs(picoseconds) >= size:
            return f"{picoseconds / size:.2f} {unit}"
    return f"{picoseconds / 1000:.0f} ns"


def progress(items: Iterable[_T], unit: str) -> Iterable[_T]:
    """Count items on standard error once work has taken a second, if that is a terminal."""
    if not (sys.stderr.isatty() and find_spec("tqdm")):
        return items
    from tqdm import tqdm

    return tqdm(items, unit=f" {unit}", unit_scale=True, delay=1, leave=False)


@contextmanager
def naming(path: object) -> Iterator[None]:
    """Put a file's name in front of the errors raised inside."""
    try:
        yield
    except Error as error:
        raise Error(f"{'standard input' if path == '-' else path}: {error}") from None
