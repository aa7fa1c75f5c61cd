"""Laying out Python source the way that ruff formats it. All outside text goes through here."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Iterable
from typing import Any

WIDTH = 88
INDENT = "    "
_QUOTE = '"'
_REQUOTED = {"\\'": "'", '"': '\\"'}


def literal(value: Any) -> str:
    """A string, bytes, bool or finite number as source."""
    if not isinstance(value, (str, bytes)):
        assert isinstance(value, int) or math.isfinite(value)
        return repr(value).replace("e+", "e")
    prefix, text = ("b", repr(value)[1:]) if isinstance(value, bytes) else ("", repr(value))
    body = text[1:-1]
    if text[0] == "'" and body.count('"') <= body.count("'"):  # Double quotes cost no more.
        requoted = re.sub(r"""\\.|["]""", lambda found: _REQUOTED.get(found[0], found[0]), body)
        text = f'"{requoted}"'
    return prefix + text


def call(
    indent: str, head: str, arguments: Iterable[str | list[str]], tail: str = ")"
) -> list[str]:
    """A bracketed list: on one line if it fits, or else one item to a line.

    An argument that is a list is its own head, items and tail. The trailing comma of the long form
    keeps a formatter from joining it, whatever its line length.
    """
    arguments = list(arguments)
    flat = (a if isinstance(a, str) else f"{a[0]}{', '.join(a[1:-1])}{a[-1]}" for a in arguments)
    line = f"{indent}{head}{', '.join(flat)}{tail}"
    if len(line) <= WIDTH:
        return [line]
    if len(indent + head) > WIDTH and tail == ")" and " = " in head:  # No break would help.
        return [line + "  # fmt: skip"]
    lines = [indent + head]
    for argument in arguments:
        if isinstance(argument, str):
            lines.append(f"{indent}{INDENT}{argument},")
        else:
            lines += call(indent + INDENT, argument[0], argument[1:-1], argument[-1] + ",")
    return [*lines, indent + tail]


def docstring(indent: str, comment: str) -> list[str]:
    """A comment as a docstring, or nothing if it is blank. Nothing in it can end the string."""
    text = "".join(c if c.isprintable() or c == "\n" else " " for c in comment.expandtabs(4))
    text = re.sub('"(?="")', r"\"", text.replace("\\", "\\\\"))
    lines: list[str] = []
    for line in textwrap.dedent(text).strip().split("\n"):
        hanging = " " * min(len(line) - len(line.lstrip()), 40)
        lines += textwrap.wrap(
            line,
            max(WIDTH - len(indent) - 3, 50),
            subsequent_indent=hanging,
            break_long_words=False,
            break_on_hyphens=False,
        ) or [""]
    first, rest = lines[0], textwrap.dedent("\n".join(lines[1:]))
    if not first:
        return []
    opening = f'{indent}"""{" " * first.startswith(_QUOTE)}{first}'
    if not rest and len(opening) + 3 <= WIDTH and not first.endswith(('"', "\\")):
        return [opening + '"""']
    if not rest:  # A formatter would pull a lone line's closing quotes up, so break the line.
        first, _, rest = first.rpartition(" ")
        if not first.strip():
            return [f'{opening}{" " * opening.endswith(_QUOTE)}"""']
        opening = opening.removesuffix(rest).rstrip()
    return [opening, *textwrap.indent(rest, indent).split("\n"), indent + '"""']


def import_order(name: str) -> tuple[int, list[Any]]:
    """The sort key of an imported name: constants, then classes, then the rest."""
    group = 0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2
    return group, natural_order(name)


def natural_order(name: str) -> list[Any]:
    """A sort key that ignores case, and puts `Int8` before `Int32`."""
    pieces = re.findall(r"([0-9]{1,100})|(.)", name.lower())
    return [("0", int(digits)) if digits else (char, 0) for digits, char in pieces]
