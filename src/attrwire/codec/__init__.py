"""Turns one schema into Python functions: a decoder, an encoder and the common methods."""
