"""Following dataset tensors through a graph and the functions that it calls."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import Error
from .protos.attr_value import AttrValue
from .protos.function import FunctionDef
from .protos.graph import GraphDef
from .protos.node_def import NodeDef
from .protos.types import DataType

_DATASET_OP = re.compile(r"(?!(?:Reduce|Register)Dataset|SaveDataset$)\w*Dataset(?:V\d+)?")
_OF_TENSORS = ("TensorDataset", "TensorSliceDataset")
"""Any datasets that these are given are their elements."""
_CALLS = ("PartitionedCall", "StatefulPartitionedCall")
_IDENTITIES = ("Identity", "IdentityN")


def _is_dataset(node: NodeDef) -> bool:
    return "Dataset" in node.op and _DATASET_OP.fullmatch(node.op) is not None


def _may_be_dataset(node: NodeDef) -> bool:
    """Whether a node that is no dataset operation may still give one, as `If` can."""
    lists = [value.list.type if value.list else [value.type] for value in node.attr.values()]
    return node.op == "DatasetFromGraph" or any(DataType.DT_VARIANT in types for types in lists)


def _functions_of(node: NodeDef) -> list[str]:
    lists = [value.list.func if value.list else [value.func] for value in node.attr.values()]
    return [function.name for functions in lists for function in functions if function]


def _input_count(dataset: NodeDef) -> int:
    """How many of a dataset's inputs may be datasets that it reads, rather than captures."""
    if dataset.op in _OF_TENSORS:
        return 0
    return 1 if "Targuments" in dataset.attr or _functions_of(dataset) else len(dataset.input)


class Body:
    """The nodes of the graph itself, or of one function."""

    def __init__(self, nodes: list[NodeDef], function: FunctionDef | None) -> None:
        self.nodes, self.function = nodes, function
        signature = function and function.signature
        self.name = signature.name if signature else None
        self.by_name = {node.name: node for node in nodes}
        self.arguments = {
            arg.name: (n, arg) for n, arg in enumerate(signature.input_arg if signature else ())
        }
        self.results = (
            [function.ret.get(arg.name, "") for arg in signature.output_arg]
            if function and signature
            else []
        )


class Place(NamedTuple):
    """A node, with the call through which its body was reached."""

    body: Body
    node: NodeDef
    caller: Place | None = None


class Output(NamedTuple):
    """A dataset that is put to some use other than making another dataset from it."""

    place: Place
    inner: bool
    """Whether it only serves another dataset: as an element, or in a function such as `map`'s."""
    upstream: list[Place]
    """The datasets that it is made from, each after its inputs from left to right, then itself."""
    untraced: list[str]
    """The inputs that may be datasets, and could not be followed."""


class Graph:
    """One `GraphDef`, indexed."""

    def __init__(self, graph: GraphDef) -> None:
        functions = graph.library.function if graph.library else []
        self._bodies = [Body(graph.node, None), *(Body(f.node_def, f) for f in functions)]
        self._functions = {body.name: body for body in self._bodies[1:]}
        self._steps_left = 100_000 + 100 * sum(len(body.nodes) for body in self._bodies)

    def _step(self) -> None:
        self._steps_left -= 1
        if self._steps_left < 0:
            raise Error("the graph has a cycle, or uses its datasets too many times over")

    def outputs(self) -> Iterator[Output]:
        """Every output, in the order of the file."""
        datasets: dict[int, Place] = {}
        uses: dict[int, set[str]] = {}
        pending = [Place(body, node) for body in self._bodies for node in body.nodes]
        for place in pending:
            self._step()
            node = place.node
            if is_dataset := _is_dataset(node):
                datasets[id(node)] = place  # A later one has a caller, so its arguments are known.
            given = [
                (n, s) for n, s in enumerate(self._sources(place)) if s and _is_dataset(s.node)
            ]
            if callee := self._callee(node):
                pending += [Place(callee, inside, place) for inside in callee.nodes if given]
            elif node.op not in _IDENTITIES:
                for index, source in given:
                    reads = is_dataset and index < _input_count(node)
                    use = "input" if reads else "part" if is_dataset or node.op == "Pack" else "run"
                    uses.setdefault(id(source.node), set()).add(use)
        inner = self._inner_functions()
        for key, place in datasets.items():
            if (how := uses.get(key, {"run"})) != {"input"}:
                yield Output(
                    place, place.body.name in inner or "run" not in how, *self._upstream(place)
                )

    def _upstream(self, output: Place) -> tuple[list[Place], list[str]]:
        order, untraced, pending = [], [], [output]
        while pending:
            order.append(place := pending.pop())
            for source in filter(None, self._sources(place)[: _input_count(place.node)]):
                if _is_dataset(source.node):
                    pending.append(source)
                elif _may_be_dataset(source.node):
                    untraced.append(source.node.name)
        return order[::-1], untraced

    def _sources(self, place: Place) -> list[Place | None]:
        return [self._source(place.body, reference, place.caller) for reference in place.node.input]

    def _source(self, body: Body, reference: str, caller: Place | None) -> Place | None:
        """The node that makes a tensor, looking through identities and calls."""
        while True:
            self._step()
            name, _, output = reference.partition(":")
            last = output.rpartition(":")[2]
            index = int(last) if last.isdecimal() and len(last) < 9 else 0
            if name in body.arguments and not output:
                index, argument = body.arguments[name]
                if caller is None:
                    attr = {"T": AttrValue(type=argument.type)}
                    return Place(body, NodeDef(name=name, op="_Arg", attr=attr))
                body, choices, caller = caller.body, caller.node.input, caller.caller
            elif (node := body.by_name.get(name)) is None:
                return None
            elif node.op in _IDENTITIES:
                choices = node.input
            elif callee := self._callee(node):
                body, choices, caller = callee, callee.results, Place(body, node, caller)
            else:
                return Place(body, node, caller)
            if index >= len(choices):
                return None
            reference = choices[index]

    def _callee(self, node: NodeDef) -> Body | None:
        names = _functions_of(node) if node.op in _CALLS else [node.op]
        return self._functions.get(names[0]) if names else None

    def _inner_functions(self) -> set[str | None]:
        """The functions that datasets run for each element."""
        nodes = [node for body in self._bodies for node in body.nodes if _is_dataset(node)]
        found: set[str | None] = set()
        while nodes:
            node = nodes.pop()
            for name in (*_functions_of(node), node.op):
                if name in self._functions and name not in found:
                    found.add(name)
                    nodes += self._functions[name].nodes
        return found
