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
    if is_frozen(m):
        return m
    copy = deep_copy(m)
    try:
        _seal(copy)
    except (EncodeError, RecursionError) as fault:
        raise explain(fault, m) from None
    return copy


def thaw(m: M) -> M:
    """A mutable deep copy of a message, frozen or not."""
    return deep_copy(m)


def _seal(m: Any) -> None:
    """Freeze, in place, a message that nothing else refers to."""
    schema, cls = m.__schema__, type(m)
    for field in schema.fields:
        value, shape = getattr(m, field.slot), field.shape
        untouched = (
            value is None if shape == "explicit" else shape == "implicit" and value is field.default
        )
        if not untouched:
            setattr(m, field.slot, _sealed(field, value))
    if schema.extension_ranges:
        m._extensions = FrozenDict({e: _sealed(e, value) for e, value in m._extensions.items()})
    m.__class__ = schema.derived.get(cls) or schema.derived.setdefault(cls, _frozen_class(cls))


def _sealed(field: Field, value: Any) -> Any:
    if field.is_message:  # The copy has checked these.
        for item in value.values() if field.key else value if field.shape == "list" else [value]:
            _seal(item)
    if field.shape == "list":
        return FrozenList(check_value(field, value) if value and not field.is_message else value)
    if field.shape == "map":
        return FrozenDict(value and check_value(field, value))
    return value if field.is_message else check_value(field, value)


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
