"""Random values, random schemas and mutated bytes, checked against upb."""

import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from attrwire import merge, thaw
from attrwire.proto import load
from attrwire.testing import messages
from oracle import assert_same_verdict, class_in, compiled, google_values, pool_of, protoc, values
from samples import EXTENSIONS, Everything, Legacy

INTEGERS = [
    "int32",
    "int64",
    "uint32",
    "uint64",
    "sint32",
    "sint64",
    "fixed32",
    "fixed64",
    "sfixed32",
    "sfixed64",
]
KEYS = [*INTEGERS, "bool", "string"]
TYPES = [*KEYS, "bytes", "float", "double", "E", "A", "B"]


def has_order_to_choose(held):
    """Whether a map has several entries, which upb writes in an order of its own."""
    if isinstance(held, list):
        return any(map(has_order_to_choose, held))
    if not isinstance(held, dict):
        return False
    return ("unknown" not in held and len(held) > 1) or has_order_to_choose(list(held.values()))


def assert_agree(m, google_cls, registry=None):
    theirs = google_cls.FromString(m.to_bytes())
    assert google_values(theirs) == values(m)
    data = theirs.SerializeToString()
    assert type(m).from_bytes(data, registry=registry) == m
    assert len(data) == len(m.to_bytes())
    if registry is None and not has_order_to_choose(values(m)):
        assert data == m.to_bytes()


@st.composite
def mutations(draw, data):
    data = bytearray(data)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 2))] = draw(st.binary(max_size=2))
    return bytes(data)


@settings(max_examples=300)
@given(messages(Everything))
def test_every_proto3_shape(m):
    assert_agree(m, compiled("everything.proto", "demo.Everything"))


@given(messages(Legacy, registry=EXTENSIONS))
def test_every_proto2_feature(m):
    assert_agree(m, compiled("legacy.proto", "old.Legacy"), EXTENSIONS)


@given(messages(Everything), messages(Everything))
def test_merge(a, b):
    expected = compiled("everything.proto", "demo.Everything").FromString(
        a.to_bytes() + b.to_bytes()
    )
    for source in b, b.to_bytes():
        target = thaw(a)
        merge(target, source)
        assert values(target) == google_values(expected)


@settings(max_examples=300)
@given(messages(Everything), messages(Legacy, registry=EXTENSIONS), st.data())
def test_mutated_bytes(new, old, data):
    google = compiled("everything.proto", "demo.Everything")
    assert_same_verdict(Everything, google, data.draw(mutations(new.to_bytes())))
    google = compiled("legacy.proto", "old.Legacy")
    assert_same_verdict(Legacy, google, data.draw(mutations(old.to_bytes())), EXTENSIONS)


@st.composite
def schemas(draw):
    """The source of a file with an enum and two messages, in any dialect."""
    dialect = draw(st.sampled_from(["proto2", "proto3", "2023"]))
    lines = [f'{"edition" if dialect == "2023" else "syntax"} = "{dialect}";']
    if dialect == "2023":
        features = [
            "enum_type = CLOSED",
            "message_encoding = DELIMITED",
            "repeated_field_encoding = EXPANDED",
        ]
        lines += [
            f"option features.{f};" for f in draw(st.sets(st.sampled_from(features)).map(sorted))
        ]
    lines.append("enum E { Z = 0; P = 1; N = -5; BIG = 300; }")
    single = {"proto2": ["optional"], "proto3": ["", "optional"], "2023": [""]}[dialect]
    numbers = st.integers(1, 40) | st.integers(2040, 2056) | st.integers(20000, 2**29 - 1)
    for name in "AB":
        fields, members = [], []
        for number in draw(st.lists(numbers, unique=True, min_size=1, max_size=45)):
            shape = draw(st.sampled_from([*single, "repeated", "map", "oneof"]))
            kind = draw(st.sampled_from(TYPES))
            head = (
                f"map<{draw(st.sampled_from(KEYS))}, {kind}>"
                if shape == "map"
                else f"{shape} {kind}"
            )
            (members if shape == "oneof" else fields).append(
                f"{head.removeprefix('oneof')} f{number} = {number};"
            )
        oneof = f"oneof o {{ {' '.join(members)} }}" if members else ""
        lines.append(f"message {name} {{ {' '.join(fields)} {oneof} }}")
    return "\n".join(lines)


@settings(max_examples=120)
@given(schemas(), st.data())
def test_random_schemas(source, data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "random.proto")
        path.write_text(source)
        cls, google = load(path)["A"], class_in(pool_of(protoc(path, include=[folder])), "A")
    for _ in range(3):
        m = data.draw(messages(cls, max_depth=2))
        assert_agree(m, google)
        assert_same_verdict(cls, google, data.draw(mutations(m.to_bytes())))
