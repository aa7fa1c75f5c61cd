"""`field` and `extension`, and the rules that their arguments must keep."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import attr

from ..errors import EncodeError, SchemaError
from ..wire.tags import MAX_FIELD_NUMBER
from . import kinds
from .annotations import FieldType, Scope, read_annotation
from .model import Extension, Field
from .names import check_name, json_name_of
from .values import check_item

METADATA_KEY = "attrwire"
_IMPLEMENTATION_NUMBERS = range(19000, 20000)


class Declaration(NamedTuple):
    """The arguments of one call to `field`."""

    number: int
    oneof: str | None = None
    name: str | None = None
    json_name: str | None = None
    packed: bool | None = None
    required: bool = False
    default: Any = None
    group: bool = False
    verify_utf8: bool = True


def field(
    number: int,
    *,
    oneof: str | None = None,
    name: str | None = None,
    json_name: str | None = None,
    packed: bool | None = None,
    required: bool = False,
    default: Any = None,
    group: bool = False,
    verify_utf8: bool = True,
) -> Any:
    """Declare a field of a message. Its annotation gives its type and shape.

    Args:
        number: The field's number on the wire.
        oneof: The name of the oneof that it belongs to.
        name: The proto name, where the attribute must differ.
        json_name: The name in JSON, if it is not the proto name in camel case.
        packed: `False` writes a list of numbers with a tag before each.
        required: Encoding fails while the field is unset.
        default: What `get_path` gives while the field is unset. The attribute is then `None`.
        group: Delimit a sub-message with tags, rather than with a length.
        verify_utf8: `False` keeps bytes that are not UTF-8, through `surrogateescape`.
    """
    declaration = Declaration(
        number, oneof, name, json_name, packed, required, default, group, verify_utf8
    )
    return attr.field(init=False, metadata={METADATA_KEY: declaration})  # See `classes._publish`.


def extension(
    full_name: str,
    extendee: type,
    number: int,
    annotation: Any,
    *,
    packed: bool | None = None,
    default: Any = None,
    group: bool = False,
    verify_utf8: bool = True,
) -> Extension:
    """Declare an extension of `extendee` that holds a `T` or a `list[T]`. Options are `field`'s."""
    name = check_name(full_name, "extension", dotted=True).rpartition(".")[2]
    options: dict[str, Any] = {
        "packed": packed,
        "default": default,
        "group": group,
        "verify_utf8": verify_utf8,
    }
    target = getattr(extendee, "__schema__", None)
    try:
        if not any(number in span for span in getattr(target, "extension_ranges", ())):
            raise SchemaError(f"{number} is not in an extension range of {extendee.__qualname__}")
        assert target is not None
        check_number(number, 2**31 - 1 if target.message_set else MAX_FIELD_NUMBER)
        declared = read_annotation(annotation, Scope(None, sys._getframe(1)))
        if declared.shape == "map":
            raise SchemaError("an extension cannot be a map")
        if declared.shape == "implicit":
            declared = declared._replace(shape="explicit")
        made = Extension(attribute="value", slot="value", full_name=full_name, extendee=extendee)
        complete(made, Declaration(number, None, name, f"[{full_name}]", **options), declared)
        if target.message_set and (made.kind, made.shape) != (kinds.MESSAGE, "explicit"):
            raise SchemaError("an extension of a MessageSet must be a single message")
    except SchemaError as error:
        raise SchemaError(f"{full_name}: {error}") from None
    item: Any = made.type or made.kind.name
    made.recipe = (_restore_extension, (full_name, extendee, number, item, made.shape, options))
    return made


def _restore_extension(
    full_name: str, extendee: type, number: int, item: Any, shape: str, options: dict[str, Any]
) -> Extension:
    """Stored pickles call this by name."""
    if isinstance(item, str):
        item = kinds.annotation_of(getattr(kinds, item.upper()))
    return extension(
        full_name, extendee, number, list[item] if shape == "list" else item, **options
    )


def check_number(number: int, highest: int = MAX_FIELD_NUMBER) -> None:
    """Refuse a field number that the format does not allow."""
    if type(number) is not int or not 1 <= number <= highest:
        raise SchemaError(f"a field number must be from 1 to {highest}, not {number!r}")
    if number in _IMPLEMENTATION_NUMBERS:
        raise SchemaError(f"field number {number} is in 19000-19999, which protobuf reserves")


def as_ranges(numbers: Iterable[int | range], where: str) -> tuple[range, ...]:
    """Normalise declared numbers and ranges of numbers."""
    spans = [range(span, span + 1) if isinstance(span, int) else span for span in numbers]
    for span in spans:
        if not isinstance(span, range) or span.step != 1 or not 0 < span.start < span.stop:
            raise SchemaError(f"{where}: {span!r} is not a range of field numbers")
    spans.sort(key=lambda span: span.start)
    for before, after in pairwise(spans):
        if after.start < before.stop:
            raise SchemaError(f"{where}: {before!r} overlaps {after!r}")
    return tuple(spans)


def complete(made: Field, declaration: Declaration, declared: FieldType) -> Field:
    """Fill in a field from its declaration and its annotation, and check that the two agree."""
    made.shape, made.kind, made.type, made.key = declared
    made.number, made.oneof = declaration.number, declaration.oneof
    made.name = declaration.name or made.attribute
    made.json_name = (
        json_name_of(made.name) if declaration.json_name is None else declaration.json_name
    )
    made.required, made.verify_utf8 = declaration.required, declaration.verify_utf8
    made.has_default = declaration.default is not None
    packable = made.shape == "list" and bool(made.kind.code)
    made.packed = packable and declaration.packed is not False
    if declaration.packed and not packable:
        raise SchemaError("only a list of numbers, bools or enums can be packed")
    if declaration.group:
        if made.kind is not kinds.MESSAGE or made.shape == "map":
            raise SchemaError("only a message or a list of messages can be a group")
        made.kind = kinds.GROUP
    _check_presence(made)
    made.default = _default_of(made, declaration.default)
    return made


def _check_presence(made: Field) -> None:
    implicit = made.shape == "implicit"
    for applies, what in [
        (made.oneof is not None, "a member of a oneof"),
        (made.required, "a required field"),
        (made.has_default, "a field with a default"),
        (implicit and made.is_message, "a single message"),
        (implicit and made.kind is kinds.ENUM and made.type.__schema__.closed, "a closed enum"),
    ]:
        if applies and made.shape != "explicit":
            raise SchemaError(f"{what} must be annotated as 'T | None'")
    if made.required and made.oneof is not None:
        raise SchemaError("a member of a oneof cannot be required")


def _default_of(made: Field, declared: Any) -> Any:
    if declared is not None:
        if made.is_message:
            raise SchemaError("a message field cannot have a default")
        if made.kind is kinds.ENUM and isinstance(declared, str):
            declared = made.type.__schema__.by_name.get(declared, declared)
        try:
            return check_item(made, declared)
        except EncodeError as error:
            raise SchemaError(f"bad default: {error}") from None
    if made.kind is not kinds.ENUM:
        return made.kind.zero
    first = next(iter(made.type.__schema__.by_name.values()))
    return first if made.type.__schema__.closed else made.type(0)
