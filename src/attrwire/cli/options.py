"""`attrwire options`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .. import json
from ..errors import Error
from ..operations.paths import get_path, resolve_path
from ..operations.reflect import set_fields, unknown_fields, walk
from ..tensorflow import datasets
from ..tensorflow.data import AUTOTUNE, Options
from .output import naming, print_json, print_table, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a GraphDef, or a SavedModel's file or folder")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="PATH=VALUE",
        help="as in autotune_options.cpu_budget=4; a list takes commas",
    )
    parser.add_argument(
        "--clear", action="append", default=[], metavar="PATH", help="leave an option to TensorFlow"
    )
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="where to write the edited file or folder"
    )


def run(args: argparse.Namespace) -> None:
    if bool(args.set or args.clear) != bool(args.output):
        raise Error("--set and --clear go together with -o OUT")
    values = dict(map(_setting, args.set))
    with naming(args.file):
        model = datasets.read(args.file)
        if args.output:
            datasets.edit_options(model, values, args.clear)
        found = datasets.pipelines(model)
        if not found:
            raise Error("there is no tf.data pipeline in this graph")
    if args.output:
        datasets.save(model, args.output, like=args.file)
    (_print_json if args.json else _print_tables)(
        sorted(found, key=lambda pipeline: pipeline.inner)
    )


def _setting(argument: str) -> tuple[str, Any]:
    """Parse `path=value`. JSON takes numbers and enums as strings, so it does the conversion."""
    path, equals, text = (part.strip() for part in argument.partition("="))
    if not equals:
        raise Error(f"--set takes PATH=VALUE, not {argument!r}")
    steps = resolve_path(Options.__schema__, path)
    field = steps[-1].field
    if field.is_message or steps[-1].place is not None:
        raise Error(f"--set takes a whole option with a value of its own, and {path} is not one")
    value: Any = text.upper() if field.type else text
    if field.shape == "list":
        value = [item.strip() for item in text.split(",") if item.strip()]
    elif field.kind.python is bool:
        value = {"true": True, "false": False, "1": True, "0": False}.get(text.lower(), text)
    elif field.kind.python is int and not field.type and text.upper() == "AUTOTUNE":
        value = AUTOTUNE
    for step in reversed(steps):
        value = {step.field.name: value}
    return path, get_path(json.from_dict(Options, value), path)


def _leaves(options: Options) -> Iterator[tuple[str, str]]:
    for path, part in walk(options):
        prefix = path and path + "."
        for field, value in set_fields(part):
            if not field.is_message:
                shown = (
                    ", ".join(value) if field.container else getattr(value, "name", None) or value
                )
                yield (
                    prefix + field.name,
                    str(shown).lower() if isinstance(value, bool) else str(shown),
                )
        for raw in unknown_fields(part):
            yield f"{prefix}<unknown field {raw.number}>", repr(raw.value)


def _print_tables(found: list[datasets.Pipeline]) -> None:
    copies: dict[object, list[datasets.Pipeline]] = {}
    for pipeline in found:
        if pipeline.sites or not pipeline.inner:
            sites = tuple((site.node, site.options.to_bytes()) for site in pipeline.sites)
            copies.setdefault(
                (pipeline.node, pipeline.inner, sites, *pipeline.untraced), []
            ).append(pipeline)
    for number, (pipeline, *others) in enumerate(copies.values()):
        places = ", ".join(each.function or "the graph" for each in (pipeline, *others))
        note = " (inner: its options do not reach the outer dataset)" * pipeline.inner
        print("\n" * bool(number) + printable(f"Dataset {pipeline.node} in {places}{note}"))
        origins: dict[str, list[str]] = {}
        for site in pipeline.sites:
            for path, value in _leaves(site.options):
                origins.setdefault(path, []).append(f"{site.node} ({value})")
        rows = [
            (path, value, ", ".join(origins[path])) for path, value in _leaves(pipeline.effective)
        ]
        if rows:
            print_table(["option", "effective", "set at"], rows)
        if pipeline.untraced:
            print(
                printable(
                    f"More may come from {', '.join(pipeline.untraced)}, which is not traced."
                )
            )
        elif not rows:
            print("No option is set.")


def _print_json(found: list[datasets.Pipeline]) -> None:
    def plain(options: Options) -> Any:
        return json.to_dict(options, proto_names=True)

    effective = None
    with suppress(Error):  # Then each pipeline speaks for itself.
        effective = plain(datasets.agreed_options(found))
    pipelines = [
        pipeline._asdict()
        | {
            "sites": [site._asdict() | {"options": plain(site.options)} for site in pipeline.sites],
            "effective": plain(pipeline.effective),
        }
        for pipeline in found
    ]
    print_json({"effective": effective, "pipelines": pipelines})
