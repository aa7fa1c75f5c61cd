"""ProtoJSON, to and from strings and plain Python data."""

from .reader import from_dict, loads
from .writer import dumps, to_dict

__all__ = ["dumps", "from_dict", "loads", "to_dict"]
