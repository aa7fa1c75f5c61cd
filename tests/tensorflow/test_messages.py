"""The shipped classes, against TensorFlow's own schemas and files."""

import csv
import json as plain_json
import subprocess
import sys

import pytest

from attrwire import DecodeError, Message, describe, json, merge, text
from attrwire.proto import load
from attrwire.streams import delimited, tfrecord
from attrwire.tensorflow import registry
from attrwire.tensorflow.autotune import AutotuneResult, AutotuneResults, AutotuningLog
from attrwire.tensorflow.data import Options
from attrwire.tensorflow.trace import Resource
from oracle import class_in, google_values, pool_of, values

OLDER_VERSION_FIELDS = {
    "xla.CudnnVersion": {"major", "minor", "patch"},
    "xla.ComputeCapability": {"major", "minor"},
}


@pytest.fixture(scope="module")
def pool(data):
    return pool_of((data / "schemas.binpb").read_bytes())


def lines(path):
    return [plain_json.loads(line) for line in path.read_text("utf-8").splitlines()]


def ours(field):
    kind = field.type.__schema__.full_name if field.type else field.kind.number
    return (
        field.name,
        field.number,
        field.key and field.key.number,
        kind,
        bool(field.container),
        field.oneof,
        field.packed,
    )


def theirs(field):
    key, value = None, field
    if field.message_type and field.message_type.GetOptions().map_entry:
        key, value = field.message_type.fields
    named = value.message_type or value.enum_type
    oneof = field.containing_oneof and field.containing_oneof.name
    return (
        field.name,
        field.number,
        key and key.type,
        named.full_name if named else value.type,
        field.is_repeated,
        oneof,
        field.is_packed,
    )


def test_every_declaration_matches_tensorflows(data, pool):
    names = list(load(data / "schemas.binpb"))
    for name in names:
        schema = describe(registry[name])
        if issubclass(schema.cls, Message):
            fields = [f for f in schema.fields if f.name not in OLDER_VERSION_FIELDS.get(name, ())]
            assert list(map(ours, fields)) == list(
                map(theirs, pool.FindMessageTypeByName(name).fields)
            )
        else:
            assert schema.by_name == {
                v.name: v.number for v in pool.FindEnumTypeByName(name).values
            }
    assert sum(issubclass(registry[name], Message) for name in names) == 153


def test_every_record_of_every_binary_sample(data, pool):
    with (data / "MANIFEST.tsv").open() as manifest:
        rows = [row for row in csv.DictReader(manifest, delimiter="\t") if row["records"] != "-"]
    for row in (row for row in rows if row["path"] != "schemas.binpb"):
        path, cls, google = data / row["path"], registry[row["type"]], class_in(pool, row["type"])
        if row["framing"] == "delimited":
            records = [
                bytes.fromhex(line["hex"]) for line in lines(data / "options.expected.jsonl")
            ]
            assert b"".join(map(delimited.frame, delimited.read(path, cls))) == path.read_bytes()
        else:
            records = (
                [path.read_bytes()] if row["framing"] == "single" else list(tfrecord.read(path))
            )
        assert len(records) == int(row["records"])
        for record in records:
            m = cls.from_bytes(record)
            assert m.to_bytes() == record, path
            assert values(m) == google_values(google.FromString(record)), path
    assert len(rows) > 20


def test_options_as_json(data):
    for line in lines(data / "options.expected.jsonl"):
        assert (
            json.to_dict(Options.from_bytes(bytes.fromhex(line["hex"])), proto_names=True)
            == line["json"]
        )


def test_options_merge_as_tensorflows_do(data):
    cases = lines(data / "options_merge.expected.jsonl")
    for case in cases:
        a, b = (bytes.fromhex(case[side]) for side in "ab")
        for source in b, Options.from_bytes(b):
            merged = Options.from_bytes(a)
            merge(merged, source)
            assert merged.to_bytes().hex() == case["merge_from"] == case["cpp_merge"]
    assert len(cases) == 40


@pytest.mark.parametrize("name", ["h100_db", "p100_aot", "a100_triton_old"])
def test_text_samples_equal_their_binary_twins(data, name):
    source = (data / f"autotune_{name}.textproto").read_bytes()
    if old := name.endswith("old"):
        with pytest.raises(DecodeError, match=r"triton: unknown field 'cluster_dims'"):
            text.loads(AutotuneResults, source)
    parsed = text.loads(AutotuneResults, source, ignore_unknown=old)
    assert parsed == AutotuneResults.from_bytes((data / f"autotune_{name}.pb").read_bytes())


def test_versions_are_read_from_either_set_of_fields():
    for fields in "1a06080810091802 220408081006", "1a06200828093002 220418082006":
        log = AutotuningLog.from_bytes(bytes.fromhex(fields))
        assert (log.cudnn_version.version, log.compute_capability.version) == ((8, 9, 2), (8, 6))


def test_the_registry_knows_earlier_names():
    assert registry["tensorflow.profiler.Resource"] is Resource
    assert registry["org.platanios.tensorflow.proto.AutotuneResult"] is AutotuneResult
    assert registry["tensorflow.AutotuneResult.ConvKey"] is AutotuneResult.ConvKey


def test_only_what_is_used_is_imported():
    program = (
        "import sys, attrwire\n"
        "def parts(): return {m.split('.', 1)[1] for m in sys.modules if m.startswith('attrwire.')}\n"
        "print(sorted({part.split('.')[0] for part in parts()}))\n"
        "from attrwire.tensorflow import registry\n"
        "registry['tensorflow.Example']\n"
        "print(sorted(part for part in parts() if 'protos.' in part or 'autotune' in part))\n"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).splitlines() == [
        "['base', 'codec', 'errors', 'limits', 'registry', 'schema', 'wire']",
        "['tensorflow.protos.example', 'tensorflow.protos.feature']",
    ]
