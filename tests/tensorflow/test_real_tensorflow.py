"""TensorFlow and TensorBoard themselves. These need the `test-tensorflow` extra."""

import importlib
import os
from pathlib import Path

import numpy as np
import pytest

from attrwire import Message, describe
from attrwire.streams import tfrecord
from attrwire.tensorflow import datasets, events, examples, protos, refresh, registry, tensors
from attrwire.tensorflow.data import Options
from attrwire.tensorflow.protos.event import Event
from attrwire.tensorflow.protos.example import Example
from attrwire.tensorflow.protos.graph import GraphDef
from attrwire.tensorflow.protos.summary import Summary
from attrwire.tensorflow.protos.tensor import TensorProto

os.environ["NO_GCE_CHECK"] = "true"
tf = pytest.importorskip("tensorflow")

EDIT = [
    "--set",
    "autotune_options.cpu_budget=4",
    "--set",
    "distribute_options.auto_shard_policy=AUTO",
    "--clear",
    "deterministic",
]


def options_of(variant):
    return Options.from_bytes(tf.raw_ops.GetOptions(input_dataset=variant).numpy())


def graph_of(dataset):
    return GraphDef.from_bytes(dataset._as_serialized_graph().numpy())


def with_options(dataset, **settings):
    options = tf.data.Options()
    for name, value in settings.items():
        setattr(options, name, value)
    return dataset.with_options(options)


def assert_edited(reported, path):
    assert reported == datasets.effective_options(path)
    assert (reported.autotune_options.cpu_budget, reported.deterministic) == (4, None)
    assert reported.distribute_options.auto_shard_policy == 0


def test_it_loads_our_edited_graph(cli, data, tmp_path):
    assert cli("options", data / "dataset_graph.pb", *EDIT, "-o", tmp_path / "g.pb").status == 0
    assert_edited(
        options_of(tf.raw_ops.DatasetFromGraph(graph_def=(tmp_path / "g.pb").read_bytes())),
        tmp_path / "g.pb",
    )


@pytest.mark.parametrize("has_options", [True, False])
def test_it_loads_our_edited_saved_model(cli, data, tmp_path, has_options):
    source = data / "saved_model"
    if not has_options:
        module, source = tf.Module(), tmp_path / "bare"
        module.ds = tf.data.Dataset.range(4).batch(2)
        tf.saved_model.save(module, source)
    assert cli("options", source, *EDIT, "-o", tmp_path / "edited").status == 0
    model = tf.saved_model.load(tmp_path / "edited")
    assert_edited(options_of(model.ds._variant_tracker.resource_handle), tmp_path / "edited")


def test_a_graph_gains_an_options_node(tmp_path):
    (tmp_path / "lines").write_text("a\nb\n")
    for dataset in (
        tf.data.Dataset.range(3).map(lambda x: x * 2),
        tf.data.Dataset.from_tensor_slices([1, 2]),
        tf.data.TextLineDataset(str(tmp_path / "lines")),
    ):
        graph = graph_of(dataset)
        datasets.edit_options(graph, {"slack": False})
        variant = tf.raw_ops.DatasetFromGraph(graph_def=graph.to_bytes())
        assert options_of(variant) == Options(slack=False)
        rebuilt = tf.data.experimental.from_variant(variant, dataset.element_spec)
        assert list(rebuilt.as_numpy_iterator()) == list(dataset.as_numpy_iterator())


def test_effective_options_of_joined_datasets():
    a = with_options(tf.data.Dataset.range(3), deterministic=True, experimental_slack=True)
    b = with_options(tf.data.Dataset.range(3), deterministic=False)
    for dataset in (
        tf.data.Dataset.zip(a, b),
        b.concatenate(a),
        tf.data.Dataset.sample_from_datasets([a, b]),
        tf.data.Dataset.from_tensors(a).flat_map(lambda inner: inner),
        tf.data.Dataset.from_tensor_slices([a, b]).flat_map(lambda inner: inner),
        b.flat_map(lambda _: a),
    ):
        assert datasets.effective_options(graph_of(dataset)) == options_of(dataset._variant_tensor)


