"""The registry of shipped classes, under their present names and their earlier ones."""

from __future__ import annotations

from functools import cache, partial
from importlib import import_module

from .. import wellknown
from ..registry import Registry
from .protos import NAMES

_EARLIER_PACKAGES = {
    "tsl.profiler.": ["tensorflow.profiler."],
    "xla.": ["tensorflow.", "org.platanios.tensorflow.proto."],
}


@cache
def _classes_of(module: str) -> Registry:
    members = vars(import_module(f".{module}", __package__)).values()
    return Registry(*(m for m in members if isinstance(m, type) and hasattr(m, "__schema__")))


def _load(module: str, name: str) -> object:
    return _classes_of(module)[name]


def _build() -> Registry:
    built = Registry(wellknown.registry)
    for module, names in NAMES.items():
        for name in names:
            built.defer(name, partial(_load, module, name))
            for package, earlier in _EARLIER_PACKAGES.items():
                for other in earlier if name.startswith(package) else ():
                    built.defer(other + name.removeprefix(package), partial(_load, module, name))
    return built


registry = _build()
