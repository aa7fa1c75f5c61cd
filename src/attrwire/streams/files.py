"""Reading and writing a path or a binary file, whichever the caller has."""

from __future__ import annotations

import errno
import io
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, Protocol

StrPath = str | os.PathLike[str]
_MOST_AT_ONCE = 1 << 20


class Readable(Protocol):
    """A binary file open for reading, or anything with its `read`."""

    def read(self, size: int, /) -> bytes | None: ...


class Writable(Protocol):
    """A binary file open for writing, or anything with its `write`."""

    def write(self, data: bytes, /) -> object: ...


def reading(source: StrPath | Readable) -> AbstractContextManager[Any]:
    """Open a path for the length of a `with`. A file is passed through, and left open."""
    if isinstance(source, (str, os.PathLike)):
        return open(source, "rb")
    if isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
        raise TypeError(f"expected a path or a binary file, got {type(source).__name__}")
    return nullcontext(source)


def read_up_to(file: Readable, size: int) -> bytes:
    """Read `size` bytes, or fewer only at the end. Memory follows what arrives, not `size`."""
    piece = file.read(size if size < _MOST_AT_ONCE else _MOST_AT_ONCE) if size else b""
    if piece is not None and len(piece) == size:
        return piece
    data = io.BytesIO()
    while piece:
        size -= data.write(piece)
        piece = file.read(min(size, _MOST_AT_ONCE)) if size else b""
    if piece is None:
        raise BlockingIOError(errno.EAGAIN, "the source is non-blocking: feed a Framer instead")
    return data.getvalue()


def write_all(file: Writable, data: bytes) -> None:
    """Write every byte, even to an unbuffered file that takes only some at a time."""
    if not isinstance(file, io.RawIOBase):
        file.write(data)
        return
    view = memoryview(data)
    while view:
        written: int | None = file.write(view)
        if written is None:
            raise BlockingIOError(errno.EAGAIN, "the target is non-blocking and is full")
        view = view[written:]


def write_each(file: Writable, pieces: Iterable[bytes]) -> int:
    """Write each piece in turn, and return how many there were."""
    count = 0
    for piece in pieces:
        write_all(file, piece)
        count += 1
    return count


@contextmanager
def writing(target: StrPath | Writable) -> Iterator[Any]:
    """Open a path so that it is replaced only if the `with` succeeds. A file is passed through."""
    if not isinstance(target, (str, os.PathLike)):
        yield target
        return
    mode = os.stat(target).st_mode if os.path.exists(target) else None
    # A pipe, a device or a name for an open descriptor cannot be replaced.
    is_descriptor = os.path.abspath(target).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    if mode is not None and (is_descriptor or not stat.S_ISREG(mode)):
        with open(target, "ab") as file:
            yield file
        return
    if mode is not None and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(target))
    path = os.path.realpath(target)
    draft = _draft_beside(path)
    try:
        with open(draft, "xb") as file:
            if mode is not None:
                os.chmod(draft, stat.S_IMODE(mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError) and error.filename == draft:
            error.filename = os.fspath(target)
        raise


def write_files(folder: StrPath, texts: Mapping[str, str]) -> None:
    """Write text files below a folder, by relative path. None is replaced until all are written."""
    root = os.path.realpath(folder)
    paths = {os.path.join(folder, name): text for name, text in texts.items()}
    for path in paths:
        if os.path.commonpath([root, os.path.realpath(path)]) != root:
            raise PermissionError(errno.EACCES, "A link leads outside the output folder", path)
    drafts: list[tuple[str, str]] = []
    try:
        for path, text in paths.items():
            os.makedirs(os.path.dirname(path), exist_ok=True)
            drafts.append((_draft_beside(path), path))
            with open(drafts[-1][0], "xb") as file:
                file.write(text.encode())
        for draft, path in drafts:
            os.replace(draft, path)
    finally:
        for draft, _ in drafts:
            with suppress(FileNotFoundError):
                os.unlink(draft)


def _draft_beside(path: str) -> str:
    return os.path.join(os.path.dirname(path), f".attrwire-{os.urandom(8).hex()}.tmp")
