"""Writes the constructor, the equality test and the deep copy of one schema."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from ..errors import DecodeError, EncodeError, Error
from ..schema import values
from ..schema.model import Cell, Field, Schema
from .decoder import EXTENSION_READER
from .encoding import Job
from .source import Generator, Source
from .walker import write_watch


def _write_constructor(source: Source, schema: Schema) -> None:
    # Arguments never start with an underscore, so they cannot hide the other names used here.
    arguments = {field: field.attribute.lstrip("_") for field in schema.fields}
    defaults = [
        f"{name}={source.unset(field) if field.shape == 'implicit' else None}"
        for field, name in arguments.items()
    ]
    defaults += ["_unknown=b''"] + ["_extensions=None"] * bool(schema.extension_ranges)
    with source.block(f"def __init__(self, *, {', '.join(defaults)})"):
        for field, name in arguments.items():
            fresh = f"{source.unset(field)} if {name} is None else " * bool(field.container)
            source.add(f"self.{field.slot} = {fresh}{name}")
        source.add(f"self._unknown = _unknown and {source.bind(bytes, '_bytes')}(_unknown)")
        if schema.extension_ranges:
            source.add("self._extensions = {**_extensions} if _extensions else {}")
        for oneof, members in schema.oneofs.items():
            if len(members) > 1:
                source.add("_count = 0")
                for member in members:
                    source.add(f"if {arguments[member]} is not None:", "    _count += 1")
                source.add("if _count > 1:", f"    raise {source.bind(_too_many)}(self, {oneof!r})")
        if hasattr(schema.cls, "__attrs_post_init__"):
            source.add("self.__attrs_post_init__()")


def _too_many(m: Any, oneof: str) -> Error:
    given = [f.attribute for f in m.__schema__.oneofs[oneof] if getattr(m, f.slot) is not None]
    return Error(
        f"{m.__schema__.full_name}: oneof {oneof} takes one member, got {', '.join(given)}"
    )


def _write_equality(source: Source, schema: Schema) -> None:
    with source.block("def __eq__(a, b)"):
        cls, own = source.bind(schema.cls, "cls"), source.bind(schema, "schema")
        with source.block(
            f"if type(b) is not {cls} and getattr(type(b), '__schema__', None) is not {own}"
        ):
            source.add("return NotImplemented")
        for field in schema.fields:
            x, y = f"a.{field.slot}", f"b.{field.slot}"
            if field.shape == "list":
                listed = source.bind(_listed)
                source.add(f"x = {x}", f"y = {y}", "if type(x) is not list or type(y) is not list:")
                source.add(f"    x, y = {listed}(x), {listed}(y)")
                x, y = "x", "y"
            _write_comparison(source, field, x, y)
        if schema.extension_ranges:
            with source.block("if a._extensions or b._extensions"):
                source.add(f"return {source.bind(_same_extensions)}(a, b)")
        source.add("return a._unknown == b._unknown")


def _write_comparison(source: Source, field: Field, x: str, y: str) -> None:
    """Python's `==` is trusted where it agrees with ours. Sub-messages are never compared twice."""
    differ = f"{x} is not {y} and not {x} == {y}" if field.is_message else f"{x} != {y}"
    if field.kind.python is float:  # Zeros may differ in sign.
        items = {"list": x, "map": f"{x}.values()"}.get(field.shape)
        zero = f"type({x}) is {field.container} and not all({items})" if items else f"not {x}"
        differ = f"{x} is not {y} and ({differ} or {zero})"
    elif field.kind.python is bytes:  # An array compares item by item.
        source.add(
            "try:", f"    differ = bool({differ})", "except ValueError:", "    differ = True"
        )
        differ = "differ"
    if field.kind.python in (float, bytes):
        differ += f" and not {source.bind(same_value)}({source.field(field)}, {x}, {y})"
    source.add(f"if {differ}:", "    return False")


def _same_extensions(a: Any, b: Any) -> bool:
    a, b = align_extensions(a, b)
    return bool(a._unknown == b._unknown) and all(
        same_value(e, a._extensions.get(e, e.unset()), b._extensions.get(e, e.unset()))
        for e in a._extensions | b._extensions
    )


