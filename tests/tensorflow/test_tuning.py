import json

import pytest

from attrwire import Error, text
from attrwire.tensorflow import tuning
from attrwire.tensorflow.autotune import (
    AutotuneResult,
    AutotuneResults,
    AutotuningLog,
    CudnnVersion,
)
from attrwire.wellknown import Duration

WRONG = AutotuneResult.FailureResult(
    kind=AutotuneResult.FailureKind.WRONG_RESULT, msg="differs\x1b"
)


def result(nanos, scratch=0, **more):
    return AutotuneResult(run_time=nanos and Duration(nanos=nanos), scratch_bytes=scratch, **more)


def file(*entries, version=3):
    made = [
        AutotuneResults.Entry(device=device, hlo=hlo, result=result(nanos))
        for device, hlo, nanos in entries
    ]
    return AutotuneResults(version=version, results=made)


def test_best():
    results = [
        result(1, failure=WRONG),
        result(None),
        result(5000, 9),
        result(7000, 5),
        result(6000, 5),
        result(7001, 0),
    ]
    assert tuning.best(results) is results[4]
    assert tuning.best(results[:4]) is results[3]
    assert tuning.best(results[:2]) is None


def test_merge():
    a, b = file(("y", "a", 1), ("x", "b", 9000)), file(("x", "b", 2), ("y", "a", 1), ("x", "a", 3))
    with pytest.raises(Error, match="file 1 and file 2 differ on 'b' for 'x'"):
        tuning.merge_results([a, b])
    for rule, nanos in ("first", 9000), ("last", 2), ("fastest", 2):
        assert tuning.merge_results([a, b], on_conflict=rule) == file(
            ("x", "a", 3), ("x", "b", nanos), ("y", "a", 1)
        )
    b.results[0].version = 1
    assert len(tuning.merge_results([a, b]).results) == 4
    with pytest.raises(Error, match="version 2"):
        tuning.merge_results([file(version=2)])


def test_the_merge_command(cli, tmp_path):
    one, two = tmp_path / "one.txtpb", tmp_path / "two.pb"
    one.write_text(before := text.dumps(file(("x", "b", 1))))
    two.write_bytes(file(("x", "b", 2), ("x", "a", 2)).to_bytes())
    assert "differ on 'b'" in cli("autotune", "merge", one, two, "-o", one).err
    assert one.read_text() == before
    assert cli("autotune", "merge", one, two, "-o", one, "--on-conflict", "first").status == 0
    assert text.loads(AutotuneResults, one.read_text()) == file(("x", "a", 2), ("x", "b", 1))
    two.write_bytes(file(("x", "a", 2)).to_bytes() + b"\xc0\x3e\x01")
    assert "unknown field 1000" in cli("autotune", "merge", one, two, "-o", one).err


def test_listing_a_log(cli, tmp_path):
    results = [
        result(1000, failure=WRONG),
        result(2500, 1024, gemm=AutotuneResult.GemmKey(algorithm=7)),
    ]
    path = tmp_path / "log.pb"
    path.write_bytes(
        AutotuningLog(results=results, cudnn_version=CudnnVersion(major=8, minor=9)).to_bytes()
    )
    assert cli("autotune", "list", path).out.splitlines() == [
        "Device: cuDNN 8.9.0",
        "   time  scratch  status                     kernel             operation",
        "1.00 us        0  WRONG_RESULT: differs\\x1b                     log 0",
        "2.50 us    1,024  best                       gemm algorithm: 7  log 0",
    ]
    assert [row["best"] for row in json.loads(cli("autotune", "list", path, "--json").out)] == [
        False,
        True,
    ]
