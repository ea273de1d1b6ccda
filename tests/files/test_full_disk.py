"""A write that the disk refuses leaves nothing that the next attempt would trip over."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.commands import COMMAND

from doryang.project import Project
from doryang.records.errors import DoryangError
from doryang.runs import open_redactor

resource = pytest.importorskip("resource")


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_store_that_could_not_be_made_is_still_hidden_from_git():
    with pytest.raises(DoryangError, match="Cannot use the store"), room_for(0):
        Project.open().open_database(create=True)
    Project.open().open_database(create=True)
    assert Path(".doryang/.gitignore").read_text() == "*\n"


def test_no_half_written_redaction_key_stays(monkeypatch):
    monkeypatch.delenv("DORYANG_REDACTION_KEY", raising=False)
    with pytest.raises(DoryangError, match="cannot be kept"), room_for(20):
        open_redactor(Project.open()).redact("bob@example.com")
    assert "bob" not in open_redactor(Project.open()).redact("bob@example.com")


def test_output_that_does_not_fit_is_no_failed_check():
    with Path("runs.json").open("w") as output:
        ended = subprocess.run(
            [*COMMAND, "runs", "--json"],
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
            check=False,
        )
    assert ended.returncode == 2
    assert ended.stderr == "Error: The output cannot be written: File too large.\n"
