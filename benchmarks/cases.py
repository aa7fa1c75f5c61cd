"""The inputs: made here from a seed, or taken from a folder of real files."""

from __future__ import annotations

import csv
import random
from itertools import accumulate, takewhile
from typing import NamedTuple

from attrwire import Int64, Message, describe, field, message
from attrwire.proto import descriptor_set
from attrwire.streams import delimited, tfrecord
from attrwire.tensorflow import autotune, data, examples, registry, trace
from attrwire.tensorflow.protos import (
    attr_value,
    graph,
    meta_graph,
    node_def,
    saved_model,
    tensor_shape,
    xplane,
)
from attrwire.wellknown import Duration


@message("bench.Deep")
class Deep(Message):
    level: Int64 = field(1)
    name: str = field(2)
    next: Deep | None = field(3)


WIDE_TYPES = {f"f{n}": ("Int64", "str", "float", "bool")[n % 4] for n in range(1, 201)}
Wide = message("bench.Wide")(
    type(
        "Wide",
        (Message,),
        {"__annotations__": WIDE_TYPES, "__module__": __name__}
        | {name: field(int(name[1:])) for name in WIDE_TYPES},
    )
)


class Case(NamedTuple):
    name: str
    cls: type
    payloads: list[bytes]


def word(rng, most=12):
    return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz_", k=rng.randint(3, most)))


def resource(rng):
    return trace.Resource(
        name=word(rng, 30), resource_id=rng.getrandbits(32), sort_index=rng.randrange(300)
    )


def options(rng):
    return data.Options(
        deterministic=rng.random() < 0.5,
        autotune_options=data.AutotuneOptions(
            enabled=True, cpu_budget=rng.randrange(64), ram_budget=rng.getrandbits(34)
        ),
        distribute_options=data.DistributeOptions(
            auto_shard_policy=rng.choice(list(data.AutoShardPolicy))
        ),
        optimization_options=data.OptimizationOptions(map_fusion=True, inject_prefetch=False),
        threading_options=data.ThreadingOptions(private_threadpool_size=rng.randrange(32)),
        service_options=data.ServiceOptions(),
        framework_type=[word(rng)],
    )


def autotune_log(rng):
    Result = autotune.AutotuneResult

    def result():
        tiles = {name: 2 ** rng.randint(4, 8) for name in ("block_m", "block_n", "block_k")}
        keys = [
            {"conv": Result.ConvKey(algorithm=rng.randrange(8), tensor_ops_enabled=True)},
            {"gemm": Result.GemmKey(algorithm=rng.randrange(-1, 24))},
            {"triton": Result.TritonGemmKey(**tiles, split_k=1, num_stages=3, num_warps=4)},
        ]
        failure = Result.FailureResult(kind=Result.FailureKind.WRONG_RESULT, msg=word(rng, 40))
        return Result(
            scratch_bytes=rng.getrandbits(24),
            run_time=Duration(nanos=rng.getrandbits(22)),
            failure=failure if rng.random() < 0.1 else None,
            **rng.choice(keys),
        )

    return autotune.AutotuningLog(results=[result() for _ in range(1000)], blas_version="12.4")


def a_trace(rng):
    resources = {r.resource_id: r for r in (resource(rng) for _ in range(8))}
    events = [
        trace.TraceEvent(
            device_id=701,
            resource_id=rng.choice(list(resources)),
            name=word(rng, 30),
            timestamp_ps=rng.getrandbits(40),
            duration_ps=rng.getrandbits(26),
            args={word(rng): word(rng) for _ in range(rng.randrange(4))},
        )
        for _ in range(2000)
    ]
    return trace.Trace(
        devices={701: trace.Device(name="/host:CPU", device_id=701, resources=resources)},
        trace_events=events,
    )


def xspace(rng, events=500):
    def stat():
        value = rng.choice(
            [
                {"int64_value": rng.getrandbits(16)},
                {"uint64_value": rng.getrandbits(62)},
                {"ref_value": rng.randint(1, 20)},
            ]
        )
        return xplane.XStat(metadata_id=rng.randint(1, 20), **value)

    def event(at):
        stats = [stat() for _ in range(rng.randrange(4))]
        return xplane.XEvent(
            metadata_id=rng.randint(1, 50),
            offset_ps=at * 10**7,
            duration_ps=rng.getrandbits(25),
            stats=stats,
        )

    plane = xplane.XPlane(
        name="/host:CPU",
        lines=[
            xplane.XLine(id=n, name=word(rng), events=list(map(event, range(events))))
            for n in range(6)
        ],
        event_metadata={n: xplane.XEventMetadata(id=n, name=word(rng, 30)) for n in range(1, 51)},
        stat_metadata={n: xplane.XStatMetadata(id=n, name=word(rng)) for n in range(1, 21)},
    )
    return xplane.XSpace(planes=[plane])


