"""Look-up of messages, enums and extensions by their full proto names."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from .errors import SchemaError
from .schema.model import Extension


class Registry(Mapping[str, Any]):
    """A mapping from full names to message classes, enums and extensions.

    It holds what it is given, with all that is declared in the bodies of those classes. Another
    registry among the arguments contributes the names that it holds at that moment.
    """

    def __init__(self, *members: type | Extension | Registry) -> None:
        self._loaders: dict[str, Callable[[], Any]] = {}
        self._extension_names: dict[tuple[str, int], str] = {}
        for member in members:
            self.add(member)

    def add(self, member: type | Extension | Registry) -> None:
        """Add a member. Names already held win over those of a registry, but clash with a class."""
        if isinstance(member, Registry):
            self._loaders = member._loaders | self._loaders
            self._extension_names = member._extension_names | self._extension_names
        elif isinstance(member, Extension):
            extends = (member.extendee.__schema__.full_name, member.number)
            self._add_one(member.full_name, member, extends)
        elif isinstance(member, type) and hasattr(member, "__schema__"):
            self._add_one(member.__schema__.full_name, member, None)
            for nested in vars(member).values():
                if isinstance(nested, Extension) or _is_nested(nested, member):
                    self.add(nested)
        else:
            raise TypeError(f"expected a message class, an enum or an extension, got {member!r}")

    def _add_one(self, name: str, member: object, extends: tuple[str, int] | None) -> None:
        if name in self and self[name] != member:
            raise SchemaError(f"the registry already holds a different {name}")
        self.defer(name, lambda: member, extends=extends)

    def defer(
        self, name: str, load: Callable[[], Any], *, extends: tuple[str, int] | None = None
    ) -> None:
        """Promise a member. Each look-up calls `load`, which must always give the same object.

        For an extension, `extends` is the full name of the extended message and the field number.
        """
        if extends is not None and self._extension_names.setdefault(extends, name) != name:
            other = self._extension_names[extends]
            raise SchemaError(f"{name} and {other} both extend {extends[0]} at {extends[1]}")
        self._loaders[name] = load

    def find_extension(self, extendee: str, number: int) -> Extension | None:
        """The extension at a field number of the message with that full name."""
        name = self._extension_names.get((extendee, number))
        return None if name is None else self[name]

    def __getitem__(self, name: str) -> Any:
        return self._loaders[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._loaders

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaders)

    def __len__(self) -> int:
        return len(self._loaders)

    def __repr__(self) -> str:
        return f"<Registry of {len(self)} names>"


def _is_nested(candidate: object, outer: type) -> bool:
    return (
        isinstance(candidate, type)
        and hasattr(candidate, "__schema__")
        and candidate.__qualname__.startswith(outer.__qualname__ + ".")
    )
