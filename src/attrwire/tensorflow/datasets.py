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
from .graphs import Body, Graph, Output, Place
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
    """A dataset that is put to some use other than making another dataset from it."""

    function: str | None
    node: str
    inner: bool
    """Whether it only serves another, as in a function given to `interleave`. Its options stay."""
    sites: list[Site]
    """Where its options are set, in the order in which they are merged."""
    effective: Options
    untraced: list[str]
    """Inputs that could not be followed, such as a `tf.cond`. They may bring more options."""


def read(path: StrPath) -> Model:
    """Read a `GraphDef`, or a `SavedModel` from its file or its folder."""
    model: Model = read_one_of(path, SavedModel, GraphDef)
    return model


def pipelines(model: Model | StrPath) -> list[Pipeline]:
    """Every pipeline in a model or a file. A SavedModel holds each of its own in several copies."""
    found = []
    for output in _outputs(model if isinstance(model, Model) else read(model)):
        body, node, _ = output.place
        sites = [Site(p.body.name, p.node.name, _options(p.node)) for p in _sites(output)]
        effective = _merged(site.options for site in sites)
        found.append(
            Pipeline(body.name, node.name, output.inner, sites, effective, output.untraced)
        )
    return found


def effective_options(model: Model | StrPath) -> Options:
    """The options that TensorFlow would run the model's dataset with."""
    return agreed_options(pipelines(model))


def agreed_options(found: list[Pipeline]) -> Options:
    """The effective options of the outer pipelines. It is an error if there is no one answer."""
    outer = [pipeline for pipeline in found if not pipeline.inner] or _no_dataset()
    for pipeline in outer:
        if pipeline.untraced:
            raise Error(
                f"the options that {pipeline.untraced[0]!r} brings are unknown: use pipelines()"
            )
        if pipeline.effective != outer[0].effective:
            raise Error("there are several datasets with different options: use pipelines()")
    return outer[0].effective


def edit_options(
    model: Model, set: Mapping[str, Any] | None = None, clear: Iterable[str] = ()
) -> None:
    """Change the effective options of each outer pipeline, in place: first `clear`, then `set`.

    Both go by paths such as `autotune_options.cpu_budget`. On an error nothing changes.
    """
    require_mutable(model)
    values, cleared = dict(set or {}), [clear] if isinstance(clear, str) else list(clear)
    _edit([wanted := Options()], values, cleared)  # This checks the paths and the values.
    additions: list[tuple[Place, NodeDef]] = []
    chains: list[list[NodeDef]] = []
    for output in [output for output in _outputs(model) if not output.inner] or _no_dataset():
        nodes = [place.node for place in _sites(output)]
        # What is not traced could override an earlier node, but not a new last one.
        if values and (not nodes or (output.untraced and nodes[-1] is not output.place.node)):
            nodes.append(_options_node(output.place))
            additions.append((output.place, nodes[-1]))
        chains += [nodes] if nodes else []
    edited = {id(node): (node, _options(node)) for nodes in chains for node in nodes}
    for nodes in chains:
        _edit([edited[id(node)][1] for node in nodes], values, cleared)
    for nodes in chains:
        effective = _merged(edited[id(node)][1] for node in nodes)
        for path in values:
            if get_path(effective, path) != get_path(wanted, path):
                raise Error(
                    f"cannot set {path}: {nodes[-1].name!r} is merged in more than one place"
                )
    # All that can fail has now been tried.
    for place, node in additions:
        _insert_after(place, node)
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

    If `like` is the path of a SavedModel and `target` names a folder, that becomes a copy of the
    model's folder, variables and assets included.
    """
    if like is not None and os.fspath(target).endswith(os.sep) and not os.path.isdir(target):
        if not model_file(like).name.startswith("saved_model."):
            raise Error(f"{target} is not a folder")
        like = model_file(like).parent
    target = Path(target)
    is_file = target.suffix.lower() in (".pb", ".binpb", ".json", *TEXT_SUFFIXES)
    if like is None or is_file or not os.path.isdir(like):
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


def _outputs(model: Model) -> list[Output]:
    graphs = [model] if isinstance(model, GraphDef) else [m.graph_def for m in model.meta_graphs]
    return [output for graph in graphs if graph is not None for output in Graph(graph).outputs()]


def _sites(output: Output) -> list[Place]:
    return [place for place in output.upstream if place.node.op == "OptionsDataset"]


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
