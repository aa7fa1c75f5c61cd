"""Reading and writing the extensions of a message."""

from __future__ import annotations

from typing import Any

from ..base import Message
from ..codec.decoder import EXTENSION_READER
from ..codec.extensions import split_unknown
from ..schema.model import Extension
from .freeze import freeze, is_frozen, require_mutable


def _extensions_of(m: Any, extension: Extension) -> dict[Extension, Any]:
    if m.__schema__.full_name != extension.extendee.__schema__.full_name:
        raise TypeError(f"{extension.full_name} does not extend {m.__schema__.full_name}")
    held: dict[Extension, Any] = m._extensions
    return held


def get_extension(m: Message, extension: Extension) -> Any:
    """The extension's value, as an attribute would give it: `None` or an empty list if unset.

    One that was not registered when `m` was decoded is decoded now, from the unknown fields.
    """
    if extension in (held := _extensions_of(m, extension)):
        return held[extension]
    editable = not is_frozen(m) and (extension.is_message or extension.shape == "list")
    # A value that can be edited in place has to move into the message, or the edits would be lost.
    owner: Any = m if editable else m.__schema__.cls(_unknown=m._unknown)
    EXTENSION_READER.absorb(owner, extension)
    if extension.shape == "list":
        owner._extensions.setdefault(extension, [])
    return _extensions_of(freeze(owner) if is_frozen(m) else owner, extension).get(extension)


def set_extension(m: Message, extension: Extension, value: Any) -> None:
    """Replace the extension's value. `None` clears it."""
    held = _extensions_of(m, extension)
    require_mutable(m)
    m._unknown = split_unknown(m, extension.number)[1]
    for rival in [other for other in held if other.number == extension.number]:
        del held[rival]
    if value is not None:
        held[extension] = value
