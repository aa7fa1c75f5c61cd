"""`Message` and `@message`."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import attr  # The `attrs` namespace is the same library, behind five more modules.

from .codec.decoder import DECODER
from .codec.decoding import Job as DecodeJob
from .codec.display import Display
from .codec.encoder import ENCODER
from .codec.encoding import Job as EncodeJob
from .codec.encoding import at_root
from .codec.methods import CONSTRUCTOR, COPIER, EQUALITY
from .codec.source import Generator
from .errors import DecodeError, EncodeError, SchemaError
from .limits import DEFAULT_LIMITS, NO_LIMITS, NO_STACK, Limits
from .registry import Registry
from .schema.classes import build_class, refuse_stray_fields, slotted
from .schema.declare import as_ranges
from .schema.model import Extension, Schema

if TYPE_CHECKING:
    from typing_extensions import Buffer, Self, dataclass_transform
else:

    def dataclass_transform(**_):
        """Only type checkers act on it, and `typing` lacks it before Python 3.11."""
        return lambda function: function


M = TypeVar("M", bound="Message")


class _Signature:
    """Gives `inspect` and `help` a class's arguments, even before its constructor is generated."""

    def __get__(self, _: object, cls: Any) -> Any:
        import inspect

        if cls.__init__.__name__ != "first_call":
            return None
        return inspect.signature(functools.partial(CONSTRUCTOR(cls.__schema__), None))


@slotted
class Message:
    """The base of every message class. Declare one with `@message`."""

    __schema__: ClassVar[Schema]
    __thawed__: ClassVar[type[Message]]
    """The class itself or, on a frozen message, the mutable class that it came from."""
    __decode__: ClassVar[Callable[..., Any]]
    __encode__: ClassVar[Callable[..., None]]
    __hash__: ClassVar[Any] = None
    __signature__: ClassVar[Any] = _Signature()
    _unknown: bytes | bytearray = attr.field(default=b"", alias="_unknown")

    def __init__(self, **_: Any) -> None:
        raise SchemaError(f"{type(self).__qualname__} needs the @message decorator")

    def to_bytes(self, *, deterministic: bool = False, partial: bool = False) -> bytes:
        """Encode the message: fields in number order, then unknown fields.

        Maps keep their insertion order, or go by ascending key if `deterministic`.
        `partial` allows required fields to be unset.
        """
        job = EncodeJob()
        if deterministic or partial:
            job.deterministic, job.partial = deterministic, partial
        out = bytearray()
        try:
            self.__encode__(self, out, 0, job)
            return job.finish(out)
        except (EncodeError, RecursionError) as fault:
            raise at_root(fault, self) from None

    @classmethod
    def from_bytes(
        cls, data: Buffer, *, registry: Registry | None = None, limits: Limits = DEFAULT_LIMITS
    ) -> Self:
        """Decode any bytes-like object. Extensions in `registry` are decoded and checked too."""
        try:
            if type(data) is not bytes:
                with memoryview(data) as view:
                    limits.admit(view.nbytes)
                    data = view.tobytes()
            size = len(data)
            job = DecodeJob()
            job.memory, job.registry = limits.admit(size), registry
            decoded: Self = cls.__decode__(data, 0, size, limits.max_depth, job, None)
        except DecodeError as error:
            raise error.within(cls.__schema__.full_name) from None
        except RecursionError:
            raise DecodeError(NO_STACK, path=cls.__schema__.full_name, offset=0) from None
        return decoded

    def __repr__(self) -> str:
        return Display().show(self)

    def __copy__(self) -> Self:
        copy = object.__new__(type(self))
        for field in self.__schema__.fields:
            setattr(copy, field.slot, getattr(self, field.slot))
        copy._unknown = bytes(self._unknown)
        if self.__schema__.extension_ranges:
            copy._extensions = dict(self._extensions)  # type: ignore[attr-defined]
        return copy

    def __deepcopy__(self, memo: object) -> Self:
        return deep_copy(self)

    def __reduce__(self) -> tuple[Any, ...]:
        # The wire format outlives changes to the class, and needs no recursion in `pickle`.
        job, out = EncodeJob(), bytearray()
        job.partial = True
        try:
            self.__encode__(self, out, 0, job)
            data = job.finish(out)
        except (EncodeError, RecursionError) as fault:
            raise at_root(fault, self) from None
        return _restore, (type(self), data, *(job.extensions or {}).values())

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "__thawed__" not in vars(cls):
            cls.__thawed__ = cls
            if hasattr(cls, "__schema__"):  # It adds methods to a message: decode into one of it.
                refuse_stray_fields(*cls.__mro__)
                cls.__decode__ = lambda *args: DECODER(cls.__schema__)(*args[:-1], cls())