def align_extensions(a: Any, b: Any) -> tuple[Any, Any]:
    """Stand-ins for two messages, where each has decoded the extensions that the other has."""
    aligned = []
    for m, other in (a, b), (b, a):
        stand_in = m.__schema__.cls(_unknown=m._unknown, _extensions=m._extensions)
        for extension in other._extensions.keys() - m._extensions.keys():
            with suppress(DecodeError):  # Then the bytes stay unknown, and differ as such.
                EXTENSION_READER.absorb(stand_in, extension)
        aligned.append(stand_in)
    return aligned[0], aligned[1]


def _listed(value: Any) -> Any:
    try:
        return values.check_list(value)
    except EncodeError:
        return value


def comparable(field: Field, value: Any) -> Any:
    """A float or bytes as `==` sees it. A float is rounded to its field, and every NaN is alike."""
    try:
        value = values.check_scalar(field.kind, value)
    except EncodeError:
        return value
    return repr(value) if not value or value != value else value


def same_item(field: Field, a: Any, b: Any) -> bool:
    """Whether two single values of a field are equal by the rules of `==`."""
    if field.kind.python in (float, bytes):
        a, b = comparable(field, a), comparable(field, b)
    return bool(a == b)


def same_value(field: Field, a: Any, b: Any) -> bool:
    """The same for all that a field holds."""
    if (
        field.shape == "list"
        and isinstance(a := _listed(a), list)
        and isinstance(b := _listed(b), list)
    ):
        with suppress(struct.error, OverflowError):
            if field.kind.python is float and _doubles(a) == _doubles(b):
                return True
        return len(a) == len(b) and all(map(partial(same_item, field), a, b))
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(same_item(field, a[key], b[key]) for key in a)
    return same_item(field, a, b)


def _doubles(items: list[Any]) -> bytes:
    return struct.pack(f"{len(items)}d", *items)


def copy_expression(source: Source, field: Field, name: str) -> str:
    """An expression for a copy of the set value `name` that shares nothing mutable with it.

    It uses the variables `depth` and `job`, as a copier takes them.
    """
    single = not field.container
    copied = item = name if single else "item"
    if field.is_message or field.kind.python is bytes:  # Bytes may be a bytearray, or a view.
        expected = source.type(field) if field.type else "bytes"
        checked = f"{source.bind(values.check_item)}({source.field(field)}, {item})"
        copied = f"({item} if type({item}) is {expected} else {checked})"
        if field.is_message:
            copied = f"{source.link(COPIER, field.type.__schema__)}({copied}, depth, job)"
    if single:
        return copied
    checked = f"{source.bind(values.check_value)}({source.field(field)}, {name})"
    plain = f"({name} if type({name}) is {field.container} else {checked})"
    if copied == item:
        return f"{plain}.copy()"
    if field.shape == "list":
        return f"[{copied} for item in {plain}]"
    return f"{{key: {copied} for key, item in {plain}.items()}}"


def _write_copier(source: Source, schema: Schema) -> None:
    with source.block(f"def copy(m, depth, job, cls={source.bind(schema.cls, 'cls')})"):
        write_watch(source, schema, f"(job := job or {source.bind(Job)}())")
        source.add(f"c = {source.bind(object.__new__, 'new')}(cls)")
        for field in schema.fields:
            copied = copy_expression(source, field, "v")
            if copied == "v":
                source.add(f"c.{field.slot} = m.{field.slot}")
                continue
            if field.shape == "explicit":
                copied = f"None if v is None else {copied}"
            elif field.shape != "implicit":
                empty = source.unset(field)
                copied = f"{empty} if type(v) is {field.container} and not v else {copied}"
            source.add(f"v = m.{field.slot}", f"c.{field.slot} = {copied}")
        source.add("c._unknown = m._unknown and bytes(m._unknown)")
        if schema.extension_ranges:
            copy = source.bind(copy_extension)
            source.add(
                f"c._extensions = {{e: {copy}(e, v, depth, job) for e, v in m._extensions.items()}}"
            )
        source.add("return c")


def copy_extension(extension: Any, value: Any, depth: int, job: Job | None) -> Any:
    """A deep copy of an extension's value."""
    return COPIER(extension.cell)(Cell(value), depth, job).value


CONSTRUCTOR = Generator("__init__", _write_constructor)
EQUALITY = Generator("__eq__", _write_equality)
COPIER = Generator("copy", _write_copier)
