"""Following dataset tensors through a graph and the functions that it calls."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import Error
from .protos.function import FunctionDef
from .protos.graph import GraphDef
from .protos.node_def import NodeDef

_DATASET_OP = re.compile(
    r"(?!(?:Reduce|Register)Dataset|SaveDataset$)\w*Dataset(?:V\d+)?|DatasetFromGraph"
)
_CALLS = ("PartitionedCall", "StatefulPartitionedCall")


def _is_dataset(node: NodeDef) -> bool:
    """Whether a node's output is a dataset."""
    return _DATASET_OP.fullmatch(node.op) is not None


def _functions_of(node: NodeDef) -> list[str]:
    """The names of the functions among a node's attributes."""
    lists = [value.list.func if value.list else [value.func] for value in node.attr.values()]
    return [function.name for functions in lists for function in functions if function]


class Body:
    """The nodes of the graph itself, or of one function."""

    def __init__(self, nodes: list[NodeDef], function: FunctionDef | None) -> None:
        self.nodes, self.function = nodes, function
        self.signature = function and function.signature
        self.name = self.signature.name if self.signature else None
        self.by_name = {node.name: node for node in nodes}


class Place(NamedTuple):
    """A node, with the call through which its body was reached."""

    body: Body
    node: NodeDef
    caller: Place | None = None


class Graph:
    """One `GraphDef`, indexed."""

    def __init__(self, graph: GraphDef) -> None:
        functions = graph.library.function if graph.library else []
        self.bodies = [Body(graph.node, None), *(Body(f.node_def, f) for f in functions)]
        self._functions = {body.name: body for body in self.bodies[1:]}
        self._steps_left = 100_000 + 100 * sum(len(body.nodes) for body in self.bodies)

    def _step(self) -> None:
        self._steps_left -= 1
        if self._steps_left < 0:
            raise Error("the graph has a cycle, or uses its datasets too many times over")

    def upstream(self, output: Place) -> list[Place]:
        """The datasets that one is made from: each after its inputs, left to right, then itself."""
        order, pending = [], [output]
        while pending:
            order.append(place := pending.pop())
            pending += self._inputs(place)
        return order[::-1]

    def outputs(self) -> list[Place]:
        """The datasets that no other dataset reads."""
        datasets = [Place(b, node) for b in self.bodies for node in b.nodes if _is_dataset(node)]
        read, pending = set(), list(datasets)
        while pending:
            for source in self._inputs(pending.pop()):
                read.add(id(source.node))
                if source.caller is not None:  # Only from there can its arguments be followed.
                    pending.append(source)
        return [place for place in datasets if id(place.node) not in read]

    def _inputs(self, place: Place) -> Iterator[Place]:
        """The datasets that a dataset reads, not counting those that its function captures."""
        captures = "Targuments" in place.node.attr or _functions_of(place.node)
        for reference in place.node.input[: 1 if captures else None]:
            source = self._source(place.body, reference, place.caller)
            if source is not None and _is_dataset(source.node):
                yield source

    def _source(self, body: Body, reference: str, caller: Place | None) -> Place | None:
        """The node that makes a tensor, looking through identities and calls."""
        while True:
            self._step()
            name, _, output = reference.partition(":")
            last = output.rpartition(":")[2]
            index = int(last) if last.isdecimal() and len(last) < 9 else 0
            arguments = (
                [arg.name for arg in body.signature.input_arg]
                if body.signature and not output
                else []
            )
            if name in arguments and caller is not None:
                choices, index = caller.node.input, arguments.index(name)
                body, caller = caller.body, caller.caller
            elif (node := body.by_name.get(name)) is None or name in arguments:
                return None
            elif node.op in ("Identity", "IdentityN"):
                choices = node.input
            elif (callee := self._callee(node)) and callee.function and callee.signature:
                choices = [
                    callee.function.ret.get(arg.name, "") for arg in callee.signature.output_arg
                ]
                body, caller = callee, Place(body, node, caller)
            else:
                return Place(body, node, caller)
            if index >= len(choices):
                return None
            reference = choices[index]

    def _callee(self, node: NodeDef) -> Body | None:
        names = _functions_of(node) if node.op in _CALLS else [node.op]
        return self._functions.get(names[0]) if names else None

    def inner_functions(self) -> set[str | None]:
        """The functions that datasets run for each element, such as those given to `interleave`."""
        nodes = [node for body in self.bodies for node in body.nodes if _is_dataset(node)]
        found: set[str | None] = set()
        while nodes:
            node = nodes.pop()
            for name in (*_functions_of(node), node.op):
                if name in self._functions and name not in found:
                    found.add(name)
                    nodes += self._functions[name].nodes
        return found
