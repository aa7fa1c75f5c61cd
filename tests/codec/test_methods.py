import copy
import inspect
import math
import pickle
import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest
from hypothesis import given

import samples
from attrwire import (
    Message,
    diff,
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
    for name, make in [
        ("one_double", float),
        ("maybe_float", float),
        ("many_float", lambda zero: [1.0, zero]),
        ("int64_to_double", lambda zero: {1: zero}),
    ]:
        negative, positive = Everything(**{name: make(-0.0)}), Everything(**{name: make(0.0)})
        assert negative != positive == Everything(**{name: make(0)})
        assert len(diff(negative, positive)) == 1
    arrays = Everything(
        one_bytes=np.frombuffer(b"ab", "u1"), many_bytes=[np.frombuffer(b"ab", "u1")]
    )
    assert (
        arrays
        == Everything(one_bytes=b"ab", many_bytes=[b"ab"])
        != Everything(one_bytes=arrays.one_bytes)
    )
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
    huge.budget = 10**5000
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


@pytest.mark.parametrize("used", [False, True])
def test_dask_can_send_a_class_that_a_script_declares(used):
    pytest.importorskip("cloudpickle")
    script = f"""
import subprocess, sys, cloudpickle
from attrwire import *

@message("t.Local")
class Local(Message):
    class Kind(Enum):
        A = 0
    ratio: Float = field(1)
    kind: Kind | None = field(2, oneof="o")
    inner: "Local | None" = field(3, oneof="o")

def change(m):
    m.inner = Local.from_bytes(m.to_bytes())
    return freeze(m)

m = Local(ratio=0.5, kind=Local.Kind.A)
if {used}:
    assert change(thaw(m)) != m
worker = "import cloudpickle as c, sys; f, m = c.load(sys.stdin.buffer); c.dump(f(m), sys.stdout.buffer)"
back = subprocess.check_output([sys.executable, "-c", worker], input=cloudpickle.dumps((change, m)))
assert cloudpickle.loads(back) == Local(ratio=0.5, inner=m) == change(thaw(m))
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
