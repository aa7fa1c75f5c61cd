"""The scalars in TensorBoard's logs."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..codec.readable import spell_float32
from ..errors import DecodeError, Error
from ..streams import tfrecord
from ..streams.files import StrPath
from .files import misfit, wrong_kind
from .protos.event import Event
from .protos.tensor import TensorProto
from .protos.types import DataType

# Each type's `struct` letter, and the list that holds its value when it is not packed.
_NUMBERS = {
    DataType.DT_FLOAT: ("f", "float_val"),
    DataType.DT_DOUBLE: ("d", "double_val"),
    DataType.DT_HALF: ("e", "half_val"),
    DataType.DT_INT32: ("i", "int_val"),
    DataType.DT_INT64: ("q", "int64_val"),
}


class Scalar(NamedTuple):
    """One point of one curve."""

    run: str
    """The folder of its file, relative to the log folder."""
    tag: str
    step: int
    wall_time: float
    """Seconds since 1970."""
    value: float
    """A 32-bit float is given with the fewest digits that identify it."""


def scalars(logdir: StrPath) -> Iterator[Scalar]:
    """Yield the scalars of one event file, or of all `*tfevents*` files below a folder, by name.

    A file that is corrupt or cut off does not hide the others: its error is raised at the end.
    """
    root = Path(logdir)
    files = sorted(_event_files(root)) if root.is_dir() else [root]
    if not files:
        raise Error("there is no *tfevents* file in this folder or below it")
    if root.is_file() and not root.stat().st_size:
        raise wrong_kind(Event, cause=DecodeError("the file is empty"))
    plugins: dict[tuple[str, str], str] = {}
    failure = None
    for file in files:
        try:
            yield from _read(
                file, file.parent.relative_to(root).as_posix() if file != root else ".", plugins
            )
        except DecodeError as error:
            error.reason += f" (in {file.relative_to(root)})" if file != root else ""
            failure = failure or error
    if failure is not None:
        raise failure


def _event_files(root: Path) -> Iterator[Path]:
    """As TensorBoard does, follow links to runs, though not those that lead back up."""
    for folder, inside, names in os.walk(root, followlinks=True):
        above = {os.path.realpath(path) for path in (Path(folder), *Path(folder).parents)}
        inside[:] = [name for name in inside if os.path.realpath(Path(folder, name)) not in above]
        yield from (Path(folder, name) for name in names if "tfevents" in name)


def _read(file: Path, run: str, plugins: dict[tuple[str, str], str]) -> Iterator[Scalar]:
    for number, event in enumerate(tfrecord.read(file, Event)):
        if number == 0 and misfit(event) is None:
            raise wrong_kind(Event)
        for entry in event.summary.value if event.summary else ():
            tag = entry.tag or entry.node_name
            # A writer may name the plugin only with a tag's first value.
            if entry.metadata and entry.metadata.plugin_data:
                plugins[run, tag] = entry.metadata.plugin_data.plugin_name
            if entry.simple_value is not None:
                yield Scalar(
                    run, tag, event.step, event.wall_time, float(spell_float32(entry.simple_value))
                )
            elif entry.tensor and plugins.get((run, tag)) == "scalars":
                yield Scalar(
                    run, tag, event.step, event.wall_time, _number(entry.tensor, tag, number)
                )


def _number(tensor: TensorProto, tag: str, record: int) -> float:
    code, attribute = _NUMBERS.get(tensor.dtype, ("", ""))
    listed = getattr(tensor, attribute, None) or [0]
    content = tensor.tensor_content
    if code == "e" and not content:  # The list holds bit patterns.
        content = struct.pack("<H", listed[0] & 0xFFFF)
    if not code or len(listed) > 1 or len(content) not in (0, struct.calcsize(code)):
        raise DecodeError(f"the scalar {tag!r} is not a single number", record=record)
    value: float = struct.unpack("<" + code, content)[0] if content else listed[0]
    return float(spell_float32(value)) if code == "f" else value
