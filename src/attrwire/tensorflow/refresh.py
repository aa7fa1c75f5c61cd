"""Regenerates `protos/` from the installed TensorFlow: `python -m attrwire.tensorflow.refresh`.

XLA's schemas have no Python module, so all are read from the descriptors that protoc embedded in
TensorFlow's shared libraries. TensorFlow is not imported.
"""

from __future__ import annotations

import mmap
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from ..errors import DecodeError, Error
from ..proto.builtin import builtin_file, declared_in
from ..proto.descriptor import FileDescriptorProto, FileDescriptorSet
from ..proto.generator import HEADER, generate
from ..proto.layout import call, literal
from ..proto.loader import link
from ..registry import Registry
from ..streams.files import write_files
from ..wire.raw import scan
from . import autotune, data, trace

ROOTS = [
    "tensorflow/core/example/example.proto",
    "tensorflow/core/framework/dataset_metadata.proto",
    "tensorflow/core/framework/dataset_options.proto",
    "tensorflow/core/protobuf/saved_model.proto",
    "tensorflow/core/util/event.proto",
    "tsl/profiler/protobuf/xplane.proto",
    "xla/tsl/protobuf/dnn.proto",
]
"""The files that are shipped, with all that they import."""
_LONGEST = 1 << 20


def _embedded(name: str, libraries: list[Path]) -> FileDescriptorProto:
    """Find a descriptor, which starts with its file's name and is followed by a zero byte."""
    for path in libraries:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
            start = image.find(FileDescriptorProto(name=name).to_bytes())
            if start >= 0:
                window, end = image[start : start + _LONGEST], 0
                with suppress(DecodeError):
                    for *_, stop in scan(window, 0, len(window), 0):
                        end = stop
                return FileDescriptorProto.from_bytes(window[:end])
    raise Error(f"{name} is in none of TensorFlow's libraries")


def installed_schemas() -> FileDescriptorSet:
    """The shipped files, as the installed TensorFlow has them."""
    spec = find_spec("tensorflow")
    if spec is None or spec.origin is None:
        raise Error("TensorFlow is not installed")
    libraries = sorted(Path(spec.origin).parent.glob("libtensorflow_*"), reverse=True)
    files: dict[str, FileDescriptorProto] = {}
    pending = list(ROOTS)
    while pending:
        if (name := pending.pop()) not in files and builtin_file(name) is None:
            files[name] = _embedded(name, libraries)
            pending += files[name].dependency
    return FileDescriptorSet(file=list(files.values()))


def sources(schemas: FileDescriptorSet) -> dict[str, str]:
    """The modules of `protos/`, by file name."""

    def flat(name: str | None) -> str:
        return str(name) if builtin_file(str(name)) else PurePosixPath(str(name)).name

    for file in schemas.file:
        file.name, file.dependency = flat(file.name), [flat(name) for name in file.dependency]
    by_hand = {module: declared_in(module) for module in (autotune, data, trace)}
    reuse = [cls for classes in by_hand.values() for cls in classes]
    pool = link([schemas])
    modules = generate(pool, reuse=reuse, package=f"{__package__}.protos")
    index = {m.__name__.rpartition(".")[2]: list(Registry(*cs)) for m, cs in by_hand.items()}
    declared = Registry(*reuse)
    for name, linked in pool.files.items():
        if (stem := name.removesuffix(".proto")) + ".py" in modules:
            types = (s for s in linked.symbols if s.role in ("message", "enum"))
            index[f"protos.{stem}"] = [
                s.name for s in types if not s.is_map_entry and s.name not in declared
            ]
    return modules | {"__init__.py": "\n".join(_index_lines(index)) + "\n"}


def _index_lines(index: dict[str, list[str]]) -> Iterator[str]:
    yield from (
        HEADER,
        '"""The rest of TensorFlow\'s messages, and the module of every shipped name."""',
        "",
    )
    entries: list[Any] = [
        [f"{literal(m)}: [", *map(literal, names), "]"] for m, names in sorted(index.items())
    ]
    yield from call("", "NAMES = {", entries, "}")


if __name__ == "__main__":
    folder = Path(__file__).with_name("protos")
    fresh = sources(installed_schemas())
    for stale in {path.name for path in folder.glob("*.py")} - fresh.keys():
        (folder / stale).unlink()
    write_files(folder, fresh)