@pytest.mark.parametrize(("name", "compression"), [("a", ""), ("a.gz", "GZIP"), ("a.zz", "ZLIB")])
def test_it_reads_our_records(tmp_path, name, compression):
    written = [examples.from_dict({"n": n, "v": [0.5] * 2000, "s": "é"}) for n in range(3)]
    tfrecord.write(tmp_path / name, written)
    records = list(tf.data.TFRecordDataset(str(tmp_path / name), compression))
    assert [Example.from_bytes(record.numpy()) for record in records] == written
    parsed = tf.io.parse_single_example(records[2], {"n": tf.io.FixedLenFeature([], tf.int64)})
    assert parsed["n"] == 2


@pytest.mark.parametrize(
    "dtype",
    [
        "bool",
        "int8",
        "uint16",
        "int64",
        "uint64",
        "float16",
        "bfloat16",
        "float32",
        "complex64",
        "string",
    ],
)
def test_tensors(dtype):
    values = (
        [b"a", b"", b"\0"]
        if dtype == "string"
        else np.array([0, 1, 3]).astype(tf.as_dtype(dtype).as_numpy_dtype)
    )
    for theirs in (
        tf.make_tensor_proto(values, dtype),
        tf.make_tensor_proto(values[1], dtype, shape=[2, 2]),
    ):
        ours = tensors.to_numpy(TensorProto.from_bytes(theirs.SerializeToString()))
        assert ours.tolist() == tf.make_ndarray(theirs).tolist()
        assert (
            tf.io.parse_tensor(
                tensors.from_numpy(ours).to_bytes(), tf.string if dtype == "string" else ours.dtype
            )
            .numpy()
            .tolist()
            == ours.tolist()
        )


def test_packed_strings():
    serialised = tf.io.serialize_tensor(tf.constant(["a", "", "b" * 200])).numpy()
    assert tensors.to_numpy(TensorProto.from_bytes(serialised)).tolist() == [b"a", b"", b"b" * 200]
    constant = graph_of(tf.data.Dataset.from_tensor_slices(["a", "bc"])).node[0]
    assert tensors.to_numpy(constant.attr["value"].tensor).tolist() == [b"a", b"bc"]
    assert examples.to_dict(examples.from_dict({"x": tf.constant(1)})) == {"x": [1]}


def accumulated(path):
    from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

    reader = EventAccumulator(str(path), size_guidance={"tensors": 0})
    reader.Reload()
    return {
        tag: [
            (e.step, e.wall_time, np.float32(tf.make_ndarray(e.tensor_proto)))
            for e in reader.Tensors(tag)
        ]
        for tag in reader.PluginTagToContent("scalars")
    }


def test_tensorboard_reads_our_events_and_we_read_its(data, tmp_path):
    log = [Event(wall_time=1.0, file_version="brain.Event:2")]
    log += [
        Event(
            wall_time=2.0,
            step=n,
            summary=Summary(value=[Summary.Value(tag="loss", simple_value=n / 3)]),
        )
        for n in range(3)
    ]
    tfrecord.write(tmp_path / "events.out.tfevents.1", log)
    for path in tmp_path, data / "events.out.tfevents.v2":
        ours = {}
        for point in events.scalars(path):
            ours.setdefault(point.tag, []).append(
                (point.step, point.wall_time, np.float32(point.value))
            )
        assert repr(sorted(ours.items())) == repr(sorted(accumulated(path).items())) != "[]"


def test_our_declarations_match_its_descriptors():
    from google.protobuf import descriptor_pool

    for name in refresh.ROOTS[:-1]:
        importlib.import_module(
            ("" if name.startswith("tensorflow") else "tensorflow.")
            + name.removesuffix(".proto").replace("/", ".")
            + "_pb2"
        )
    classes = {
        cls
        for name, cls in registry.items()
        if issubclass(cls, Message) and describe(cls).full_name.startswith("tensorflow.")
    }
    for cls in classes:
        theirs = descriptor_pool.Default().FindMessageTypeByName(describe(cls).full_name)
        assert [
            (f.name, f.number, 11 if f.key else f.kind.number) for f in describe(cls).fields
        ] == [(f.name, f.number, f.type) for f in theirs.fields]
    assert len(classes) > 100


def test_the_generated_modules_are_fresh():
    committed = {
        path.name: path.read_text("utf-8") for path in Path(protos.__file__).parent.glob("*.py")
    }
    assert refresh.sources(refresh.installed_schemas()) == committed
