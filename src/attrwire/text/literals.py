"""Strings and numbers as text format and `.proto` files spell them."""

from __future__ import annotations

import re

from ..codec.readable import error_at
from ..errors import DecodeError

_SHORT = {"\n": "n", "\r": "r", "\t": "t", '"': '"', "'": "'", "\\": "\\"}
_SPELLINGS = [
    f"\\{_SHORT[char]}" if char in _SHORT else char if " " <= char <= "~" else f"\\{ord(char):03o}"
    for char in map(chr, range(256))
]
_COLUMNS = [bytes(ord(text.ljust(4, "\0")[column]) for text in _SPELLINGS) for column in range(4)]
_PLAIN = bytes(byte for byte, text in enumerate(_SPELLINGS) if len(text) == 1)
_NOT_PLAIN = re.compile(r"[^ -~]+")

_ESCAPE = re.compile(
    rb"\\(?:([0-7]{1,3})|[xX]([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(.))", re.S
)
_UNUSUAL_ESCAPE = re.compile(rb"""\\(?![nrt"'\\abfv0-3]|x[0-9a-fA-F]{2})""")
_SIMPLE = {
    bytes([key]): bytes([byte])
    for key, byte in zip(b"abfnrtv?\\'\"", b"\a\b\f\n\r\t\v?\\'\"", strict=True)
}

_MASKS = {"\\\\": "\\\1", '\\"': "\\\2", "\\'": "\\\3"}

_INTEGER = re.compile(r"0[xX]([0-9a-fA-F]+)|0([0-7]*)|([1-9][0-9]*)")
_FLOAT = re.compile(r"((?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[fF]?")
_MOST_DIGITS = 400


def escape_bytes(data: bytes) -> str:
    """Spell bytes in ASCII, for use between quotes."""
    if not data.translate(None, _PLAIN):
        return data.decode()
    # Each byte gets four columns, and those that its spelling does not need are then deleted.
    spelled = bytearray(4 * len(data))
    for column, table in enumerate(_COLUMNS):
        spelled[column::4] = data.translate(table)
    return spelled.translate(None, b"\0").decode()


def escape_string(text: str, errors: str = "strict") -> str:
    """Spell a string for use between quotes. What is printable stays, so a terminal shows text."""
    if "\\" in text or '"' in text or "'" in text:
        text = text.replace("\\", "\\\\").replace('"', '\\"').replace("'", "\\'")
    if text.isprintable() or (text := text.replace("\n", "\\n")).isprintable():
        return text

    def spell(run: re.Match[str]) -> str:
        return "".join(
            char if char.isprintable() else escape_bytes(char.encode("utf-8", errors))
            for char in run[0]
        )

    return _NOT_PLAIN.sub(spell, text)


def mask_escapes(text: str) -> str:
    """Hide each escaped quote and backslash behind a control character, keeping every position.

    A string then ends at its next quote. A pattern that stepped over escapes would be slower, and
    would keep 150 bytes of state for each.
    """
    for escape, mask in _MASKS.items() if "\\" in text else ():
        if mask[1] in text and mask in text:  # One character is much quicker to look for.
            raise error_at(text, text.index(mask), "a control character follows a backslash")
        text = text.replace(escape, mask)
    return text


def unmask_escapes(text: str) -> str:
    """The inverse of `mask_escapes`."""
    for escape, mask in reversed(_MASKS.items()) if "\\" in text else ():
        text = text.replace(mask, escape)
    return text


def unescape(body: str) -> bytes:
    """The bytes that the text between a string's quotes stands for."""
    try:
        data = body.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        raise DecodeError("a string holds a lone surrogate") from None
    if b"\\" not in data:
        return data
    if not _UNUSUAL_ESCAPE.search(data.replace(b"\\\\", b"")):
        # These mean the same in Python, whose codec is quick.
        return data.decode("unicode_escape").encode("latin-1")
    out, done = bytearray(), 0
    for escape in _ESCAPE.finditer(data):  # `sub` would hold every piece at once.
        out += data[done : escape.start()] + _unescape_one(escape)
        done = escape.end()
    return bytes(out) + data[done:]


def _unescape_one(escape: re.Match[bytes]) -> bytes:
    octal, byte, short, long, simple = escape.groups()
    if simple in _SIMPLE:
        return _SIMPLE[simple]
    if byte or (octal and int(octal, 8) < 256):
        return bytes([int(byte, 16) if byte else int(octal, 8)])
    point = int(short or long or "-1", 16)
    if 0 <= point <= 0x10FFFF and not 0xD800 <= point <= 0xDFFF:
        return chr(point).encode()
    raise DecodeError(f"invalid escape '{escape_bytes(escape[0])[1:]}' in a string")


def parse_integer(token: str) -> int | None:
    """The value of a decimal, octal or hexadecimal token. A huge one is only known to be huge."""
    found = _INTEGER.fullmatch(token)
    if found is None or found.lastindex is None:
        return None
    digits = found[found.lastindex].lstrip("0")[:_MOST_DIGITS]
    return int(digits or "0", (16, 8, 10)[found.lastindex - 1])


def parse_float(token: str) -> float | None:
    """The value of a decimal token, which may have a fraction, an exponent and the suffix `f`."""
    found = _FLOAT.fullmatch(token)
    return float(found[1]) if found else None
