import math

import numpy as np
import pytest
from google.protobuf import text_format
from hypothesis import example, given, settings
from hypothesis import strategies as st

from attrwire import DecodeError, Limits, Registry, get_extension, text
from attrwire.testing import messages
from attrwire.wellknown import Any
from oracle import compiled, google_values, values
from samples import EXTENSIONS, Color, Everything, Legacy, Run, chain, notes

CASES = [
    (messages(Everything), "everything.proto"),
    (messages(Legacy, registry=EXTENSIONS), "legacy.proto"),
]


@pytest.mark.parametrize(("strategy", "file"), CASES, ids=["proto3", "proto2"])
@settings(max_examples=200)
@given(data=st.data())
def test_google_reads_ours_and_we_read_theirs(strategy, file, data):
    m = data.draw(strategy)
    theirs = text_format.Parse(text.dumps(m), compiled(file, m.__schema__.full_name)())
    assert google_values(theirs) == values(m)
    for options in (
        {},
        {"as_one_line": True, "pointy_brackets": True, "use_short_repeated_primitives": True},
    ):
        written = text_format.MessageToString(theirs, **options)
        assert values(text.loads(type(m), written, registry=EXTENSIONS)) == values(m)


def test_what_is_written():
    m = Everything(
        one_double=-0.0,
        one_float=0.1,
        one_bytes=b"\0'\xff",
        one_enum=Color(9),
        bool_to_string={True: "é\x1b\u202e"},
    )
    assert text.dumps(m).splitlines() == [
        "one_double: -0.0",
        "one_float: 0.1",
        r'one_bytes: "\000\'\377"',
        "one_enum: 9",
        "bool_to_string {",
        "  key: true",
        r'  value: "é\033\342\200\256"',
        "}",
    ]
    assert text.dumps(Run(from_="a")) == 'from: "a"\n'


def test_unknown_fields_are_printed_on_request():
    m = Run.from_bytes(bytes.fromhex("c03e01 ca3e020801 d23e026869 dd3e01000000"))
    assert text.dumps(m) == ""
    assert (
        text.dumps(m, unknown=True) == '1000: 1\n1001 {\n  1: 1\n}\n1002: "hi"\n1003: 0x00000001\n'
    )


def test_every_form_of_input():
    source = r"""
        # A comment.
        id: 0x10, label: 'a' "\x62\143\u00e9\U0001F600\?" ; gone { x: [1, "a", {}] }
        levels: [LOW, 7] levels: 5 Part < x: - 010 > parts: [{x: 1}, {}] ratio: 1e1f
        [old.notes]: "\377"
    """
    m = text.loads(Legacy, source, registry=EXTENSIONS)
    assert (m.id, m.label, m.levels, m.part.x, m.ratio) == (16, "abcé😀?", [5, 7, 5], -8, 10.0)
    assert m.parts == [Legacy.Part(x=1), Legacy.Part()]
    assert get_extension(m, notes) == ["\udcff"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encode", [str, lambda s: "\ufeff" + s, str.encode, lambda s: s.encode("utf-8-sig")]
)
def test_files_as_people_save_them(newline, encode):
    source = '# é\nname:\t"é"\n\n# more\nbudget: 1'.replace("\n", newline)
    assert text.loads(Run, encode(source)) == Run(name="é", budget=1)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "\n  nmae: 1",
            "demo.Run: unknown field 'nmae' (did you mean 'name'?) at line 2, column 3",
        ),
        (
            "until { budget 1 }",
            "demo.Run.until.budget: expected ':', found '1' at line 1, column 16",
        ),
        (
            "until {",
            "demo.Run.until: expected a field name or '}', found the end of the text at line 1, column 8",
        ),
        (
            "budget: 2147483648",
            "demo.Run.budget: the integer is out of range for int32 at line 1, column 9",
        ),
        ("budget: 1.0", "demo.Run.budget: expected an integer, found '1.0' at line 1, column 9"),
        ("budget: ²", "demo.Run.budget: expected an integer, found '²' at line 1, column 9"),
        (
            'tags: ["a", 1]',
            "demo.Run.tags[1]: expected a quoted string, found '1' at line 1, column 13",
        ),
        (
            'name: "a\n"',
            "demo.Run.name: expected a closing quote before the end of the line at line 1, column 7",
        ),
        (r'name: "\q"', r"demo.Run.name: invalid escape '\q' in a string at line 1, column 7"),
        (r'name: "\377"', "demo.Run.name: the string is not valid UTF-8 at line 1, column 7"),
        (
            "state: DNE",
            "demo.Run.state: demo.Run.State has no value 'DNE' (did you mean 'DONE'?) at line 1, column 8",
        ),
        ('name: "" name: ""', "demo.Run.name: the field is given twice at line 1, column 10"),
        ("steps: 1 until {}", "demo.Run.until: oneof limit already has steps at line 1, column 10"),
        (b"# \xe9", "demo.Run: the text is not UTF-8 at line 1, column 3"),
    ],
)
def test_errors(source, expected):
    with pytest.raises(DecodeError) as caught:
        text.loads(Run, source)
    assert str(caught.value) == expected


def test_ignore_unknown():
    source = "x { y: [-1.5, z] [a.b] <> } 7: 1 state: NEW budget: 1"
    assert text.loads(Run, source, ignore_unknown=True) == Run(budget=1)


def test_any():
    m = Run(extra=Any.pack(Everything(last=1)))
    written = text.dumps(m, registry=Registry(Everything))
    assert written == "extra {\n  [type.googleapis.com/demo.Everything] {\n    last: 1\n  }\n}\n"
    assert text.loads(Run, written, registry=Registry(Everything)) == m
    assert text.loads(Run, text.dumps(m)) == m
    with pytest.raises(DecodeError, match="not in the registry"):
        text.loads(Run, written)


def test_an_any_with_unknown_fields_keeps_its_bytes():
    m = Run(extra=Any.pack(Run.from_bytes(b"\xc0\x3e\x01")))
    assert text.loads(Run, text.dumps(m)) == m


def test_limits():
    assert text.loads(Run, text.dumps(chain(100))) == chain(100)
    packed = "[a/google.protobuf.Any] {"
    for cls, opener in (Run, "until {"), (Run, "nope {"), (Any, packed):
        with pytest.raises(DecodeError, match="max_depth"):
            text.loads(cls, opener * 101 + "}" * 101, ignore_unknown=True)
    with pytest.raises(DecodeError, match="max_size"):
        text.loads(Run, "budget: 1", limits=Limits(max_size=5))


@settings(max_examples=1000)
@given(
    st.floats(-3e38, 3e38).map(np.float32)
    | st.floats(-(2.0**127), 2.0**127, width=32).map(np.float32)
)
@example(np.float32(9.765629e-4))
@example(np.float32(8.59e9))
@example(np.float32(1e-45))
def test_a_float_has_as_few_digits_as_numpy_gives_it(value):
    written = text.dumps(Everything(maybe_float=value)).partition(": ")[2]
    assert np.float32(written) == value
    assert len(written.strip()) <= len(repr(float(str(value)))) + (abs(math.frexp(value)[0]) == 0.5)
