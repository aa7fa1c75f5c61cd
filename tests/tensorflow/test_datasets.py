import json

import pytest

from attrwire import Error, diff, text, thaw
from attrwire.tensorflow import datasets
from attrwire.tensorflow.data import AutoShardPolicy, DistributeOptions, Options
from attrwire.tensorflow.protos.attr_value import AttrValue
from attrwire.tensorflow.protos.graph import GraphDef
from attrwire.tensorflow.protos.node_def import NodeDef


def node(name, op, *inputs, **options):
    attr = {"serialized_options": AttrValue(s=Options(**options).to_bytes())} if options else {}
    return NodeDef(name=name, op=op, input=list(inputs), attr=attr)


@pytest.mark.parametrize("name", ["dataset_graph.pb", "saved_model", "saved_model/saved_model.pb"])
def test_the_effective_options_are_tensorflows(data, name):
    expected = (data / "dataset_graph.effective_options.pb").read_bytes()
    assert datasets.effective_options(data / name).to_bytes() == expected


def test_an_edit_touches_only_the_options(data):
    before = datasets.read(data / "saved_model")
    after = thaw(before)
    datasets.edit_options(after, {"autotune_options.cpu_budget": 4})
    assert datasets.effective_options(after).autotune_options.cpu_budget == 4
    assert [d.path.rpartition(".attr")[2] for d in diff(before, after)] == [
        "['serialized_options'].s"
    ] * 2


def test_inputs_merge_from_left_to_right_and_captures_do_not():
    captured = node("map", "MapDataset", "zip", "other")
    captured.attr["Targuments"] = AttrValue()
    graph = GraphDef(
        node=[
            node("a", "OptionsDataset", slack=True, framework_type=["a"]),
            node("b", "OptionsDataset", slack=False, framework_type=["b"]),
            node("same", "Identity", "b:0"),
            node("zip", "ZipDataset", "a", "same", "^a"),
            node("other", "OptionsDataset", warm_start=True),
            captured,
        ]
    )
    effective = {pipeline.node: pipeline.effective for pipeline in datasets.pipelines(graph)}
    assert effective["map"] == Options(slack=False, framework_type=["a", "b"])


def test_datasets_are_followed_through_calls():
    graph = text.loads(
        GraphDef,
        r"""
        node { name: "a" op: "OptionsDataset" attr { key: "serialized_options" value { s: "\010\001" } } }
        node { name: "call" op: "PartitionedCall" input: "a" attr { key: "f" value { func { name: "f" } } } }
        node { name: "out" op: "TakeDataset" input: "call" }
        library { function {
          signature { name: "f" input_arg { name: "x" } output_arg { name: "y" } }
          node_def { name: "b" op: "OptionsDataset" input: "x"
                     attr { key: "serialized_options" value { s: " \001" } } }
          ret { key: "y" value: "b:handle:0" }
        } }
        """,
    )
    assert datasets.effective_options(graph) == Options(deterministic=True, slack=True)


def test_values_that_a_merge_could_not_override():
    off = DistributeOptions(auto_shard_policy=AutoShardPolicy.OFF)
    graph = GraphDef(
        node=[
            node("a", "OptionsDataset", distribute_options=off, framework_type=["a"], slack=True),
            node("b", "OptionsDataset", "a", warm_start=True),
        ]
    )
    changes = {
        "distribute_options.auto_shard_policy": AutoShardPolicy.AUTO,
        "framework_type": ["b"],
    }
    datasets.edit_options(graph, changes, ["slack"])
    expected = Options(
        distribute_options=DistributeOptions(), framework_type=["b"], warm_start=True
    )
    assert datasets.effective_options(graph) == expected


def test_a_dataset_that_is_both_run_and_derived_from():
    nodes = [node("a", "OptionsDataset", slack=True), node("b", "OptionsDataset", "a", slack=False)]
    graph = GraphDef(node=[*nodes, node("use", "MakeIterator", "a")])
    assert [(p.node, p.effective.slack) for p in datasets.pipelines(graph)] == [
        ("a", True),
        ("b", False),
    ]
    before = thaw(graph)
    with pytest.raises(Error, match="cannot set framework_type"):
        datasets.edit_options(graph, {"framework_type": ["x"]})
    assert graph == before


def test_an_input_that_cannot_be_followed_is_named():
    graph = GraphDef(node=[node("a", "DatasetFromGraph"), node("b", "TakeDataset", "a")])
    with pytest.raises(Error, match="options that 'a' brings are unknown"):
        datasets.effective_options(graph)


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ([node("x", "Const")], "no tf.data pipeline"),
        ([node("x", "OddDataset")], "does not state its element type"),
        ([node("x", "MapDataset", "x"), node("y", "TakeDataset", "x")], "cycle"),
    ],
)
def test_what_cannot_be_edited(nodes, cause):
    graph = GraphDef(node=nodes)
    before = thaw(graph)
    with pytest.raises(Error, match=cause):
        datasets.edit_options(graph, {"slack": True})
    assert graph == before


def test_the_command(cli, data, tmp_path):
    shown = cli("options", data / "dataset_graph.pb").out
    assert (
        "threading_options.private_threadpool_size  2             OptionsDataset/_4 (3), " in shown
    )
    settings = [
        "--set",
        "autotune_options.cpu_budget=4",
        "--set",
        "slack = True",
        "--clear",
        "deterministic",
    ]
    assert cli("options", data / "saved_model", *settings, "-o", tmp_path / "model").status == 0
    effective = json.loads(cli("options", tmp_path / "model", "--json").out)["effective"]
    assert (effective["autotune_options"]["cpu_budget"], effective["slack"]) == (4, True)
    assert "deterministic" not in effective
    assert (tmp_path / "model/variables/variables.index").exists()
    assert "already exists" in cli("options", data / "saved_model", *settings, "-o", tmp_path).err
    assert (
        "did you mean 'slack'"
        in cli("options", data / "saved_model", "--set", "slak=1", "-o", tmp_path / "x").err
    )


@pytest.mark.parametrize(
    ("command", "own"),
    [
        (["options"], ["dataset_graph.pb"]),
        (["trace", "info"], ["jax.trace.pb", "jax.xplane.pb"]),
        (["autotune", "list"], ["autotune_p100_aot.pb", "autotune_h100_db.textproto"]),
        (["scalars"], ["events.out.tfevents.v2"]),
    ],
)
def test_a_file_of_the_wrong_kind_is_named_as_such(cli, data, tmp_path, command, own):
    (tmp_path / "empty.pb").touch()
    names = [
        "dataset_graph.pb",
        "jax.trace.pb",
        "jax.xplane.pb",
        "autotune_p100_aot.pb",
        "schemas.binpb",
    ]
    names += ["autotune_h100_db.textproto", "events.out.tfevents.v2", "images.tfrecord"]
    for path in [data / name for name in names] + [
        data / "dataset_graph.effective_options.pb",
        tmp_path / "empty.pb",
    ]:
        status, out, err = cli(*command, path)
        if path.name in own:
            assert (status, err) == (0, "")
        else:
            assert (status, out) == (2, ""), path
            assert "this is not a" in err and err.count("\n") == 1, path
