"""The `attrwire` command. Each sub-command is a module with `configure(parser)` and `run(args)`."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import Error
from .output import printable

_COMMANDS = {
    "show": "print a file as text or JSON",
    "convert": "convert among binary, text, JSON and their streams",
    "diff": "list the differences between two files",
    "generate": "write Python declarations for .proto files",
    "schema": "write .proto files for Python declarations",
    "options": "show or edit the tf.data options in a GraphDef or a SavedModel",
    "trace": "export or summarise a profile",
    "autotune": "list or merge XLA's autotune results",
    "scalars": "print the scalars of TensorBoard logs as CSV",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0, or 1 if it found a difference, or 2 if it failed."""
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):  # Text and JSON are UTF-8 in any locale.
        sys.stdout.reconfigure(encoding="utf-8")
    parser = argparse.ArgumentParser(
        prog="attrwire", description="Protocol Buffers with no protoc."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if argv and argv[0] == name:  # Only the command that runs is imported.
            module = import_module(f".{name}", __name__)
            command.set_defaults(run=module.run, prints_only_differences=False)
            module.configure(command)
    args = parser.parse_args(argv)
    try:
        status: int | None = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # For the flush at exit.
        return int(args.prints_only_differences)
    except KeyboardInterrupt:
        return 130
    except (Error, OSError) as error:
        named = (
            isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}"
        )
        print(f"attrwire: {printable(named or str(error))}", file=sys.stderr)
        return 2
    return status or 0
