"""Fixtures, and the seeded Hypothesis profile."""

import io
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from attrwire.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of files that others wrote, which is not a part of the project."""
    if "ATTRWIRE_SHARED" not in os.environ:
        pytest.skip("ATTRWIRE_SHARED does not name the folder of outside files")
    return Path(os.environ["ATTRWIRE_SHARED"]).resolve()


@pytest.fixture(scope="session")
def data(shared):
    return shared / "data"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsysbinary, monkeypatch):
    """Run the command in this process."""

    def run(*argv, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = main([str(argument) for argument in argv])
        out, err = capsysbinary.readouterr()
        return Outcome(status, out.decode("utf-8", "surrogateescape"), err.decode())

    return run
