"""Finding and editing the `tf.data` options in a `GraphDef` or a `SavedModel`."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import DecodeError, Error
from ..operations.freeze import require_mutable, thaw
from ..operations.merge import merge
from ..operations.paths import clear as clear_path
from ..operations.paths import get_path, set_path
from ..schema.names import unused
from ..streams.files import StrPath
from .data import Options
from .files import TEXT_SUFFIXES, model_file, read_one_of, write_message
from .graphs import Body, Graph, Place
from .protos.attr_value import AttrValue
from .protos.graph import GraphDef
from .protos.node_def import NodeDef
from .protos.saved_model import SavedModel
from .protos.tensor_shape import TensorShapeProto
from .protos.types import DataType

Model = GraphDef | SavedModel
_ATTRIBUTE = "serialized_options"
_STRING_SOURCES = (
    "TFRecordDataset",
    "TextLineDataset",
    "FixedLengthRecordDataset",
    "MatchingFilesDataset",
)


class Site(NamedTuple):
    """One `OptionsDataset` node."""

    function: str | None
    """The function that holds it, or `None` for the graph itself."""
    node: str
    options: Options


class Pipeline(NamedTuple):
    """A dataset that no other dataset reads."""

    function: str | None
    node: str
    inner: bool
    """Whether it is made inside a function such as `interleave`'s, where its options stay."""
    sites: list[Site]
    """Where its options are set, in the order in which they are merged."""
    effective: Options


def read(path: StrPath) -> Model:
    """Read a `GraphDef`, or a `SavedModel` from its file or its folder."""
    model: Model = read_one_of(path, SavedModel, GraphDef)
    return model


def pipelines(model: Model | StrPath) -> list[Pipeline]:
    """Every pipeline in a model or a file. A SavedModel holds each of its own in several copies."""
    found = []
    for output, inner, places in _outputs(model if isinstance(model, Model) else read(model)):
        sites = [Site(place.body.name, place.node.name, _options(place.node)) for place in places]
        effective = _merged(site.options for site in sites)
        found.append(Pipeline(output.body.name, output.node.name, inner, sites, effective))
    return found


def effective_options(model: Model | StrPath) -> Options:
    """The options that TensorFlow would run the model's dataset with."""
    first, *others = [p for p in pipelines(model) if not p.inner] or _no_dataset()
    if any(other.effective != first.effective for other in others):
        raise Error("there are several datasets with different options: use pipelines()")
    return first.effective


def edit_options(
    model: Model, set: Mapping[str, Any] | None = None, clear: Iterable[str] = ()
) -> None:
    """Change the effective options of each outer pipeline, in place: first `clear`, then `set`.

    Both go by paths such as `autotune_options.cpu_budget`. On an error nothing changes.
    """
    require_mutable(model)
    values, cleared = dict(set or {}), [clear] if isinstance(clear, str) else list(clear)
    _edit([Options()], values, cleared)  # Checks the paths and the values.
    outer = [
        (output, places) for output, inner, places in _outputs(model) if not inner
    ] or _no_dataset()
    # All that can fail comes before the first change.
    additions = [
        (output, _options_node(output)) for output, places in outer if values and not places
    ]
    edited = {
        id(place.node): (place.node, _options(place.node))
        for _, places in outer
        for place in places
    }
    for output, node in additions:
        _insert_after(output, node)
        edited[id(node)] = node, Options()
    chains = [[place.node for place in places] for _, places in outer if places]
    for nodes in chains + [[node] for _, node in additions]:
        _edit([edited[id(node)][1] for node in nodes], values, cleared)
    for node, options in edited.values():
        if options != _options(node):
            node.attr[_ATTRIBUTE] = AttrValue(s=options.to_bytes())


def _edit(chain: list[Options], values: dict[str, Any], cleared: list[str]) -> None:
    for path in [*cleared, *(path for path, value in values.items() if value is None)]:
        for options in chain:
            clear_path(options, path)
    for path, value in values.items():
        set_path(chain[-1], path, value)
        # A merge cannot replace a list or a sub-message, nor bring back a zero with no presence.
        if get_path(_merged(chain), path) != get_path(chain[-1], path):
            for earlier in chain:
                if earlier is not chain[-1]:
                    clear_path(earlier, path)


