"""What the text and JSON formats share: source text, limits while reading, and short floats."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import attr

from ..errors import DecodeError
from ..limits import NO_STACK, TOO_BIG, TOO_DEEP, Limits
from ..registry import Registry
from ..schema.model import Extension, Field, Schema
from ..schema.values import FLOAT32, check_value
from . import encoding
from .decoding import UNNAMED_MEMBER_COST
from .source import Generator, Source

_FLOAT32_MAX = 3.4028234663852886e38


def source_text(data: str | bytes | bytearray) -> str:
    """Text from a string or from UTF-8, without its byte-order mark."""
    if isinstance(data, str):
        return data.removeprefix("\ufeff")
    try:
        return str(data, "utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode()
        raise error_at(before, len(before), "the text is not UTF-8") from None


def error_at(text: str, index: int, reason: str) -> DecodeError:
    """An error with the line and column of `text[index]`."""
    before = re.sub(r"\r\n?", "\n", text[:index])
    return DecodeError(reason, line=before.count("\n") + 1, column=len(before) - before.rfind("\n"))


def spell_float32(value: float) -> str:
    """The fewest digits that round to the same 32-bit float, as Python would write them."""
    bits = FLOAT32.pack(value)
    (value,) = FLOAT32.unpack(bits)
    # Google's JSON reader refuses a number above the largest float, even one that rounds to it.
    if not -_FLOAT32_MAX < value < _FLOAT32_MAX:
        return repr(value)
    if FLOAT32.pack(float(text := f"{value:.7g}")) != bits:
        if FLOAT32.pack(float(text := f"{value:.8g}")) != bits:
            text = f"{value:.9g}"
    elif text.lstrip("-0.")[:1] >= "8" or -1e-37 < value < 1e-37:
        # Only here are floats so far apart that seven digits can hide a shorter spelling.
        shorter = (f"{value:.{digits}g}" for digits in range(6 if abs(value) > 1e-37 else 1, 8))
        text = next(each for each in shorter if FLOAT32.pack(float(each)) == bits)
    return text if "." in text and "e" not in text else repr(float(text))


class PrintJob(encoding.Job):
    """The options of one call that writes text or JSON."""

    root: Schema
    registry: Registry | None
    limits: Limits
    """For decoding the contents of each `Any`."""

    _held: dict[int, int] | None = None
    """The size of each enclosing `Any`, by level. Each holds its own copy of what is inside it."""

    def unpack(self, packed: Any, cls: Any, depth: int) -> Any:
        """Decode the contents of an `Any` that is `depth` levels down, as the next level."""
        if depth + 1 >= encoding.WATCH_FROM and not (depth + 1) % encoding.WATCH_EVERY:
            self.watch(packed, depth + 1)
        data = check_value(packed.__schema__.by_name["value"], packed.value)
        above = {level: size for level, size in (self._held or {}).items() if level < depth}
        self._held = above | {depth: len(data)}
        # The outermost is the input. Each level above holds its bytes, and the text made of them.
        budget = self.limits.admit(max(self._held.values())) + len(data)
        memory = budget - 2 * sum(above.values())
        limits = Limits(self.limits.max_depth - depth - 1, self.limits.max_size, memory)
        return cls.from_bytes(data, registry=self.registry, limits=limits)


def _write_blank(source: Source, schema: Schema) -> None:
    with source.block("def blank()"):
        source.instantiate(schema)
        source.add("return m")


_BLANK = Generator("blank", _write_blank)


class Reader:
    """The options of one call that reads text or JSON, and what is left of its limits."""

    memory: int

    def __init__(
        self, root: Schema, registry: Registry | None, ignore_unknown: bool, limits: Limits
    ) -> None:
        self.root = root
        self.registry, self.ignore_unknown, self.limits = registry, ignore_unknown, limits

    def admit(self, data: str | bytes | bytearray) -> str:
        """Check the size of the input, and return it as text."""
        self.memory = self.limits.admit(len(data))
        self.spend(0)
        return source_text(data)

    def spend(self, size: int) -> None:
        self.memory -= size
        if self.memory < 0:
            raise DecodeError(TOO_BIG)

    def new(self, schema: Schema, depth: int) -> Any:
        """An empty message, where `depth` more levels are allowed below it."""
        if depth < 0:
            raise DecodeError(TOO_DEEP)
        self.spend(schema.empty_size)
        return _BLANK(schema)()

    def member(self, field: Field, number: int) -> Any:
        """An enum's value for a number, which is a new object if the number has no name."""
        if number not in field.type.__schema__.by_number:
            self.spend(UNNAMED_MEMBER_COST)
        return field.type(number)

    def extension(self, schema: Schema, name: str) -> Extension | None:
        """The registered extension of `schema` with this name, or with this MessageSet type."""
        if self.registry is None or not schema.extension_ranges:
            return None
        found = self.registry.get(name)
        if schema.message_set and isinstance(found, type):
            found = self.registry.get(f"{name}.message_set_extension")
        extends = isinstance(found, Extension) and found.extendee.__schema__.full_name
        return found if extends == schema.full_name else None


def read_root(cls: Any, read: Callable[[Any], Any], data: Any) -> Any:
    """Run a whole read: finish the path of any error, and give the result the class asked for."""
    try:
        m = read(data)
    except DecodeError as error:
        raise error.within(cls.__schema__.full_name) from None
    except RecursionError:
        raise DecodeError(NO_STACK, path=cls.__schema__.full_name) from None
    return m if type(m) is cls else cls(**_arguments(m))


def _arguments(m: Any) -> dict[str, Any]:
    return {str(attribute.alias): getattr(m, attribute.name) for attribute in attr.fields(type(m))}
