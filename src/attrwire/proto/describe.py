"""Describing classes as descriptors."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ..errors import SchemaError
from ..operations.freeze import thaw
from ..operations.paths import set_path
from ..registry import Registry
from ..schema import kinds
from ..schema.enums import EnumSchema
from ..schema.model import Extension, Field, Schema
from . import descriptor as d
from .builtin import builtin_classes, builtin_file
from .defaults import spell_default
from .descriptor import FeatureSet
from .descriptor import FieldDescriptorProto as FieldProto
from .linker import Linker
from .naming import add_synthetic_oneofs, entry_name
from .symbols import File, Pool


def descriptor_set(*members: type | Extension) -> d.FileDescriptorSet:
    """Describe classes and extensions, with all that they use, each file after its imports.

    Declared classes get a file for each package and module, in proto3 where that can say all and
    otherwise in proto2 or edition 2023. Loaded classes keep the files that they came from.
    """
    return d.FileDescriptorSet(file=[file.proto for file in describe(members).files.values()])


def describe(members: Iterable[type | Extension]) -> Pool:
    """The same, as a linked pool. Linking refuses what no `.proto` file could declare."""
    files = _Collector(members).files()
    order = {name: [*file.dependency, *file.option_dependency] for name, file in files.items()}
    linker = Linker()
    try:
        for name in TopologicalSorter(order).static_order():
            linker.add(files[name])
    except CycleError as error:
        raise SchemaError(f"files would import each other: {' -> '.join(error.args[1])}") from None
    return linker.pool


def builtin_descriptor(name: str) -> d.FileDescriptorProto | None:
    """The descriptor of a built-in file."""
    members = builtin_file(name)
    return None if members is None else _Collector(members, home=name).files()[name]


def _name_of(member: Any) -> str:
    name: str = (member if isinstance(member, Extension) else member.__schema__).full_name
    return name


class _Collector:
    """Gathers all that some members use, and sorts it into files."""

    def __init__(self, members: Iterable[Any], home: str | None = None) -> None:
        self._members: dict[str, Any] = {}
        self._homes: dict[str, str] = {}
        """The file of each member, by full name."""
        self._loaded: dict[str, d.FileDescriptorProto] = {}
        pending = list(members)[::-1]
        if home is not None:
            self._homes = dict.fromkeys(map(_name_of, pending), home)
        while pending:
            pending += self._take(pending.pop())[::-1]

    def _take(self, member: Any) -> list[Any]:
        """Note a member, and return those that it needs."""
        nested = Registry(member)  # This also refuses what is not a member.
        name = _name_of(member)
        if name in self._members:
            if self._members[name] != member:
                raise SchemaError(f"two different classes are both called {name}")
            return []
        self._members[name] = member
        if isinstance(member, Extension):
            needs = [member.extendee, *filter(None, [member.type])]
            for cls in needs:
                self._take_loaded(cls, name)
            return needs
        if self._take_loaded(member, name):
            return []
        if (home := builtin_classes().get(member)) is not None:
            self._homes[name] = home
        fields = getattr(member.__schema__, "fields", ())
        siblings = (builtin_file(home) or []) if home else []
        return [
            *siblings,
            *_outer_class(member),
            *nested.values(),
            *(f.type for f in fields if f.type),
        ]

    def _take_loaded(self, cls: type, name: str) -> bool:
        """If `cls` was loaded from a schema that declares `name`, keep its original files."""
        builder = vars(cls).get("__builder__")
        if builder is None or name not in builder.pool.symbols:
            return False
        pending: list[File] = [builder.pool.symbols[name].file]
        while pending:
            file = pending.pop()
            if file.name not in self._loaded:
                self._loaded[file.name] = thaw(file.proto)
                self._homes |= {symbol.name: file.name for symbol in file.symbols}
                imports = [*file.proto.dependency, *file.proto.option_dependency]
                pending += [builder.pool.files[imported] for imported in imports]
        return True

    def _top(self, name: str) -> str:
        """The outermost collected message that encloses a name, or the name itself."""
        while (outer := name.rpartition(".")[0]) in self._members:
            name = outer
        return name

    def _home(self, name: str) -> str:
        top = self._top(name)
        if top not in self._homes:
            member = self._members[top]
            module = "extensions" if isinstance(member, Extension) else member.__module__
            self._homes[top] = "/".join(
                [*top.split(".")[:-1], module.rpartition(".")[2].strip("_") + ".proto"]
            )
        return self._homes[top]

    def files(self) -> dict[str, d.FileDescriptorProto]:
        groups: dict[str, dict[str, Any]] = {}
        for name, member in self._members.items():
            groups.setdefault(self._home(name), {})[name] = member
        files = dict(self._loaded)
        for home, members in groups.items():
            if home not in files:
                package = self._top(next(iter(members))).rpartition(".")[0]
                writer = _FileWriter(home, package, members)
                files[home] = writer.file
                writer.file.dependency = sorted({self._home(name) for name in writer.used} - {home})
        return files


def _outer_class(cls: type) -> list[Any]:
    *path, _ = cls.__qualname__.split(".")
    outer = reduce(
        lambda scope, name: getattr(scope, name, None), path, sys.modules.get(cls.__module__)
    )
    return [outer] if hasattr(outer, "__schema__") else []


class _FileWriter:
    """Describes the members of one file."""

    def __init__(self, name: str, package: str, members: dict[str, Any]) -> None:
        self.used: set[str] = set()
        self.syntax = _choose_syntax(name, members.values())
        self.file = d.FileDescriptorProto(name=name, package=package or None)
        if self.syntax != "proto2":
            self.file.syntax = self.syntax
        if self.syntax == "editions":
            self.file.edition = d.Edition.EDITION_2023
        parents: dict[str, Any] = {package: self.file}
        for full_name, member in sorted(members.items(), key=lambda item: item[0].count(".")):
            scope, _, short = full_name.rpartition(".")
            parent = parents[scope]
            if isinstance(member, Extension):
                parent.extension.append(self._field(member))
            elif isinstance(member.__schema__, EnumSchema):
                parent.enum_type.append(self._enum(short, member.__schema__))
            else:
                parents[full_name] = self._message(short, member.__schema__)
                (parent.message_type if parent is self.file else parent.nested_type).append(
                    parents[full_name]
                )

    def _refer(self, cls: type) -> str:
        self.used.add(_name_of(cls))
        return "." + _name_of(cls)

    def _enum(self, name: str, schema: EnumSchema) -> d.EnumDescriptorProto:
        values = [
            d.EnumValueDescriptorProto(name=n, number=int(v)) for n, v in schema.by_name.items()
        ]
        if not schema.closed:
            values.sort(key=lambda value: value.number != 0)
        enum = d.EnumDescriptorProto(name=name, value=values)
        if len(schema.by_number) < len(values):
            set_path(enum, "options.allow_alias", True)
        if schema.closed and self.syntax == "editions":
            set_path(enum, "options.features.enum_type", FeatureSet.EnumType.CLOSED)
        return enum

    def _message(self, name: str, schema: Schema) -> d.DescriptorProto:
        message = d.DescriptorProto(name=name, reserved_name=list(schema.reserved_names))
        message.extension_range = [
            message.ExtensionRange(start=r.start, end=r.stop) for r in schema.extension_ranges
        ]
        message.reserved_range = [
            message.ReservedRange(start=r.start, end=r.stop) for r in schema.reserved_ranges
        ]
        if schema.message_set:
            set_path(message, "options.message_set_wire_format", True)
        oneofs = {oneof: index for index, oneof in enumerate(schema.oneofs)}
        message.oneof_decl = [d.OneofDescriptorProto(name=oneof) for oneof in oneofs]
        # The members of a oneof must stand together.
        groups = dict.fromkeys(schema.oneofs[f.oneof] if f.oneof else (f,) for f in schema.fields)
        for field in (field for group in groups for field in group):
            proto = self._field(field)
            proto.oneof_index = oneofs.get(field.oneof or "")
            if field.key is not None:
                message.nested_type.append(self._entry(field, proto))
                proto.type = FieldProto.Type.TYPE_MESSAGE
                proto.type_name = f".{schema.full_name}.{entry_name(field.name)}"
            message.field.append(proto)
        add_synthetic_oneofs(message)
        return message

    def _entry(self, field: Field, proto: FieldProto) -> d.DescriptorProto:
        parts = [self._typed(part) for part in field.entry.fields]
        for part in parts:
            part.options = proto.options and thaw(proto.options)
        options = d.MessageOptions(map_entry=True)
        return d.DescriptorProto(name=entry_name(field.name), field=parts, options=options)

    def _typed(self, field: Field) -> FieldProto:
        kind = kinds.MESSAGE if field.is_message else field.kind
        return FieldProto(
            name=field.name,
            number=field.number,
            label=FieldProto.Label["LABEL_REPEATED" if field.container else "LABEL_OPTIONAL"],
            type=FieldProto.Type(kind.number),
            type_name=field.type and self._refer(field.type),
        )

    def _field(self, field: Field) -> FieldProto:
        proto = self._typed(field)
        if isinstance(field, Extension):
            proto.extendee = self._refer(field.extendee)
        else:
            proto.json_name = field.json_name
        if field.has_default:
            names = field.type and field.type.__schema__.names
            proto.default_value = (
                names[field.default] if names else spell_default(field.kind, field.default)
            )
        packable = field.shape == "list" and field.kind.code
        if self.syntax == "editions":
            for feature, value in _features(field).items():
                set_path(proto, f"options.features.{feature}", value)
        elif packable and field.packed != (self.syntax == "proto3"):
            set_path(proto, "options.packed", field.packed)
        elif field.required:
            proto.label = FieldProto.Label.LABEL_REQUIRED
        elif self.syntax == "proto3" and field.shape == "explicit":
            proto.proto3_optional = None if field.is_message or field.oneof else True
        return proto


def _has_strings(field: Field) -> bool:
    return kinds.STRING in (field.kind, field.key)


def _features(field: Field) -> dict[str, Any]:
    """How a field differs from the defaults of edition 2023."""
    expanded = field.shape == "list" and field.kind.code and not field.packed
    choices = [
        (field.shape == "implicit", "field_presence", FeatureSet.FieldPresence.IMPLICIT),
        (field.required, "field_presence", FeatureSet.FieldPresence.LEGACY_REQUIRED),
        (expanded, "repeated_field_encoding", FeatureSet.RepeatedFieldEncoding.EXPANDED),
        (
            _has_strings(field) and not field.verify_utf8,
            "utf8_validation",
            FeatureSet.Utf8Validation.NONE,
        ),
        (field.kind is kinds.GROUP, "message_encoding", FeatureSet.MessageEncoding.DELIMITED),
    ]
    return {feature: value for applies, feature, value in choices if applies}


def _choose_syntax(file_name: str, members: Iterable[Any]) -> str:
    proto2 = proto3 = True
    google = file_name.startswith(
        "google/protobuf/"
    )  # Its proto2 strings are verified by us alone.
    for member in members:
        schema = member.cell if isinstance(member, Extension) else member.__schema__
        if isinstance(schema, EnumSchema):
            proto2, proto3 = proto2 and schema.closed, proto3 and not schema.closed
            continue
        proto3 &= not schema.extension_ranges and not isinstance(member, Extension)
        for field in schema.fields:
            closed = field.kind is kinds.ENUM and field.type.__schema__.closed
            if field.kind is kinds.GROUP:
                return "editions"
            proto3 &= not (field.required or field.has_default or closed)
            proto2 &= field.shape != "implicit"
            if _has_strings(field):
                proto2, proto3 = (
                    proto2 and (google or not field.verify_utf8),
                    proto3 and field.verify_utf8,
                )
    return "proto3" if proto3 else "proto2" if proto2 else "editions"
