"""The well-known types that JSON spells as strings: durations, timestamps and field masks."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from typing import Any

from ..errors import DecodeError, EncodeError
from ..schema.names import json_name_of
from ..wellknown.time import NANOS
from .scalars import read_string, unexpected

_LONGEST = 315_576_000_000
_SECONDS = range(-62_135_596_800, 253_402_300_800)
"""Those of the years 1 to 9999."""
_EPOCH = datetime(1970, 1, 1)
_DURATION = re.compile(r"(-?)(\d{1,30})(?:\.(\d{1,9}))?s", re.ASCII)
_TIMESTAMP = re.compile(
    r"(\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):\d\d:\d\d)(?:\.(\d{1,9}))?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))",
    re.ASCII,
)


def _fraction(nanos: int) -> str:
    """No digits, or 3, 6 or 9."""
    if nanos % 1000:
        return f".{nanos:09}"
    if nanos % 1_000_000:
        return f".{nanos // 1000:06}"
    return f".{nanos // 1_000_000:03}" if nanos else ""


def write_duration(seconds: int, nanos: int) -> str:
    if abs(seconds) > _LONGEST or abs(nanos) >= NANOS or seconds * nanos < 0:
        raise EncodeError(f"{seconds} seconds and {nanos} nanoseconds are not a valid duration")
    return f"{'-' if seconds < 0 or nanos < 0 else ''}{abs(seconds)}{_fraction(abs(nanos))}s"


def read_duration(value: Any) -> dict[str, int]:
    found = _DURATION.fullmatch(read_string(value))
    if found is None:
        raise unexpected("a duration such as '1.5s'", value)
    minus, seconds, fraction = found.groups("")
    if int(seconds) > _LONGEST:
        raise DecodeError("the duration is longer than 10,000 years")
    return {"seconds": int(minus + seconds), "nanos": int(minus + fraction.ljust(9, "0"))}


def write_timestamp(seconds: int, nanos: int) -> str:
    if seconds not in _SECONDS or not 0 <= nanos < NANOS:
        raise EncodeError(f"{seconds} seconds and {nanos} nanoseconds are not a valid timestamp")
    return f"{(_EPOCH + timedelta(seconds=seconds)).isoformat()}{_fraction(nanos)}Z"


def read_timestamp(value: Any) -> dict[str, int]:
    found = _TIMESTAMP.fullmatch(read_string(value))
    try:
        local = datetime.fromisoformat(found[1] if found else "")
    except ValueError:
        raise unexpected("a timestamp such as '1970-01-01T00:00:00Z'", value) from None
    assert found is not None
    _, fraction, sign, hours, minutes = found.groups("0")
    offset = (int(hours) * 3600 + int(minutes) * 60) * (-1 if sign == "-" else 1)
    seconds = (local - _EPOCH) // timedelta(seconds=1) - offset
    if seconds not in _SECONDS:
        raise DecodeError("the timestamp is outside the years 1 to 9999")
    return {"seconds": seconds, "nanos": int(fraction.ljust(9, "0"))}


def _proto_path(path: str) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), path)


def write_field_mask(paths: list[str]) -> str:
    spelled = [json_name_of(path) for path in paths]
    for path, camel in zip(paths, spelled, strict=True):
        if _proto_path(camel) != path or "," in path or not path or not path.isascii():
            raise EncodeError(f"the path {path!r} has no JSON form that reads back the same")
    return ",".join(spelled)


def read_field_mask(value: Any) -> dict[str, list[str]]:
    text = read_string(value)
    if "_" in text or not text.isascii():
        raise unexpected("paths in camel case", value)
    return {"paths": [path for path in _proto_path(text).split(",") if path]}
