"""Deeply immutable, hashable copies of messages, and the way back."""

from __future__ import annotations

from typing import Any, NoReturn

from attr.exceptions import FrozenInstanceError

from ..base import M, Message, deep_copy, explain
from ..codec.methods import comparable
from ..errors import EncodeError
from ..schema.model import Field
from ..schema.values import check_value


def _refuse(*_: object, **__: object) -> NoReturn:
    raise TypeError("this belongs to a frozen message: thaw the message to change it")


class FrozenList(list[Any]):
    """A list that cannot change. It still equals a list of the same items."""

    __slots__ = ()
    append = extend = insert = remove = pop = clear = sort = reverse = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


class FrozenDict(dict[Any, Any]):
    """A dict that cannot change."""

    __slots__ = ()
    update = setdefault = pop = popitem = clear = _refuse
    __setitem__ = __delitem__ = __ior__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def is_frozen(m: Message) -> bool:
    """Whether `m` came from `freeze`."""
    return type(m) is not m.__thawed__


def require_mutable(m: Message) -> None:
    """Raise what assigning to a frozen message raises."""
    if is_frozen(m):
        raise FrozenInstanceError


def freeze(m: M) -> M:
    """An equal copy that is deeply immutable and hashable. Its values are checked as they go in."""
    try:
        frozen: M = _freeze(m)
    except (EncodeError, RecursionError) as fault:
        raise explain(fault, m) from None
    return frozen


def thaw(m: M) -> M:
    """A mutable deep copy of a message, frozen or not."""
    return deep_copy(m)


def _freeze(m: Any) -> Any:
    cls = type(m)
    if cls is not m.__thawed__:
        return m
    copy = object.__new__(cls)
    for field in m.__schema__.fields:
        value = getattr(m, field.slot)
        untouched = value is (field.default if field.shape == "implicit" else None)
        setattr(
            copy, field.slot, value if untouched and not field.container else _seal(field, value)
        )
    copy._unknown = bytes(m._unknown)
    if m.__schema__.extension_ranges:
        copy._extensions = FrozenDict({e: _seal(e, value) for e, value in m._extensions.items()})
    derived = m.__schema__.derived
    copy.__class__ = derived.get(cls) or derived.setdefault(cls, _frozen_class(cls))
    return copy


def _seal(field: Field, value: Any) -> Any:
    value = check_value(field, value)
    if field.shape == "list":
        return FrozenList(map(_freeze, value) if field.is_message else value)
    if field.shape == "map":
        return FrozenDict({k: _freeze(v) for k, v in value.items()} if field.is_message else value)
    return _freeze(value) if field.is_message else value


def _frozen_class(cls: Any) -> Any:
    """A subclass with the same layout, which an instance can become once it is filled in."""

    def refuse(*_: object) -> NoReturn:
        raise FrozenInstanceError

    namespace = {
        "__slots__": (),
        "__module__": cls.__module__,
        "__qualname__": cls.__qualname__,
        "__thawed__": cls,
        "__new__": lambda _, /, **values: freeze(cls(**values)),  # For `attrs.evolve`.
        "__init__": lambda self, /, **values: None,
        "__decode__": lambda *args: freeze(cls.__decode__(*args)),
        "__setattr__": refuse,
        "__delattr__": refuse,
        "__hash__": _hash,
        "__copy__": lambda self: self,
        "__deepcopy__": lambda self, memo: self,
        "__reduce__": lambda self: (freeze, (thaw(self),)),
    }
    return type(cls)(cls.__name__, (cls,), namespace)


def _hash(m: Any) -> int:
    # An extension may be equal to another message's unknown bytes, so both are left out there.
    parts: list[Any] = [] if m.__schema__.extension_ranges else [m._unknown]
    for field in m.__schema__.fields:
        value = getattr(m, field.slot)
        if value is not None and (field.container or field.kind.python is float):
            items = (
                value.values() if field.shape == "map" else value if field.container else [value]
            )
            if field.kind.python is float:
                items = [comparable(field, item) for item in items]
            value = (
                frozenset(zip(value, items, strict=True)) if field.shape == "map" else tuple(items)
            )
        parts.append(value)
    return hash(tuple(parts))
