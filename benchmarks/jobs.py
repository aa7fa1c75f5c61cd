"""Whole jobs: start-up, each command as a process, parsing schemas, memory, and TensorFlow's readers."""

import compileall
import gc
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

import attrwire
import cases
from attrwire.proto import descriptor_set, parse
from attrwire.proto.printer import write_protos
from attrwire.streams import tfrecord
from attrwire.tensorflow.autotune import AutotuneResults
from attrwire.tensorflow.data import Options
from attrwire.tensorflow.protos.attr_value import AttrValue
from attrwire.tensorflow.protos.event import Event
from attrwire.tensorflow.protos.graph import GraphDef
from attrwire.tensorflow.protos.node_def import NodeDef
from attrwire.tensorflow.protos.summary import Summary
from attrwire.tensorflow.protos.xplane import XSpace

# Run by a small parent, since a child's peak memory starts at that of the process it forks from.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
_, status, usage = os.wait4(pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))
"""
HOLD = """
import gc, sys
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from attrwire.tensorflow.protos.xplane import XSpace
pool = descriptor_pool.DescriptorPool()
pool.Add(descriptor_pb2.FileDescriptorSet.FromString(open(sys.argv[2], "rb").read()).file[0])
theirs = message_factory.GetMessageClass(pool.FindMessageTypeByName("tensorflow.profiler.XSpace"))
def resident(): return int(open("/proc/self/statm").read().split()[1]) * 4096 / 1e6
data = open(sys.argv[1], "rb").read()
before = resident()
held = (XSpace.from_bytes if sys.argv[3] == "attrwire" else theirs.FromString)(data)
print(resident() - before)
"""
READ_RECORDS = """
import sys, time
import tensorflow as tf
from attrwire.streams import tfrecord
from attrwire.tensorflow.protos.example import Example
def ours(path): return sum(1 for _ in tfrecord.read(path, Example))
def theirs(path): return sum(tf.train.Example.FromString(r.numpy()) is not None for r in tf.data.TFRecordDataset(path))
for path in sys.argv[1:]:
    assert ours(path) == theirs(path)
    best = {ours: 1e9, theirs: 1e9}
    for read in [ours, theirs] * 7:
        start = time.perf_counter()
        read(path)
        best[read] = min(best[read], time.perf_counter() - start)
    print(best[ours], best[theirs])
