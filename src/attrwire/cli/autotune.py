"""`attrwire autotune`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import Any

from .. import text
from ..operations.reflect import which_oneof
from ..tensorflow import tuning
from ..tensorflow.autotune import AutotuneResult, AutotuneResults, AutotuningLogs
from ..tensorflow.files import write_message
from ..tensorflow.names import registry
from .inputs import add_ignore_unknown
from .output import duration, naming, print_json, print_table, printable, shorten


def configure(parser: argparse.ArgumentParser) -> None:
    jobs = parser.add_subparsers(required=True, metavar="JOB")
    listing = jobs.add_parser("list", help="tabulate a results file or a log")
    listing.add_argument("file", metavar="FILE", help="binary, or text or JSON by its suffix")
    listing.add_argument("--json", action="store_true", help="print JSON")
    merging = jobs.add_parser("merge", help="join results files into one that XLA loads")
    merging.add_argument("files", nargs="+", metavar="FILE")
    merging.add_argument(
        "-o", "--output", required=True, metavar="OUT", help="binary, or text or JSON by its suffix"
    )
    merging.add_argument(
        "--on-conflict",
        choices=("first", "last", "fastest"),
        help="which entry to keep when one key has several",
    )
    for job, function in (listing, _list), (merging, _merge):
        add_ignore_unknown(job)
        job.set_defaults(job=function)


def run(args: argparse.Namespace) -> None:
    args.job(args)


def _merge(args: argparse.Namespace) -> None:
    merged = tuning.merge_results(
        args.files, on_conflict=args.on_conflict, ignore_unknown=args.ignore_unknown
    )
    write_message(merged, args.output)
    print(f"Wrote {len(merged.results):,} {'entry' if len(merged.results) == 1 else 'entries'}.")


def _list(args: argparse.Namespace) -> None:
    with naming(args.file):
        rows = list(_rows(tuning.read(args.file, ignore_unknown=args.ignore_unknown)))
    if args.json:
        print_json(rows)
        return
    by_device: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        by_device.setdefault(row["device"], []).append(row)
    for number, (device, group) in enumerate(by_device.items()):
        print("\n" * bool(number) + printable(f"Device: {device or 'not recorded'}"))
        print_table(
            ["time", "scratch", "status", "kernel", "operation"], map(_cells, group), right=(0, 1)
        )
    if not rows:
        print("The file has no results.")


def _cells(row: dict[str, Any]) -> list[str]:
    failure = row["failure"] and ": ".join(
        filter(None, (row["failure"], shorten(row["reason"], 100)))
    )
    return [
        "-" if row["run_time_ns"] is None else duration(row["run_time_ns"] * 1000),
        f"{row['scratch_bytes']:,}",
        failure or ("best" if row["best"] else "ok"),
        shorten(row["kernel"], 100),
        shorten(row["operation"], 60),
    ]


def _rows(file: AutotuneResults | AutotuningLogs) -> Iterator[dict[str, Any]]:
    if isinstance(file, AutotuneResults):
        for entry in file.results:
            yield _row(entry.device, entry.hlo, entry.result or AutotuneResult(), best=False)
        return
    for number, log in enumerate(file.logs):
        versions = ("compute capability", log.compute_capability), ("cuDNN", log.cudnn_version)
        facts = [f"{name} {'.'.join(map(str, part.version))}" for name, part in versions if part]
        device = ", ".join(filter(None, [log.device_pci_bus_id, *facts]))
        winner = tuning.best(log.results)
        for result in log.results:
            yield _row(device, log.fusion_name or f"log {number}", result, best=result is winner)


def _row(device: str, operation: str, result: AutotuneResult, *, best: bool) -> dict[str, Any]:
    key, failure = which_oneof(result, "key"), result.failure
    settings = text.dumps(getattr(result, key), registry=registry) if key else ""
    return {
        "device": device,
        "operation": operation,
        "kernel": " ".join([key or "", *(line.strip() for line in settings.splitlines())]),
        "run_time_ns": result.run_time and result.run_time.to_nanoseconds(),
        "scratch_bytes": result.scratch_bytes,
        "failure": failure and (failure.kind.name or str(int(failure.kind))),
        "reason": failure and failure.msg,
        "best": best,
    }
