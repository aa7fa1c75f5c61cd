"""Every name that a set of files declares, and protobuf's rules for finding one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

from ..errors import SchemaError
from ..schema.names import suggest
from .descriptor import Edition, FeatureSet, FileDescriptorProto
from .source import Source

Role = Literal[
    "package", "message", "enum", "value", "field", "extension", "oneof", "service", "method"
]
_CHILDREN: dict[str, list[tuple[str, Role]]] = {
    "package": [
        ("enum_type", "enum"),
        ("message_type", "message"),
        ("extension", "extension"),
        ("service", "service"),
    ],
    "message": [
        ("oneof_decl", "oneof"),
        ("enum_type", "enum"),
        ("nested_type", "message"),
        ("field", "field"),
        ("extension", "extension"),
    ],
    "enum": [("value", "value")],
    "service": [("method", "method")],
}
_LONGEST_PACKAGE = 511
Visibility = FeatureSet.VisibilityFeature.DefaultSymbolVisibility

_PROTO2 = {
    "field_presence": FeatureSet.FieldPresence.EXPLICIT,
    "enum_type": FeatureSet.EnumType.CLOSED,
    "repeated_field_encoding": FeatureSet.RepeatedFieldEncoding.EXPANDED,
    "utf8_validation": FeatureSet.Utf8Validation.NONE,
    "message_encoding": FeatureSet.MessageEncoding.LENGTH_PREFIXED,
    "json_format": FeatureSet.JsonFormat.LEGACY_BEST_EFFORT,
    "enforce_naming_style": FeatureSet.EnforceNamingStyle.STYLE_LEGACY,
    "default_symbol_visibility": Visibility.EXPORT_ALL,
}
_2023 = _PROTO2 | {
    "enum_type": FeatureSet.EnumType.OPEN,
    "repeated_field_encoding": FeatureSet.RepeatedFieldEncoding.PACKED,
    "utf8_validation": FeatureSet.Utf8Validation.VERIFY,
    "json_format": FeatureSet.JsonFormat.ALLOW,
}
_PROTO3 = _2023 | {"field_presence": FeatureSet.FieldPresence.IMPLICIT}
_2024 = _2023 | {
    "enforce_naming_style": FeatureSet.EnforceNamingStyle.STYLE2024,
    "default_symbol_visibility": Visibility.EXPORT_TOP_LEVEL,
}
_DEFAULT_FEATURES = {
    ("proto2", None): _PROTO2,
    ("proto3", None): _PROTO3,
    ("editions", Edition.EDITION_2023): _2023,
    ("editions", Edition.EDITION_2024): _2024,
    ("editions", Edition.EDITION_UNSTABLE): _2024,  # The conformance suite has a file in it.
}


class File:
    """One file of a pool."""

    def __init__(self, proto: FileDescriptorProto, source: Source | None) -> None:
        self.proto, self.source = proto, source
        self.name = proto.name or ""
        self.syntax = proto.syntax or "proto2"
        self.root = Symbol("package", proto.package or "", proto, self, None)
        self.symbols: list[Symbol] = []
        """All that it declares, parents first."""
        self.visible = {self}
        """The files whose types it may use."""
        self.exported = {self}
        """Those that importing it makes visible."""
        self.for_options: set[File] = set()

    def error(self, reason: str, element: object, part: str = "name") -> SchemaError:
        """An error with the position of a part of an element, if the file came from source."""
        if self.source is not None:
            return self.source.error(reason, element, part)
        name = getattr(element, "name", None) if element is not self.proto else None
        return SchemaError(f"{self.name!r}: {f'in {name!r}: ' if name else ''}{reason}")


class Symbol:
    """One declaration, with its descriptor as `proto`."""

    __slots__ = ("_features", "children", "file", "name", "parent", "proto", "role")

    def __init__(
        self, role: Role, name: str, proto: Any, file: File, parent: Symbol | None
    ) -> None:
        self.role, self.name, self.proto, self.file, self.parent = role, name, proto, file, parent
        self.children: tuple[Symbol, ...] = ()
        self._features: dict[str, Any] | None = None

    def error(self, reason: str, part: str = "name") -> SchemaError:
        return self.file.error(reason, self.proto, part)

    def declared(self, role: Role) -> list[Symbol]:
        """Its children of one role."""
        return [child for child in self.children if child.role == role]

    def option(self, name: str) -> Any:
        """A built-in option, or `None`."""
        return getattr(self.proto.options, name, None)

    @property
    def is_map_entry(self) -> bool:
        return bool(self.option("map_entry"))

    @property
    def features(self) -> dict[str, Any]:
        """Its resolved features, by name. Read them only once its options are interpreted."""
        if self._features is None:
            if self.parent is None:
                features = _DEFAULT_FEATURES[self.file.syntax, self.proto.edition]
            else:
                features = self.parent.features
            if (own := self.option("features")) is not None:
                features = {name: getattr(own, name) or value for name, value in features.items()}
            self._features = features
        return self._features


class Pool:
    """Files, each added after those that it imports, and their symbols by full name."""

    def __init__(self) -> None:
        self.files: dict[str, File] = {}
        self.symbols: dict[str, Symbol] = {}
        self._packages: dict[str, set[File]] = {}

    def add(self, proto: FileDescriptorProto, source: Source | None) -> File:
        """Enter a file's names. Linking it is a separate step."""
        file = File(proto, source)
        if (file.syntax, proto.edition) not in _DEFAULT_FEATURES:
            dialect = proto.edition.name if proto.edition else repr(file.syntax)
            raise file.error(f"{dialect} is not supported", proto)
        for index, name in enumerate(proto.dependency):
            file.visible |= self.files[name].exported
            if index in proto.public_dependency:
                file.exported |= self.files[name].exported
        for name in proto.option_dependency:
            file.for_options |= self.files[name].exported
        self._add_package(file)
        self._add_children(file.root)
        self.files[file.name] = file
        return file

    def _add_package(self, file: File) -> None:
        if len(file.root.name) > _LONGEST_PACKAGE:
            raise file.root.error(
                f"the package's name is longer than {_LONGEST_PACKAGE} characters"
            )
        for name in filter(None, _scopes(file.root.name)):
            _check_name(file.root, name.rpartition(".")[2])
            known = self.symbols.setdefault(name, Symbol("package", name, file.proto, file, None))
            if known.role != "package":
                raise file.root.error(f"{name} is already a {known.role} in {known.file.name!r}")
            self._packages.setdefault(name, set()).add(file)

    def _add_children(self, parent: Symbol) -> None:
        # Enum values are siblings of their enum, as in C++.
        scope = parent.name.rpartition(".")[0] if parent.role == "enum" else parent.name
        children = []
        for attribute, role in _CHILDREN.get(parent.role, ()):
            for proto in getattr(parent.proto, attribute):
                name = f"{scope}.{proto.name}" if scope else str(proto.name)
                symbol = Symbol(role, name, proto, parent.file, parent)
                _check_name(symbol, proto.name or "")
                if (other := self.symbols.setdefault(name, symbol)) is not symbol:
                    where = "" if other.file is parent.file else f" in {other.file.name!r}"
                    why = " (enum values share the scope of their enum)" * (
                        "value" in (role, other.role)
                    )
                    raise symbol.error(f"{name} is already defined{where}{why}")
                children.append(symbol)
                parent.file.symbols.append(symbol)
                if role in _CHILDREN:
                    self._add_children(symbol)
        parent.children = tuple(children)

    def find(self, name: str, scope: str, files: set[File], *, types: bool = True) -> Symbol | None:
        """Resolve a name as written in `scope`, among the symbols of `files`.

        The innermost scope that has the name's first part decides, even if it lacks the rest.
        """
        if name.startswith("."):
            return self._visible(name[1:], files)
        first, dot, _ = name.partition(".")
        for outer in _scopes(scope):
            prefix = outer + "." if outer else ""
            found = self._visible(prefix + first, files)
            if (
                found is not None
                and dot
                and found.role in ("package", "message", "enum", "service")
            ):
                return self._visible(prefix + name, files)
            if found is not None and not dot and (not types or found.role in ("message", "enum")):
                return found
        return None

    def _visible(self, name: str, files: set[File]) -> Symbol | None:
        found = self.symbols.get(name)
        if found is not None and found.role == "package":
            return None if files.isdisjoint(self._packages[name]) else found
        return found if found is not None and found.file in files else None

    def not_found(self, name: str, scope: str, *roles: Role) -> str:
        """Why `find` failed."""
        hidden = self.find(name, scope, set(self.files.values()))
        if hidden is not None:
            return f"{name!r} is defined in {hidden.file.name!r}, which this file does not import"
        known = [
            s.name if "." in name else s.proto.name
            for s in self.symbols.values()
            if s.role in roles
        ]
        return f"{name!r} is not defined{suggest(name, known)}"

    def type_of(self, field: Symbol) -> Symbol | None:
        """The message or enum of a linked field."""
        return self.symbols[field.proto.type_name[1:]] if field.proto.type_name else None


def _scopes(scope: str) -> Iterator[str]:
    """`a.b` gives `a.b`, `a` and the empty root."""
    while scope:
        yield scope
        scope = scope.rpartition(".")[0]
    yield ""


def _check_name(symbol: Symbol, name: str) -> None:
    if not (name.isascii() and name.isidentifier()):
        raise symbol.error(f"{name!r} is not a valid name")
