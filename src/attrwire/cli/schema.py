"""`attrwire schema`."""

from __future__ import annotations

import argparse
import os
import sys
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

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
        try:
            members += declared_in(_import(name))
        except Exception as error:  # The module is the user's own code, and may raise anything.
            raise Error(f"cannot import {name!r}: {error}") from None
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


def _import(name: str) -> ModuleType:
    if not name.endswith(".py"):
        sys.path.insert(0, os.getcwd())
        return import_module(name)
    path = Path(name).resolve(strict=True)
    root = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    sys.path.insert(0, str(root))
    parts = path.relative_to(root).with_suffix("").parts
    module = import_module(".".join(parts).removesuffix(".__init__"))
    if getattr(module, "__file__", None) != str(path):  # Another module has its name.
        module = ModuleType(f"_{len(sys.path)}.{path.stem}")
        sys.modules[module.__name__] = module
        SourceFileLoader(module.__name__, str(path)).exec_module(module)
    return module
