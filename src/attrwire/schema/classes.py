"""Turning a class body into a slotted attrs class with a schema."""

from __future__ import annotations

import keyword
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from types import FrameType
from typing import Any, TypeVar

import attr

from ..errors import SchemaError
from .annotations import Deferred, Scope, read_annotation
from .declare import METADATA_KEY, Declaration, check_number, complete
from .enums import Enum
from .model import Field, Schema
from .names import check_name

RESERVED_ATTRIBUTES = frozenset({"self", "to_bytes", "from_bytes", "_unknown", "_extensions"})
"""Names that a field's attribute cannot have, besides keywords and those that start with `__`."""


_DECLARED = type(attr.field())
_C = TypeVar("_C", bound=type)


def slotted(body: _C, adjust: Callable[[type, list[Any]], list[Any]] | None = None) -> _C:
    """Have attrs make the slots and the list of attributes. The methods are ours."""
    return attr.define(
        body,
        auto_attribs=True,
        kw_only=True,
        init=False,
        repr=False,
        eq=False,
        match_args=False,
        weakref_slot=False,
        getstate_setstate=False,
        field_transformer=adjust,
    )


def build_class(body: type, full_name: str, frame: FrameType, **options: Any) -> Any:
    """Make the class and its `__schema__`. `frame` is the scope of the class statement."""
    check_name(full_name, body.__qualname__, dotted=True)
    if hasattr(body, "__schema__"):
        raise SchemaError(f"{body.__qualname__}: a message cannot inherit from another message")

    refuse_stray_fields(*body.__mro__[1:])

    try:
        cls: Any = slotted(body, partial(_adjust, bool(options["extension_ranges"])))
    except attr.exceptions.UnannotatedAttributeError as error:
        raise SchemaError(
            f"{body.__qualname__}: every field needs an annotation. {error}"
        ) from None
    declared = [attribute for attribute in attr.fields(cls) if METADATA_KEY in attribute.metadata]
    _publish(declared)
    slots = _hook_oneofs(cls, declared)
    needs_names = not all(isinstance(attribute.type, Deferred) for attribute in declared)
    scope = Scope(cls, frame if needs_names else None)
    cls.__schema__ = Schema(
        cls, full_name, partial(_resolve, cls, declared, slots, scope), **options
    )
    _check_unique(cls.__schema__, declared)
    for nested in vars(cls).values():
        if isinstance(nested, type) and issubclass(nested, Enum):
            _adopt(nested, cls)
    return cls


def _adjust(extendable: bool, body: type, attributes: list[Any]) -> list[Any]:
    """Check the attributes that attrs has found, and add one for extensions."""
    for attribute in attributes:
        if not (attribute.inherited and attribute.name == "_unknown"):
            _check_attribute(body, attribute)
    unknown, *own = attributes
    if len({attribute.name.lstrip("_") for attribute in own}) < len(own):
        raise SchemaError(f"{body.__qualname__}: two attributes differ only in leading underscores")
    if extendable:
        name = "_extensions"
        empty: Any = attr.Factory(dict)
        own.append(unknown.evolve(name=name, alias=name, default=empty, inherited=False))
    return [unknown, *own]


def refuse_stray_fields(*classes: type) -> None:
    """Refuse a `field` in a class that `@message` will not see, whose value would be lost."""
    for cls in classes:
        for name, value in vars(cls).items():
            if type(value) is _DECLARED:
                reason = "a field must be in the body of a message, and cannot be inherited"
                raise SchemaError(f"{cls.__qualname__}.{name}: {reason}")


def _publish(declared: list[Any]) -> None:
    """Show each field to `attrs.evolve` and the like as the optional argument that it is.

    Until now it has said otherwise, or attrs would have spent half of the time that a class takes
    on compiling a constructor that is never called.
    """
    for attribute in declared:
        unset = partial(_unset_value, attribute.metadata[METADATA_KEY].number)
        object.__setattr__(attribute, "init", True)
        object.__setattr__(attribute, "default", attr.Factory(unset, takes_self=True))


