"""`attrwire convert`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from itertools import islice

from ..base import Message
from ..errors import Error
from ..wellknown.catalog import drop_unknown, unknown_places
from . import formats, inputs
from .output import progress


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", help="a file, or - for standard input")
    parser.add_argument("target", metavar="OUT", help="a file, or - for standard output")
    inputs.configure(parser)
    parser.add_argument(
        "--to", choices=formats.FORMATS, help="the format of OUT, if its name does not tell"
    )
    parser.add_argument(
        "--drop-unknown", action="store_true", help="leave out the fields that the schema lacks"
    )


def run(args: argparse.Namespace) -> None:
    form = args.to or formats.format_of(args.target)
    if form is None:
        raise Error(f"the format of {args.target!r} is not clear from its name: use --to")
    given = inputs.Inputs(args, args.source, args.target)
    if not given.known and (form in formats.READABLE or args.drop_unknown):
        raise Error("this needs the message's type: use --type")
    formats.write(
        args.target, form, progress(_messages(args, given, form), "records"), given.registry
    )


def _messages(args: argparse.Namespace, given: inputs.Inputs, form: str) -> Iterator[Message]:
    try:
        for m in given.read(args.source, ignore_unknown=args.drop_unknown):
            if args.drop_unknown:
                drop_unknown(m, given.registry, m.__schema__)
            elif form in formats.READABLE and (
                lost := list(islice(unknown_places(m, given.registry), 5))
            ):
                raise Error(
                    f"{form} cannot hold unknown {'; '.join(lost)}. --drop-unknown leaves them out"
                )
            yield m
    except Error as error:
        if "unknown field '" in str(error):
            raise Error(f"{error}. --drop-unknown leaves it out") from None
        raise
