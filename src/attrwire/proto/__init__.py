"""Schemas as data: `.proto` files and descriptors, and the way from them to classes and back."""

from .describe import descriptor_set
from .loader import load, parse

__all__ = ["descriptor_set", "load", "parse"]
