"""What the text and JSON formats share: source text, limits while reading, and short floats."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, TypeVar

import attrs

from ..errors import DecodeError
from ..limits import NO_STACK, TOO_BIG, TOO_DEEP, Limits
from ..registry import Registry
from ..schema.model import Extension, Schema
from ..schema.values import check_value, round_to_float32
from . import encoding

_T = TypeVar("_T")
_FLOAT32_MAX = 3.4028234663852886e38
_VALUE_COST = 130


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


def shortest_float32(value: float) -> float:
    """The double with the fewest digits that rounds to the same 32-bit float."""
    value = round_to_float32(value)
    for digits in (".6g", ".7g", ".8g", ".9g"):
        short = float(format(value, digits))
        # Google's JSON reader refuses a number above the largest float, even one that rounds to it.
        if -_FLOAT32_MAX <= short <= _FLOAT32_MAX and round_to_float32(short) == value:
            return short
    return value


class PrintJob(encoding.Job):
    """The options of one call that writes text or JSON."""

    root: Schema
    registry: Registry | None
    limits: Limits
    """For decoding the contents of each `Any`."""

    def unpack(self, packed: Any, cls: Any, depth: int) -> Any:
        """Decode the contents of an `Any` that is `depth` levels down, as the next level."""
        if depth >= encoding.UNWATCHED_DEPTH:
            self.watch(packed, depth + 1)
        data = check_value(packed.__schema__.by_name["value"], packed.value)
        limits = self.limits._replace(max_depth=self.limits.max_depth - depth - 1)
        return cls.from_bytes(data, registry=self.registry, limits=limits)


class Reader:
    """The options of one call that reads text or JSON, and what is left of its limits."""

    def __init__(
        self, root: Schema, registry: Registry | None, ignore_unknown: bool, limits: Limits
    ) -> None:
        self.root = root
        self.registry, self.ignore_unknown, self.limits = registry, ignore_unknown, limits
        self.memory = limits.admit(0)

    def admit(self, data: str | bytes | bytearray, separators: str) -> str:
        """Check the size of the input, and that its pieces will fit in memory once it is split."""
        self.memory = self.limits.admit(len(data))
        text = source_text(data)
        if self.limits.max_memory is not None:
            self.spend(_VALUE_COST * sum(map(text.count, separators)))
        return text

    def spend(self, size: int) -> None:
        self.memory -= size
        if self.memory < 0:
            raise DecodeError(TOO_BIG)

    def new(self, schema: Schema, depth: int) -> Any:
        """An empty message, where `depth` more levels are allowed below it."""
        if depth < 0:
            raise DecodeError(TOO_DEEP)
        self.memory -= schema.empty_size
        if self.memory < 0:
            raise DecodeError(TOO_BIG)
        return schema.cls()

    def extension(self, schema: Schema, name: str) -> Extension | None:
        """The registered extension of `schema` with this name, or with this MessageSet type."""
        if self.registry is None or not schema.extension_ranges:
            return None
        found = self.registry.get(name)
        if schema.message_set and isinstance(found, type):
            found = self.registry.get(f"{name}.message_set_extension")
        extends = isinstance(found, Extension) and found.extendee.__schema__.full_name
        return found if extends == schema.full_name else None


def read_root(cls: Any, read: Callable[[], _T]) -> _T:
    """Run a whole read: finish the path of any error, and give the result the class asked for."""
    try:
        m: Any = read()
    except DecodeError as error:
        raise error.within(cls.__schema__.full_name) from None
    except RecursionError:
        raise DecodeError(NO_STACK, path=cls.__schema__.full_name) from None
    result: _T = m if type(m) is cls else cls(**_arguments(m))
    return result


def _arguments(m: Any) -> dict[str, Any]:
    return {str(attribute.alias): getattr(m, attribute.name) for attribute in attrs.fields(type(m))}
