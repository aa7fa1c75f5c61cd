import copy
import inspect
import math
import pickle
import sys
from pathlib import Path

import attrs
import pytest
from hypothesis import given

import samples
from attrwire import (
    Message,
    field,
    freeze,
    get_extension,
    is_frozen,
    json,
    message,
    set_fields,
    text,
    thaw,
)
from attrwire.testing import messages
from samples import EXTENSIONS, Everything, Legacy, Run, chain

COPIES = [
    copy.copy,
    copy.deepcopy,
    attrs.evolve,
    freeze,
    thaw,
    lambda m: pickle.loads(pickle.dumps(m)),
]


@given(messages(Everything) | messages(Legacy, registry=EXTENSIONS))
def test_no_copy_loses_anything(m):
    m = type(m).from_bytes(m.to_bytes() + b"\xc0\x3e\x01", registry=EXTENSIONS)
    for make in COPIES:
        made = make(m)
        assert made == m and m == made
        assert made.to_bytes() == m.to_bytes()
        assert [f for f, _ in set_fields(made)] == [f for f, _ in set_fields(m)]


@pytest.mark.parametrize(
    "member", [{"pick_bool": False}, {"pick_int32": 0}, {"pick_message": Everything()}]
)
def test_an_empty_oneof_member_survives_everything(member):
    m = Everything(**member)
    trips = [
        lambda m: Everything.from_bytes(m.to_bytes()),
        lambda m: json.loads(Everything, json.dumps(m)),
        lambda m: text.loads(Everything, text.dumps(m)),
    ]
    for trip in COPIES + trips:
        assert [f.name for f, _ in set_fields(trip(m))] == list(member)
    printed = json.to_dict(m, defaults=True, proto_names=True)
    assert [name for name in printed if name.startswith("pick")] == list(member)


def test_a_deep_copy_shares_nothing_mutable():
    m = Run(history=[Run(tags=["a"])], children={1: Run()}, data=bytearray(b"a"))
    made = copy.deepcopy(m)
    m.history[0].tags.clear()
    m.children[1].name = "b"
    m.data[0] = 0
    assert made == Run(history=[Run(tags=["a"])], children={1: Run()}, data=b"a")


def test_equality():
    nan = {"one_double": math.nan, "many_float": [math.nan], "int64_to_double": {1: math.nan}}
    assert Everything(**nan) == Everything.from_bytes(Everything(**nan).to_bytes())
    assert Everything(one_float=0.1) == Everything.from_bytes(Everything(one_float=0.1).to_bytes())
    assert Everything(one_double=0.1) != Everything(one_double=0.10000000149011612)
    assert Run(budget=0) != Run() != Run.from_bytes(b"\xc0\x3e\x01")
    assert Run() != Everything()
    assert chain(100, name="a") != chain(100, name="b")  # It would never end if it were retried.


def test_depth_100_needs_little_stack():
    m = chain(100)
    limit = sys.getrecursionlimit()
    for make in COPIES:
        make(chain(1))
        sys.setrecursionlimit(len(inspect.stack()) + 300)
        try:
            made = make(m)
        finally:
            sys.setrecursionlimit(limit)
        assert made == m


def test_repr_shows_what_is_set_and_stays_short():
    assert (
        repr(Run(name="a", budget=0, state=Run.State.DONE))
        == "Run(name='a', budget=0, state=State.DONE)"
    )
    assert repr(Run.from_bytes(b"\xc0\x3e\x01")) == r"Run(_unknown=b'\xc0>\x01')"
    huge = Run(data=bytes(10**6), tags=["t"] * 10**5)
    huge.history = [huge] * 1000
    assert len(repr(huge)) < 30_000
    assert "<1000000 in all>" in repr(huge)


def test_a_pickle_opens_after_its_class_gains_a_field(monkeypatch):
    def version(**fields):
        body = {"__module__": "samples", "__annotations__": dict.fromkeys(fields, "int")} | fields
        cls = message("t.Growing")(type("Growing", (Message,), body))
        monkeypatch.setattr(samples, "Growing", cls, raising=False)
        return cls

    stored = pickle.dumps(version(a=field(1)).from_bytes(b"\x08\x01\x10\x02"))
    newer = version(a=field(1), b=field(2), c=field(3))
    assert pickle.loads(stored) == newer(a=1, b=2)


def test_pickles_stored_by_the_first_release_open():
    """A plain message, a frozen one, an extended one, and one of a class loaded at run time."""
    stored = Path(__file__).with_name("release_0_1.pickle").read_bytes()
    plain, frozen, extended, loaded = pickle.loads(stored)
    assert plain == frozen == Run(name="a", steps=0)
    assert is_frozen(frozen)
    assert get_extension(extended, samples.count) == 5
    assert text.dumps(loaded) == "id: 1\nlevel: LOW\n"
