"""Every example in the manual runs, in a copy of the samples folder.

A page's blocks run in order, and share their names and files. `python` must not fail, `pycon` is a
doctest, `console` must print what it shows, and `file=NAME` is saved. A `python script` stands
alone. In expected output, `...` matches anything.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(
        r"^```([^\n]*)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


SCRIPTS = {
    re.search(r"grpc|asyncio|dask", body)[0]: body
    for page in PAGES
    for kind, body in blocks(page)
    if kind == "python script"
}
ROWS = re.findall(
    r"^\| (`.*?) \|.*\| `([^|]*)` \| `([^|]*)` \|$",
    (ROOT / "docs/migrating.md").read_text("utf-8"),
    re.MULTILINE,
)


@pytest.fixture(autouse=True)
def in_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "docs/samples", tmp_path / "samples"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def run_console(body):
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
        done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        printed = done.stdout.decode()
        assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed
        assert (done.returncode == 2) == expected.startswith("attrwire: "), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page):
    scope = {"__name__": "__main__"}
    for kind, body in blocks(page):
        if kind == "python":
            exec(compile(body, page.name, "exec"), scope)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(body, {}, page.name, page.name, 0)
            test.globs = scope
            assert (
                doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
                .run(test, clear_globs=False)
                .failed
                == 0
            )
        elif kind == "console":
            run_console(body)
        elif "file=" in kind:
            Path(kind.partition("file=")[2]).write_text(body)
        else:  # `.ci/run` runs the README's shell commands, and benchmarks are no tests.
            assert kind in ("sh", "python script")
    for link in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / link).exists()


@pytest.mark.parametrize("library", SCRIPTS)
def test_recipe(library):
    pytest.importorskip(library)
    Path("recipe.py").write_text(SCRIPTS[library])
    assert subprocess.run([sys.executable, "recipe.py"], timeout=300).returncode == 0


@pytest.mark.parametrize(("java", "statement", "claim"), ROWS, ids=[row[0] for row in ROWS])
def test_each_row_of_the_java_table(java, statement, claim):
    ((_, setup),) = blocks(ROOT / "docs/migrating.md")
    exec(f"{setup}\n{statement}", scope := {})
    assert eval(claim, scope), java


def test_no_row_of_the_java_table_is_missed():
    assert len(ROWS) == (ROOT / "docs/migrating.md").read_text("utf-8").count("\n| `")
