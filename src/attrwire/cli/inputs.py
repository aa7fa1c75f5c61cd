"""The options that say what a file holds, shared by `show`, `convert` and `diff`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import suppress

from ..base import Message
from ..errors import DecodeError, Error
from ..operations.reflect import unknown_fields
from ..registry import Registry
from ..schema.names import suggest
from ..streams import tfrecord
from ..streams.files import reading
from ..tensorflow.files import misfit, model_file, usual_kind, wrong_kind
from ..tensorflow.names import registry as shipped
from ..wellknown import Empty
from . import formats
from .output import naming


def add_include(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-I",
        "--include",
        action="append",
        default=[],
        metavar="DIR",
        help="a folder to look for imports in",
    )


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-t", "--type", metavar="NAME", help="the message's full name, or the end of it"
    )
    parser.add_argument(
        "--from",
        dest="source_format",
        choices=formats.FORMATS,
        help="the format, if the name does not tell",
    )
    parser.add_argument(
        "--proto",
        action="append",
        default=[],
        metavar="FILE",
        help="a .proto file or a descriptor set with more types",
    )
    add_include(parser)


def add_ignore_unknown(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ignore-unknown",
        action="store_true",
        help="skip names in text or JSON that the schema lacks",
    )


class Inputs:
    """The message class and the registry that a command's files are read with."""

    def __init__(self, args: argparse.Namespace, *paths: str, guess: bool = True) -> None:
        self._args = args
        own = Registry()
        if args.proto:
            from ..proto import load  # Shipped types need no parser.

            own = load(*args.proto, include=args.include)
        self.registry = Registry(own, shipped)
        name = args.type or next(filter(None, map(self._guess, paths if guess else ())), None)
        self.known = name is not None
        self.cls: type[Message] = Empty if name is None else _find(name, own, self.registry)
        """With no type, every field is an unknown field of an empty message."""

    def format_of(self, path: str) -> str:
        return self._args.source_format or formats.format_of(str(model_file(path))) or "binary"

    def _guess(self, path: str) -> str | None:
        name = usual_kind(model_file(path))[0]
        if (
            name == "tensorflow.Example"
            and self.format_of(path) == "tfrecord"
            and os.path.isfile(path)
        ):
            with suppress(DecodeError):  # Reading the file will report it.
                for first in tfrecord.read(path, Empty):
                    is_sequence = any(field.number == 2 for field in unknown_fields(first))
                    return "tensorflow.SequenceExample" if is_sequence else name
        return name

    def read(self, path: str, *, ignore_unknown: bool = False) -> Iterator[Message]:
        """The messages of a file, or of standard input for `-`."""
        form = self.format_of(path)
        with naming(path), reading(sys.stdin.buffer if path == "-" else model_file(path)) as file:
            if form in formats.READABLE and not self.known:
                raise Error(f"{form} can be read only with --type")
            for number, m in enumerate(
                formats.read(file, form, self.cls, self.registry, ignore_unknown)
            ):
                if number == 0 and misfit(m, expected=bool(self._args.type)) is None:
                    raise Error(
                        f"{wrong_kind(self.cls)}: see its fields with 'attrwire show --raw'"
                    )
                yield m


def _find(name: str, own: Registry, everything: Registry) -> type[Message]:
    name = name.removeprefix(".")
    if name.startswith("google.protobuf.") and name not in everything:
        from ..proto.builtin import builtin_classes

        everything.add(Registry(*builtin_classes()))
    names = [name] if name in everything else []
    for registry in own, everything:
        names = names or [full for full in registry if full.endswith("." + name)]
    found = {everything[full] for full in names}
    classes = [cls for cls in found if isinstance(cls, type) and issubclass(cls, Message)]
    if len(classes) > 1:
        raise Error(
            f"{name!r} could be {' or '.join(sorted(c.__schema__.full_name for c in classes))}"
        )
    if not classes:
        hint = "" if names else suggest(name, everything)
        raise Error(f"there is no message type {name!r}{hint}; --proto adds your own")
    return classes[0]
