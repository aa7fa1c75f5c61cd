"""`attrwire trace`."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from typing import Any

from ..tensorflow import chrome, timing
from ..tensorflow.profile import Profile
from .output import duration, naming, print_json, print_table, progress, shorten

_BAR = 20


def configure(parser: argparse.ArgumentParser) -> None:
    jobs = parser.add_subparsers(required=True, metavar="JOB")
    export = jobs.add_parser("export", help="write JSON that Perfetto and Chrome open")
    top = jobs.add_parser("top", help="list operations by self time")
    info = jobs.add_parser("info", help="list devices and resources")
    for job, function in (export, _export), (top, _top), (info, _info):
        job.add_argument(
            "file", metavar="FILE", help="an XSpace (*.xplane.pb) or a Trace; - for standard input"
        )
        job.set_defaults(job=function)
    export.add_argument(
        "-o", "--output", required=True, metavar="OUT", help="a .json or .json.gz file, or -"
    )
    top.add_argument("--device", help="an id, a name, or a part of a name")
    top.add_argument("--resource", help="the same, for a thread or a stream")
    top.add_argument(
        "-n",
        "--limit",
        type=int,
        metavar="N",
        help="how many rows (default: 20, or all with --json; 0 for all)",
    )
    for job in top, info:
        job.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    with naming(args.file):
        args.job(args, Profile(sys.stdin.buffer.read() if args.file == "-" else args.file))


def _export(args: argparse.Namespace, profile: Profile) -> None:
    target = sys.stdout.buffer if args.output == "-" else args.output
    count = chrome.write(target, profile.devices, progress(profile.events(), "events"))
    if args.output != "-":
        print(f"Wrote {count:,} events.")


def _top(args: argparse.Namespace, profile: Profile) -> None:
    events = progress(profile.events(args=False), "events")
    operations = timing.operations(
        timing.narrow(events, profile.devices, args.device, args.resource)
    )
    limit = args.limit if args.limit is not None else 0 if args.json else 20
    shown = operations[:limit] if limit > 0 else operations
    if args.json:
        print_json(
            [
                {"name": o.name, "count": o.calls, "total_ps": o.total_ps, "self_ps": o.self_ps}
                for o in shown
            ]
        )
        return
    busy = sum(operation.self_ps for operation in operations) or 1
    rows = [
        (
            duration(o.self_ps),
            f"{o.self_ps / busy:.1%}",
            "#" * round(_BAR * o.self_ps / (operations[0].self_ps or 1)),
            duration(o.total_ps),
            f"{o.calls:,}",
            shorten(o.name, 100),
        )
        for o in shown
    ]
    print_table(["self", "share", "", "total", "count", "operation"], rows, right=(0, 1, 3, 4))
    if len(shown) < len(operations):
        print(f"... and {len(operations) - len(shown):,} more; -n 0 lists all.")


def _info(args: argparse.Namespace, profile: Profile) -> None:
    events = progress(profile.events(args=False), "events")
    counts = Counter((event.device_id, event.resource_id) for event in events)
    devices: list[dict[str, Any]] = [
        {
            "id": device_id,
            "name": device.name,
            "resources": [
                {"id": key, "name": resource.name, "events": counts[device_id, key]}
                for key, resource in sorted(
                    device.resources.items(), key=lambda r: r[1].sort_index or r[0]
                )
            ],
        }
        for device_id, device in sorted(profile.devices.items())
    ]
    if args.json:
        print_json(devices)
        return
    rows = [
        (device["id"], device["name"], resource["id"], f"{resource['events']:,}", resource["name"])
        for device in devices
        for resource in device["resources"] or [{"id": "", "name": "", "events": 0}]
    ]
    print_table(["device", "name", "resource", "events", "name"], rows, right=(0, 2, 3))
