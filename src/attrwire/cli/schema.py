"""`attrwire schema`."""

from __future__ import annotations

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path

from ..errors import Error
from ..proto.builtin import declared_in
from ..proto.printer import write_protos
from ..streams.files import write_files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "modules", nargs="+", metavar="MODULE", help="a module to import, by its name or its file"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="PATH",
        help="a folder or, for one file, a .proto (default: standard output)",
    )


def run(args: argparse.Namespace) -> None:
    members = []
    for name in args.modules:
        folder, module = (
            (Path(name).parent, Path(name).stem) if name.endswith(".py") else (Path(), name)
        )
        sys.path.insert(0, os.path.abspath(folder))
        try:
            members += declared_in(import_module(module))
        except (ImportError, SyntaxError) as error:
            raise Error(f"cannot import {name}: {error}") from None
    sources = write_protos(members)
    if not sources:
        raise Error(f"{', '.join(args.modules)} declares no message or enum of its own")
    if args.output is not None and args.output.suffix != ".proto":
        write_files(args.output, sources)
    elif len(sources) > 1:
        raise Error(f"the classes need {len(sources)} files ({', '.join(sources)}): use -o DIR")
    elif args.output is None:
        print(*sources.values(), end="")
    else:
        write_files(args.output.parent, dict.fromkeys([args.output.name], *sources.values()))
