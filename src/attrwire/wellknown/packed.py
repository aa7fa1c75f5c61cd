"""`Any`: a message packed together with the name of its type."""

from __future__ import annotations

from typing import overload

from ..base import M, Message, message
from ..errors import DecodeError
from ..limits import DEFAULT_LIMITS, Limits
from ..registry import Registry
from ..schema.declare import field


def find_class(type_url: str, registry: Registry | None) -> type[Message] | None:
    """The message class that the last part of a type URL names."""
    _, slash, name = type_url.rpartition("/")
    found = registry.get(name) if slash and registry is not None else None
    return found if isinstance(found, type) and issubclass(found, Message) else None


@message("google.protobuf.Any")
class Any(Message):
    """An encoded message of any type."""

    type_url: str = field(1)
    """Ends in a slash and the type's full name. It is never fetched."""
    value: bytes = field(2)

    @classmethod
    def pack(cls, m: Message, *, prefix: str = "type.googleapis.com/") -> Any:
        """Encode `m`, and label it with its type."""
        return cls(type_url=f"{prefix.rstrip('/')}/{m.__schema__.full_name}", value=m.to_bytes())

    @property
    def type_name(self) -> str:
        """The full name of the packed type."""
        return self.type_url.rpartition("/")[2]

    @overload
    def unpack(self, using: type[M], *, limits: Limits = ...) -> M: ...
    @overload
    def unpack(self, using: Registry, *, limits: Limits = ...) -> Message: ...
    def unpack(
        self, using: type[Message] | Registry, *, limits: Limits = DEFAULT_LIMITS
    ) -> Message:
        """Decode the message, with the class that is expected or with one from a registry."""
        registry = using if isinstance(using, Registry) else Registry(using)
        cls = find_class(self.type_url, registry)
        if cls is None:
            wanted = "in the registry" if using is registry else f"a {next(iter(registry))}"
            raise DecodeError(f"{self.type_url!r} is not {wanted}", path="google.protobuf.Any")
        return cls.from_bytes(self.value, registry=registry, limits=limits)
