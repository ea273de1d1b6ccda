import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings
from support.browser import chromium, watched_page
from support.needs import require
from support.services import PostgreSQL

from doryang.gate.versions.history import TARGET_VARIABLES

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

# Set here rather than in a fixture, so that it holds for every scope and every child process.
os.environ["DORYANG_JUDGE"] = "builtin"

OUTSIDE_SETTINGS = ("DORYANG_STORE", "GITHUB_ACTIONS", "GITHUB_REF", "GITHUB_STEP_SUMMARY")
ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("DORYANG_DATA", ROOT.parent / "shared" / "data")).resolve()


def pytest_configure():
    # As the command does. Tests make millions of small objects, and few cycles.
    gc.set_threshold(100_000, 20, 100)


def pytest_collection_finish():
    # The modules and the tests stay to the end, so the collector need not look at them again.
    gc.freeze()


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


@pytest.fixture(scope="session")
def postgresql():
    """One server for all tests of a process. A test that stops a server starts its own."""
    with PostgreSQL() as server:
        yield server


@pytest.fixture(scope="session")
def _empty_store(postgresql):
    """The name of a database with the tables, which is quicker to copy than to make."""
    from doryang.store import Database

    url = postgresql.new_database()
    Database(url, ROOT)
    return url.rpartition("/")[2]


@pytest.fixture
def postgresql_store(postgresql, _empty_store, own_folder, monkeypatch):
    """The URL of a new store, which the test and its child processes use by default."""
    url = postgresql.new_database(_empty_store)
    monkeypatch.setenv("DORYANG_STORE", url)
    yield url
    postgresql.sql(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


def pytest_generate_tests(metafunc):
    if "each_store" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("sqlite_only")
        stores = ["sqlite"] if only else ["sqlite", "postgresql"]
        metafunc.parametrize("each_store", stores, indirect=True)


@pytest.fixture
def each_store(request):
    """Runs a test on both databases, and gives the address of its default store."""
    if request.param == "sqlite":
        return ".doryang/doryang.db"
    return request.getfixturevalue("postgresql_store")


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    with watched_page(browser) as watched:
        yield watched