def a_saved_model(rng):
    Attr, Shape = attr_value.AttrValue, tensor_shape.TensorShapeProto

    def node():
        shape = Shape(
            dim=[Shape.Dim(size=rng.choice([-1, 3, 64, 512])) for _ in range(rng.randrange(4))]
        )
        attr = {
            "T": Attr(type=1),
            "_output_shapes": Attr(list=Attr.ListValue(shape=[shape])),
            word(rng): Attr(s=b"SAME"),
        }
        return node_def.NodeDef(
            name=word(rng, 40), op=word(rng), input=[word(rng, 40), word(rng, 40)], attr=attr
        )

    nodes = graph.GraphDef(node=[node() for _ in range(500)])
    return saved_model.SavedModel(
        saved_model_schema_version=1, meta_graphs=[meta_graph.MetaGraphDef(graph_def=nodes)]
    )


def tabular(rng):
    makers = [lambda: rng.randrange(1000), rng.random, lambda: word(rng)]
    return examples.from_dict({f"column_{n}": makers[n % 3]() for n in range(15)})


def tokens(rng):
    return examples.from_dict(
        {"ids": [int(50_000 ** rng.random()) for _ in range(512)], "mask": [1] * 400 + [0] * 112}
    )


def embedding(rng):
    return examples.from_dict({"id": word(rng), "vector": [rng.gauss(0, 1) for _ in range(768)]})


def image(rng):
    return examples.from_dict(
        {
            "image": rng.randbytes(20_000),
            "format": "jpeg",
            "height": 224,
            "width": 224,
            "label": rng.randrange(1000),
        }
    )


def deep(rng):
    m = None
    for level in range(60):
        m = Deep(level=level, name=word(rng), next=m)
    return m


def wide(rng):
    makers = {
        "Int64": lambda: rng.getrandbits(20),
        "str": lambda: word(rng),
        "float": rng.random,
        "bool": lambda: True,
    }
    return Wide(**{name: makers[WIDE_TYPES[name]]() for name in rng.sample(sorted(WIDE_TYPES), 8)})


def made_cases(seed):
    rng = random.Random(seed)
    for name, make, count in [
        ("Resource", resource, 500),
        ("Options", options, 200),
        ("autotune log", autotune_log, 1),
        ("Trace", a_trace, 1),
        ("XSpace", xspace, 1),
        ("SavedModel", a_saved_model, 1),
        ("tabular Examples", tabular, 100),
        ("token Examples", tokens, 40),
        ("embedding Examples", embedding, 30),
        ("image Examples", image, 30),
        ("descriptor set", lambda _: descriptor_set(saved_model.SavedModel), 1),
        ("deep nesting", deep, 20),
        ("wide and sparse", wide, 200),
    ]:
        messages = [make(rng) for _ in range(count)]
        yield Case(name, type(messages[0]), [m.to_bytes() for m in messages])


def real_cases(folder):
    """The binary files that the folder's MANIFEST.tsv lists. Of a stream, about the first 150 KB."""
    with (folder / "MANIFEST.tsv").open() as manifest:
        for row in csv.DictReader(manifest, delimiter="\t"):
            path, cls = folder / row["path"], registry.get(row["type"])
            if cls is None or row["framing"] not in ("single", "delimited", "tfrecord"):
                continue
            if row["framing"] == "single":
                payloads = [path.read_bytes()]
            else:
                payloads = [
                    m.to_bytes()
                    for m in (delimited if row["framing"] == "delimited" else tfrecord).read(
                        path, cls
                    )
                ]
                payloads = payloads[
                    : 1
                    + len(
                        list(takewhile(lambda size: size < 150_000, accumulate(map(len, payloads))))
                    )
                ]
            yield Case(row["path"], cls, payloads * (20 if sum(map(len, payloads)) < 5000 else 1))


def find_class(name):
    own = {describe(cls).full_name: cls for cls in (Deep, Wide, type(descriptor_set()))}
    return own.get(name) or registry[name]
