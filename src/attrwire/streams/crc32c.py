"""CRC-32C, the checksum of TFRecord: from `google-crc32c` where it is installed, or else our own.

A CRC is linear, so each of its 32 bits is the parity of the data under a fixed mask. Big integers
apply a mask to a whole block in C, which is several times faster than a table look-up per byte.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec

_POLYNOMIAL = 0x82F63B78
_BLOCK = 4096
_FEWEST_FOR_MASKS = 64


def _remainders(count: int) -> list[int]:
    """What a set bit adds to the sum, for each distance from the end of the data."""
    remainders, value = [], 1
    for _ in range(count):
        value = value >> 1 ^ _POLYNOMIAL if value & 1 else value >> 1
        remainders.append(value)
    return remainders


@cache
def _table() -> list[int]:
    table = [0]
    for remainder in reversed(_remainders(8)):
        table += [entry ^ remainder for entry in table]
    return table


@cache
def _masks() -> list[int]:
    """For each bit of the sum, from the highest, its mask over a block read as big-endian."""
    remainders = _remainders(8 * _BLOCK)
    # The lowest bit of a byte enters the sum first, so it is the farthest from the end.
    words = struct.pack(
        f">{8 * _BLOCK}I", *[remainders[bit ^ 7] for bit in reversed(range(8 * _BLOCK))]
    )
    digits = [bytes(b"01"[byte >> shift & 1] for byte in range(256)) for shift in range(7, -1, -1)]
    return [int(words[byte::4].translate(table), 2) for byte in range(4) for table in digits]


def pure_crc32c(data: bytes) -> int:
    """The checksum, with the standard library alone."""
    crc, done = 0xFFFFFFFF, 0
    while len(data) - done >= _FEWEST_FOR_MASKS:
        block = data[done : done + _BLOCK]
        carried = int.from_bytes(crc.to_bytes(4, "little"), "big") << 8 * (len(block) - 4)
        bits, crc = int.from_bytes(block, "big") ^ carried, 0
        for mask in _masks():
            crc += crc + ((bits & mask).bit_count() & 1)
        done += len(block)
    table = _table()
    for byte in data[done:]:
        crc = table[crc & 255 ^ byte] ^ crc >> 8
    return crc ^ 0xFFFFFFFF


crc32c: Callable[[bytes], int] = pure_crc32c
if find_spec("google_crc32c"):
    from google_crc32c import value as crc32c


def masked_crc32c(data: bytes) -> int:
    """The checksum as TFRecord stores it: rotated and offset, so that it can itself be summed."""
    crc = crc32c(data)
    return (crc >> 15 | crc << 17) + 0xA282EAD8 & 0xFFFFFFFF
