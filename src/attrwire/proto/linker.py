"""Linking one file: resolving its type names, interpreting its options, and checking it."""

from __future__ import annotations

from ..schema.names import json_name_of
from . import rules
from .builder import Builder
from .descriptor import FieldDescriptorProto, FileDescriptorProto, SymbolVisibility
from .options import OptionInterpreter
from .source import Source
from .symbols import Pool, Role, Symbol, Visibility

_Type = FieldDescriptorProto.Type


class Linker:
    """Fills a pool. Source files and descriptor sets take this same path."""

    def __init__(self) -> None:
        self.pool = Pool()
        self._builder = Builder(self.pool)  # For the types of custom options.

    def add(self, proto: FileDescriptorProto, source: Source | None = None) -> None:
        """Link a file, in place. Those that it imports must have been added."""
        file = self.pool.add(proto, source)
        for symbol in file.symbols:
            if symbol.role in ("field", "extension"):
                self._link_field(symbol)
            elif symbol.role == "method":
                for part in "input_type", "output_type":
                    self._link(symbol, part, part, "message")
        # The rules depend on built-in options, and custom ones need classes that keep the rules.
        options = OptionInterpreter(self._builder, file)
        options.apply(custom=False)
        rules.check_file(self.pool, file)
        options.apply(custom=True)

    def _link_field(self, field: Symbol) -> None:
        proto = field.proto
        if field.role == "extension":
            self._link(field, "extendee", "extendee", "message")
        if proto.type in (None, _Type.TYPE_ENUM, _Type.TYPE_MESSAGE, _Type.TYPE_GROUP):
            is_enum = proto.type is _Type.TYPE_ENUM
            roles: list[Role] = (
                ["enum" if is_enum else "message"] if proto.type else ["message", "enum"]
            )
            target = self._link(field, "type_name", "type", *roles)
            proto.type = proto.type or (
                _Type.TYPE_ENUM if target.role == "enum" else _Type.TYPE_MESSAGE
            )
        elif proto.type_name is not None:
            raise field.error("a scalar field cannot name a type", "type")
        proto.label = proto.label or FieldDescriptorProto.Label.LABEL_OPTIONAL
        if proto.json_name is None:
            proto.json_name = json_name_of(proto.name)

    def _link(self, user: Symbol, attribute: str, part: str, *roles: Role) -> Symbol:
        name = getattr(user.proto, attribute) or ""
        scope = user.name.rpartition(".")[0]
        found = self.pool.find(name, scope, user.file.visible, types=attribute == "type_name")
        if found is None:
            raise user.error(self.pool.not_found(name, scope, *roles), part)
        if found.role not in roles:
            raise user.error(f"{name!r} is not of the kind needed here: {' or '.join(roles)}", part)
        if found.file is not user.file and not _is_exported(found):
            raise user.error(f"{found.name} is local to {found.file.name!r}", part)
        setattr(user.proto, attribute, "." + found.name)
        return found


def _is_exported(symbol: Symbol) -> bool:
    if symbol.proto.visibility:
        return symbol.proto.visibility is SymbolVisibility.VISIBILITY_EXPORT
    default = symbol.features["default_symbol_visibility"]
    top_level = symbol.parent is symbol.file.root
    return default is Visibility.EXPORT_ALL or (
        default is Visibility.EXPORT_TOP_LEVEL and top_level
    )
