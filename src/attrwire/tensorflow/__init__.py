"""TensorFlow's messages, and the jobs done with them, without TensorFlow.

`registry` finds every shipped class by any of its names, and imports only the module needed.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .names import registry

__all__ = ["registry"]


def __getattr__(name: str) -> object:
    if name != "registry":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .names import registry  # Not built for those who import one module of declarations.

    return registry
