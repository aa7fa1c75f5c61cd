"""`FieldMask`: a set of paths that selects or updates parts of a message."""

from __future__ import annotations

from typing import Any

from ..base import M, Message, deep_copy, message
from ..errors import Error
from ..operations.freeze import require_mutable
from ..operations.paths import clear, get_path, has_path, resolve_path, set_path
from ..schema.declare import field


@message("google.protobuf.FieldMask")
class FieldMask(Message):
    """Paths of proto names, such as `autotune_options.enabled`."""

    paths: list[str] = field(1)

    def select(self, source: M) -> M:
        """A new message with only the masked fields of `source`."""
        selected: Any = source.__thawed__()
        self.update(selected, source)
        return selected  # type: ignore[no-any-return]

    def update(self, target: M, source: M) -> None:
        """Make each masked field of `target` a copy of that of `source`, or unset if it is unset.

        Lists, maps and sub-messages are replaced whole. A bad path changes nothing.
        """
        if target.__schema__ is not source.__schema__:
            raise TypeError(f"cannot update a {type(target).__name__} from {type(source).__name__}")
        require_mutable(target)
        for path in self.paths:
            if any(step.place is not None for step in resolve_path(target.__schema__, path)):
                raise Error(f"{path!r}: a field mask cannot index a list or a map")
        source = deep_copy(source)
        for path in self.paths:
            if has_path(source, path):
                set_path(target, path, get_path(source, path))
            else:
                clear(target, path)
