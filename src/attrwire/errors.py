"""The exceptions that attrwire raises."""

from __future__ import annotations

from typing import TypeVar

_E = TypeVar("_E", bound="LocatedError")


class Error(ValueError):
    """The base of every attrwire error."""


class SchemaError(Error):
    """A declaration or a schema file is not valid."""


class LocatedError(Error):
    """An error at some place inside a message.

    `path` is gathered while the error unwinds, so that success pays nothing for it.
    """

    def __init__(self, reason: str, *, path: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.path = path

    def within(self: _E, step: str) -> _E:
        """Put `step`, such as `.name`, `[3]` or the root's full name, in front of the path."""
        self.path = step + self.path
        return self

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}" if self.path else self.reason


class EncodeError(LocatedError):
    """A value does not fit its field."""


class DecodeError(LocatedError):
    """Input is corrupt or past a limit.

    Binary input sets `offset`, from 0. Text and JSON set `line` and `column`, from 1.
    In a stream, `record` is the record's number, from 0, and `offset` counts from where reading
    began.
    """

    def __init__(
        self,
        reason: str,
        *,
        path: str = "",
        offset: int | None = None,
        line: int | None = None,
        column: int | None = None,
        record: int | None = None,
    ) -> None:
        super().__init__(reason, path=path)
        self.offset = offset
        self.line = line
        self.column = column
        self.record = record

    def __str__(self) -> str:
        text = super().__str__()
        if self.record is not None:
            text = f"record {self.record}: {text}"
        if self.line is not None:
            return f"{text} at line {self.line}, column {self.column}"
        return text if self.offset is None else f"{text} at byte {self.offset}"


class TruncatedError(DecodeError):
    """A stream ended inside a record. `offset` is the record's start: resume there later."""