def _unset_value(number: int, message: Any) -> Any:
    return message.__schema__.by_number[number].unset()


def _adopt(nested: type[Enum], cls: Any) -> None:
    """Name an enum after the message in whose body it is declared."""
    if not nested.__schema__.named and nested.__qualname__.startswith(cls.__qualname__ + "."):
        nested.__schema__.full_name = f"{cls.__schema__.full_name}.{nested.__name__}"
        nested.__schema__.named = True


def _check_attribute(body: type, attribute: Any) -> None:
    where = f"{body.__qualname__}.{attribute.name}"
    declaration: Declaration | None = attribute.metadata.get(METADATA_KEY)
    if declaration is None:
        raise SchemaError(f"{where}: assign field(number), or annotate it as a ClassVar")
    argument = attribute.name.lstrip("_")  # What attrs calls it in the constructor.
    if (
        RESERVED_ATTRIBUTES & {attribute.name, argument}
        or attribute.name.startswith("__")
        or keyword.iskeyword(argument)
        or not argument.isidentifier()
    ):
        raise SchemaError(f"{where}: choose another attribute, and give this name as name=")
    check_name(attribute.name if declaration.name is None else declaration.name, where)
    if declaration.oneof is not None:
        check_name(declaration.oneof, where)
    try:
        check_number(declaration.number)
    except SchemaError as error:
        raise SchemaError(f"{where}: {error}") from None


def _check_unique(schema: Schema, declared: list[Any]) -> None:
    owners: dict[int | str, str] = dict.fromkeys(schema.reserved_names, "reserved")
    for attribute in declared:
        where = f"{schema.cls.__qualname__}.{attribute.name}"
        declaration: Declaration = attribute.metadata[METADATA_KEY]
        if any(declaration.number in span for span in schema.reserved_ranges):
            owners[declaration.number] = "reserved"
        if any(declaration.number in span for span in schema.extension_ranges):
            owners[declaration.number] = "in an extension range"
        claims = {"number": declaration.number, "name": declaration.name or attribute.name}
        for what, claim in claims.items():
            if claim in owners:
                raise SchemaError(f"{where}: the field {what} {claim!r} is {owners[claim]}")
            owners[claim] = f"already used by {attribute.name}"


def _resolve(
    cls: type, declared: list[Any], slots: dict[str, str], scope: Scope
) -> Iterator[Field]:
    for attribute in declared:
        made = Field(attribute=attribute.name, slot=slots.get(attribute.name, attribute.name))
        try:
            declared_type = read_annotation(attribute.type, scope)
            yield complete(made, attribute.metadata[METADATA_KEY], declared_type)
        except SchemaError as error:
            raise SchemaError(f"{cls.__qualname__}.{attribute.name}: {error}") from error.__cause__


def _hook_oneofs(cls: Any, declared: list[Any]) -> dict[str, str]:
    """Put a property in front of each oneof member that has siblings, and return the real slots.

    A slot's descriptor works under any name, so generated code keeps its plain loads and stores.
    """
    oneofs: dict[str, dict[str, str]] = {}
    for attribute in declared:
        if (oneof := attribute.metadata[METADATA_KEY].oneof) is not None:
            oneofs.setdefault(oneof, {})[attribute.name] = f"__oneof_{attribute.name}"
    slots: dict[str, str] = {}
    for members in oneofs.values():
        if len(members) > 1:
            slots |= members
            for name, slot in members.items():
                setattr(cls, slot, vars(cls)[name])
                setattr(cls, name, property(attrgetter(slot), _member_setter(slot, members)))
    # For tools that copy a class by value, such as cloudpickle, and leave out the slots.
    cls.__slots__ = tuple(slots.get(name, name) for name in cls.__slots__)
    return slots


def _member_setter(slot: str, members: dict[str, str]) -> Callable[[Any, Any], None]:
    def set_member(message: Any, value: Any) -> None:
        if value is not None:
            for sibling in members.values():
                setattr(message, sibling, None)
        setattr(message, slot, value)

    return set_member
