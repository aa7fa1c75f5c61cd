"""The rules that a linked file must keep, beyond its grammar and its names."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from ..errors import SchemaError
from ..operations.reflect import set_fields
from ..schema import kinds
from ..schema.declare import check_number
from ..schema.names import json_name_of
from ..wire.tags import MAX_FIELD_NUMBER
from .declarations import REPEATED, REQUIRED, has_implicit_presence, is_closed, is_required
from .defaults import default_value, kind_of
from .descriptor import Edition, FeatureSet
from .naming import entry_name
from .symbols import File, Pool, Symbol

_FEATURE_TARGETS = {
    "field_presence": ("field",),
    "enum_type": ("enum",),
    "repeated_field_encoding": ("field", "extension"),
    "utf8_validation": ("field", "extension"),
    "message_encoding": ("field", "extension"),
    "json_format": ("message", "enum"),
    "default_symbol_visibility": (),
}
"""Where a feature may be set, besides on a file."""
_FOR_EXTENSIONS = "in an extension range"
_GONE_IN_2024 = ("ctype", "java_multiple_files")
_NEW_IN_2024 = ("enforce_naming_style", "default_symbol_visibility")
_TITLE_CASE = "TitleCase", r"[A-Z][A-Za-z0-9]*"
_LOWER_CASE = "lower_snake_case", r"[a-z][a-z0-9]*(_[a-z][a-z0-9]*)*"
_STYLES = {
    **dict.fromkeys(("message", "enum", "service", "method"), _TITLE_CASE),
    **dict.fromkeys(("field", "extension", "oneof", "package"), _LOWER_CASE),
    "value": ("UPPER_SNAKE_CASE", r"[A-Z][A-Z0-9]*(_[A-Z][A-Z0-9]*)*"),
}


def check_file(pool: Pool, file: File) -> None:
    """Raise `SchemaError` at the first rule that a file breaks."""
    extended: dict[tuple[str, int], Symbol] = {}
    spans: dict[Symbol, _Spans] = {}
    for symbol in file.root, *file.symbols:
        for name in _GONE_IN_2024 if (file.proto.edition or 0) >= Edition.EDITION_2024 else ():
            _refuse(
                symbol, "name", (symbol.option(name) is not None, f"{name} is not in this edition")
            )
        if symbol.option("features") is not None:
            _check_features(symbol)
        if symbol.features["enforce_naming_style"] is FeatureSet.EnforceNamingStyle.STYLE2024:
            _check_style(symbol)
        if symbol.role == "message":
            _check_message(symbol)
        elif symbol.role == "enum":
            _check_enum(symbol)
        elif symbol.role in ("field", "extension"):
            _check_field(pool, symbol)
        if symbol.role == "extension":
            _check_extension(pool, symbol, spans)
            _claim(extended, (symbol.proto.extendee, symbol.proto.number), symbol, "the number")


def _refuse(symbol: Symbol, part: str, *rules: tuple[object, str]) -> None:
    """Each rule is a condition that must not hold, and the reason."""
    for broken, reason in rules:
        if broken:
            raise symbol.error(reason, part)


def _claim(owners: dict[Any, Symbol], key: object, symbol: Symbol, what: str) -> None:
    if (other := owners.setdefault(key, symbol)) is not symbol:
        reason = f"{symbol.proto.name} has {what} of {other.proto.name}"
        raise symbol.error(reason, "number" if what == "the number" else "name")


def _in_map_entry(symbol: Symbol) -> bool:
    return symbol.parent is not None and symbol.parent.is_map_entry


def _check_features(symbol: Symbol) -> None:
    edition = symbol.file.proto.edition
    _refuse(symbol, "name", (edition is None, "features can be set only in editions"))
    for feature, value in set_fields(symbol.option("features")):
        targets = _FEATURE_TARGETS.get(feature.name, (symbol.role,))
        too_new = feature.name not in symbol.features or (
            feature.name in _NEW_IN_2024 and edition is Edition.EDITION_2023
        )
        whole_file = symbol.role == "package"
        _refuse(
            symbol,
            "name",
            (not value, f"features.{feature.name} cannot be set to its unknown value"),
            (too_new, f"features.{feature.name} is not in this edition"),
            (
                not whole_file and symbol.role not in targets,
                f"features.{feature.name} cannot be set here",
            ),
            (
                whole_file and value is FeatureSet.FieldPresence.LEGACY_REQUIRED,
                "a whole file cannot be required",
            ),
        )


def _check_style(symbol: Symbol) -> None:
    style, pattern = _STYLES[symbol.role]
    names = symbol.name.split(".") if symbol.role == "package" else [symbol.proto.name]
    for name in filter(None, names):
        if not re.fullmatch(pattern, name) and not symbol.is_map_entry:
            hint = "set features.enforce_naming_style = STYLE_LEGACY to allow it"
            raise symbol.error(f"edition 2024 wants {name} in {style}: {hint}")


class _Spans:
    """The reserved and extension ranges of one message or enum, which must not overlap."""

    def __init__(self, owner: Symbol, spans: Iterable[tuple[Any, str]], allowed: range) -> None:
        past = int(owner.role == "enum")  # An enum's ranges include their end.
        self._spans = sorted(
            ((span.start or 0, (span.end or 0) + past, what, span) for span, what in spans),
            key=lambda entry: entry[0],
        )
        for start, stop, what, span in self._spans:
            limit = allowed.stop if what != "reserved" else 2**31
            if not allowed.start <= start < stop <= limit:
                reason = f"a range must go upwards, between {allowed.start} and {limit - 1}"
                raise owner.file.error(reason, span)
        for before, after in pairwise(self._spans):
            if after[0] < before[1]:
                reason = f"the range overlaps {before[0]} to {before[1] - 1}"
                raise owner.file.error(reason, after[3])
        self._names = set(owner.proto.reserved_name)
        if len(self._names) < len(owner.proto.reserved_name):
            raise owner.error("a name is reserved twice")

    def claim(self, number: int) -> str | None:
        """What the range that holds a number is for."""
        index = bisect_right(self._spans, number, key=lambda entry: entry[0]) - 1
        return self._spans[index][2] if index >= 0 and number < self._spans[index][1] else None

    def check(self, member: Symbol) -> None:
        if claim := self.claim(number := member.proto.number or 0):
            raise member.error(f"the number {number} is {claim}", "number")
        if member.proto.name in self._names:
            raise member.error(f"the name {member.proto.name} is reserved")


def _message_spans(message: Symbol) -> _Spans:
    ranges = [(span, "reserved") for span in message.proto.reserved_range]
    ranges += [(span, _FOR_EXTENSIONS) for span in message.proto.extension_range]
    stop = 2**31 if message.option("message_set_wire_format") else MAX_FIELD_NUMBER + 1
    return _Spans(message, ranges, range(1, stop))


def _check_message(message: Symbol) -> None:
    proto, proto3 = message.proto, message.file.syntax == "proto3"
    is_set = message.option("message_set_wire_format")
    _refuse(
        message,
        "name",
        (proto3 and (proto.extension_range or is_set), "proto3 has no extension ranges"),
        (is_set and proto.field, "a MessageSet can have only extensions"),
    )
    spans = _message_spans(message)
    fields = message.declared("field")
    numbers: dict[int, Symbol] = {}
    for field in fields:
        spans.check(field)
        _claim(numbers, field.proto.number, field, "the number")
    _check_json_names(message, fields)
    used = {field.proto.oneof_index for field in fields} - {None}
    for index, oneof in enumerate(message.declared("oneof")):
        _refuse(oneof, "name", (index not in used, "a oneof needs at least one field"))
    if len(used) > len(proto.oneof_decl):
        raise message.error("a field is in a oneof that does not exist")
    if message.is_map_entry:
        _check_entry(message, fields)


def _check_json_names(message: Symbol, fields: list[Symbol]) -> None:
    if message.option("deprecated_legacy_json_field_conflicts"):
        return
    strict = message.features["json_format"] is FeatureSet.JsonFormat.ALLOW
    usual: dict[str, Symbol] = {}
    actual: dict[str, Symbol] = {}
    for field in fields:
        name, default = field.proto.json_name, json_name_of(field.proto.name)
        if name[:1] + name[-1:] == "[]" or "\0" in name:
            raise field.error(f"{name!r} cannot be a JSON name", "json_name")
        if strict:
            _claim(usual, default, field, "the JSON name")
        if strict or name != default:
            _claim(actual, name, field, "the JSON name")


def _check_entry(entry: Symbol, fields: list[Symbol]) -> None:
    layout = [(f.proto.name, f.proto.number, f.proto.label.name) for f in fields]
    if (
        layout != [("key", 1, "LABEL_OPTIONAL"), ("value", 2, "LABEL_OPTIONAL")]
        or len(entry.children) > 2
    ):
        raise entry.error("a map entry must have just a key and a value")
    key, value = (kind_of(field.proto.type) for field in fields)
    if key.python not in (int, bool, str) or key is kinds.ENUM:
        raise fields[0].error(f"a map's key must be an integer, bool or string, not {key.name}")
    _refuse(fields[1], "name", (value is kinds.GROUP, "a map's value cannot be a group"))


def _check_field(pool: Pool, field: Symbol) -> None:
    proto, syntax = field.proto, field.file.syntax
    kind, target, repeated = kind_of(proto.type), pool.type_of(field), proto.label is REPEATED
    try:
        check_number(proto.number, MAX_FIELD_NUMBER if field.role == "field" else 2**31 - 1)
    except SchemaError as error:
        raise field.error(str(error), "number") from None
    _refuse(
        field,
        "type",
        (proto.label is REQUIRED and syntax != "proto2", "only proto2 has required fields"),
        (kind is kinds.GROUP and syntax != "proto2", "only proto2 has groups"),
        (
            proto.oneof_index is not None and (repeated or is_required(field)),
            "a member of a oneof is always optional",
        ),
    )
    if target is not None:
        _check_target(field, target)
    if proto.default_value is not None:
        _check_default(pool, field, target)
    if proto.options is not None:
        _check_field_options(field, target)


def _check_target(field: Symbol, target: Symbol) -> None:
    if target.is_map_entry:
        own = target.parent is field.parent and target.proto.name == entry_name(field.proto.name)
        is_map = own and field.role == "field" and field.proto.label is REPEATED
        _refuse(field, "type", (not is_map, "a map's entry cannot be used as a type"))
    elif target.role == "enum":
        implicit = field.file.syntax == "proto3" or (has_implicit_presence(field))
        values = target.proto.value
        _refuse(
            field,
            "type",
            (
                implicit and is_closed(target),
                f"{target.name} is closed, so it needs explicit presence outside proto3",
            ),
            (
                _in_map_entry(field) and values and values[0].number,
                "an enum in a map must start with 0",
            ),
        )


def _check_default(pool: Pool, field: Symbol, target: Symbol | None) -> None:
    proto, kind = field.proto, kind_of(field.proto.type)
    _refuse(
        field,
        "default_value",
        (field.file.syntax == "proto3", "proto3 has no explicit defaults"),
        (
            proto.label is REPEATED or kind.python is object,
            "only a single scalar can have a default",
        ),
        (has_implicit_presence(field), "a field with implicit presence cannot have a default"),
    )
    if target is not None:
        value = pool.symbols.get(target.name.removesuffix(target.proto.name) + proto.default_value)
        if value is None or value.parent is not target:
            raise field.error(
                f"{target.name} has no value {proto.default_value!r}", "default_value"
            )
    try:
        default_value(kind, proto.default_value)
    except SchemaError as error:
        raise field.error(str(error), "default_value") from None


def _check_field_options(field: Symbol, target: Symbol | None) -> None:
    proto, options, kind = field.proto, field.proto.options, kind_of(field.proto.type)
    repeated, is_map = proto.label is REPEATED, target is not None and target.is_map_entry
    own = FeatureSet() if options.features is None or _in_map_entry(field) else options.features
    packed = (
        options.packed or own.repeated_field_encoding is FeatureSet.RepeatedFieldEncoding.PACKED
    )
    is_message = kind.python is object
    texts = target.proto.field if target and is_map else [proto]
    _refuse(
        field,
        "name",
        (
            packed and not (repeated and kind.code),
            "only a repeated number, bool or enum can be packed",
        ),
        (
            options.packed is not None and field.file.proto.edition,
            "editions have features.repeated_field_encoding in place of packed",
        ),
        (options.lazy and kind is not kinds.MESSAGE, "only a message field can be lazy"),
        (
            options.jstype and (kind.code not in ("q", "Q") or kind is kinds.BOOL),
            "only a 64-bit integer can have a jstype",
        ),
        (
            own.field_presence and (repeated or proto.oneof_index is not None),
            "a repeated field or a member of a oneof cannot choose its presence",
        ),
        (
            own.field_presence is FeatureSet.FieldPresence.IMPLICIT and is_message,
            "a message field cannot have implicit presence",
        ),
        (
            own.repeated_field_encoding and not repeated,
            "only a repeated field has a repeated encoding",
        ),
        (
            own.utf8_validation and all(kind_of(f.type) is not kinds.STRING for f in texts),
            "only a string field has UTF-8 validation",
        ),
        (
            own.message_encoding and (not is_message or is_map),
            "only a message field has a message encoding",
        ),
    )


def _check_extension(pool: Pool, extension: Symbol, spans: dict[Symbol, _Spans]) -> None:
    proto, extendee = extension.proto, pool.symbols[extension.proto.extendee[1:]]
    if extendee not in spans:
        spans[extendee] = _message_spans(extendee)
    inside = spans[extendee].claim(proto.number) == _FOR_EXTENSIONS
    _refuse(
        extension,
        "number",
        (not inside, f"{proto.number} is not in an extension range of {extendee.name}"),
    )
    is_option = re.fullmatch(r"google\.protobuf\.\w+Options", extendee.name)
    single_message = kind_of(proto.type) is kinds.MESSAGE and proto.label is not REPEATED
    _refuse(
        extension,
        "name",
        (
            is_required(extension) or proto.oneof_index is not None,
            "an extension is always optional",
        ),
        (proto.json_name != json_name_of(proto.name), "an extension cannot have a json_name"),
        (extension.file.syntax == "proto3" and not is_option, "proto3 can extend only options"),
        (
            extendee.option("message_set_wire_format") and not single_message,
            "an extension of a MessageSet must be a single message",
        ),
    )


def _check_enum(enum: Symbol) -> None:
    values = enum.children
    _refuse(enum, "name", (not values, "an enum needs at least one value"))
    _refuse(
        values[0],
        "number",
        (
            values[0].proto.number and not is_closed(enum),
            "the first value of an open enum must be 0",
        ),
    )
    spans = _Spans(
        enum, [(span, "reserved") for span in enum.proto.reserved_range], kinds.ENUM.range
    )
    numbers: dict[int, Symbol] = {}
    stems: dict[str, Symbol] = {}
    lenient = enum.file.syntax == "proto2" and enum.option("deprecated_legacy_json_field_conflicts")
    for value in values:
        spans.check(value)
        first = numbers.setdefault(value.proto.number or 0, value)
        if first is not value and not enum.option("allow_alias"):
            raise value.error(
                f"the number is already {first.proto.name}: set allow_alias", "number"
            )
        rival = stems.setdefault(_stem(enum.proto.name, value.proto.name), value)
        if rival.proto.number != value.proto.number and not lenient:
            raise value.error(
                f"{value.proto.name} and {rival.proto.name} differ only in case or prefix"
            )
    if enum.option("allow_alias") is not None and len(numbers) == len(values):
        raise enum.error("allow_alias is set, but no two values share a number")


def _stem(enum_name: str, value_name: str) -> str:
    """A value's name as other languages spell it: in title case, without its enum's name."""
    wanted, rest = enum_name.replace("_", "").lower(), value_name.lower()
    index = matched = 0
    while index < len(rest) and matched < len(wanted) and rest[index] in ("_", wanted[matched]):
        matched += rest[index] != "_"
        index += 1
    stripped = rest[index:].lstrip("_") if matched == len(wanted) else ""
    return json_name_of("_" + (stripped or rest))