"""
XPROF = """
import sys
from xprof.convert import raw_to_tool_data
data, _ = raw_to_tool_data.xspace_to_tool_data([sys.argv[1]], "trace_viewer", {"use_saved_result": False})
assert len(data) > 1000
open(sys.argv[2], "w").write(data)
"""


def processes(commands, rounds, folder):
    """The least seconds and megabytes of each command, taking turns."""
    best = [(1e9, 1e9)] * len(commands)
    for _ in range(rounds):
        for index, command in enumerate(commands):
            report = subprocess.check_output(
                [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)],
                cwd=folder,
                stderr=subprocess.DEVNULL,
            )
            seconds, megabytes, status = map(float, report.split())
            assert status == 0, command
            best[index] = min(best[index][0], seconds), min(best[index][1], megabytes)
    return best


def protoc(*arguments):
    from grpc_tools.protoc import main

    assert main(["protoc", *map(str, arguments)]) == 0


def start_up(folder, rng, rounds):
    sources = write_protos([Options])
    for name, source in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source)
    protoc(f"-I{folder}", f"--python_out={folder}", *sources)
    for package in folder, Path(attrwire.__file__).parent:
        compileall.compile_dir(package, quiet=1)
    data = cases.options(rng).to_bytes()
    programs = {
        "attrwire": f"from attrwire.tensorflow.data import Options; Options.from_bytes({data})",
        "upb": f"from tensorflow.data.data_pb2 import Options; Options.FromString({data})",
        "attrs alone": "import attr",
    }
    results = processes(
        [[sys.executable, "-c", program] for program in programs.values()], 8 * rounds, folder
    )
    print("\nA fresh process that decodes one Options")
    for name, (seconds, megabytes) in zip(programs, results, strict=True):
        print(
            f"  {name:14}{seconds * 1e3:7.1f} ms{megabytes:7.1f} MB   {seconds / results[1][0]:.2f} of upb's time"
        )


def big_schema(lines):
    kinds = [
        "int64",
        "string",
        "repeated float",
        "map<string, int32>",
        "optional bool",
        "Kind",
        "M0",
    ]
    parts = ['syntax = "proto3";', "package big;", "enum Kind { A = 0; B = 1; }"]
    for number in range(lines // 20):
        parts += [f"// About message {number}.", f"message M{number} {{"]
        parts += [
            f"  {kinds[n % 7]} field_{n} = {n}{' [deprecated = true]' * (n == 5)}; // A remark."
            for n in range(1, 17)
        ]
        parts += ["}", ""]
    return "\n".join(parts)


def least(call, rounds):
    times = []
    for _ in range(rounds):
        gc.collect()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def schemas(folder, rounds):
    print("\nParsing a schema, in process")
    for lines in 5000, 50_000, 150_000:
        (path := folder / f"big{lines}.proto").write_text(big_schema(lines))
        ours = least(lambda path=path: parse(path), rounds)
        theirs = least(
            lambda path=path: protoc(f"-I{folder}", f"-o{folder / 'big.binpb'}", path), rounds
        )
        print(
            f"  {lines:6} lines {ours * 1e3:7.0f} ms, protoc {theirs * 1e3:5.0f} ms: {ours / theirs:.1f} times its time"
        )


def commands(folder, rng, profile, rounds):
    small = cases.options(rng).to_bytes()
    (folder / "options.pb").write_bytes(small)
    node = NodeDef(name="o", op="OptionsDataset", attr={"serialized_options": AttrValue(s=small)})
    (folder / "graph.pb").write_bytes(GraphDef(node=[node]).to_bytes())
    log = cases.autotune_log(rng)
    (folder / "log.pb").write_bytes(log.to_bytes())
    entries = [
        AutotuneResults.Entry(device="gpu", hlo=str(n), result=r) for n, r in enumerate(log.results)
    ]
    (folder / "results.pb").write_bytes(AutotuneResults(version=3, results=entries).to_bytes())
    points = (
        Event(step=n, summary=Summary(value=[Summary.Value(tag="loss", simple_value=rng.random())]))
        for n in range(20_000)
    )
    tfrecord.write(folder / "events.out.tfevents.1", points)
    # Ten times the events, on the same lines: each line's bytes are repeated inside it.
    space = XSpace.from_bytes(profile.read_bytes())
    for line in (line for plane in space.planes for line in plane.lines):
        line.events *= 10
    (tenfold := folder / "tenfold.xplane.pb").write_bytes(space.to_bytes())
    runs = [
        "show options.pb -t Options",
        "convert log.pb log.json -t AutotuningLog",
        "diff log.pb log.json -t AutotuningLog",
        "generate big5000.proto -o generated",
        "schema attrwire.tensorflow.autotune -o protos",
        "options graph.pb",
        "autotune list log.pb",
        "autotune merge results.pb results.pb -o merged.pb",
        "scalars events.out.tfevents.1",
        *(
            f"trace {job} {file}{' -o t.json' * (job == 'export')}"
            for file in (profile, tenfold)
            for job in ("info", "top", "export")
        ),
    ]
    print(
        f"\nEach command as a process (the profiles are {profile.stat().st_size / 1e6:.1f} and {tenfold.stat().st_size / 1e6:.1f} MB)"
    )
    for line in runs:
        ((seconds, megabytes),) = processes(
            [[sys.executable, "-m", "attrwire", *line.split()]],
            1 if "tenfold" in line else rounds,
            folder,
        )
        print(
            f"  {' '.join(Path(word).name for word in line.split()):52}{seconds * 1e3:7.0f} ms{megabytes:7.0f} MB"
        )


def memory(folder, profile):
    (folder / "xplane.binpb").write_bytes(descriptor_set(XSpace).to_bytes())
    print(f"\nHolding {profile.name}")
    for name, back_end in ("attrwire", "upb"), ("upb", "upb"), ("Google Python", "python"):
        env = os.environ | {"PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": back_end}
        held = subprocess.check_output(
            [sys.executable, "-c", HOLD, profile, folder / "xplane.binpb", name], env=env
        )
        print(f"  {name:14}{float(held):7.1f} MB")


def beside_tensorflow(folder, python, profile, records, rounds):
    os.environ["NO_GCE_CHECK"] = "true"
    (alone := folder / "capture").mkdir()  # xprof writes beside its input.
    (alone / profile.name).write_bytes(profile.read_bytes())
    exports = [
        [python, "-m", "attrwire", "trace", "export", profile, "-o", "ours.json"],
        [python, "-c", XPROF, alone / profile.name, "theirs.json"],
    ]
    (ours, _), (theirs, _) = processes(exports, rounds, alone)
    print(
        f"\nExporting {profile.name} as a process: {ours:.2f} s, xprof {theirs:.2f} s: {theirs / ours:.2f}x"
    )
    report = subprocess.check_output(
        [python, "-c", READ_RECORDS, *records], cwd=alone, text=True, stderr=subprocess.DEVNULL
    )
    print("\nReading Examples with checksums, beside eager TFRecordDataset and Example.FromString")
    ratios = []
    for path, line in zip(records, report.splitlines(), strict=True):
        ours, theirs = map(float, line.split())
        ratios.append(theirs / ours)
        print(
            f"  {path.name:22}{ours * 1e3:7.1f} ms, TensorFlow {theirs * 1e3:6.1f} ms: {ratios[-1]:.2f}x"
        )
    print(f"  geometric mean {geometric_mean(ratios):.2f}x")


def run(data, tensorflow, seed, rounds):
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = data.resolve() if data else folder
        profile = source / "tf_large.xplane.pb"
        records = [source / f"{name}.tfrecord" for name in ("tabular", "tokens", "embeddings")]
        if not data:
            profile.write_bytes(cases.xspace(rng, 20_000).to_bytes())
            for path, make in zip(
                records, (cases.tabular, cases.tokens, cases.embedding), strict=True
            ):
                tfrecord.write(path, (make(rng) for _ in range(1000)))
        start_up(folder, rng, rounds)
        schemas(folder, rounds)
        commands(folder, rng, profile, rounds)
        memory(folder, profile)
        if tensorflow:
            beside_tensorflow(folder, os.path.abspath(tensorflow), profile, records, rounds)
