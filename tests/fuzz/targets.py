"""What the fuzzers check of each parser, and the samples that they start from."""

import gzip
import io
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import attrwire
from attrwire import DecodeError, Message, Registry, SchemaError, json, text, wellknown
from attrwire.proto import load, parse
from attrwire.proto.generator import generate
from attrwire.proto.loader import link
from attrwire.streams import delimited, tfrecord
from oracle import HERE, assert_same_verdict, compiled
from samples import EXTENSIONS, Everything, Legacy, Run, count, notes

CLASSES = [Everything, Legacy, Run, wellknown.Any, wellknown.Value]
REGISTRY = Registry(EXTENSIONS, Everything, Legacy, Run)


def binary(data):
    assert_same_verdict(Everything, compiled("everything.proto", "demo.Everything"), data)
    assert_same_verdict(Legacy, compiled("legacy.proto", "old.Legacy"), data, EXTENSIONS)
    with suppress(DecodeError):
        text.dumps_raw(data)


def readable(module):
    def check(data):
        """The first byte chooses the class and whether unknown names are ignored."""
        choice = data[0] if data else 0
        cls = CLASSES[choice // 2 % len(CLASSES)]
        try:
            m = module.loads(cls, data[1:], registry=REGISTRY, ignore_unknown=bool(choice & 1))
        except DecodeError:
            return
        assert cls.from_bytes(m.to_bytes(partial=True), registry=REGISTRY) == m
        once = module.loads(cls, module.dumps(m, registry=REGISTRY), registry=REGISTRY)
        assert module.dumps(once, registry=REGISTRY) == module.dumps(m, registry=REGISTRY)

    return check


@cache
def scratch():
    return tempfile.TemporaryDirectory()


def proto(data):
    path = Path(scratch().name, "fuzz.proto")
    path.write_bytes(data)
    try:
        descriptors = parse(path, comments=True)
    except SchemaError:
        return
    assert parse(descriptors) == descriptors
    for cls in load(descriptors).values():
        if (
            isinstance(cls, type)
            and issubclass(cls, Message)
            and cls.__module__ == "attrwire.proto"
        ):
            assert cls.from_bytes(cls().to_bytes(partial=True)) == cls()
    for name, source in generate(link([descriptors])).items():
        compile(source, name, "exec")


def outcome(records):
    """The records that came, and the kind of error that ended them."""
    taken = []
    try:
        taken.extend(records)
    except DecodeError as error:
        return taken, type(error)
    return taken, None


def delimited_stream(data):
    def fed():
        framer = delimited.Framer(Run)
        for start in range(0, len(data), 3):
            yield from framer.feed(data[start : start + 3])
        framer.close()

    runs, error = outcome(delimited.read(io.BytesIO(data), Run))
    assert outcome(fed()) == (runs, error)
    assert outcome(delimited.read(io.BytesIO(b"".join(map(delimited.frame, runs))), Run)) == (
        runs,
        None,
    )


def tfrecord_stream(data):
    records, _ = outcome(tfrecord.read(io.BytesIO(data)))
    again = b"".join(map(tfrecord.frame, records))
    assert outcome(tfrecord.read(io.BytesIO(again))) == (records, None)
    assert outcome(tfrecord.read(io.BytesIO(gzip.compress(again + data[-1:]))))[0] == records
    runs, _ = outcome(tfrecord.read(io.BytesIO(data), Run, verify=False))
    assert all(Run.from_bytes(run.to_bytes()) == run for run in runs)


def sample_messages():
    """Each field set once, in a message of its own, and a few nested ones."""
    plain = {int: 300, float: -1.5, bool: True, str: 'é"', bytes: b"\xff"}
    for cls in Everything, Legacy, Run:
        for field in attrwire.describe(cls).fields:
            value = (
                field.type()
                if field.is_message
                else list(field.type)[-1]
                if field.type
                else plain[field.kind.python]
            )
            value = (
                {plain[field.key.python]: value}
                if field.key
                else [value] * 3
                if field.container
                else value
            )
            yield cls(**{field.attribute: value})
    yield Everything(many_int64=[-1, 5, 2**40] * 30, many_sint32=[300] * 70)
    extended = Legacy(id=1, part=Legacy.Part(inner=Legacy(id=2)))
    attrwire.set_extension(extended, count, 1)
    attrwire.set_extension(extended, notes, ["a"])
    yield extended
    yield (value := wellknown.Value.from_python({"a": [1.5, None, "b", {}]}))
    for inner in (
        value,
        extended,
        wellknown.Duration(nanos=5000),
        wellknown.Timestamp(seconds=1),
        wellknown.FieldMask(paths=["a_b"]),
    ):
        yield Run(extra=wellknown.Any.pack(wellknown.Any.pack(inner)))


def readable_samples(module):
    return lambda: [
        bytes([2 * CLASSES.index(type(m))]) + module.dumps(m, registry=REGISTRY).encode()
        for m in sample_messages()
    ]


def proto_samples():
    yield from (path.read_bytes() for path in HERE.glob("*.proto"))
    yield b'edition = "2024"; option features.enum_type = CLOSED; local enum E { E_A = 1; reserved 3 to max, E_B; }'
    yield b'syntax = "proto3"; message M { optional int32 a = 1; } service S { rpc R(M) returns (stream M) {} }'
    yield (
        b'import "google/protobuf/descriptor.proto"; message V { repeated V v = 1; optional float f = 2; }'
        b"extend google.protobuf.FileOptions { optional V v = 5000; } option (v) = { v [{ f: 1 }] };"
    )


def stream_samples(frame, packers):
    runs = [m for m in sample_messages() if type(m) is Run]
    return lambda: [
        pack(b"".join(map(frame, runs[n : n + 3]))) for n in range(len(runs)) for pack in packers
    ]


TARGETS = {
    "binary": (binary, lambda: [m.to_bytes(partial=True) for m in sample_messages()]),
    "json": (readable(json), readable_samples(json)),
    "text": (readable(text), readable_samples(text)),
    "proto": (proto, proto_samples),
    "delimited": (delimited_stream, stream_samples(delimited.frame, [bytes])),
    "tfrecord": (
        tfrecord_stream,
        stream_samples(tfrecord.frame, [bytes, gzip.compress, zlib.compress]),
    ),
}
