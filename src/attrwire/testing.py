"""Hypothesis strategies for messages. This needs the `testing` extra."""

from __future__ import annotations

from typing import Any

from hypothesis import strategies as st

from .base import M
from .operations.extensions import set_extension
from .registry import Registry
from .schema import kinds
from .schema.kinds import Kind
from .schema.model import Extension, Field
from .wellknown import Any as AnyMessage
from .wellknown import Duration, FieldMask, Timestamp, Value

__all__ = ["messages"]

_MOST_FIELDS = 12
"""Of one message, set at once. Hypothesis gives up on examples that take too many choices."""

# These have rules beyond their fields' types, which JSON enforces.
_WELL_KNOWN: dict[type, st.SearchStrategy[Any]] = {
    Duration: st.integers(-315_576 * 10**15, 315_576 * 10**15).map(Duration.from_nanoseconds),
    Timestamp: st.integers(-62_135_596_800 * 10**9, 253_402_300_800 * 10**9 - 1).map(
        Timestamp.from_nanoseconds
    ),
    FieldMask: st.builds(
        FieldMask,
        paths=st.lists(st.from_regex(r"[a-z]{1,4}([._][a-z]{1,4})?", fullmatch=True), max_size=3),
    ),
    Value: st.recursive(
        st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
        max_leaves=5,
    ).map(Value.from_python),
}
_WELL_KNOWN[AnyMessage] = st.builds(AnyMessage) | st.one_of(*_WELL_KNOWN.values()).map(
    AnyMessage.pack
)


def messages(
    cls: type[M], *, max_depth: int = 3, max_items: int = 4, registry: Registry | None = None
) -> st.SearchStrategy[M]:
    """Valid instances of any message class, which shrink towards the empty one.

    Every format can write them. Below `max_depth` levels only required sub-messages are set. Lists
    and maps have at most `max_items` items. The extensions in `registry` are set too.
    A class that requires itself has no complete instance, so its innermost one is left partial.
    """
    extensions = [member for member in (registry or {}).values() if isinstance(member, Extension)]
    return _Strategies(max_items, extensions).message(cls, max_depth, frozenset())


class _Strategies:
    def __init__(self, max_items: int, extensions: list[Extension]) -> None:
        self._max_items, self._extensions = max_items, extensions
        self._made: dict[tuple[Any, ...], st.SearchStrategy[Any]] = {}

    def message(self, cls: Any, depth: int, above: frozenset[type]) -> st.SearchStrategy[Any]:
        """`above` has the classes that led here through required fields, past the last level."""
        if (key := (cls, depth, above)) not in self._made:
            self._made[key] = (
                _WELL_KNOWN[cls] if cls in _WELL_KNOWN else st.deferred(lambda: self._build(*key))
            )
        return self._made[key]

    def _build(self, cls: Any, depth: int, above: frozenset[type]) -> st.SearchStrategy[Any]:
        schema = cls.__schema__
        own = [e for e in self._extensions if e.extendee.__schema__.full_name == schema.full_name]
        fields = [*schema.fields, *own]
        if depth <= 0:
            above |= {cls}
            fields = [f for f in fields if not f.is_message or (f.required and f.type not in above)]
        values = [self._field(field, depth, above) for field in fields]
        required = [index for index, field in enumerate(fields) if field.required]
        indexes = st.sampled_from(range(len(fields)))
        most = min(len(fields), _MOST_FIELDS)

        @st.composite
        def instances(draw: st.DrawFn) -> Any:
            m = cls()
            for index in required + (
                draw(st.lists(indexes, max_size=most, unique=True)) if fields else []
            ):
                field, value = fields[index], draw(values[index])
                if isinstance(field, Extension):
                    set_extension(m, field, value)
                else:
                    setattr(m, field.attribute, value)
            return m

        return instances()

    def _field(self, field: Field, depth: int, above: frozenset[type]) -> st.SearchStrategy[Any]:
        if field.is_message:
            item = self.message(field.type, depth - 1, above)
        elif field.kind is kinds.ENUM:
            schema = field.type.__schema__
            item = st.sampled_from(list(schema.by_number.values()))
            if not schema.closed and schema.full_name != "google.protobuf.NullValue":
                item |= _scalar(field.kind).map(field.type)
        else:
            item = _scalar(field.kind)
        if field.key is not None:
            return st.dictionaries(_scalar(field.key), item, max_size=self._max_items)
        return st.lists(item, max_size=self._max_items) if field.shape == "list" else item


def _scalar(kind: Kind) -> st.SearchStrategy[Any]:
    if kind.python is float:
        return st.floats(width=32 if kind is kinds.FLOAT else 64)
    if kind.python is int:
        # Encodings change length at powers of two, which uniform draws would seldom hit.
        edges = [
            sign * 2**bits - less
            for bits in (7, 14, 21, 28, 31, 32, 35, 56, 63, 64)
            for sign in (1, -1)
            for less in (0, 1)
        ]
        return st.integers(kind.range[0], kind.range[-1]) | st.sampled_from(
            [n for n in edges if n in kind.range]
        )
    return st.from_type(kind.python)
