"""Both type checkers accept right uses of a message class, and reject exactly the wrong ones."""

import json
import re
import subprocess
import sys

import pytest

PROGRAM = """\
from __future__ import annotations

from attrwire import Enum, Int32, Message, UInt32, field, freeze, json, message, text, thaw
from attrwire.streams import delimited, tfrecord
from attrwire.tensorflow.data import Options


@message("demo.Run")
class Run(Message):
    class State(Enum):
        UNKNOWN = 0

    name: str = field(1)
    budget: Int32 | None = field(2)
    children: dict[UInt32, Run] = field(3)
    state: State = field(4)


run: Run = Run.from_bytes(bytearray(Run(name="a", budget=0, children={1: Run()}).to_bytes()))
run = thaw(freeze(json.loads(Run, json.dumps(text.loads(Run, "")))))
run = next(delimited.read("a", Run))
run = next(tfrecord.read("a", Run))
raw: bytes = next(tfrecord.read("a"))
run.state = Run.State.UNKNOWN
options = Options(slack=True)
Run(name=1)  # wrong
Run(nope=1)  # wrong
Run("a")  # wrong
run.budget = "1"  # wrong
run.children["a"] = run  # wrong
size: int = run.budget  # wrong
Run.from_bytes("text")  # wrong
run = Options.from_bytes(b"")  # wrong
"""


def mypy(folder):
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "use.py"],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    return {int(line) for line in re.findall(r"use\.py:(\d+): error", done.stdout)}


def pyright(folder):
    (folder / "pyrightconfig.json").write_text('{"typeCheckingMode": "strict"}')
    command = [
        sys.executable,
        "-m",
        "pyright",
        "--outputjson",
        "--pythonpath",
        sys.executable,
        "use.py",
    ]
    report = json.loads(subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout)
    return {found["range"]["start"]["line"] + 1 for found in report["generalDiagnostics"]}


@pytest.mark.parametrize("checker", [mypy, pyright])
def test_only_the_wrong_lines_are_reported(checker, tmp_path, monkeypatch):
    monkeypatch.setenv("PYRIGHT_PYTHON_IGNORE_WARNINGS", "1")  # It would look for a newer release.
    (tmp_path / "use.py").write_text(PROGRAM)
    assert checker(tmp_path) == {
        n for n, line in enumerate(PROGRAM.split("\n"), 1) if line.endswith("# wrong")
    }
