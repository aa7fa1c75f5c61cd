"""Reading a field's shape and kind from its annotation.

`typing.get_type_hints` cannot do this job: it fails on classes local to a function, and it
resolves `bytes: bytes` to the class's own slot.
"""

from __future__ import annotations

import typing
from collections.abc import Callable, Mapping
from functools import cached_property
from types import FrameType, ModuleType, NoneType, UnionType
from typing import Annotated, Any, ForwardRef, NamedTuple

from ..errors import SchemaError
from . import kinds
from .enums import Enum
from .kinds import Kind
from .model import Shape

_IS_FUNCTION = 1
"""`inspect.CO_OPTIMIZED`. Importing that module would take a tenth of our start-up."""


class Deferred:
    """An annotation computed on first use, for classes that are built at run time."""

    def __init__(self, compute: Callable[[], Any]) -> None:
        self.compute = compute


class Scope:
    """The names that a class's annotations can see, looked up as late as possible."""

    def __init__(self, cls: type | None, frame: FrameType | None) -> None:
        self._cls = cls
        self._globals = frame.f_globals if frame else {}
        self._evaluated: dict[str, Any] = {}
        self._bodies: list[Mapping[str, Any]] = []
        """Those of enclosing classes, from the innermost."""
        # A frame keeps all its callers alive, so only that of a function, which may yet define a
        # name, is held.
        while frame and not frame.f_code.co_flags & _IS_FUNCTION:
            if frame.f_locals is not frame.f_globals:
                self._bodies.append(frame.f_locals)
            frame = None if frame.f_code.co_name == "<module>" else frame.f_back
        self._function = frame

    def evaluate(self, annotation: Any) -> Any:
        """Turn a string or a forward reference into what it names."""
        if isinstance(annotation, Deferred):
            return annotation.compute()
        try:
            for _ in "postponed", "and quoted too":
                if isinstance(annotation, (str, ForwardRef)):
                    annotation = self._evaluate_once(annotation)
        except (NameError, AttributeError, TypeError, SyntaxError) as error:
            vars(self).pop("_names", None)  # The name may be defined by the next attempt.
            raise SchemaError(f"cannot resolve the annotation: {error}") from error
        return getattr(annotation, "__value__", annotation)  # What a `type` statement names.

    def _evaluate_once(self, annotation: Any) -> Any:
        if hasattr(annotation, "evaluate"):  # Python 3.14 keeps parts of it as objects.
            return annotation.evaluate(globals=self._globals, locals=self._names)
        text = getattr(annotation, "__forward_arg__", annotation)
        if text not in self._evaluated:
            self._evaluated[text] = eval(text, self._globals, self._names)
        return self._evaluated[text]

    @cached_property
    def _names(self) -> dict[str, Any]:
        spaces = [*self._bodies, self._function.f_locals if self._function else {}]
        if self._cls is not None:
            spaces[:0] = [dict(vars(self._cls)), {self._cls.__name__: self._cls}]
        return {name: value for space in reversed(spaces) for name, value in _types_in(space)}


def _types_in(space: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Leave out fields and variables, so that one named `bytes` or `list` hides no type."""
    return [
        (name, value)
        for name, value in space.items()
        if isinstance(value, (type, ModuleType))
        or typing.get_origin(value)
        or type(value).__name__ == "TypeAliasType"
    ]


class FieldType(NamedTuple):
    """What an annotation says."""

    shape: Shape
    kind: Kind
    cls: Any
    key: Kind | None = None


def read_annotation(annotation: Any, scope: Scope) -> FieldType:
    """Interpret `T`, `T | None`, `list[T]` or `dict[K, T]`."""
    annotation = scope.evaluate(annotation)
    origin, args = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is list and len(args) == 1:
        return FieldType("list", *_read_item(args[0], scope))
    if origin is dict and len(args) == 2:
        key, _ = _read_item(args[0], scope)
        if key.python not in (int, bool, str) or key is kinds.ENUM:
            raise SchemaError(f"a map's key must be an integer, bool or string, not {key.name}")
        return FieldType("map", *_read_item(args[1], scope), key)
    if origin in (typing.Union, UnionType) and len(args) == 2 and NoneType in args:
        return FieldType("explicit", *_read_item(args[args[0] is NoneType], scope))
    return FieldType("implicit", *_read_item(annotation, scope))


def _read_item(annotation: Any, scope: Scope) -> tuple[Kind, Any]:
    annotation = scope.evaluate(annotation)
    if typing.get_origin(annotation) is Annotated:
        inner, *notes = typing.get_args(annotation)
        declared = [note for note in notes if isinstance(note, Kind)]
        return (declared[-1], None) if declared else _read_item(inner, scope)
    if isinstance(annotation, type):
        if annotation in kinds.PLAIN:
            return kinds.PLAIN[annotation], None
        if hasattr(annotation, "__schema__"):
            kind = kinds.ENUM if issubclass(annotation, Enum) else kinds.MESSAGE
            return kind, annotation.__schema__.cls
    raise SchemaError(f"{annotation!r} is not a scalar type, an attrwire enum or a message")