def _restore(cls: type[M], data: bytes, *extensions: Extension) -> M:
    """Stored pickles call this by name."""
    registry = Registry(*extensions) if extensions else None
    return cls.from_bytes(data, registry=registry, limits=NO_LIMITS)


def deep_copy(m: M) -> M:
    """A mutable copy that shares nothing mutable with `m`."""
    try:
        copy: M = COPIER(m.__schema__)(m, 0, None, m.__thawed__)
    except (EncodeError, RecursionError) as fault:
        raise explain(fault, m) from None
    return copy


def explain(fault: EncodeError | RecursionError, m: Message) -> EncodeError:
    """The error for a failed operation on `m`. The encoder is best at finding cause and place."""
    try:
        m.to_bytes(partial=True)
    except EncodeError as error:
        return error
    return at_root(fault, m)


@dataclass_transform(kw_only_default=True)
def message(
    full_name: str,
    *,
    extensions: Iterable[int | range] = (),
    reserved: Iterable[int | range | str] = (),
    message_set: bool = False,
) -> Callable[[type[M]], type[M]]:
    """Make a subclass of `Message` into a slotted, keyword-only attrs class with a codec.

    Args:
        full_name: The proto name, with its package.
        extensions: The field numbers that are left to extensions.
        reserved: Numbers and names that no field may use. Text format skips such names.
        message_set: Write extensions in the MessageSet form.
    """
    if not isinstance(full_name, str):
        raise SchemaError('@message needs the proto name, as in @message("package.Name")')
    reserved = [reserved] if isinstance(reserved, str) else list(reserved)

    def declare(body: type[M]) -> type[M]:
        where = body.__qualname__
        if not issubclass(body, Message):
            raise SchemaError(f"{where}: a message must derive from attrwire.Message")
        cls: type[M] = build_class(
            body,
            full_name,
            sys._getframe(1),
            extension_ranges=as_ranges(extensions, where),
            reserved_ranges=as_ranges([r for r in reserved if not isinstance(r, str)], where),
            reserved_names=tuple(r for r in reserved if isinstance(r, str)),
            message_set=message_set,
        )
        cls.__thawed__ = cls
        delattr(cls, "__attrs_init__")
        _install(cls, "__attrs_init__", CONSTRUCTOR)  # For a class that has its own `__init__`.
        _install(cls, "__init__", CONSTRUCTOR)
        _install(cls, "__eq__", EQUALITY)
        cls.__decode__, cls.__encode__ = (
            _Entry.lazy(cls, "__decode__"),
            _Entry.lazy(cls, "__encode__"),
        )
        return cls

    return declare


def _install(cls: type[Message], name: str, generator: Generator) -> None:
    if name not in vars(cls):
        setattr(cls, name, generator.lazy(cls.__schema__, lambda made: setattr(cls, name, made)))


class _Entry(staticmethod):  # type: ignore[type-arg]
    """A class's decoder or encoder. If the class is pickled by value, it is generated afresh."""

    place: tuple[type[Message], str]

    @classmethod
    def lazy(cls, owner: type[Message], name: str) -> Any:
        def wrap(function: Callable[..., Any]) -> _Entry:
            entry = cls(function)
            entry.place = owner, name
            return entry

        def first_call(*args: Any) -> Any:
            function = (DECODER if name == "__decode__" else ENCODER)(owner.__schema__)
            setattr(owner, name, wrap(function))
            return function(*args)

        return wrap(first_call)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Entry.lazy, self.place
