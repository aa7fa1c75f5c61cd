"""`attrwire show`."""

from __future__ import annotations

import argparse
import sys

from ..errors import Error
from ..wellknown.catalog import unknown_places
from . import formats, inputs
from .output import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a file, a SavedModel's folder, or - for standard input"
    )
    inputs.configure(parser)
    inputs.add_ignore_unknown(parser)
    parser.add_argument("--to", choices=("text", "json"), default="text", help="default: text")
    parser.add_argument(
        "--raw", action="store_true", help="print fields by number, whatever the file is called"
    )


def run(args: argparse.Namespace) -> None:
    args.type = None if args.raw else args.type
    given = inputs.Inputs(args, args.file, guess=not args.raw)
    if args.to == "json" and not given.known:
        raise Error("JSON can be written only with --type")
    form = (
        args.to if given.format_of(args.file) in formats.STREAM_OF else formats.STREAM_OF[args.to]
    )
    lost = None
    for number, m in enumerate(given.read(args.file, ignore_unknown=args.ignore_unknown)):
        sys.stdout.write(formats.render(m, form, given.registry, number, unknown=True))
        if args.to == "json":
            lost = lost or next(unknown_places(m, given.registry), None)
    if lost:
        print(
            printable(f"attrwire: JSON leaves out the unknown {lost}; text shows it"),
            file=sys.stderr,
        )
