"""The files that a schema can import without having them, and the classes that declare them."""

from __future__ import annotations

from functools import cache
from types import ModuleType
from typing import Any

from ..registry import Registry
from ..schema.model import Extension
from ..wellknown import catalog
from . import descriptor
from .defaults import kind_of
from .symbols import Symbol


def declared_in(module: ModuleType) -> list[Any]:
    """The messages, enums and extensions that a module declares."""
    return [
        member
        for member in vars(module).values()
        if isinstance(member, Extension)
        or (
            isinstance(member, type)
            and hasattr(member, "__schema__")
            and member.__module__ == module.__name__
        )
    ]


def builtin_file(name: str) -> list[Any] | None:
    """The top-level declarations of a built-in file."""
    if name == "google/protobuf/descriptor.proto":
        return declared_in(descriptor)
    for language in "cpp", "java", "go":
        if name == f"google/protobuf/{language}_features.proto":
            from . import language_features  # Few schemas need these.

            extension = getattr(language_features, language)
            return [extension.type, extension]
    return catalog.FILES.get(name)


@cache
def builtin_classes() -> dict[type, str]:
    """The file of each top-level class that is used in place of a schema's own copy."""
    names = [*catalog.FILES, "google/protobuf/descriptor.proto"]
    return {cls: name for name in names for cls in builtin_file(name) or ()}


@cache
def _registry() -> Registry:
    return Registry(*builtin_classes())


def builtin_class(symbol: Symbol) -> Any:
    """Our class for a top-level type, if it has all that the schema's version declares."""
    if not symbol.name.startswith("google.protobuf.") or not _covers(symbol):
        return None
    return _registry()[symbol.name]


def _covers(symbol: Symbol) -> bool:
    schema = getattr(_registry().get(symbol.name), "__schema__", None)
    if schema is None or hasattr(schema, "fields") != (symbol.role == "message"):
        return False
    for child in symbol.children:
        ours = schema.by_name.get(child.proto.name)
        if child.role == "value":
            same = ours == child.proto.number
        elif child.role == "field":
            same = ours is not None and _is_same_field(ours, child.proto)
        else:
            same = child.role not in ("message", "enum") or child.is_map_entry or _covers(child)
        if not same:
            return False
    return True


def _is_same_field(ours: Any, theirs: Any) -> bool:
    repeated = theirs.label is descriptor.FieldDescriptorProto.Label.LABEL_REPEATED
    same_kind = ours.shape == "map" or ours.kind is kind_of(theirs.type)
    return bool(ours.number == theirs.number and bool(ours.container) == repeated and same_kind)
