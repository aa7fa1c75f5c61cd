"""The imports of one generated module, and how its code refers to names that a schema hides."""

from __future__ import annotations

from collections import ChainMap
from itertools import groupby

from ..schema.names import unused
from .layout import WIDTH, call, import_order, natural_order

Scope = ChainMap[str, None]
"""The names that hide others where some code stands."""

_ATTRWIRE_NAMES = {
    "Message",
    "Enum",
    "ClosedEnum",
    "Float",
    "annotations",
    "extension",
    "field",
    "message",
}
_ATTRWIRE_NAMES |= {
    kind + bits for kind in ("Int", "UInt", "SInt", "Fixed", "SFixed") for bits in ("32", "64")
}
_BUILTINS = {"bool", "bytes", "dict", "float", "list", "range", "str"}


class Imports:
    """`top_level` is what the module defines, and `taken` adds the names inside its classes."""

    def __init__(self, here: list[str], top_level: set[str], taken: set[str]) -> None:
        self.here = here
        self.aliases: dict[str, str] = {}
        """Second names, defined last, for the module's own classes where they are hidden."""
        self._top_level = top_level
        self._taken = taken | _ATTRWIRE_NAMES | _BUILTINS
        self._modules: dict[str, str] = {}
        self._names: dict[tuple[str, str], str] = {}

    def fixed(self, module: str, name: str, scope: Scope) -> str:
        """Refer to a built-in or one of attrwire's names: through its module, if it is hidden."""
        if name in scope or name in self._top_level:
            if module not in self._modules:
                self._modules[module] = self._claim(module.rpartition(".")[2])
            return f"{self._modules[module]}.{name}"
        if module != "builtins":
            self._names[self._spell(module.split(".")), name] = name
        return name

    def type(self, module: list[str], name: str, scope: Scope) -> str:
        """Refer to a top-level class of any module."""
        if module == self.here:
            return self.aliases.setdefault(name, f"_{name}") if name in scope else name
        key = self._spell(module), name
        if key not in self._names:
            self._names[key] = self._claim(name)
        return self._names[key]

    def _claim(self, name: str) -> str:
        name = unused(name, self._taken)
        self._taken.add(name)
        return name

    def _spell(self, module: list[str]) -> str:
        folder, shared = self.here[:-1], 0
        while folder[shared : shared + 1] == module[shared : shared + 1] != []:
            shared += 1
        return ("." * (len(folder) - shared + 1) if shared else "") + ".".join(module[shared:])

    def lines(self) -> list[str]:
        """The import statements, in isort's sections and order."""
        sections: list[list[str]] = [["from __future__ import annotations"], [], [], []]
        for module, name in sorted(self._modules.items()):
            sections[1 if module == "builtins" else 2].append(
                f"import {module}" + f" as {name}" * (name != module)
            )

        def module_order(module: str) -> tuple[int, list[object]]:
            return len(module.lstrip(".")) - len(module), natural_order(module)

        keys = sorted(
            self._names, key=lambda key: (module_order(key[0]), import_order(key[1]), key)
        )
        for module, group in groupby(keys, lambda key: key[0]):
            # Each renamed import has a statement to itself, placed by its name.
            statements: dict[str, list[str]] = {}
            for key in group:
                renamed = self._names[key] != key[1]
                spelled = f"{key[1]} as {self._names[key]}" if renamed else key[1]
                statements.setdefault(spelled if renamed else "", []).append(spelled)
            for names in statements.values():
                line = f"from {module} import {', '.join(names)}"
                lines = [line] if len(line) <= WIDTH else call("", f"from {module} import (", names)
                sections[3 if module.startswith(".") else 2] += lines
        return "\n\n".join("\n".join(section) for section in sections if section).split("\n")
