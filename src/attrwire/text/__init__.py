"""Text format, as in `.txtpb` and `.pbtxt` files."""

from .reader import loads
from .writer import dumps, dumps_raw

__all__ = ["dumps", "dumps_raw", "loads"]
