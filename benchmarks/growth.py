"""How time and memory grow on the shapes of input that usually turn quadratic."""

import contextlib
import gc
import io
import tempfile
import time
import tracemalloc
from pathlib import Path

from attrwire import Error, Int64, Message, field, json, message, text
from attrwire.proto import parse
from attrwire.streams import delimited, tfrecord
from attrwire.wire import encode_varint


@message("bench.Node")
class Node(Message):
    child: "Node | None" = field(1)
    numbers: list[Int64] = field(2)
    data: bytes = field(3)
    name: str = field(4)
    ratio: float = field(5)
    table: dict[Int64, Int64] = field(6)


def nested(size):
    m = Node(data=bytes(size * 20))
    for _ in range(99):
        m = Node(child=m)
    return m


def entries(keys):
    bodies = (b"\x08" + encode_varint(key) + b"\x10\x01" for key in keys)
    return b"".join(b"\x32" + bytes([len(body)]) + body for body in bodies)


def colliding_keys(count):
    """Keys that fill one of a dict's probe sequences, then one that has to walk it, many times."""
    mask = (1 << (3 * count // 4).bit_length()) - 1
    late = mask + 2
    keys, slot, perturb = {late & mask: None}, late & mask, late
    while len(keys) < count // 2:
        perturb >>= 5
        slot = (5 * slot + 1 + perturb) & mask
        keys[slot] = None
    return [*keys, *[late] * (count // 2)]


def from_text(source):
    return text.loads(Node, source)


def from_proto(source):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.proto").write_text(source)
        return parse(Path(folder, "a.proto"))


def from_deep_in_the_stack(data, levels=800):
    return from_deep_in_the_stack(data, levels - 1) if levels else Node.from_bytes(data)


SHAPES = [
    ("unknown fields", lambda n: b"\x78\x01" * n, Node.from_bytes),
    ("unknown fields between known ones", lambda n: b"\x78\x01\x22\x00" * n, Node.from_bytes),
    ("one sub-message, many times", lambda n: b"\x0a\x04\x10\x01\x78\x01" * n, Node.from_bytes),
    ("one packed field, many times", lambda n: b"\x12\x02\x81\x01" * n, Node.from_bytes),
    ("an honest map", lambda n: entries(k * 2654435761 % 2**40 for k in range(n)), Node.from_bytes),
    ("colliding map keys", lambda n: entries(colliding_keys(n // 10)), Node.from_bytes),
    ("a payload 99 deep: decode", lambda n: nested(n).to_bytes(), Node.from_bytes),
    ("a payload 99 deep: encode", nested, Node.to_bytes),
    ("a payload 99 deep: JSON", nested, json.dumps),
    ("a caller deep in the stack", lambda n: nested(n).to_bytes(), from_deep_in_the_stack),
    ("text: a long string", lambda n: 'data: "' + r"a\"\x41" * n + '"', from_text),
    ("text: an unclosed string", lambda n: 'name: "' + r"\"" * n, from_text),
    ("text: joined strings", lambda n: "name: " + '"a" ' * n, from_text),
    ("text: a run of digits", lambda n: "numbers: " + "9" * 10 * n, from_text),
    ("text: a long fraction", lambda n: "ratio: 0." + "9" * 10 * n, from_text),
    ("text: comments and space", lambda n: "# a\n" * n + "#" * n + "\n" + " " * n, from_text),
    (
        "JSON: a run of digits",
        lambda n: '{"numbers": [' + "9" * 10 * n + "]}",
        lambda s: json.loads(Node, s),
    ),
    (
        "JSON: a long string",
        lambda n: '{"name": "' + r"a\"" * n + '"}',
        lambda s: json.loads(Node, s),
    ),
    (".proto: unclosed comments", lambda n: "/* " * n, from_proto),
    (
        "delimited stream",
        lambda n: b"\x02\x22\x00" * (n // 10),
        lambda d: sum(1 for _ in delimited.read(io.BytesIO(d), Node)),
    ),
    (
        "TFRecord stream",
        lambda n: tfrecord.frame(b"\x22\x00") * (n // 10),
        lambda d: sum(1 for _ in tfrecord.read(io.BytesIO(d), Node)),
    ),
]


def cost(call, argument):
    """The least seconds, the peak bytes, and whether the input was refused."""
    times, refused = [], True
    for _ in range(3):
        gc.collect()
        start = time.perf_counter()
        with contextlib.suppress(Error):
            call(argument)
            refused = False
        times.append(time.perf_counter() - start)
    tracemalloc.start()
    with contextlib.suppress(Error):
        call(argument)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak, refused


def run():
    print(f"\n{'From 100,000 to 1,000,000':38}{'time':>10}{'grew':>8}{'memory':>11}{'grew':>8}")
    for name, make, call in SHAPES:
        (small_time, small_peak, _), (seconds, peak, refused) = (
            cost(call, make(n)) for n in (10**5, 10**6)
        )
        cells = f"{seconds * 1e3:7.0f} ms{seconds / small_time:7.1f}x{peak / 1e6:8.1f} MB{peak / small_peak:7.1f}x"
        print(f"  {name:36}{cells}{'  refused' * refused}", flush=True)
