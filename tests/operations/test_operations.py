import math
import operator
import pickle

import attrs
import pytest
from hypothesis import given

import attrwire as aw
from attrwire.testing import messages
from samples import EXTENSIONS, Everything, Legacy, Run, count, grade, notes, piece

UNKNOWN = b"\xc0\x3e\x01"


def test_merge_shares_nothing_with_its_source():
    source = Run(until=Run(tags=["a"]), history=[Run()], children={1: Run()})
    target = Run(steps=1)
    aw.merge(target, source)
    expected = aw.thaw(source)
    source.until.tags.append("b")
    source.history[0].name = source.children[1].name = "changed"
    assert target == expected


def test_merging_bytes_is_like_appending_them():
    target = Run(name="a", state=Run.State.DONE)
    aw.merge(target, b"\x28\x00")
    assert target == Run(name="a")


def test_corrupt_bytes_leave_the_target_alone():
    target = Run(name="a")
    with pytest.raises(aw.DecodeError):
        aw.merge(target, b"\x0a\x01b\x1a\x05")
    assert target == Run(name="a")


@pytest.mark.parametrize("as_bytes", [False, True])
def test_merge_into_tuples_and_frozen_parts(as_bytes):
    frozen = aw.freeze(Run(tags=["a"]))
    target, source = Run(until=frozen, tags=("x",)), Run(until=Run(tags=["b"]), tags=["y"])
    aw.merge(target, source.to_bytes() if as_bytes else source)
    assert target == Run(until=Run(tags=["a", "b"]), tags=["x", "y"])
    assert frozen.tags == ["a"]


def test_merge_with_itself_and_with_the_wrong_class():
    m = Run(tags=["a"], history=[Run()])
    aw.merge(m, m)
    assert m == Run(tags=["a", "a"], history=[Run(), Run()])
    with pytest.raises(TypeError):
        aw.merge(m, Everything())


@pytest.mark.parametrize(
    "change",
    [
        lambda m: setattr(m, "name", "b"),
        lambda m: setattr(m, "steps", 1),
        lambda m: delattr(m, "name"),
        lambda m: m.tags.append("b"),
        lambda m: operator.iadd(m.tags, ["b"]),
        lambda m: m.children.pop(1),
        lambda m: setattr(m.children[1], "name", "b"),
        lambda m: m.history[0].tags.insert(0, "b"),
        lambda m: aw.merge(m, b"\x1a\x01b"),
        lambda m: aw.set_path(m, "until.name", "b"),
        lambda m: aw.clear(m),
        lambda m: aw.discard_unknown(m),
    ],
)
def test_a_frozen_message_cannot_change(change):
    m = Run(name="a", tags=["a"], children={1: Run()}, history=[Run()])
    frozen = aw.freeze(m)
    with pytest.raises((AttributeError, TypeError)):
        change(frozen)
    assert frozen == m


@given(messages(Everything))
def test_frozen_messages_hash_alike_and_read_alike(m):
    frozen = aw.freeze(m)
    assert {frozen: 1}[aw.freeze(Everything.from_bytes(m.to_bytes(deterministic=True)))] == 1
    assert isinstance(frozen, Everything) and not aw.is_frozen(aw.thaw(frozen))
    assert aw.byte_size(frozen) == len(m.to_bytes())
    assert aw.diff(frozen, m) == []


def test_what_is_made_from_a_frozen_message_is_frozen():
    frozen = aw.freeze(Run(name="a"))
    for made in (
        attrs.evolve(frozen, budget=1),
        pickle.loads(pickle.dumps(frozen)),
        type(frozen).from_bytes(b""),
    ):
        assert aw.is_frozen(made)


def test_paths():
    m = Run()
    assert aw.get_path(m, "until.until.budget") == 0
    assert aw.get_path(m, "children[3].state") is Run.State.UNKNOWN
    assert aw.is_frozen(aw.get_path(m, "until")) and not aw.has_path(m, "until.budget")
    aw.clear(m, "until.until.name")
    assert m == Run()
    aw.set_path(m, "until.children[3].from", "x")
    aw.set_path(m, "until.steps", 0)
    assert m == Run(until=Run(children={3: Run(from_="x")}, steps=0))
    assert aw.has_path(m, "until.steps")
    aw.clear(m, "until.limit")
    aw.clear(m, "until.children[3]")
    assert m == Run(until=Run())
    m = Run.from_bytes(b"\x0a\x01a" + UNKNOWN)
    aw.clear(m)
    assert m == Run()
    assert [aw.get_path(Legacy(), name) for name in ("label", "level")] == [
        "none",
        Legacy.Level.HIGH,
    ]


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("until.nmae", "a", "did you mean 'name'"),
        ("until.budget", 2**31, r"demo\.Run\.until\.budget: .* out of range"),
        ("until.history[0].name", "a", "no item 0"),
        ("until.history.name", "a", "not a single message"),
        ("until.children['a']", Run(), "bad index"),
        ("until.", "a", "not a path"),
        ("", "a", "not a path"),
    ],
)
def test_a_bad_path_or_value_changes_nothing(path, value, cause):
    m = Run()
    with pytest.raises(aw.Error, match=cause):
        aw.set_path(m, path, value)
    assert m == Run()


