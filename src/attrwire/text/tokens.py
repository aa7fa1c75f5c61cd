"""The tokenizer of text format and of `.proto` files, which differ only in their comments.

One regular expression splits the whole input into plain strings. Positions are not kept: the
input is split again to find one, which only errors and comments need. No pattern can fail after
a long match (an unclosed string or comment is a token too), so splitting takes linear time.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from ..codec.readable import error_at
from ..errors import DecodeError
from .literals import mask_escapes, parse_integer, unescape, unmask_escapes

_TOKEN = r"""
    [A-Za-z_]\w*
  | [:{}]
  | \.?[0-9][\w.]*(?:(?<=[eE])[+-][\w.]*)?
  | "[^"\n]*"?
  | '[^'\n]*'?
  | \S
"""


def _splitter(comment: str, unclosed: str = "") -> re.Pattern[str]:
    return re.compile(
        rf"\s*(?:{comment}|({unclosed}{_TOKEN})|\Z)", re.ASCII | re.VERBOSE | re.DOTALL
    )


TEXT_FORMAT = _splitter(r"\#[^\n\r]*")
PROTO = _splitter(r"//[^\n\r]*|/\*.*?\*/", r"/\*.*|")
END = ""
QUOTES = ("'", '"')


class Tokens:
    """A cursor over the tokens of one text. After the last come as many `END`s as are looked at."""

    def __init__(self, text: str, splitter: re.Pattern[str]) -> None:
        self.text, self._masked, self._splitter = text, mask_escapes(text), splitter
        self.items: list[str] = [*filter(None, splitter.findall(self._masked)), END, END, END]
        self.index = 0

    def matches(self) -> Iterator[re.Match[str]]:
        """A match for each token, whose group 1 is the token."""
        return (found for found in self._splitter.finditer(self._masked) if found[1])

    def error(self, reason: str, index: int | None = None) -> DecodeError:
        """An error at a token, by default the next one."""
        found = next(islice(self.matches(), self.index if index is None else index, None), None)
        return error_at(self.text, found.start(1) if found else len(self.text), reason)

    def expected(self, what: str) -> DecodeError:
        """An error that says what should have come in place of the next token."""
        token = unmask_escapes(self.peek())
        shown = repr(token if len(token) <= 40 else token[:40] + "...")
        return self.error(f"expected {what}, found {shown if token else 'the end of the text'}")

    def peek(self, ahead: int = 0) -> str:
        return self.items[self.index + ahead]

    def take(self) -> str:
        self.index += 1
        return self.items[self.index - 1]

    def accept(self, token: str) -> bool:
        """Take the next token if it is this one."""
        if self.items[self.index] != token:
            return False
        self.index += 1
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.expected(repr(token))

    def identifier(self, what: str) -> str:
        token = self.items[self.index]
        if not (token.isidentifier() and token.isascii()):
            raise self.expected(what)
        self.index += 1
        return token

    def integer(self, allowed: range, what: str) -> int:
        """Take an integer, with its sign."""
        start = self.index
        negative = self.accept("-")
        value = parse_integer(self.items[self.index])
        if value is None:
            raise self.expected("an integer")
        self.index += 1
        if (-value if negative else value) not in allowed or (negative and allowed.start >= 0):
            raise self.error(f"the integer is out of range for {what}", start)
        return -value if negative else value

    def data(self) -> bytes:
        """Take one string, or several in a row, which are joined."""
        if not self.peek().startswith(QUOTES):
            raise self.expected("a quoted string")
        data = bytearray()
        while (token := self.items[self.index]).startswith(QUOTES):
            if len(token) < 2 or token[-1] != token[0]:
                raise self.error("expected a closing quote before the end of the line")
            try:
                data += unescape(unmask_escapes(token[1:-1]))
            except DecodeError as error:
                raise self.error(error.reason) from None
            self.index += 1
        return bytes(data)

    def string(self, errors: str = "strict") -> str:
        """Like `data`, as text."""
        start = self.index
        try:
            return self.data().decode("utf-8", errors)
        except UnicodeDecodeError:
            raise self.error("the string is not valid UTF-8", start) from None
