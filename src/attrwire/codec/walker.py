"""What the writers of all three formats have in common: visiting each set value, checked."""

from __future__ import annotations

from abc import ABC, abstractmethod
from math import copysign
from typing import Any

from ..schema import kinds, values
from ..schema.model import Extension, Field, Schema
from . import encoding
from .source import Function, Source


class Walker(ABC):
    """Emits the body of a `(m, out, depth, job)` function that writes the message `m` to `out`.

    `job` is an `encoding.Job`. A subclass says how to write one value and one map entry.
    """

    arguments = "out, depth, job"
    """What the function takes after `m`."""

    def __init__(self, source: Source, schema: Schema) -> None:
        self.source, self.schema = source, schema
        self.add, self.block, self.bind = source.add, source.block, source.bind

    @abstractmethod
    def value(self, field: Field, name: str) -> None:
        """Write the variable `name`, whose type is checked. It may be overwritten."""

    @abstractmethod
    def entry(self, field: Field, key: Field, value: Field) -> None:
        """Write the variables `key` and `v`, whose types are checked, as an entry of a map."""

    def fields(self, write_extensions: Function) -> None:
        """Visit the fields and extension ranges in number order."""
        schema = self.schema
        write_watch(self.source, schema, "job")
        parts = schema.by_number | {span.start: span for span in schema.extension_ranges}
        for _, part in sorted(parts.items()):
            if isinstance(part, range):
                call = f"{self.bind(write_extensions)}(m, {self.arguments}, {part!r})"
                self.add("if m._extensions:", f"    {call}")
            else:
                self.field(part)

    def field(self, field: Field) -> None:
        """Load a field into `v`, and emit one `if` statement that writes it."""
        self.add(f"# {field.name} = {field.number}", f"v = m.{field.slot}")
        with self.block(f"if {self.may_be_set(field)}"):
            with self.block("try"):
                if field.shape == "map":
                    self.map(field)
                elif field.shape == "list":
                    self.add("item = None", "if type(v) is not list:")
                    self.add(f"    v = {self.bind(values.check_list)}(v)")
                    self.repeated(field)
                else:
                    self.single(field)
            with self.block(f"except {self.bind(encoding.FAULTS, 'FAULTS')} as fault"):
                place = f"{self.source.field(field)}, m, {'item' if field.container else None}"
                self.add(f"raise {self.bind(encoding.locate)}(fault, {place}) from None")

    def may_be_set(self, field: Field) -> str:
        """A quick test that lets only untouched fields go unchecked."""
        if field.container:
            return f"type(v) is not {field.container} or v"
        if field.shape == "explicit":
            return "v is not None"
        return f"v is not {self.source.zero(field)}"

    def single(self, field: Field) -> None:
        self.check(field, "v")
        if field.shape == "explicit":
            self.value(field, "v")
            return
        test = "v"
        if field.kind is kinds.FLOAT:  # Anything this small rounds to zero.
            test = f"not -{2.0**-150} <= v <= {2.0**-150}"
        if field.kind.python is float:
            test += f" or {self.bind(copysign)}(1.0, v) < 0"
        with self.block(f"if {test}"):
            self.value(field, "v")

    def repeated(self, field: Field) -> None:
        with self.block("for item in v"):
            name = "item" if field.is_message else "v"
            if name == "v":
                self.add("v = item")
            self.check(field, name)
            self.value(field, name)

    def map(self, field: Field) -> None:
        key, value = field.entry.fields
        self.add("item = None", "if type(v) is not dict or job.deterministic:")
        self.add(f"    v = job.arrange({self.source.field(key)}, v)")
        with self.block("for item, v in v.items()"):
            self.add("key = item")
            self.check(key, "key")
            self.check(value, "v")
            self.entry(field, key, value)

    def check(self, field: Field, name: str) -> None:
        with self.block(f"if {self.is_odd(field, name)}"):
            self.add(f"{name} = {self.bind(values.check_item)}({self.source.field(field)}, {name})")

    def is_odd(self, field: Field, name: str) -> str:
        """A test for a value that `check_item` must convert or refuse."""
        expected = self.source.type(field) if field.type else field.kind.python.__name__
        return f"type({name}) is not {expected}"


class PrintingWalker(Walker):
    """For the readable formats, which would print an integer of any size."""

    def is_odd(self, field: Field, name: str) -> str:
        test = super().is_odd(field, name)
        if field.kind.python is int and not field.type:
            test += f" or {name} < {field.kind.range[0]} or {name} > {field.kind.range[-1]}"
        return test


def write_watch(source: Source, schema: Schema, job: str) -> None:
    """Emit the step down to the next level, with its check for a cycle."""
    if schema.extension_ranges or any(field.is_message for field in schema.fields):
        watched = f"depth >= {encoding.WATCH_FROM} and not depth % {encoding.WATCH_EVERY}"
        source.add("depth += 1", f"if {watched}:", f"    {job}.watch(m, depth)")


def extensions_in(m: Any, span: range) -> list[Extension]:
    """The extensions that `m` holds in one range, in number order."""
    return sorted((e for e in m._extensions if e.number in span), key=lambda e: e.number)
