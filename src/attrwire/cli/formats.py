"""The formats that commands read and write, each as a sequence of messages."""

from __future__ import annotations

import codecs
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

from .. import json, text
from ..base import Message
from ..errors import DecodeError, Error
from ..limits import DEFAULT_LIMITS
from ..registry import Registry
from ..streams import delimited, tfrecord
from ..streams.files import read_up_to, writing
from ..tensorflow.files import TEXT_SUFFIXES, usual_kind
from .output import safe_json

STREAM_OF = {"binary": "delimited", "text": "textstream", "json": "jsonl"}
"""Each format of one message, and that of a stream of them."""
FORMATS = [*STREAM_OF, *STREAM_OF.values(), "tfrecord"]
READABLE = ("text", "textstream", "json", "jsonl")
_SUFFIXES = {
    **dict.fromkeys((".pb", ".binpb", ".bin"), "binary"),
    **dict.fromkeys(TEXT_SUFFIXES, "text"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".json": "json",
    ".delimited": "delimited",
    ".textstream": "textstream",
}
_BLANK = b" \t\r\n" + codecs.BOM_UTF8
_RECORD_MARK = "# --- record {} ---\n"
_IS_RECORD_MARK = re.compile(rb"(\xef\xbb\xbf)?# --- record \d+ ---\s*").fullmatch


def format_of(path: str) -> str | None:
    """The format that a file's name suggests."""
    return _SUFFIXES.get(Path(path).suffix.lower()) or usual_kind(path)[1]


def read(
    file: IO[bytes], form: str, cls: type[Message], registry: Registry, ignore_unknown: bool
) -> Iterator[Message]:
    """The messages of a file. Only streams have any number but one."""
    options: dict[str, Any] = {"registry": registry, "ignore_unknown": ignore_unknown}
    if form == "tfrecord":
        yield from tfrecord.read(file, cls, registry=registry)
    elif form == "delimited":
        yield from delimited.read(file, cls, registry=registry)
    elif form == "jsonl":
        lines = (pair for pair in enumerate(_lines(file)) if pair[1].strip(_BLANK))
        yield from _parse_each(lines, lambda line: json.loads(cls, line.rstrip(b"\r\n"), **options))
    elif form in ("text", "textstream"):
        yield from _parse_each(
            _text_records(file, form), lambda part: text.loads(cls, part, **options)
        )
    else:
        data = read_up_to(file, DEFAULT_LIMITS.max_size + 1)
        yield (
            json.loads(cls, data, **options)
            if form == "json"
            else cls.from_bytes(data, registry=registry)
        )


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    return (line for piece in file for line in piece.splitlines(keepends=True))


def _text_records(file: IO[bytes], form: str) -> Iterator[tuple[int, bytes]]:
    """Split text at its record marks. Each part comes with the number of lines before it."""
    lines: list[bytes] = []
    start, marked = 0, False
    for number, line in enumerate(_lines(file)):
        if line.startswith((b"# ---", b"\xef")) and _IS_RECORD_MARK(line):
            if marked or _has_fields(lines):
                yield start, b"".join(lines)
            lines, start, marked = [], number, True
        lines.append(line)
    if marked or form == "text" or _has_fields(lines):
        yield start, b"".join(lines)


def _has_fields(lines: list[bytes]) -> bool:
    return any(line.strip(_BLANK)[:1] not in b"#" for line in lines)


def _parse_each(
    parts: Iterable[tuple[int, bytes]], parse: Callable[[bytes], Message]
) -> Iterator[Message]:
    for lines_before, part in parts:
        try:
            yield parse(part)
        except DecodeError as error:
            error.line, error.column = lines_before + (error.line or 1), error.column or 1
            raise


def render(
    m: Message, form: str, registry: Registry, number: int = 0, *, unknown: bool = False
) -> str:
    """One message in a readable format. `number` is its place in a stream."""
    if form in ("json", "jsonl"):
        indent = 2 if form == "json" else None
        return safe_json(json.dumps(m, registry=registry, indent=indent, ensure_ascii=False)) + "\n"
    mark = _RECORD_MARK.format(number) if form == "textstream" else ""
    return mark + text.dumps(m, registry=registry, unknown=unknown)


def write(path: str, form: str, messages: Iterable[Message], registry: Registry) -> None:
    """Write a file atomically, or standard output for `-`."""
    target = sys.stdout.buffer if path == "-" else path
    if form == "tfrecord":
        tfrecord.write(target, messages)
        return
    if form == "delimited":
        delimited.write(target, messages)
        return
    if form in STREAM_OF:
        messages = list(islice(messages, 2))
        if len(messages) != 1:
            found = "several" if messages else "none"
            raise Error(
                f"{form} holds one message, and the input has {found}: use --to {STREAM_OF[form]}"
            )
    with writing(target) as file:
        for number, m in enumerate(messages):
            file.write(
                m.to_bytes() if form == "binary" else render(m, form, registry, number).encode()
            )
