"""`attrwire diff`."""

from __future__ import annotations

import argparse
from itertools import zip_longest

from ..errors import Error
from ..operations.diff import diff
from . import formats, inputs
from .output import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="A", help="a file, or - for standard input")
    parser.add_argument("new", metavar="B", help="a file of the same type, in any format")
    parser.set_defaults(prints_only_differences=True)
    inputs.configure(parser)
    inputs.add_ignore_unknown(parser)


def run(args: argparse.Namespace) -> int:
    if args.old == args.new == "-":
        raise Error("only one of the two can be standard input")
    paths = args.old, args.new
    given = inputs.Inputs(args, *paths)
    is_stream = any(given.format_of(path) not in formats.STREAM_OF for path in paths)
    status = 0
    sides = [given.read(path, ignore_unknown=args.ignore_unknown) for path in paths]
    for number, (old, new) in enumerate(zip_longest(*sides)):
        lines = diff(old, new) if old and new else [f"only in {args.old if old else args.new}"]
        for line in lines:
            print(printable(f"record {number}: {line}" if is_stream or number else str(line)))
            status = 1
    return status
