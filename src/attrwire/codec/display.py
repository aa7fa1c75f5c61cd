"""A short `repr` for any message, however large, cyclic or invalid its values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ..schema.model import Field

_MOST_ITEMS = 20
_MOST_CHARACTERS = 200
_MOST_LEVELS = 12
_MOST_VALUES = 400


def held_fields(m: Any) -> Iterator[tuple[Field, Any]]:
    """The set fields of a message in order of declaration, then its set extensions."""
    held = [(field, getattr(m, field.slot)) for field in m.__schema__.fields]
    for field, value in (*held, *getattr(m, "_extensions", {}).items()):
        if field.is_set(value):
            yield field, value


class Display:
    """Formats one value, and stops with `...` once it has shown enough."""

    def __init__(self) -> None:
        self._left = _MOST_VALUES

    def show(self, value: Any, level: int = 0) -> str:
        self._left -= 1
        if isinstance(value, (str, bytes, bytearray)) and len(value) > _MOST_CHARACTERS:
            self._left -= 10
            return f"{value[:_MOST_CHARACTERS]!r}...<{len(value)} in all>"
        if isinstance(value, list):
            return f"[{self._join((('', item) for item in value), level, len(value))}]"
        if isinstance(value, dict):
            entries = ((f"{self.show(key, level)}: ", item) for key, item in value.items())
            return f"{{{self._join(entries, level, len(value))}}}"
        if hasattr(value, "__schema__") and hasattr(value, "_unknown"):
            parts = [
                (f"{field.step[1:] if field.step[1] == '[' else field.attribute}=", held)
                for field, held in held_fields(value)
            ]
            if value._unknown:
                parts.append(("_unknown=", bytes(value._unknown)))
            return f"{type(value).__name__}({self._join(parts, level, None)})"
        if isinstance(value, int) and value.bit_length() > 1000:
            return f"<an int of {value.bit_length()} bits>"
        text = repr(value)
        return text if len(text) <= 5 * _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + "..."

    def _join(self, parts: Iterable[tuple[str, Any]], level: int, count: int | None) -> str:
        shown: list[str] = []
        for label, value in parts:
            if self._left < 0 or level > _MOST_LEVELS or (count and len(shown) == _MOST_ITEMS):
                shown.append(f"...<{count} in all>" if count else "...")
                break
            shown.append(label + self.show(value, level + 1))
        return ", ".join(shown)
