"""Telling TensorFlow's files apart, by their names and by what they hold."""

from __future__ import annotations

from fnmatch import fnmatch
from itertools import islice
from pathlib import Path
from typing import Any

from ..base import Message
from ..errors import DecodeError, Error
from ..limits import DEFAULT_LIMITS, NO_LIMITS, Limits
from ..operations.reflect import set_fields, walk
from ..streams.files import StrPath, writing
from ..wire.raw import scan

TEXT_SUFFIXES = (".txt", ".txtpb", ".textproto", ".prototxt", ".pbtxt")
_USUAL_NAMES = [
    ("*tfevents*", "tensorflow.Event", "tfrecord"),
    ("*.tfrecord*", "tensorflow.Example", "tfrecord"),
    ("saved_model.pb*", "tensorflow.SavedModel", None),
    ("*.xplane.pb", "tensorflow.profiler.XSpace", None),
]
_SAMPLE = 50
"""How many messages of a file are looked at to judge its type."""


def usual_kind(path: StrPath) -> tuple[str | None, str | None]:
    """The message type and the stream format that a file's name suggests."""
    name = Path(path).name.lower()
    return next(((t, f) for pattern, t, f in _USUAL_NAMES if fnmatch(name, pattern)), (None, None))


def model_file(path: StrPath) -> Path:
    """The path itself or, for a SavedModel's folder, the file in it."""
    path = Path(path)
    inside = (path / name for name in ("saved_model.pb", "saved_model.pbtxt"))
    return next((file for file in inside if file.is_file()), path)


def misfit(m: Message, *, expected: bool = False) -> int | None:
    """How many unknown bytes the start of a message has, or `None` if it is of another type.

    Almost any message decodes as any other. The signs are that a declared field has the wrong wire
    type or, unless the type is `expected`, that nothing is recognised.
    """
    unknown = 0
    for path, part in islice(walk(m), _SAMPLE):
        data = bytes(part._unknown)
        for tag, *_ in scan(data, 0, len(data), NO_LIMITS.max_depth):
            field = part.__schema__.by_number.get(tag >> 3)
            closed = field and field.type and not field.is_message and field.type.__schema__.closed
            if field is not None and not closed:
                return None
        if data and not (path or expected) and part.__schema__.fields and not set_fields(part):
            return None
        unknown += len(data)
    return unknown


def wrong_kind(*classes: type[Message], cause: DecodeError | None = None) -> DecodeError:
    """The error for a file that holds none of these. `cause` is why it did not decode."""
    reason = f"this is not a valid {' or '.join(cls.__schema__.full_name for cls in classes)}"
    if cause is None:
        return DecodeError(reason)
    reason += f": {cause.path}: {cause.reason}" if cause.path else f": {cause.reason}"
    return DecodeError(reason, offset=cause.offset, line=cause.line, column=cause.column)


def read_one_of(
    path: StrPath,
    *classes: type[Message],
    ignore_unknown: bool = False,
    limits: Limits = DEFAULT_LIMITS,
) -> Any:
    """Read a binary, text or JSON file as whichever class fits it best.

    `ignore_unknown` skips the names in text or JSON that the schema lacks.
    """
    path = model_file(path)
    limits.admit(path.stat().st_size)
    data = path.read_bytes()
    fits: list[tuple[int, Message]] = []
    errors: list[DecodeError] = []
    for cls in classes:
        try:
            m = _parse(cls, data, path.suffix.lower(), ignore_unknown, limits)
        except DecodeError as error:
            errors.append(error)
        else:
            unknown = misfit(m)
            if set_fields(m) and unknown is not None and unknown < len(data) / 2:
                fits.append((unknown, m))
                if not unknown and not ignore_unknown:
                    break
    if fits:
        return min(fits, key=lambda fit: (fit[0], -len(set_fields(fit[1]))))[1]
    if not data.strip():
        raise wrong_kind(*classes, cause=DecodeError("the file is empty"))
    furthest = max(errors, key=lambda e: (e.line or 0, e.column or 0, e.offset or 0), default=None)
    raise wrong_kind(*classes, cause=furthest)


def _parse(
    cls: type[Message], data: bytes, suffix: str, ignore_unknown: bool, limits: Limits
) -> Message:
    if suffix not in (*TEXT_SUFFIXES, ".json"):
        return cls.from_bytes(data, limits=limits)
    from .. import json, text  # Binary files, the usual case, do without them.
    from .names import registry

    loads = json.loads if suffix == ".json" else text.loads
    return loads(cls, data, registry=registry, ignore_unknown=ignore_unknown, limits=limits)


def write_message(m: Message, path: StrPath) -> None:
    """Write a binary, text or JSON file, by its suffix, atomically. Nothing unknown is dropped."""
    suffix = Path(path).suffix.lower()
    data = m.to_bytes()
    if suffix in (*TEXT_SUFFIXES, ".json"):
        from .. import json, text
        from ..wellknown.catalog import unknown_places
        from .names import registry

        if (lost := next(unknown_places(m, registry), None)) is not None:
            raise Error(f"{path} could not hold the unknown {lost}: write binary instead")
        written = (
            json.dumps(m, registry=registry, indent=2) + "\n"
            if suffix == ".json"
            else text.dumps(m, registry=registry)
        )
        data = written.encode()
    with writing(path) as file:
        file.write(data)
