"""Building message classes from linked symbols, each when it is first looked up."""

from __future__ import annotations

import copyreg
import threading
import types
from collections.abc import Iterable
from enum import EnumMeta
from functools import partial
from typing import Any

from ..base import Message, message
from ..registry import Registry
from ..schema.annotations import Deferred
from ..schema.declare import extension, field
from ..schema.enums import ClosedEnum, Enum
from ..schema.kinds import Kind, annotation_of
from .builtin import builtin_class
from .declarations import FieldPlan, is_closed, nested_types, plan_field, plan_message
from .naming import attribute_names, member_names, python_names
from .symbols import Pool, Symbol


class _LoadedMessageType(type):
    """The metaclass of built messages. It lets `pickle` store the class with its schema."""


class _LoadedEnumType(EnumMeta):
    """The same for built enums."""


def _reduce_class(cls: Any) -> Any:
    builder: Builder | None = vars(cls).get("__builder__")
    if builder is None:  # A subclass that someone declared, which is found by name as usual.
        return cls.__qualname__
    restore, arguments = builder.recipe
    return restore, (cls.__schema__.full_name, *arguments)


copyreg.pickle(_LoadedMessageType, _reduce_class)
copyreg.pickle(_LoadedEnumType, _reduce_class)


def existing_class(symbol: Symbol, reuse: Registry) -> Any:
    """The class that is already declared for a type, if there is one."""
    if symbol.name in reuse:
        return reuse[symbol.name]
    outer = symbol.parent
    assert outer is not None
    if outer.role == "package":
        return builtin_class(symbol)
    found = existing_class(outer, reuse)
    return found and Registry(found).get(symbol.name)


class Builder:
    """The classes and extensions of one pool."""

    recipe: tuple[Any, tuple[Any, ...]]
    """A function that gives a class again, and what it takes after the class's full name."""

    def __init__(self, pool: Pool, reuse: Iterable[Any] = ()) -> None:
        self.pool = pool
        self._reuse = Registry(*reuse)
        self._built: dict[str, Any] = {}
        self._lock = threading.RLock()

    def registry(self) -> Registry:
        """A registry of all that the pool declares. Nothing is built yet."""
        registry, extended = Registry(), set()
        for symbol in self.pool.symbols.values():
            if symbol.role == "extension":
                # protoc lets different files claim one number. Decoding then uses the first.
                claim = (symbol.proto.extendee[1:], symbol.proto.number)
                extends = None if claim in extended else claim
                extended.add(claim)
                registry.defer(symbol.name, partial(self.build, symbol.name), extends=extends)
            elif symbol.role in ("message", "enum") and not symbol.is_map_entry:
                registry.defer(symbol.name, partial(self.build, symbol.name))
        return registry

    def build(self, name: str) -> Any:
        """The class or extension with this full name."""
        if name not in self._built:
            with self._lock:
                if name not in self._built:
                    self._built[name] = self._make(self.pool.symbols[name])
        return self._built[name]

    def _make(self, symbol: Symbol) -> Any:
        if symbol.role == "extension":
            plan = plan_field(self.pool, symbol)
            extendee = self.build(symbol.proto.extendee[1:])
            number = symbol.proto.number
            return extension(symbol.name, extendee, number, self._annotation(plan), **plan.options)
        if (existing := existing_class(symbol, self._reuse)) is not None:
            return existing
        cls = self._enum(symbol) if symbol.role == "enum" else self._message(symbol)
        cls.__builder__ = self
        return cls

    def _class(self, symbol: Symbol, base: type, body: dict[str, Any], **keywords: Any) -> Any:
        qualname = symbol.name.removeprefix(symbol.file.root.name + ".")
        body = {"__module__": __package__, "__qualname__": qualname} | body

        def fill(namespace: dict[str, Any]) -> None:
            for name, value in body.items():  # An enum's namespace watches each assignment.
                namespace[name] = value

        name = python_names([symbol.proto.name])[symbol.proto.name]
        return types.new_class(name, (base,), keywords, fill)

    def _enum(self, symbol: Symbol) -> Any:
        names = member_names(symbol.proto)
        return self._class(
            symbol,
            ClosedEnum if is_closed(symbol) else Enum,
            {names[value.name]: value.number or 0 for value in symbol.proto.value},
            metaclass=_LoadedEnumType,
            name=symbol.name,
            proto_names={ours: theirs for theirs, ours in names.items()},
        )

    def _message(self, symbol: Symbol) -> Any:
        names = attribute_names(symbol.proto)
        body = {
            names[nested.proto.name]: self.build(nested.name) for nested in nested_types(symbol)
        }
        annotations = body["__annotations__"] = {}
        for child in symbol.declared("field"):
            attribute = names[child.proto.name]
            plan = plan_field(self.pool, child, attribute)
            annotations[attribute] = Deferred(partial(self._annotation, plan))
            body[attribute] = field(child.proto.number, **plan.options)
        declare = message(symbol.name, **plan_message(symbol))
        return declare(self._class(symbol, Message, body, metaclass=_LoadedMessageType))

    def _annotation(self, plan: FieldPlan) -> Any:
        item = (
            annotation_of(plan.item) if isinstance(plan.item, Kind) else self.build(plan.item.name)
        )
        if plan.key is not None:
            return types.GenericAlias(dict, (annotation_of(plan.key), item))
        if plan.shape == "list":
            return types.GenericAlias(list, item)
        return item | None if plan.shape == "explicit" else item
