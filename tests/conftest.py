import os
from pathlib import Path

import pytest
from hypothesis import settings
from support.needs import require

from doryang.gate.versions.history import TARGET_VARIABLES

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

OUTSIDE_SETTINGS = ("DORYANG_STORE", "GITHUB_ACTIONS", "GITHUB_REF", "GITHUB_STEP_SUMMARY")
ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("DORYANG_DATA", ROOT.parent / "shared" / "data")).resolve()


@pytest.fixture(scope="session")
def public_data():
    require(DATA.is_dir(), "needs the public data sets: set DORYANG_DATA")
    return DATA


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, so it has its own settings and store."""
    monkeypatch.chdir(tmp_path)
    for name in (*TARGET_VARIABLES, *OUTSIDE_SETTINGS):
        monkeypatch.delenv(name, raising=False)
    # Importing readline exports COLUMNS to child processes without showing it in os.environ.
    monkeypatch.setenv("COLUMNS", "110")