def save(model: Model, target: StrPath, *, like: StrPath | None = None) -> None:
    """Write a model to a file, atomically.

    If `like` is the folder of a SavedModel and `target` has no suffix, it becomes a copy of that
    folder, variables and assets included.
    """
    target = Path(target)
    if (
        like is None
        or not os.path.isdir(like)
        or target.suffix.lower() in (".pb", ".binpb", *TEXT_SUFFIXES)
    ):
        write_message(model, model_file(target))
    elif target.exists() and target.samefile(like):
        write_message(model, model_file(like))
    elif target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise Error(f"{target} already exists: name a new folder, or the file in it to replace")
    elif target.resolve().is_relative_to(Path(like).resolve()):
        raise Error(f"{target} is inside the model's own folder")
    else:
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            draft = Path(scratch, "model")
            draft.mkdir()
            for folder, _, names in os.walk(like, followlinks=True):
                (copy := draft / os.path.relpath(folder, like)).mkdir(exist_ok=True)
                for name in names:  # Not `copytree`, which would keep a folder read-only.
                    shutil.copyfile(os.path.join(folder, name), copy / name)
            write_message(model, model_file(draft))
            draft.replace(target)


def _no_dataset() -> Any:
    raise Error("there is no tf.data pipeline in this graph")


def _outputs(model: Model) -> list[tuple[Place, bool, list[Place]]]:
    """Each pipeline's last node, whether it is inner, and its options nodes."""
    protos = (
        [model] if isinstance(model, GraphDef) else [meta.graph_def for meta in model.meta_graphs]
    )
    outputs = []
    for graph in (Graph(proto) for proto in protos if proto is not None):
        inner = graph.inner_functions()
        for place in graph.outputs():
            sites = [p for p in graph.upstream(place) if p.node.op == "OptionsDataset"]
            outputs.append((place, place.body.name in inner, sites))
    return outputs


def _options(node: NodeDef) -> Options:
    try:
        return Options.from_bytes(node.attr.get(_ATTRIBUTE, AttrValue()).s or b"")
    except DecodeError as error:
        raise error.within(f"node {node.name!r}: ") from None


def _merged(chain: Iterable[Options]) -> Options:
    effective = Options()
    for options in chain:
        merge(effective, options)
    return effective


def _options_node(output: Place) -> NodeDef:
    """An options node to follow a dataset. It has to state the type of the elements."""
    last = output.node
    types = last.attr.get("output_types") or last.attr.get("Toutput_types")
    shapes = last.attr.get("output_shapes")
    if last.op.startswith(_STRING_SOURCES):
        types = AttrValue(list=AttrValue.ListValue(type=[DataType.DT_STRING]))
        shapes = AttrValue(list=AttrValue.ListValue(shape=[TensorShapeProto()]))
    if types is None or shapes is None:
        raise Error(
            f"cannot add options after {last.name!r}: a {last.op} does not state its element type"
        )
    return NodeDef(
        name=unused(f"{last.name}_options", output.body.by_name),
        op="OptionsDataset",
        input=[f"{last.name}:handle:0" if output.body.function else last.name],
        device=last.device,
        attr={
            "output_types": thaw(types),
            "output_shapes": thaw(shapes),
            _ATTRIBUTE: AttrValue(s=b""),
        },
        experimental_type=last.experimental_type and thaw(last.experimental_type),
    )


def _insert_after(output: Place, node: NodeDef) -> None:
    body: Body = output.body

    def redirect(reference: str) -> str:
        name, colon, rest = reference.partition(":")
        return node.name + colon + rest if name == output.node.name else reference

    for reader in body.nodes:
        reader.input = [redirect(reference) for reference in reader.input]
    if body.function is not None:
        body.function.ret = {name: redirect(value) for name, value in body.function.ret.items()}
    body.nodes.insert(next(i for i, n in enumerate(body.nodes) if n is output.node) + 1, node)
