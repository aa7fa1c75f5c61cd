"""Finding schema files and their imports, and turning them into descriptors or classes."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from ..errors import DecodeError, SchemaError
from ..operations.freeze import thaw
from ..registry import Registry
from ..streams.files import StrPath
from .builder import Builder
from .describe import builtin_descriptor
from .descriptor import FileDescriptorProto, FileDescriptorSet
from .linker import Linker
from .parser import parse_file
from .source import Source
from .symbols import File, Pool

Schemas = StrPath | FileDescriptorSet
"""A `.proto` file, a file that holds a descriptor set, or a descriptor set."""
MAX_IMPORT_DEPTH = 100

_builders: WeakValueDictionary[tuple[Any, ...], Builder] = WeakValueDictionary()
"""One schema gives one set of classes while any is in use, so that a pickle comes back equal."""
_builders_lock = threading.Lock()


def parse(
    *paths: Schemas, include: StrPath | Iterable[StrPath] = (), comments: bool = False
) -> FileDescriptorSet:
    """The descriptors of schema files and of all that they import, each after its imports.

    Imports are looked for in the `include` folders. A file outside them adds its own folder and,
    if it is below the current one, that too. `comments` fills in `source_code_info`.
    """
    files = link(paths, include, comments=comments).files.values()
    return FileDescriptorSet(file=[file.proto for file in files])


def load(
    *paths: Schemas, include: StrPath | Iterable[StrPath] = (), reuse: Iterable[type] = ()
) -> Registry:
    """A registry of the classes and extensions of schema files, built as they are looked up.

    Well-known types, and the classes in `reuse`, stand in for the types of the same name.
    """
    pool = link(paths, include)
    data = FileDescriptorSet(file=[file.proto for file in pool.files.values()]).to_bytes(
        partial=True
    )
    return _shared_builder(pool, data, tuple(reuse)).registry()


def _shared_builder(pool: Pool, data: bytes, reuse: tuple[type, ...]) -> Builder:
    builder = Builder(pool, reuse)
    builder.recipe = _restore_class, (data, reuse)
    for file in pool.files.values():
        file.source = None
    with _builders_lock:
        return _builders.setdefault((data, reuse), builder)


def _restore_class(name: str, data: bytes, reuse: tuple[type, ...]) -> Any:
    """Stored pickles call this by name."""
    builder = _builders.get((data, reuse))
    return (
        builder or _shared_builder(link([FileDescriptorSet.from_bytes(data)]), data, reuse)
    ).build(name)


def link(
    paths: Iterable[Schemas], include: StrPath | Iterable[StrPath] = (), *, comments: bool = False
) -> Pool:
    """Read and link schema files."""
    folders = [include] if isinstance(include, (str, os.PathLike)) else include
    loader = _Loader([Path(folder) for folder in folders])
    for name in [name for path in paths for name in loader.enter(path)]:
        loader.require(name, None)
    for file in loader.linker.pool.files.values() if comments else ():
        if file.source is not None:
            file.proto.source_code_info = file.source.comments(file.proto)
    return loader.linker.pool


class _Loader:
    def __init__(self, folders: list[Path]) -> None:
        self.linker = Linker()
        self._include = folders
        self._folders = list(folders)
        self._given: dict[str, FileDescriptorProto | Path] = {}
        self._names: dict[Path, str] = {}
        """The name under which each file on disk was first met."""
        self._chain: list[str] = []

    def enter(self, given: Schemas) -> list[str]:
        """Note one argument, and return the names of the files in it."""
        if isinstance(given, FileDescriptorSet):
            return [self._offer(file.name or "", file) for file in thaw(given).file]
        path = Path(given)
        if not path.exists():
            path = next((f / path for f in self._include if (f / path).is_file()), path)
        if path.suffix.lower() == ".proto":
            return [self._offer(self._name_of(path), path)]
        try:
            descriptors = FileDescriptorSet.from_bytes(path.read_bytes())
        except DecodeError as error:
            raise SchemaError(
                f"{path}: not a .proto file, nor a descriptor set ({error})"
            ) from None
        if not descriptors.file or not all(file.name for file in descriptors.file):
            raise SchemaError(f"{path}: not a .proto file, nor a descriptor set with named files")
        return [self._offer(file.name or "", file) for file in descriptors.file]

    def _offer(self, name: str, content: FileDescriptorProto | Path) -> str:
        if not _is_safe(name):
            raise SchemaError(f"{name!r} is not a plain relative file name")
        first = self._given.setdefault(name, content)
        on_disk = isinstance(first, Path) and isinstance(content, Path)
        if first != content and not (on_disk and os.path.samefile(str(first), str(content))):
            raise SchemaError(
                f"two different files are both called {name!r}: include a folder above both"
            )
        return name

    def _name_of(self, path: Path) -> str:
        absolute = Path(os.path.abspath(path))
        for folder in map(Path, map(os.path.abspath, self._include)):
            if absolute.is_relative_to(folder):
                name = absolute.relative_to(folder).as_posix()
                break
        else:
            name = path.name
            below_here = not self._include and absolute.is_relative_to(Path.cwd())
            self._folders = list(
                dict.fromkeys([*self._folders, path.parent, *[Path()] * below_here])
            )
        return self._names.setdefault(path.resolve(), name)

    def require(self, name: str, importer: File | None) -> str:
        """Link a file after its imports, and return the name that it goes by."""

        def fail(reason: str) -> SchemaError:
            assert importer is not None
            return importer.error(
                f"cannot import {name!r}: {reason}", importer.proto, f"import {name}"
            )

        if not _is_safe(name):
            raise fail("it is not a plain relative file name")
        content = self._given.get(name)
        if content is None and name not in self.linker.pool.files:
            content = self._search(name, fail)
        known_as = (
            self._names.setdefault(content.resolve(), name) if isinstance(content, Path) else name
        )
        if known_as in self._chain:
            raise fail(f"it imports itself: {' -> '.join(map(repr, [*self._chain, known_as]))}")
        if len(self._chain) >= MAX_IMPORT_DEPTH:
            raise fail(f"imports are nested more than {MAX_IMPORT_DEPTH} deep")
        if known_as not in self.linker.pool.files:
            assert content is not None
            self._link(known_as, content)
        return known_as

    def _search(self, name: str, fail: Any) -> FileDescriptorProto | Path:
        for folder in self._folders:
            if os.path.isfile(path := folder / name):
                if not any(path.resolve().is_relative_to(f.resolve()) for f in self._folders):
                    raise fail("it is a link to a file outside the include folders")
                return path
        if (builtin := builtin_descriptor(name)) is not None:
            return builtin
        looked = ", ".join(repr(str(folder)) for folder in self._folders) or "the descriptor set"
        raise fail(f"it is not in {looked}, and is not built in")

    def _link(self, name: str, content: FileDescriptorProto | Path) -> None:
        source: Source | None = None
        if isinstance(content, Path):
            text = content.read_text("utf-8-sig", "surrogateescape")
            content, source = parse_file(name, str(content), text)
        importer = File(content, source)
        self._chain.append(name)
        seen: set[str] = set()
        for imports in content.dependency, content.option_dependency:
            for index, imported in enumerate(imports):
                if imported in seen:
                    raise importer.error(
                        f"{imported!r} is imported twice", content, f"import {imported}"
                    )
                seen.add(imported)
                imports[index] = self.require(imported, importer)
        self._chain.pop()
        self.linker.add(content, source)


def _is_safe(name: str) -> bool:
    """Whether a name stays inside any folder that it is joined to, on any system."""
    plain = name.isprintable() and "\\" not in name and ":" not in name
    return plain and not {"", ".", ".."} & set(name.split("/"))
