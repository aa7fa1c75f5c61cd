from __future__ import annotations

import inspect
import pickle
import sys
import typing
import weakref

import attrs
import pytest

import attrwire
from attrwire import (
    ClosedEnum,
    Enum,
    Int32,
    Message,
    Registry,
    SchemaError,
    describe,
    extension,
    field,
    message,
    text,
)
from samples import Color, Legacy, Run, count


def declare(options=None, /, **fields):
    """Declare and first use a class, from an annotation and a value for each attribute."""
    body = {name: value for name, (_, value) in fields.items()}
    body["__annotations__"] = {name: annotation for name, (annotation, _) in fields.items()}
    return message("t.Bad", **options or {})(type("Bad", (Message,), body))()


@pytest.mark.parametrize(
    ("annotation", "number", "options", "cause"),
    [
        ("int", 0, {}, "from 1 to"),
        ("int", 2**29, {}, "from 1 to"),
        ("int", True, {}, "from 1 to"),
        ("int", 19000, {}, "19000-19999"),
        ("int", 1, {}, "already used by first"),
        ("int", 2, {"name": "first"}, "already used by first"),
        ("int", 2, {"name": "a-b"}, "not a valid proto name"),
        ("int | None", 2, {"oneof": "x; y"}, "not a valid proto name"),
        ("dict[float, int]", 2, {}, "map's key"),
        ("dict[bytes, int]", 2, {}, "map's key"),
        ("dict[Color, int]", 2, {}, "map's key"),
        ("Missing", 2, {}, "'Missing' is not defined"),
        ("complex", 2, {}, "not a scalar"),
        ("list[list[int]]", 2, {}, "not a scalar"),
        ("list[int] | None", 2, {}, "not a scalar"),
        ("int | str", 2, {}, "not a scalar"),
        ("Run", 2, {}, r"T \| None"),
        ("Legacy.Level", 2, {}, "closed enum"),
        ("int", 2, {"oneof": "o"}, "oneof"),
        ("int", 2, {"required": True}, "required"),
        ("int", 2, {"default": 1}, "default"),
        ("Int32 | None", 2, {"default": 2**31}, "out of range"),
        ("list[str]", 2, {"packed": True}, "packed"),
        ("int | None", 2, {"group": True}, "group"),
    ],
)
def test_a_bad_field_is_named(annotation, number, options, cause):
    with pytest.raises(SchemaError, match=rf"Bad\.second: .*{cause}"):
        declare(first=("int", field(1)), second=(annotation, field(number, **options)))


@pytest.mark.parametrize("name", ["self", "to_bytes", "_unknown", "_from", "__x"])
def test_an_attribute_that_cannot_work_is_refused(name):
    with pytest.raises(SchemaError, match=f"Bad.{name}"):
        declare(**{name: ("int", field(1))})


def test_other_bad_classes():
    with pytest.raises(SchemaError, match=r"Bad\.x: assign field"):
        declare(x=("int", 3))
    with pytest.raises(SchemaError, match="is reserved"):
        declare({"reserved": [range(1, 3)]}, x=("int", field(2)))
    with pytest.raises(SchemaError, match="extension range"):
        declare({"extensions": [2]}, x=("int", field(2)))
    with pytest.raises(SchemaError, match="needs an annotation"):
        message("t.Bad")(type("Bad", (Message,), {"x": field(1)}))
    with pytest.raises(SchemaError, match="cannot inherit"):
        message("t.Bad")(type("Bad", (Run,), {}))
    with pytest.raises(SchemaError, match=r"Sub\.x: .* cannot be inherited"):
        type("Sub", (Run,), {"x": field(50)})
    with pytest.raises(SchemaError, match=r"Mixin\.x: .* cannot be inherited"):
        message("t.Bad")(type("Bad", (type("Mixin", (), {"x": field(1)}), Message), {}))
    with pytest.raises(SchemaError, match="needs the @message"):
        type("Bare", (Message,), {"x": field(1)})()
    with pytest.raises(SchemaError, match="overlaps"):
        declare({"extensions": [range(5, 10), 7]})
    with pytest.raises(SchemaError, match="leading underscores"):
        declare(a=("int", field(1)), _a=("int", field(2)))
    with pytest.raises(SchemaError, match="must derive"):
        message("t.Bad")(type("Bad", (), {}))
    with pytest.raises(SchemaError, match="not in an extension range"):
        extension("t.bad", Legacy, 5, Int32)


def test_local_classes_may_refer_to_each_other():
    def make():
        @message("t.A")
        class A(Message):
            b: B | None = field(1)
            bytes: bytes = field(2)
            list: list[typing.Annotated[Int32, "a note"]] = field(3)
            limit: typing.ClassVar[int] = 3

        @message("t.B")
        class B(Message):
            a: typing.Optional["A"] = field(1)  # noqa: UP037, UP045

        return A, B

    a, b = make()
    m = a(b=b(a=a(bytes=b"x", list=[1])))
    assert m.to_bytes().hex() == "0a080a061201781a0101"
    assert a.from_bytes(m.to_bytes()) == m


