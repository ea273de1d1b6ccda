import pytest
from support import gated
from support.commands import doryang
from support.repositories import Repository


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    origin = Repository.create(tmp_path_factory.mktemp("origin"))
    origin.commit(gated.project())
    doryang("baseline", cwd=origin.path, env={"PATH": "/usr/bin:/bin", "DORYANG_JUDGE": "builtin"})
    origin.commit(message="Add the baseline")
    return origin


@pytest.fixture
def repository(measured, tmp_path, monkeypatch):
    """A fresh clone with an empty store."""
    clone = measured.clone(tmp_path / "clone")
    monkeypatch.chdir(clone.path)
    return clone
