"""Proto names: which are valid, and what follows from them."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ..errors import SchemaError


def check_name(name: str, where: str, *, dotted: bool = False) -> str:
    """Return `name` if it is a proto identifier or, where `dotted`, several joined by dots."""
    if isinstance(name, str) and name.isascii():
        parts = name.split(".") if dotted else [name]
        if all(part.isidentifier() for part in parts):
            return name
    raise SchemaError(f"{where}: {name!r} is not a valid proto name")


def json_name_of(name: str) -> str:
    """The JSON name of a field that declares none: `cpu_budget` gives `cpuBudget`."""
    first, *rest = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)


def unused(name: str, taken: Collection[str]) -> str:
    """`name`, with as many trailing underscores as it takes to be new."""
    while name in taken:
        name += "_"
    return name


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of an error message, which offers the known name nearest to a wrong one."""
    from difflib import get_close_matches  # Only errors pay for this import

    nearest = get_close_matches(name[:200], list(known), 1, 0)
    return f" (did you mean {nearest[0]!r}?)" if nearest else ""
