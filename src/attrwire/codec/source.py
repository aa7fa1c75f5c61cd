"""Writing Python source for one schema, and compiling it on first call.

Schemas may come from files, so only validated identifiers and the `repr` of constants may be
written into source. Anything else goes in by reference, through `Source.bind`.
"""

from __future__ import annotations

import linecache
from collections.abc import Callable
from typing import Any

from ..schema.model import Field, Schema

Function = Callable[..., Any]


class Source:
    """The text of one function, and the objects that it refers to."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.namespace: dict[str, Any] = {}
        self._indent = ""

    def add(self, *lines: str) -> None:
        """Append lines at the current indentation."""
        self.lines += [f"{self._indent}{line}\n" for line in lines]

    def block(self, header: str) -> Source:
        """For `with`: append `header:`, and indent until the statement ends."""
        self.add(header + ":")
        return self

    def __enter__(self) -> None:
        self._indent += "    "

    def __exit__(self, *_: object) -> None:
        self._indent = self._indent[4:]

    def bind(self, value: Any, name: str | None = None) -> str:
        """Make `value` a global of the function, under `name` or its own, and return that name."""
        name = name or value.__name__
        while self.namespace.setdefault(name, value) is not value:
            name += "_"
        return name

    def field(self, field: Field) -> str:
        """The global that holds a field's description."""
        return self.bind(field, f"field_{field.name}")

    def type(self, field: Field) -> str:
        """The global that holds a field's message or enum class."""
        return self.bind(field.type, f"type_{field.type.__schema__.full_name.rpartition('.')[2]}")

    def unset(self, field: Field) -> str:
        """An expression for a field's value in a new message: always the same object, if scalar."""
        if field.shape == "implicit" and (field.type or field.kind.python is float):
            return self.zero(field)
        return repr(field.unset())

    def zero(self, field: Field) -> str:
        """The global that holds the default of a field with implicit presence."""
        name = field.name if field.type else field.kind.python.__name__
        return self.bind(field.default, f"zero_{name}")

    def instantiate(self, schema: Schema) -> None:
        """Make `m` an empty message, without the cost of its constructor."""
        # `object.__new__` takes a tuple, which is quicker to pass than to build on each call.
        self.add(f"m = {self.bind(object.__new__, 'new')}(*{self.bind((schema.cls,), 'cls')})")
        self.add(*[f"m.{field.slot} = {self.unset(field)}" for field in schema.fields])
        self.add("m._unknown = b''", *["m._extensions = {}"] * bool(schema.extension_ranges))

    def link(self, generator: Generator, schema: Schema) -> str:
        """The global that holds another generated function, which is compiled when first called."""
        name = f"{generator.name}_{schema.full_name.rpartition('.')[2]}"
        owners = self.namespace.setdefault("__links__", {})
        while owners.setdefault(name, (generator, schema)) != (generator, schema):
            name += "_"
        namespace = self.namespace
        namespace[name] = generator.lazy(schema, lambda made: namespace.update({name: made}))
        return name


class _Listing:
    """Keeps a function's source in `linecache`, for tracebacks, for as long as it lives."""

    def __init__(self, title: str, lines: list[str]) -> None:
        self.filename = f"<attrwire {title} at {id(self):#x}>"
        self._cache = linecache.cache
        self._cache[self.filename] = (sum(map(len, lines)), None, lines, self.filename)

    def __del__(self) -> None:
        self._cache.pop(self.filename, None)


class Generator:
    """One job, such as decoding, done by a function per schema.

    `write` must define a function called `name`. Threads that race may each compile it, which is
    harmless: the results are alike, and only complete ones are published.
    """

    def __init__(self, name: str, write: Callable[[Source, Schema], None]) -> None:
        self.name = name
        self._write = write

    def __call__(self, schema: Schema) -> Function:
        """The function for `schema`."""
        function: Function | None = schema.derived.get(self)
        return function or self._compile(schema)

    def _compile(self, schema: Schema) -> Function:
        source = Source()
        self._write(source, schema)
        listing = _Listing(f"{self.name} {schema.full_name}", source.lines)
        source.namespace["__listing__"] = listing
        code = compile("".join(source.lines), listing.filename, "exec", dont_inherit=True)
        exec(code, source.namespace)
        function: Function = source.namespace[self.name]
        function.__qualname__ = f"{schema.cls.__qualname__}.{self.name}"
        schema.derived[self] = function
        return function

    def lazy(self, schema: Schema, replace: Callable[[Function], object]) -> Function:
        """The function if it exists, or a stand-in that compiles it and hands it to `replace`."""

        def first_call(*args: Any, **kwargs: Any) -> Any:
            function = self(schema)
            replace(function)
            return function(*args, **kwargs)

        function: Function = schema.derived.get(self, first_call)
        return function
