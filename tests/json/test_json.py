import math

import pytest
from google.protobuf import json_format
from hypothesis import given, settings
from hypothesis import strategies as st

from attrwire import (
    DecodeError,
    EncodeError,
    Message,
    Registry,
    SchemaError,
    field,
    json,
    message,
    wellknown,
)
from attrwire.testing import messages
from attrwire.wellknown import Any, Duration, Value
from oracle import compiled, google_values, twin, values
from samples import EXTENSIONS, Color, Everything, Legacy, Run, chain

CASES = [
    (messages(Everything), "everything.proto"),
    (messages(Legacy, registry=EXTENSIONS), "legacy.proto"),
]
STYLES = st.fixed_dictionaries(
    dict.fromkeys(["proto_names", "defaults", "enum_numbers"], st.booleans())
)


@pytest.mark.parametrize(("strategy", "file"), CASES, ids=["proto3", "proto2"])
@settings(max_examples=200)
@given(data=st.data(), style=STYLES)
def test_google_reads_ours_and_we_read_theirs(strategy, file, data, style):
    m = data.draw(strategy)
    theirs = json_format.Parse(json.dumps(m, **style), compiled(file, m.__schema__.full_name)())
    assert google_values(theirs) == values(m)
    written = json_format.MessageToJson(theirs, preserving_proto_field_name=style["proto_names"])
    assert values(json.loads(type(m), written, registry=EXTENSIONS)) == values(m)
    assert json.from_dict(type(m), json.to_dict(m, **style), registry=EXTENSIONS) == m


@pytest.mark.parametrize(
    "name", [name for name, cls in wellknown.registry.items() if issubclass(cls, Message)]
)
@settings(max_examples=25)
@given(data=st.data())
def test_well_known_types_match_google(name, data):
    cls = wellknown.registry[name]
    m = data.draw(messages(cls, max_depth=1))
    assert json.loads(cls, json.dumps(m)) == m
    if "Any" not in repr(m):  # Google would look for its type in the default pool.
        assert google_values(json_format.Parse(json.dumps(m), twin(cls)())) == values(m)


def test_faults_that_peers_have_shipped():
    m = Everything(one_double=-0.0, one_float=0.1, one_enum=Color(9), one_int64=1)
    assert json.dumps(m) == '{"oneDouble": -0.0, "oneFloat": 0.1, "oneInt64": "1", "oneEnum": 9}'
    assert math.copysign(1, json.loads(Everything, '{"oneDouble": -0}').one_double) == -1
    assert json.loads(Everything, '{"many_enum": [1, "DARK", 9]}').many_enum == [1, -1, 9]
    assert json.loads(Everything, '{"sfixed32ToString": {"5": "x"}}').sfixed32_to_string == {5: "x"}
    assert json.dumps(Run(from_="a")) == '{"from": "a"}'
    assert json.loads(Everything, '{"oneInt64": 9007199254740993.0}').one_int64 == 2**53 + 1


@pytest.mark.parametrize("encode", [str, lambda s: "\ufeff" + s, lambda s: s.encode("utf-8-sig")])
def test_files_as_people_save_them(encode):
    assert json.loads(Run, encode('{\r\n\t"name": "é"\r\n}')) == Run(name="é")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('{\n"name" 1}', "demo.Run: expected ':' delimiter, found '1}' at line 2, column 8"),
        ('{"name": "NaN", "budget": NaN}', "demo.Run: expected NaN in quotes at line 1, column 27"),
        ('{"until": {"nmae": 1}}', "demo.Run.until: unknown field 'nmae' (did you mean 'name'?)"),
        ('{"name": "a", "name": "b"}', "demo.Run.name: the field is given twice"),
        ('{"steps": 1, "until": {}}', "demo.Run.until: oneof limit already has a member"),
        ('{"tags": ["a", 1]}', "demo.Run.tags[1]: expected a string, found 1"),
        ('{"tags": {}}', "demo.Run.tags: expected an array, found an object"),
        ('{"children": {"1": {}, "01": {}}}', "demo.Run.children['01']: the key is given twice"),
        ('{"children": {"1": null}}', "demo.Run.children['1']: expected an object, found null"),
        ('{"budget": 1e999999999}', "demo.Run.budget: the number is out of range for int32"),
        ('{"budget": 1.5}', "demo.Run.budget: expected an integer, found 1.5"),
        ('{"budget": 1e-400}', "demo.Run.budget: expected an integer, found 1e-400"),
        (
            '{"state": 1.00000000000000001}',
            "demo.Run.state: expected an integer, found 1.00000000000000001",
        ),
        ('{"budget": true}', "demo.Run.budget: expected an integer, found true"),
        ('{"data": "a"}', "demo.Run.data: expected base64, found 'a'"),
        ('{"name": "\\ud800"}', "demo.Run.name: the string holds a lone surrogate"),
        ("[]", "demo.Run: expected an object, found an array"),
    ],
)
def test_errors(source, expected):
    with pytest.raises(DecodeError) as caught:
        json.loads(Run, source)
    assert str(caught.value) == expected


def test_a_field_given_under_both_names():
    with pytest.raises(DecodeError, match="given twice"):
        json.from_dict(Everything, {"oneInt32": 1, "one_int32": 1})


def test_ignore_unknown():
    source = '{"x": [1], "state": "NEW", "budget": 1}'
    assert json.loads(Run, source, ignore_unknown=True) == Run(budget=1)


def test_any():
    m = Run(extra=Any.pack(Everything(last=1)))
    written = json.to_dict(m, registry=Registry(Everything))
    assert written == {"extra": {"@type": "type.googleapis.com/demo.Everything", "last": 1}}
    assert json.from_dict(Run, written, registry=Registry(Everything)) == m
    with pytest.raises(EncodeError, match=r"demo\.Run\.extra: .* not in the registry"):
        json.dumps(m)
    assert json.to_dict(Any.pack(Duration(seconds=1)))["value"] == "1s"


@pytest.mark.parametrize(
    "m",
    [Duration(seconds=1, nanos=-1), Value(), Value(number_value=math.inf), Legacy(label="\udcff")],
)
def test_what_json_cannot_say_is_refused(m):
    with pytest.raises(EncodeError):
        json.dumps(m)


def test_fields_that_share_a_json_name_are_never_confused():
    @message("t.Clash")
    class Clash(Message):
        a_b: int = field(1)
        aB: int = field(2)

    m = Clash(a_b=1, aB=2)
    with pytest.raises(SchemaError, match="share the JSON name"):
        json.dumps(m)
    assert json.loads(Clash, json.dumps(m, proto_names=True)) == m


def test_a_proto_name_that_is_another_fields_json_name():
    @message("t.Crossed")
    class Crossed(Message):
        a: int = field(1, json_name="b")
        b: int = field(2, json_name="c")

    assert json.loads(Crossed, json.dumps(Crossed(b=1))) == Crossed(b=1)
    with pytest.raises(SchemaError, match="use proto_names=False"):
        json.dumps(Crossed(b=1), proto_names=True)


def test_limits():
    assert json.loads(Run, json.dumps(chain(100))) == chain(100)
    packed = '{"@type": "a/google.protobuf.Any", "value": '
    for cls, opener, levels in (
        (Run, '{"until":', 101),
        (Run, '{"until":', 100_000),
        (Any, packed, 101),
    ):
        with pytest.raises(DecodeError, match="max_depth"):
            json.loads(cls, opener * levels + "{}" + "}" * levels)
    nested = Any()
    for _ in range(101):
        nested = Any.pack(nested)
    with pytest.raises(EncodeError, match="max_depth"):
        json.dumps(nested)