def test_diff():
    a = Run(name="a", tags=["x"], children={1: Run(budget=1)}, steps=0)
    b = Run.from_bytes(Run(tags=["x", "y"], children={1: Run(), 2: Run()}).to_bytes() + UNKNOWN)
    assert [str(difference) for difference in aw.diff(a, b)] == [
        "name: 'a' -> ''",
        "tags[1]: unset -> 'y'",
        "children[1].budget: 1 -> unset",
        "children[2]: unset -> Run()",
        "steps: 0 -> unset",
        "<unknown>: unset -> [RawField(number=1000, wire_type=0, value=1)]",
    ]
    assert aw.diff(Everything(many_double=[math.nan]), Everything(many_double=[float("nan")])) == []


@given(messages(Legacy, registry=EXTENSIONS), messages(Legacy, registry=EXTENSIONS))
def test_diff_is_empty_exactly_for_equal_messages(a, b):
    assert (aw.diff(a, b) == []) == (a == b)
    assert aw.diff(a, Legacy.from_bytes(a.to_bytes())) == []


def test_discard_unknown_reaches_every_level():
    leaf = Run.from_bytes(UNKNOWN)
    m = Run(
        until=aw.freeze(leaf), history=[aw.thaw(leaf)], children={1: aw.freeze(Run(until=leaf))}
    )
    aw.discard_unknown(m)
    assert m == Run(until=Run(), history=[Run()], children={1: Run(until=Run())})


def test_extensions():
    m = Legacy(id=1, after=2)
    assert aw.get_extension(m, count) is None and count.default == 3
    aw.set_extension(m, count, 0)
    aw.get_extension(m, notes).append("a")
    assert m.to_bytes().hex() == "0801" + "a00600" + "aa060161" + "e01202"
    aw.set_extension(m, count, None)
    assert [field.number for field, _ in aw.set_fields(m)] == [1, 101, 300]
    with pytest.raises(TypeError):
        aw.get_extension(Run(), count)


def test_an_extension_that_was_not_registered_is_decoded_on_request():
    data = bytes.fromhex("0801 b206020805 b80606")
    m = Legacy.from_bytes(data)
    assert m == Legacy.from_bytes(data, registry=EXTENSIONS)
    assert hash(aw.freeze(m)) == hash(aw.freeze(Legacy.from_bytes(data, registry=EXTENSIONS)))
    assert aw.is_frozen(aw.get_extension(aw.freeze(m), piece))
    assert aw.get_extension(m, grade) is None  # 6 is not in the closed enum.
    aw.get_extension(m, piece).x = 9
    assert m.to_bytes().hex() == "0801b206020809b80606"


def test_a_registered_extension_is_checked_at_once():
    data = bytes.fromhex("b206 01 08")
    with pytest.raises(aw.DecodeError, match=r"old\.Legacy\.\[old\.piece\]\.x"):
        Legacy.from_bytes(data, registry=EXTENSIONS)
    with pytest.raises(aw.DecodeError):
        aw.get_extension(Legacy.from_bytes(data), piece)


@pytest.mark.parametrize("first", [None, EXTENSIONS])
@pytest.mark.parametrize("second", [None, EXTENSIONS])
def test_the_later_extension_wins_a_merge_however_each_was_decoded(first, second):
    older, newer = bytes.fromhex("a00601 aa060161"), bytes.fromhex("a00602 aa060162")
    for source in Legacy.from_bytes(newer, registry=second), newer:
        target = Legacy.from_bytes(older, registry=first)
        aw.merge(target, source, registry=second)
        for m in target, Legacy.from_bytes(target.to_bytes(partial=True)):
            assert (aw.get_extension(m, count), aw.get_extension(m, notes)) == (2, ["a", "b"])


def test_merge_where_one_lies_inside_the_other():
    m = Run(name="outer", until=Run(name="inner"))
    aw.merge(m.until, m)
    assert m.until == Run(name="outer", until=Run(name="inner"))
    m = Run(tags=["a"], until=Run(until=Run(history=[Run()]), tags=["b"]))
    aw.merge(m, m.until)
    assert (m.tags, m.history) == (["a", "b"], [])


def test_a_corrupt_extension_that_the_target_holds_leaves_it_alone():
    target = Legacy(id=1)
    aw.set_extension(target, piece, Legacy.Part(x=1))
    before = aw.thaw(target)
    with pytest.raises(aw.DecodeError):
        aw.merge(target, bytes.fromhex("0809 b206 01 08"))
    assert target == before
