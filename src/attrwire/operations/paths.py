"""Reading, writing and clearing by a path such as `results[3].failure.msg` or `attr['T'].type`."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ..base import Message
from ..codec.encoding import at_root
from ..errors import EncodeError, Error
from ..schema.model import Field, Schema
from ..schema.names import suggest
from ..schema.values import check_item, check_scalar, check_value
from .freeze import freeze, is_frozen, require_mutable, thaw
from .merge import writable

_STEP = (
    r"""(\w+)(?:\[(-?\d{1,20}|True|False|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\])?(?:\.(?!$)|$)"""
)


class Step(NamedTuple):
    """One part of a path."""

    field: Field
    place: Any
    """A list's index or a map's key, or `None` for the whole field."""


def find_field(schema: Schema, name: str) -> Field:
    """The field with this proto name or attribute name."""
    field = schema.by_name.get(name) or next(
        (f for f in schema.fields if f.attribute == name), None
    )
    if field is None:
        raise Error(f"{schema.full_name} has no field {name!r}{suggest(name, schema.by_name)}")
    return field


def resolve_path(schema: Schema, path: str) -> list[Step]:
    """Check a path against a schema, before anything is read or changed."""
    steps: list[Step] = []
    pos = 0
    while pos < len(path) or not steps:
        found = re.compile(_STEP).match(path, pos)
        if found is None:
            raise Error(f"{path!r} is not a path: expected a field name at index {pos}")
        if steps:
            schema = _inside(steps[-1], path)
        field = find_field(schema, found[1])
        steps.append(Step(field, found[2] and _place(field, found[2], path)))
        pos = found.end()
    return steps


def _inside(step: Step, path: str) -> Schema:
    if not step.field.is_message or (step.field.container and step.place is None):
        raise Error(f"{path!r} goes through {step.field.name}, which is not a single message")
    schema: Schema = step.field.type.__schema__
    return schema


def _place(field: Field, text: str, path: str) -> Any:
    from ast import literal_eval  # It is slow to import, and few paths have an index.

    try:
        place = literal_eval(text)
        if field.key:
            return check_scalar(field.key, place)
    except (SyntaxError, ValueError) as error:
        raise Error(f"{path!r} has a bad index for {field.name}: {error}") from None
    if field.shape != "list" or type(place) is not int:
        raise Error(f"{path!r}: {field.name} cannot be indexed by {text}")
    return place


def _read(m: Message, step: Step) -> Any:
    value = getattr(m, step.field.slot)
    if step.place is None:
        return value
    if step.field.key:
        return value.get(step.place)
    if not -len(value) <= step.place < len(value):
        raise Error(f"{step.field.name} has no item {step.place}: its length is {len(value)}")
    return value[step.place]


def _write(m: Message, step: Step, value: Any) -> None:
    if step.place is None:
        setattr(m, step.field.attribute, value)
    else:
        _container(m, step.field)[step.place] = value


def _container(m: Message, field: Field) -> Any:
    container = writable(field, getattr(m, field.slot))
    setattr(m, field.slot, container)
    return container


def _read_or_default(m: Any, steps: list[Step]) -> Any:
    for step in steps:
        m = _read(m, step)
        if m is None:
            m = freeze(step.field.type()) if step.field.is_message else step.field.default
    return m


def _open_parents(m: Any, steps: list[Step]) -> Any:
    for step in steps:
        child = _read(m, step)
        if child is None or is_frozen(child):
            child = step.field.type() if child is None else thaw(child)
            _write(m, step, child)
        m = child
    return m


def get_path(m: Message, path: str) -> Any:
    """The value at a path. What is unset reads as its default, or as a frozen empty message."""
    return _read_or_default(m, resolve_path(m.__schema__, path))


def has_path(m: Message, path: str) -> bool:
    """Whether the value at a path is set."""
    return _has(m, resolve_path(m.__schema__, path))


def _has(m: Any, steps: list[Step]) -> bool:
    for field, place in steps:
        m = getattr(m, field.slot)
        if place is not None and (place in m if field.key else -len(m) <= place < len(m)):
            m = m[place]
        elif place is not None or not field.is_set(m):
            return False
    return True


def set_path(m: Message, path: str, value: Any) -> None:
    """Check a value and put it at a path, creating unset parents. On an error nothing changes."""
    require_mutable(m)
    *parents, last = steps = resolve_path(m.__schema__, path)
    try:
        value = (check_value if last.place is None else check_item)(last.field, value)
    except EncodeError as error:
        error.path = "." + path
        raise at_root(error, m) from None
    if value is None:
        clear(m, path)
        return
    _read_or_default(m, steps)  # An index that is out of range fails here, before any change.
    _write(_open_parents(m, parents), last, value)


def clear(m: Message, path: str | None = None) -> None:
    """Unset a field or a oneof, or remove an item. With no path, empty the whole message."""
    require_mutable(m)
    if path is None:
        m.__schema__.cls.__init__(m)
        return
    head, _, name = path.rpartition(".")
    parents = resolve_path(m.__schema__, head) if head and name.isidentifier() else []
    owner = _inside(parents[-1], path) if parents else m.__schema__
    if name in owner.oneofs and name not in owner.by_name:
        targets = [[*parents, Step(member, None)] for member in owner.oneofs[name]]
    else:
        targets = [resolve_path(m.__schema__, path)]
    for *parents, (field, place) in targets:
        if _has(m, [*parents, Step(field, place)]):
            parent = _open_parents(m, parents)
            if place is None:
                setattr(parent, field.slot, field.unset())
            else:
                del _container(parent, field)[place]
