import gc
import pickle
import subprocess
import sys
import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import attrwire as aw
from attrwire import SchemaError, json, text, wellknown
from attrwire.proto import descriptor as d
from attrwire.proto import descriptor_set, load, parse
from attrwire.testing import messages
from oracle import HERE, compiled, google_values, protoc, values
from samples import Color


def write(folder, **files):
    for name, source in files.items():
        path = folder / f"{name}.proto"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text('syntax = "proto3";\n' + source, "utf-8")
    return folder / f"{next(iter(files))}.proto"


def test_awkward_names():
    registry = load(HERE / "awkward.proto")
    cls, enum = registry["awk.ward.Message"], registry["awk.ward.Enum"]
    m = cls(
        from__=1,
        self_=2,
        bytes=b"",
        list=["a"],
        field=cls(),
        to_bytes_=True,
        x_=3,
        a__b=4,
        l=enum.None_,
    )
    assert list(json.to_dict(m, proto_names=True)) == [
        "from",
        "self",
        "bytes",
        "list",
        "field",
        "to_bytes",
        "_x",
        "a__b",
        "l",
    ]
    assert text.dumps(m).endswith("l: None\n")
    assert enum.SAME is enum.name_ and enum.missing__ == 3
    assert aw.describe(cls).by_name["Duration"].type is wellknown.Duration
    assert aw.get_path(m, "str") == '"); import os; ("\n'


@given(st.data())
def test_awkward_messages_in_every_format(data):
    registry = load(HERE / "awkward.proto")
    cls = registry["awk.ward.Message"]
    m = data.draw(messages(cls, registry=registry))
    theirs = compiled("awkward.proto", "awk.ward.Message").FromString(m.to_bytes())
    assert google_values(theirs) == values(m)
    assert json.loads(cls, json.dumps(m), registry=registry) == m == aw.thaw(aw.freeze(m))
    assert text.loads(cls, text.dumps(m), registry=registry) == m


def test_a_thousand_fields(tmp_path):
    plain = " ".join(f"int32 f{n} = {n};" for n in range(1, 1001))
    members = " ".join(f"string g{n} = {n};" for n in range(2001, 3001))
    cls = load(write(tmp_path, wide=f"message W {{ {plain} oneof o {{ {members} }} }}"))["W"]
    m = cls(**{f"f{n}": n for n in range(1, 1001)}, g2500="x")
    assert (
        cls.from_bytes(m.to_bytes())
        == m
        == json.loads(cls, json.dumps(m))
        == text.loads(cls, text.dumps(m))
    )
    backwards = b"".join(cls(**{f"f{n}": n}).to_bytes() for n in range(1000, 0, -1))
    assert cls.from_bytes(cls(g3000="y").to_bytes() + cls(g2500="x").to_bytes() + backwards) == m


def test_classes_are_built_on_first_look_up(tmp_path):
    registry = load(write(tmp_path, lazy="message LazyOne { LazyTwo two = 1; } message LazyTwo {}"))

    def built():
        return {
            cls.__name__ for cls in aw.Message.__subclasses__() if cls.__name__.startswith("Lazy")
        }

    assert sorted(registry) == ["LazyOne", "LazyTwo"] and built() == set()
    assert registry["LazyOne"] is registry["LazyOne"] and built() == {"LazyOne"}


def test_imports(tmp_path):
    main = write(
        tmp_path,
        **{"x/main": 'import "x/mid.proto"; message M { Leaf leaf = 1; }'},
        **{"x/mid": 'import public "leaf.proto";', "leaf": "message Leaf {}"},
    )
    assert [file.name for file in parse(main, include=[tmp_path]).file] == [
        "leaf.proto",
        "x/mid.proto",
        "x/main.proto",
    ]
    assert "M" in load("x/main.proto", include=tmp_path)
    with pytest.raises(SchemaError, match=r"main\.proto:2:1: cannot import 'x/mid\.proto': .*/x'"):
        load(main)
    write(tmp_path, **{"x/mid": 'import "leaf.proto";'})
    with pytest.raises(SchemaError, match=r"'leaf\.proto', which this file does not import"):
        load(main, include=[tmp_path])


def test_no_import_leads_outside(tmp_path):
    secret = write(tmp_path, secret="message Secret {}")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/link.proto").symlink_to(secret)
    for name in "../secret.proto", str(secret), "link.proto", "..\\\\secret.proto":
        with pytest.raises(SchemaError, match="cannot import"):
            load(write(tmp_path / "in", main=f'import "{name}";'))


