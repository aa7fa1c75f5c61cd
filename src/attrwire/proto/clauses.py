"""The parts of the grammar that many statements share: names, bodies, options and ranges."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..schema import kinds
from ..text.tokens import END, QUOTES
from . import descriptor as d
from .defaults import read_default
from .descriptor import FieldDescriptorProto as FieldProto
from .source import RawOption, Source

INT32_MAX = 2**31 - 1


class ClauseParser:
    """A cursor in one file. It notes in `source` where each element stands."""

    def __init__(self, name: str, source: Source) -> None:
        self.source, self.tokens = source, source.tokens
        self.file = d.FileDescriptorProto(name=name)

    def mark(self, element: object, part: str) -> None:
        self.source.places[part][id(element)] = self.tokens.index

    def name(self, element: Any, what: str) -> Any:
        self.mark(element, "name")
        element.name = self.tokens.identifier(what)
        return element

    def dotted(self, what: str) -> str:
        parts = [""] if self.tokens.accept(".") else []
        parts.append(self.tokens.identifier(what))
        while self.tokens.accept("."):
            parts.append(self.tokens.identifier(what))
        return ".".join(parts)

    def end_head(self, element: object, first: int, token: str) -> None:
        self.source.spans[id(element)] = first, self.tokens.index
        self.tokens.expect(token)

    def statements(self, owner: object, closer: str = "}") -> Iterator[str]:
        """Yield the first word of each statement of a body, apart from options and empty ones."""
        tokens = self.tokens
        while not tokens.accept(closer):
            if tokens.peek() == END:
                raise tokens.expected("'}'")
            if tokens.peek().startswith("/*"):
                raise tokens.error("the comment is never closed")
            if tokens.accept("option"):
                self.option(owner)
                tokens.expect(";")
            elif isinstance(owner, d.OneofDescriptorProto) or not tokens.accept(";"):
                yield tokens.peek()

    def option(self, owner: object) -> None:
        tokens = self.tokens
        name_at, parts = tokens.index, list[tuple[str, bool]]()
        while not parts or tokens.accept("."):
            if tokens.accept("("):
                parts.append((self.dotted("an option's name"), True))
                tokens.expect(")")
            else:
                parts.append((tokens.identifier("an option's name"), False))
        tokens.expect("=")
        value_at = tokens.index
        self.skip_value()
        raw = RawOption(parts, name_at, value_at, tokens.index)
        self.source.options.setdefault(id(owner), []).append(raw)

    def skip_value(self) -> None:
        tokens = self.tokens
        if tokens.peek().startswith(QUOTES):
            tokens.data()
        elif tokens.accept("{"):
            depth = 1
            while depth:
                if tokens.peek() == END:
                    raise tokens.expected("'}'")
                depth += {"{": 1, "}": -1}.get(tokens.take(), 0)
        else:
            tokens.accept("-")
            if not tokens.peek().lstrip("._")[:1].isalnum():
                raise tokens.expected("an option's value")
            tokens.take()

    def bracketed_options(self, owner: object) -> None:
        tokens = self.tokens
        if not tokens.accept("["):
            return
        while True:
            if isinstance(owner, FieldProto) and tokens.peek() in ("default", "json_name"):
                self.pseudo_option(owner)
            else:
                self.option(owner)
            if not tokens.accept(","):
                break
        tokens.expect("]")

    def pseudo_option(self, field: FieldProto) -> None:
        attribute = "default_value" if self.tokens.peek() == "default" else "json_name"
        if getattr(field, attribute) is not None:
            raise self.tokens.error(f"the option {self.tokens.peek()} is already set")
        self.tokens.take()
        self.tokens.expect("=")
        self.mark(field, attribute)
        if attribute == "json_name":
            field.json_name = self.tokens.string()
        else:
            field.default_value = read_default(self.tokens, field.type)

    def ranges(self, allowed: range) -> Iterator[tuple[int, int, int | None]]:
        """Yield where each range stands, its first number, and its last or `None` for `max`."""
        tokens = self.tokens
        while True:
            at = tokens.index
            last: int | None
            first = last = tokens.integer(allowed, "a range")
            if tokens.accept("to"):
                last = None if tokens.accept("max") else tokens.integer(allowed, "a range")
            yield at, first, last
            if not tokens.accept(","):
                return

    def reserved(self, owner: d.DescriptorProto | d.EnumDescriptorProto) -> None:
        tokens = self.tokens
        tokens.take()
        if tokens.peek().startswith(QUOTES) or tokens.peek().isidentifier():
            while True:
                owner.reserved_name.append(
                    tokens.identifier("a name without quotes")
                    if self.file.edition
                    else tokens.string()
                )
                if not tokens.accept(","):
                    break
        elif isinstance(owner, d.EnumDescriptorProto):
            for at, first, last in self.ranges(kinds.ENUM.range):
                owner.reserved_range.append(
                    owner.EnumReservedRange(start=first, end=INT32_MAX if last is None else last)
                )
                self.source.places["name"][id(owner.reserved_range[-1])] = at
        else:
            self.field_ranges(owner.reserved_range, owner.ReservedRange)
        tokens.expect(";")

    def field_ranges(self, spans: list[Any], cls: type) -> list[Any]:
        """Read ranges of field numbers. The end of one that runs to `max` is filled in later."""
        count = len(spans)
        for at, first, last in self.ranges(range(INT32_MAX)):
            spans.append(cls(start=first, end=None if last is None else last + 1))
            self.source.places["name"][id(spans[-1])] = at
        return spans[count:]
