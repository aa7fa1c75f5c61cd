"""`show`, `convert` and `diff`."""

import json
import os
import subprocess
import sys

import pytest

from attrwire.streams import delimited, tfrecord
from attrwire.tensorflow import examples
from attrwire.tensorflow.data import Options, ThreadingOptions
from attrwire.wellknown import Any
from oracle import HERE

OPTIONS = Options(slack=False, dataset_name="é\x1b\x9b", threading_options=ThreadingOptions())
TYPE = ["--type", "tensorflow.data.Options"]
TEXT = 'slack: false\nthreading_options {\n}\ndataset_name: "é\\033\\302\\233"\n'
UNKNOWN = b"\xc0\x3e\x01"


@pytest.fixture
def binary(tmp_path):
    (tmp_path / "options.pb").write_bytes(OPTIONS.to_bytes())
    return tmp_path / "options.pb"


def test_show(cli, binary):
    assert (
        cli("show", binary, *TYPE)
        == cli("show", "-", "-t", "Options", stdin=binary.read_bytes())
        == (0, TEXT, "")
    )
    assert cli("show", binary).out.startswith('4: 0\n5: ""\n10: ')
    shown = cli("show", binary, *TYPE, "--to", "json").out
    assert '"é\\u001b\\u009b"' in shown and json.loads(shown)["slack"] is False
    assert (
        cli("show", "-", *TYPE, stdin=b"\x08\x01" + UNKNOWN).out == "deterministic: true\n1000: 1\n"
    )
    assert (
        "unknown field 1000"
        in cli("show", "-", *TYPE, "--to", "json", stdin=b"\x08\x01" + UNKNOWN).err
    )


def test_usual_names_need_no_type(cli, tmp_path):
    tfrecord.write(tmp_path / "a.tfrecord.gz", [examples.from_dict({"x": 1})])
    tfrecord.write(tmp_path / "b.tfrecord-00-of-01", [examples.sequence_from_dicts({}, {"x": [1]})])
    assert cli("show", tmp_path / "a.tfrecord.gz").out.startswith("# --- record 0 ---\nfeatures {")
    assert "feature_lists {" in cli("show", tmp_path / "b.tfrecord-00-of-01").out
    assert "features" not in cli("show", tmp_path / "a.tfrecord.gz", "--raw").out


def test_your_own_schema(cli):
    arguments = ["--proto", "legacy.proto", "-I", HERE, "--type", "Legacy"]
    assert (
        cli("show", "-", *arguments, stdin=b"\x08\x01\xa0\x06\x02").out == "id: 1\n[old.count]: 2\n"
    )


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["show", "missing.pb"], b"", "missing.pb: No such file"),
        (["show", "-", *TYPE], b"\x52\x05a", "Options.dataset_name: a field is cut off"),
        (["show", "-", *TYPE], b"\x0a\x01a", "this is not a valid tensorflow.data.Options"),
        (
            ["show", "-", "-t", "tensorflow.data.Optons"],
            b"",
            "did you mean 'tensorflow.data.Options'",
        ),
        (["show", "-", "-t", "Value"], b"", "could be"),
        (["show", "-", "--from", "text"], b"", "only with --type"),
        (["show", "-", *TYPE, "--from", "text"], b"\n\x1b: 1", "found '\\x1b' at line 2, column 1"),
        (
            ["convert", "-", "-", *TYPE, "--from", "jsonl", "--to", "binary"],
            b'{}\r\r\n{"x"}',
            "line 3, column 5",
        ),
        (
            ["convert", "-", "-", *TYPE, "--from", "jsonl", "--to", "json"],
            b"{}\n{}",
            "use --to jsonl",
        ),
        (["convert", "-", "out.unknown", *TYPE], b"", "use --to"),
    ],
)
def test_a_failure_is_one_line(cli, arguments, stdin, cause):
    status, out, err = cli(*arguments, stdin=stdin)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize(
    "suffix", ["txtpb", "json", "jsonl", "textstream", "delimited", "tfrecord", "tfrecord.gz"]
)
def test_convert_there_and_back(cli, binary, suffix):
    middle, back = binary.with_name(f"middle.{suffix}"), binary.with_name("back.binpb")
    assert (
        cli("convert", binary, middle, *TYPE) == cli("convert", middle, back, *TYPE) == (0, "", "")
    )
    assert back.read_bytes() == binary.read_bytes()
    assert cli("diff", binary, middle, *TYPE) == (0, "", "")


