"""Times every operation in every library. Each library has its own process, and they take turns."""

import gc
import math
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean

import cases
import libraries
from attrwire import describe, json, text
from attrwire.proto.printer import write_protos
from libraries import NAMES, PURE_PEERS

# Each operation, and the peers that it is compared with: in each group, the fastest on each case.
PURE, UPB, GOOGLE, RUST = PURE_PEERS, ["upb"], ["Google Python"], ["protobuf-py Rust"]
COMPARISONS = {
    "decode": [PURE, UPB, RUST],
    "encode": [PURE, UPB, RUST],
    "build and encode": [UPB],
    "decode and read all": [UPB],
    "construct": [GOOGLE, UPB],
    **{
        name: [GOOGLE, UPB]
        for name in ("==", "copy", "merge", "pickle", "size", "write stream", "read stream")
    },
    "freeze": [],
    "write JSON": [UPB, RUST],
    "read JSON": [UPB, RUST],
    "write text": [UPB],
    "read text": [UPB],
}
USED_ONCE = ("encode", "merge", "size", "write stream")
TURN = 0.04
SLOW = 1.5
"""Seconds, past which one measurement is enough."""


def serve(name, generated, connection):
    """Answer each request with the least seconds that it took and, if asked, what it produced."""
    operations_for = cache(libraries.load(name, generated))
    while True:
        try:
            type_name, payloads, operation, check = connection.recv()
        except EOFError:
            return
        try:
            operations = operations_for(cases.find_class(type_name))
            if check:
                # A message is encoded only once, so that no library can reuse its size.
                prepare = partial(prepare_all, operations[operation][0], payloads, operation)
                prepare = prepare if operation in USED_ONCE else cache(prepare)
            seconds, results = repeat(prepare, operations[operation][1])
            plain, encode = (bytes, str, int, type(None)), operations["encode"][1]
            connection.send(
                (seconds, check and [r if isinstance(r, plain) else encode(r) for r in results])
            )
        except Exception as error:  # A peer that cannot do a case is left out of it.
            connection.send((None, repr(error)[:100]))


def prepare_all(prepare, payloads, operation):
    arguments = [prepare(payload) for payload in payloads]
    return [arguments] if operation.endswith("stream") else arguments


def repeat(prepare, call):
    """Time a call on all its arguments, with the garbage collector on, until a turn is over."""
    gc.collect()
    best, stop = math.inf, time.perf_counter() + TURN
    while best == math.inf or time.perf_counter() < stop:
        arguments, results = prepare(), None
        start = time.perf_counter()
        results = [call(argument) for argument in arguments]
        best = min(best, time.perf_counter() - start)
    return best, results


def meaning(cls, operation, result):
    if isinstance(result, str):
        return (json if operation.endswith("JSON") else text).loads(cls, result)
    return cls.from_bytes(result) if isinstance(result, bytes) else result


def generate_for_peers(folder, classes):
    sources = write_protos(
        cls for cls in classes if not describe(cls).full_name.startswith("google.")
    )
    for name, source in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source)
    env = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    }
    for package, flag, more in (
        ("buf", "py", []),
        ("better", "python_betterproto2", ["google/protobuf/descriptor.proto"]),
    ):
        (folder / package).mkdir()
        command = [
            sys.executable,
            "-m",
            "grpc_tools.protoc",
            "-I.",
            f"--{flag}_out={package}",
            *sources,
            *more,
        ]
        subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)


def measure(workers, case, operation, rounds):
    """The least seconds of each library that gives the same results as we do."""
    names = ["attrwire", *(name for group in COMPARISONS[operation] for name in group)]
    best, expected = {}, None
    for turn in range(rounds + 1):
        for name in names if turn == 0 else [name for name in best if best[name] < SLOW]:
            workers[name].send((describe(case.cls).full_name, case.payloads, operation, turn == 0))
            seconds, results = workers[name].recv()
            if seconds is not None and turn == 0:
                results = [meaning(case.cls, operation, result) for result in results]
                expected = results if name == "attrwire" else expected
                seconds, results = (
                    (seconds, None) if results == expected else (None, "its result differs")
                )
            if seconds is not None:
                best[name] = min(seconds, best.get(name, seconds))
            else:
                print(f"  ({name} is left out of {operation}, {case.name}: {results})")
                if name == "attrwire":
                    return {}
    return best


def run(all_cases, operations, rounds):
    """Print each operation's table, and return the ratios by operation, peer group and case."""
    all_cases, ratios = list(all_cases), {}
    with tempfile.TemporaryDirectory() as folder:
        generate_for_peers(Path(folder), {case.cls for case in all_cases})
        context, workers = multiprocessing.get_context("spawn"), {}
        for name in NAMES:
            workers[name], theirs = context.Pipe()
            context.Process(target=serve, args=(name, folder, theirs), daemon=True).start()
        for operation in operations:
            groups = {
                "fastest pure" if group is PURE else group[0]: group
                for group in COMPARISONS[operation]
            }
            table = ratios[operation] = {label: {} for label in groups}
            print(f"\n{operation:34}{'attrwire':>12}" + "".join(f"{label:>18}" for label in groups))
            for case in all_cases:
                if (
                    operation in ("construct", "build and encode")
                    and len(case.payloads[0]) > 500_000
                ):
                    continue  # The source that builds it would take minutes to compile.
                if not (seconds := measure(workers, case, operation, rounds)):
                    continue
                for label, group in groups.items():
                    if times := [seconds[name] for name in group if name in seconds]:
                        table[label][case.name] = min(times) / seconds["attrwire"]
                cells = (
                    f"{column[case.name]:17.2f}x" if case.name in column else f"{'-':>18}"
                    for column in table.values()
                )
                print(
                    f"  {case.name[:32]:32}{seconds['attrwire'] / len(case.payloads) * 1e6:9.1f} us"
                    + "".join(cells),
                    flush=True,
                )
            for title, summary in [("geometric mean", geometric_mean), ("worst", min)] * bool(
                groups
            ):
                print(
                    f"  {title:44}"
                    + "".join(
                        f"{summary(column.values()):17.2f}x" for column in table.values() if column
                    )
                )
    return ratios
