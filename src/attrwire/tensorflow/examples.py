"""`Example` and `SequenceExample`, to and from plain dicts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ..errors import EncodeError
from ..operations.paths import set_path
from ..operations.reflect import which_oneof
from ..schema import kinds
from ..schema.values import check_list, check_map, check_scalar, index_step, plain_scalar
from .protos.example import Example, SequenceExample
from .protos.feature import (
    BytesList,
    Feature,
    FeatureList,
    FeatureLists,
    Features,
    FloatList,
    Int64List,
)

_T = TypeVar("_T")
Values = list[bytes] | list[float] | list[int]


def to_dict(example: Example) -> dict[str, Values]:
    """Each feature as a list of bytes, floats or ints. One with no kind set is an empty list."""
    return _lists(example.features)


def from_dict(features: Mapping[str, Any]) -> Example:
    """Build an example from single values, lists or NumPy arrays, which are flattened.

    Text becomes UTF-8, bools become ints, and numbers become 32-bit floats if any is a float.
    """
    return Example(features=Features(feature=_each(features, _feature)))


def sequence_to_dicts(
    example: SequenceExample,
) -> tuple[dict[str, Values], dict[str, list[Values]]]:
    """The context, as `to_dict` gives it, and the values of each feature list at each step."""
    lists = example.feature_lists.feature_list if example.feature_lists else {}
    steps = {name: [_values(step) for step in each.feature] for name, each in lists.items()}
    return _lists(example.context), steps


def sequence_from_dicts(
    context: Mapping[str, Any], feature_lists: Mapping[str, Any]
) -> SequenceExample:
    """The inverse of `sequence_to_dicts`. It takes all that `from_dict` does."""
    return SequenceExample(
        context=Features(feature=_each(context, _feature)),
        feature_lists=FeatureLists(feature_list=_each(feature_lists, _feature_list)),
    )


def _lists(features: Features | None) -> dict[str, Values]:
    return (
        {name: _values(feature) for name, feature in features.feature.items()} if features else {}
    )


def _values(feature: Feature) -> Values:
    held = feature.int64_list or feature.float_list or feature.bytes_list
    values: Any = list(held.value) if held else []
    return values  # type: ignore[no-any-return]


def _each(features: Mapping[str, Any], convert: Callable[[Any], _T]) -> dict[str, _T]:
    converted = {}
    for name, value in check_map(features).items():
        try:
            converted[check_scalar(kinds.STRING, name)] = convert(value)
        except EncodeError as error:
            raise error.within(index_step(name)) from None
    return converted


def _feature_list(steps: Any) -> FeatureList:
    rows = list(steps) if getattr(steps, "ndim", 0) else check_list(steps)
    features = [_feature(row) for row in rows]
    # TensorFlow wants one kind at every step, so ints join floats, and empty steps join the rest.
    held = {which_oneof(feature, "kind") for feature in features} - {None}
    if "bytes_list" in held and len(held) > 1:
        raise EncodeError("a feature list holds only numbers or only strings")
    for feature in features:
        if "float_list" in held and feature.float_list is None:
            feature.float_list = _floats(_values(feature))
        elif held and which_oneof(feature, "kind") is None:
            set_path(feature, f"{next(iter(held))}.value", [])
    return FeatureList(feature=features)


def _feature(value: Any) -> Feature:
    types: set[type]
    if hasattr(value, "__array__"):
        value = value.__array__()
        sample = {"f": 0.0, "i": 0, "u": 0, "b": 0}.get(value.dtype.kind, b"")
        items = value.ravel().tolist()
        types = set(map(type, items)) if value.dtype.kind == "O" and items else {type(sample)}
        types = {str} if value.dtype.kind in "UT" else types
    else:
        items = (
            list(value)
            if isinstance(value, (list, tuple, range))
            else []
            if value is None
            else [value]
        )
        types = set(map(type, items))
    if not types <= {int, float, bool, bytes, str}:
        items = [plain_scalar(item) for item in items]
        types = set(map(type, items))
    if not types:
        return Feature()
    if all(issubclass(kind, int) for kind in types):
        return Feature(
            int64_list=Int64List(value=items if types == {int} else list(map(int, items)))
        )
    if all(issubclass(kind, (int, float)) for kind in types):
        return Feature(float_list=FloatList(value=items) if types == {float} else _floats(items))
    return Feature(bytes_list=BytesList(value=[to_bytes(item) for item in items]))


def _floats(numbers: list[Any]) -> FloatList:
    return FloatList(value=[check_scalar(kinds.FLOAT, number + 0) for number in numbers])


def to_bytes(item: Any) -> bytes:
    """One of TensorFlow's strings, from text or bytes."""
    if not isinstance(item, (str, bytes, bytearray, memoryview)):
        raise EncodeError(f"expected only numbers or only strings, got {type(item).__name__}")
    try:
        return item.encode() if isinstance(item, str) else bytes(item)
    except UnicodeEncodeError:
        raise EncodeError("the string holds a lone surrogate") from None
