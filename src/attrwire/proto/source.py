"""What is known of a parsed file beyond its descriptor: positions, raw options and comments."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..errors import DecodeError, SchemaError
from ..text.tokens import Tokens
from .descriptor import FileDescriptorProto, SourceCodeInfo

_COMMENT = re.compile(r"//[^\n]*(?:\n[ \t]*//[^\n]*)*|/\*.*?\*/", re.DOTALL)
_TRAILING = re.compile(r"[ \t]*(//[^\n]*|/\*.*?\*/)", re.DOTALL)
_CHILD_LISTS = {"message_type", "enum_type", "nested_type", "field", "extension", "value"}


def schema_error(file_name: str, error: DecodeError) -> SchemaError:
    """An error in a file's tokens, in the form that compilers use."""
    return SchemaError(f"{file_name}:{error.line}:{error.column}: {error.reason}")


class RawOption(NamedTuple):
    """An option whose name is not looked up yet. Its value is still in the tokens."""

    parts: list[tuple[str, bool]]
    """Each dotted part of the name, and whether it is in parentheses."""
    name_at: int
    value_at: int
    end: int

    @property
    def is_custom(self) -> bool:
        return any(in_parentheses for _, in_parentheses in self.parts)


class Source:
    """Notes on the elements of one file, by their identity. Positions are indexes of tokens."""

    def __init__(self, shown_name: str, tokens: Tokens) -> None:
        self.shown_name, self.tokens = shown_name, tokens
        self.places: dict[str, dict[int, int]] = defaultdict(dict)
        """For each part, such as `name` or `number`, where it stands in each element."""
        self.options: dict[int, list[RawOption]] = {}
        self.spans: dict[int, tuple[int, int]] = {}
        """An element's first token, and the `;` or `{` that ends its head."""

    def error(self, reason: str, element: object, part: str = "name") -> SchemaError:
        key = id(element)
        index = self.places[part].get(key, self.places["name"].get(key, 0))
        return schema_error(self.shown_name, self.tokens.error(reason, index))

    def comments(self, file: FileDescriptorProto) -> SourceCodeInfo:
        """A location for each message, field, enum and value that has a comment."""
        text = self.tokens.text
        bounds = [found.span(1) for found in self.tokens.matches()] + [(len(text), len(text))]
        info, line, counted = SourceCodeInfo(), 0, 0
        spans = [(self.spans[id(e)], path) for path, e in elements(file) if id(e) in self.spans]
        for (first, last), path in sorted(spans):
            start, stop = bounds[first][0], bounds[last][1]
            leading = _leading(text[bounds[first - 1][1] if first else 0 : start], first == 0)
            trailing = _TRAILING.match(text, stop, bounds[last + 1][0])
            if leading or trailing:
                line, counted = line + text.count("\n", counted, start), start
                columns = [at - text.rfind("\n", max(0, at - 1000), at) - 1 for at in (start, stop)]
                location = SourceCodeInfo.Location(
                    path=list(path),
                    span=[line, columns[0], line + text.count("\n", start, stop), columns[1]],
                    leading_comments=leading and _strip(leading),
                    trailing_comments=_strip(trailing[1]) if trailing else None,
                )
                info.location.append(location)
        return info


def _leading(gap: str, at_start: bool) -> str | None:
    """The comment that ends `gap`, unless a blank line follows it or it trails the last token."""
    trailing = None if at_start else _TRAILING.match(gap)
    comments = list(_COMMENT.finditer(gap, trailing.end() if trailing else 0))
    return comments[-1][0] if comments and gap.count("\n", comments[-1].end()) < 2 else None


def _strip(comment: str) -> str:
    if comment.startswith("//"):
        return "".join(line.lstrip()[2:] + "\n" for line in comment.split("\n"))
    return re.sub(r"\n[ \t]*\*?", "\n", comment[2:-2])


def elements(parent: Any, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Any]]:
    """Each message, field, enum and value below a descriptor, with its `SourceCodeInfo` path."""
    for field in parent.__schema__.fields:
        if field.name in _CHILD_LISTS:
            for index, child in enumerate(getattr(parent, field.slot)):
                yield (*path, field.number, index), child
                yield from elements(child, (*path, field.number, index))
