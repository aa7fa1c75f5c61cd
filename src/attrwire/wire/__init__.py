"""Protocol Buffers bytes with no schema: varints, tags, packed runs and the raw field view."""

from .raw import RawField, decode_fields, encode_fields
from .tags import END_GROUP, FIXED32, FIXED64, LEN, START_GROUP, VARINT
from .varint import encode_varint, read_varint

__all__ = [
    "END_GROUP",
    "FIXED32",
    "FIXED64",
    "LEN",
    "START_GROUP",
    "VARINT",
    "RawField",
    "decode_fields",
    "encode_fields",
    "encode_varint",
    "read_varint",
]