@pytest.mark.parametrize("form", ["jsonl", "textstream", "tfrecord"])
def test_streams_keep_their_empty_records(cli, form):
    stream = b"".join(map(delimited.frame, [Options(), OPTIONS, Options()]))
    middle = cli("convert", "-", "-", *TYPE, "--from", "delimited", "--to", form, stdin=stream).out
    middle = middle.encode("utf-8", "surrogateescape")
    back = cli("convert", "-", "-", *TYPE, "--from", form, "--to", "delimited", stdin=middle).out
    assert back.encode("utf-8", "surrogateescape") == stream


def test_convert_never_drops_data_unasked(cli, binary):
    binary.write_bytes(before := b"\x2a\x03" + UNKNOWN)
    failed = cli("convert", binary, binary, *TYPE, "--to", "json")
    assert (
        "field 1000 of tensorflow.data.Options.threading_options" in failed.err
        and "--drop-unknown" in failed.err
    )
    assert binary.read_bytes() == before and os.listdir(binary.parent) == [binary.name]
    assert (
        cli("convert", binary, "-", *TYPE, "--to", "text", "--drop-unknown").out
        == "threading_options {\n}\n"
    )
    packed = Any.pack(Options.from_bytes(UNKNOWN)).to_bytes()
    assert "field 1000" in cli("convert", "-", "-", "-t", "Any", "--to", "json", stdin=packed).err


def test_drop_unknown_reaches_inside_any(cli):
    packed = Any.pack(Options.from_bytes(b"\x08\x01" + UNKNOWN)).to_bytes()
    converted = cli(
        "convert", "-", "-", "-t", "Any", "--to", "text", "--drop-unknown", stdin=packed
    )
    assert converted.out.splitlines()[1:] == ["  deterministic: true", "}"]


def test_a_message_of_only_unknown_fields_is_shown_if_its_type_is_given(cli):
    assert cli("show", "-", *TYPE, stdin=UNKNOWN) == (0, "1000: 1\n", "")


@pytest.mark.parametrize("newline", [b"\r", b"\r\n"])
def test_a_text_stream_with_other_line_ends(cli, newline):
    stream = b"# --- record 0 ---\nslack: true\n# --- record 1 ---\n".replace(b"\n", newline)
    converted = cli(
        "convert", "-", "-", *TYPE, "--from", "textstream", "--to", "jsonl", stdin=stream
    )
    assert converted.out == '{"slack": true}\n{}\n'


@pytest.mark.skipif(not os.path.exists("/dev/stdout"), reason="there is no /dev/stdout")
def test_standard_output_by_name_is_not_replaced(binary):
    with binary.with_name("log").open("w+") as log:
        print("kept", file=log, flush=True)
        command = [
            sys.executable,
            "-m",
            "attrwire",
            "convert",
            binary,
            "/dev/stdout",
            "--to",
            "text",
            *TYPE,
        ]
        subprocess.run(command, stdout=log, check=True)
    assert binary.with_name("log").read_text("utf-8") == "kept\n" + TEXT


def test_diff(cli, binary):
    changed = TEXT.replace("false", "true").encode()
    binary.with_suffix(".txtpb").write_bytes(b"\xef\xbb\xbf" + changed.replace(b"\n", b"\r\n"))
    assert cli("diff", binary, binary.with_suffix(".txtpb"), *TYPE) == (
        1,
        "slack: False -> True\n",
        "",
    )


def test_any_locale(binary):
    env = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert (
        subprocess.check_output([sys.executable, "-m", "attrwire", "show", binary, *TYPE], env=env)
        == TEXT.encode()
    )


@pytest.mark.parametrize(("words", "status"), [(["show"], 0), (["diff", os.devnull], 1)])
def test_a_closed_pipe_ends_quietly(tmp_path, words, status):
    delimited.write(tmp_path / "many.delimited", [OPTIONS] * 20_000)
    command = [sys.executable, "-m", "attrwire", *words, tmp_path / "many.delimited", *TYPE]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", status)
