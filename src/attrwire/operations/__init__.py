"""Functions on messages: merge, freeze, paths, diff, reflection and extensions."""
