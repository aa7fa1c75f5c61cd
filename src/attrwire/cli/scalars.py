"""`attrwire scalars`."""

from __future__ import annotations

import argparse
import csv
import json
import math
import sys
from itertools import chain, islice

from ..tensorflow.events import Scalar, scalars
from .output import naming, progress, spreadsheet_cell


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logdir", metavar="LOGDIR", help="a folder of runs, or one event file")
    parser.add_argument("--json", action="store_true", help="print a JSON object on each line")


def run(args: argparse.Namespace) -> None:
    with naming(args.logdir):
        found = scalars(args.logdir)
        points = chain(list(islice(found, 1)), found)  # A wrong file fails before the header.
        table = csv.writer(sys.stdout, lineterminator="\n")
        if not args.json:
            table.writerow(Scalar._fields)
        for point in points if sys.stdout.isatty() else progress(points, "scalars"):
            if args.json:  # JSON has no NaN or infinity, so those are strings, as in ProtoJSON.
                fields = point._asdict().items()
                print(
                    json.dumps(
                        {
                            k: json.dumps(v) if isinstance(v, float) and not math.isfinite(v) else v
                            for k, v in fields
                        }
                    )
                )
            else:
                table.writerow(
                    [spreadsheet_cell(point.run), spreadsheet_cell(point.tag), *point[2:]]
                )