def test_a_long_chain_of_imports_is_refused(tmp_path):
    files = {f"f{n}": f'import "f{n + 1}.proto";' for n in range(150)}
    with pytest.raises(SchemaError, match="nested more than 100"):
        load(write(tmp_path, **files))


def test_files_as_people_save_them(tmp_path):
    clean = (HERE / "awkward.proto").read_text("utf-8")
    (tmp_path / "awkward.proto").write_bytes(
        clean.rstrip().replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert parse(tmp_path / "awkward.proto", comments=True) == parse(
        HERE / "awkward.proto", comments=True
    )


def test_descriptor_sets_and_reuse(tmp_path):
    path = tmp_path / "set.binpb"
    path.write_bytes(protoc(HERE / "everything.proto", include=[HERE]))
    cls = load(path, reuse=[Color])["demo.Everything"]
    assert cls.from_bytes(b"\x80\x01\x01").one_enum is Color.RED
    assert descriptor_set(cls) == d.FileDescriptorSet.from_bytes(path.read_bytes())
    path.write_bytes(b"\x10\x01")
    with pytest.raises(SchemaError, match="nor a descriptor set"):
        load(path)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("name", "../up.proto"),
        ("package", "a\nimport os"),
        ("syntax", "proto9"),
        ("message_type[0].name", "X(); import os"),
        ("message_type[0].field[0].name", "a=1):\n import os"),
        ("message_type[0].field[0].default_value", "__import__('os')"),
        ("message_type[0].field[0].type_name", ".old.Legacy"),
        ("message_type[0].field[0].oneof_index", 7),
        ("message_type[0].field[0].number", None),
        ("message_type[0].field[2].default_value", "x)"),
        ("message_type[0].enum_type[0].value[0].name", ""),
        ("message_type[0].options.map_entry", True),
    ],
)
def test_a_hostile_descriptor_is_refused(path, value):
    descriptors = parse(HERE / "legacy.proto")
    aw.set_path(descriptors, f"file[0].{path}", value)
    with pytest.raises(SchemaError):
        load(descriptors)


@settings(max_examples=300)
@given(st.data())
def test_a_damaged_descriptor_set_loads_or_is_refused(data):
    damaged = bytearray(parse(HERE / "legacy.proto", HERE / "everything.proto").to_bytes())
    damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 127))
    try:
        registry = load(d.FileDescriptorSet.from_bytes(damaged))
        classes = [
            cls
            for cls in registry.values()
            if isinstance(cls, type) and issubclass(cls, aw.Message)
        ]
    except aw.Error:
        return
    assert all(cls().to_bytes(partial=True) == b"" for cls in classes)


def test_custom_options_can_be_read(tmp_path):
    source = (
        'import "google/protobuf/descriptor.proto";'
        "extend google.protobuf.FieldOptions { string unit = 5000; }"
        'message M { int32 a = 1 [(unit) = "ms"]; }'
    )
    path = write(tmp_path, units=source)
    options = parse(path).file[-1].message_type[0].field[0].options
    assert aw.get_extension(options, load(path)["unit"]) == "ms"


def test_loaded_classes_pickle_into_another_process():
    registry = load(HERE / "legacy.proto")
    cls = registry["old.Legacy"]
    m = cls(id=1, level=cls.Level.LOW, part=cls.Part(x=2))
    aw.set_extension(m, registry["old.count"], 4)
    sent = m, aw.freeze(m), cls, cls.Level.HIGH
    echo = "import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer), sys.stdout.buffer)"
    back = subprocess.check_output([sys.executable, "-c", echo], input=pickle.dumps(sent))
    assert pickle.loads(back) == sent


def test_loaded_classes_can_be_collected(tmp_path):
    cls = load(
        write(
            tmp_path,
            gone="enum E { Z = 0; } message Gone { Gone g = 1; map<int32, E> m = 2; optional E e = 3; }",
        )
    )["Gone"]
    m = cls.from_bytes(cls(g=cls(), m={1: 5}, e=0).to_bytes())
    assert (
        json.loads(cls, json.dumps(m))
        == text.loads(cls, text.dumps(aw.freeze(m)))
        == pickle.loads(pickle.dumps(m))
    )
    references = [weakref.ref(cls), weakref.ref(type(m.e))]
    del cls, m
    gc.collect()
    assert [reference() for reference in references] == [None, None]
    assert not [name for name in sys.modules["linecache"].cache if "attrwire decode Gone" in name]