def test_annotations_that_are_not_postponed():
    source = (
        "@message('t.Node')\n"
        "class Node(Message):\n"
        "    size: Int32 | None = field(1)\n"
        "    next: 'Node | None' = field(2)\n"
        "    rest: list['Node'] = field(3)\n"
    )
    scope = dict(vars(attrwire))
    exec(compile(source, "<test>", "exec", dont_inherit=True), scope)
    node = scope["Node"]
    assert node(size=0, next=node(), rest=[node()]).to_bytes().hex() == "080012001a00"


@pytest.mark.skipif(sys.version_info < (3, 12), reason="the `type` statement is newer")
def test_type_statements():
    scope = dict(vars(attrwire))
    exec("type Size = Int32\n@message('t.A')\nclass A(Message):\n x: list[Size] = field(1)", scope)
    assert describe(scope["A"]).fields[0].kind.name == "int32"


def test_a_message_is_a_slotted_keyword_only_attrs_class():
    assert [a.name for a in attrs.fields(Run)][:3] == ["_unknown", "name", "budget"]
    assert not hasattr(Run(), "__dict__")
    assert "budget" in inspect.signature(Run).parameters
    assert Run().tags is not Run().tags
    with pytest.raises(TypeError):
        Run("a")
    with pytest.raises(TypeError, match="unhashable"):
        hash(Run())
    match Run(steps=3):
        case Run(steps=steps, until=None):
            assert steps == 3
        case _:
            pytest.fail("the pattern did not match")


def test_a_class_may_have_its_own_constructor():
    @message("t.Point")
    class Point(Message):
        x: int = field(1)
        path: list[int] = field(2)

        def __init__(self, x):
            self.__attrs_init__(x=x)

    assert list(inspect.signature(Point).parameters) == ["x"]
    assert Point(3) == text.loads(Point, "x: 3") == Point.from_bytes(b"\x08\x03")
    assert attrs.fields(Point).path.default.factory(Point(3)) == []


def test_oneof_members_clear_each_other():
    run = Run(steps=0)
    run.until = None
    assert run.steps == 0
    run.until = Run()
    assert (run.steps, attrwire.which_oneof(run, "limit")) == (None, "until")
    assert attrs.evolve(run, until=None, steps=1) == Run(steps=1)
    with pytest.raises(attrwire.Error, match="steps, until"):
        attrs.evolve(run, steps=1)


def test_open_and_closed_enums():
    unnamed = Color(9)
    assert (type(unnamed), unnamed.name, unnamed.value, repr(unnamed)) == (
        Color,
        None,
        9,
        "Color(9)",
    )
    assert (str(unnamed), f"{Color.RED}", f"{Color.RED:02d}") == ("9", "1", "01")
    assert len(Color) == len(Color._value2member_map_) == 4
    assert type(pickle.loads(pickle.dumps(unnamed))) is Color
    for cls, number in (Color, 2**31), (Legacy.Level, 6):
        with pytest.raises(ValueError, match="not a valid"):
            cls(number)
    assert issubclass(Legacy.Level, ClosedEnum) and issubclass(Color, Enum)


def test_describe():
    schema = describe(Run)
    assert schema.full_name == "demo.Run"
    assert [(f.name, f.number, f.shape) for f in schema.fields[:4]] == [
        ("name", 1, "implicit"),
        ("budget", 2, "explicit"),
        ("tags", 3, "list"),
        ("children", 4, "map"),
    ]
    assert [f.name for f in schema.oneofs["limit"]] == ["steps", "until"]
    assert schema.by_name["from"].attribute == "from_"
    assert describe(Run.State).full_name == "demo.Run.State"


def test_registries_are_explicit():
    rival = message("demo.Run")(type("Rival", (Message,), {}))
    registry = Registry(Run, count)
    assert dict(registry) == {"demo.Run": Run, "demo.Run.State": Run.State, "old.count": count}
    assert Registry(rival)["demo.Run"] is rival
    assert registry.find_extension("old.Legacy", 100) is count
    with pytest.raises(SchemaError, match=r"different demo\.Run"):
        Registry(Run, rival)


def test_an_unused_class_does_not_keep_its_callers_variables_alive():
    source = "@message('t.A')\nclass A(Message):\n @message('t.A.B')\n class B(Message):\n  x: int = field(1)"

    def run_module():
        large, scope = set(), dict(vars(attrwire))
        exec(source, scope)
        return weakref.ref(large), scope["A"]

    large, cls = run_module()
    assert large() is None
    assert cls.B(x=1).to_bytes() == b"\x08\x01"
