"""`TensorProto`, to and from NumPy arrays. This needs the `numpy` extra."""

from __future__ import annotations

import math
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import DecodeError, EncodeError
from ..limits import DEFAULT_LIMITS, TOO_BIG, Limits
from ..wire.varint import read_varint
from .examples import to_bytes
from .protos.tensor import TensorProto
from .protos.tensor_shape import TensorShapeProto
from .protos.types import DataType

# Each type's little-endian dtype, and the list that holds its values when they are not packed.
_TYPES = {
    DataType.DT_HALF: ("<f2", "half_val"),
    DataType.DT_FLOAT: ("<f4", "float_val"),
    DataType.DT_DOUBLE: ("<f8", "double_val"),
    DataType.DT_INT8: ("i1", "int_val"),
    DataType.DT_INT16: ("<i2", "int_val"),
    DataType.DT_INT32: ("<i4", "int_val"),
    DataType.DT_INT64: ("<i8", "int64_val"),
    DataType.DT_UINT8: ("u1", "int_val"),
    DataType.DT_UINT16: ("<u2", "int_val"),
    DataType.DT_UINT32: ("<u4", "uint32_val"),
    DataType.DT_UINT64: ("<u8", "uint64_val"),
    DataType.DT_BOOL: ("?", "bool_val"),
    DataType.DT_COMPLEX64: ("<c8", "scomplex_val"),
    DataType.DT_COMPLEX128: ("<c16", "dcomplex_val"),
    DataType.DT_STRING: ("O", "string_val"),
    # NumPy lacks these, so they are only read.
    DataType.DT_BFLOAT16: ("<u2", "half_val"),
    DataType.DT_QINT8: ("i1", "int_val"),
    DataType.DT_QUINT8: ("u1", "int_val"),
    DataType.DT_QINT16: ("<i2", "int_val"),
    DataType.DT_QUINT16: ("<u2", "int_val"),
    DataType.DT_QINT32: ("<i4", "int_val"),
}
_BY_DTYPE = {np.dtype(dtype): data_type for data_type, (dtype, _) in reversed(_TYPES.items())}


def _error(reason: str) -> DecodeError:
    return DecodeError(reason, path=TensorProto.__schema__.full_name)


def to_numpy(tensor: TensorProto, *, limits: Limits = DEFAULT_LIMITS) -> NDArray[Any]:
    """A new array. Strings give an object array of bytes, and bfloat16 gives float32.

    As in TensorFlow, a list that is too short for the shape is filled out with its last value.
    """
    if tensor.dtype not in _TYPES:
        raise _error(f"{tensor.dtype!r} has no NumPy form")
    name, attribute = _TYPES[tensor.dtype]
    dtype, dimensions = np.dtype(name), tensor.tensor_shape or TensorShapeProto()
    shape = [dimension.size for dimension in dimensions.dim]
    if dimensions.unknown_rank or len(shape) > 32 or min(shape, default=0) < 0:
        raise _error("the shape is not fully known, or has more than 32 dimensions")
    count, listed = math.prod(shape), getattr(tensor, attribute)
    # A shape is only a claim, so it may not allocate more than the data behind it allows.
    if math.prod(filter(None, shape)) * dtype.itemsize > limits.admit(
        len(tensor.tensor_content) + len(listed)
    ):
        raise _error(TOO_BIG)
    if tensor.tensor_content and dtype.hasobject:
        flat = _from_list(_split_strings(tensor.tensor_content, count), attribute, dtype, count)
    elif tensor.tensor_content:
        if len(tensor.tensor_content) != count * dtype.itemsize:
            raise _error(f"tensor_content does not hold {count} values of {tensor.dtype!r}")
        flat = np.frombuffer(tensor.tensor_content, dtype).copy()
    else:
        flat = _from_list(listed, attribute, dtype, count)
    if tensor.dtype is DataType.DT_BFLOAT16:
        flat = (flat.astype("<u4") << 16).view("<f4")
    return flat.reshape(shape)


def _split_strings(content: bytes, count: int) -> list[bytes]:
    """Packed strings are all their lengths, as varints, and then all their bytes."""
    lengths, pos = list[int](), 0
    with suppress(IndexError):
        while len(lengths) < count:
            length, pos = read_varint(content, pos)
            lengths.append(length)
    if len(lengths) < count or pos + sum(lengths) != len(content):
        raise _error(f"tensor_content does not hold {count} strings")
    return [content[start:stop] for start, stop in pairwise(accumulate(lengths, initial=pos))]


def _from_list(listed: list[Any], attribute: str, dtype: np.dtype[Any], count: int) -> NDArray[Any]:
    if attribute == "half_val":  # These are bit patterns.
        given = np.array(listed, "<i4").astype("<u2").view(dtype)
    elif dtype.kind == "c":
        if len(listed) % 2:
            raise _error(f"{attribute} has an odd number of parts")
        given = np.array(listed, f"<f{dtype.itemsize // 2}").view(dtype)
    else:
        given = np.array(listed, "<i4" if attribute == "int_val" else dtype).astype(dtype)
    if len(given) > count:
        raise _error(f"{attribute} has {len(given)} values, and the shape has room for {count}")
    flat = np.empty(count, dtype)
    flat[: len(given)] = given
    flat[len(given) :] = given[-1:] if len(given) else b"" if dtype.hasobject else 0
    return flat


def from_numpy(values: ArrayLike) -> TensorProto:
    """A tensor with the dtype, shape and values of an array. Text becomes UTF-8."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise EncodeError(f"this is no array: {error}") from None
    shape = TensorShapeProto(dim=[TensorShapeProto.Dim(size=size) for size in array.shape])
    if array.dtype.kind in "OSUT":
        # NumPy's string types drop trailing zero bytes, so plain values do not go through them.
        items = np.asarray(values, object).ravel().tolist()
        strings = [to_bytes(item) for item in items]
        return TensorProto(dtype=DataType.DT_STRING, tensor_shape=shape, string_val=strings)
    dtype = array.dtype.newbyteorder("<")
    if dtype not in _BY_DTYPE:
        raise EncodeError(f"TensorFlow has no type for {array.dtype}")
    content = array.astype(dtype, copy=False).tobytes()
    return TensorProto(dtype=_BY_DTYPE[dtype], tensor_shape=shape, tensor_content=content)
