import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select
from support.commands import doryang as command
from support.reviewing import arrive, project_with
from support.samples import add_scored, fill, sample
from support.services import PASSWORD

import doryang
from doryang.records.errors import InputError, StoreError
from doryang.review import Reviewer
from doryang.samples import delete_samples_of_user
from doryang.store import schema
from doryang.store.cache import StoredCache
from doryang.store.database import Database

FILE = ".doryang/doryang.db"
ROWS = [{"id": "a\0", "answer": "The gate is shut.", "contexts": ["The gate\0 is shut."]}]


def contents(address):
    with Database(address, Path.cwd()).transaction() as connection:
        return {
            name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in schema.metadata.tables.items()
        }


@pytest.fixture
def target(postgresql_store, monkeypatch):
    monkeypatch.delenv("DORYANG_STORE")
    doryang.evaluate(ROWS)
    return postgresql_store


def test_everything_moves_and_keys_go_on(target):
    doryang.add_token("ana", "reader")
    project = project_with(share=1.0)
    StoredCache(project.database).put({"reply": b"\0\xff"})
    fill(project.database, 700)
    [_, last] = arrive(project, [sample("kept"), sample("gone", user="leaver")])
    delete_samples_of_user(project.database, "leaver")
    Reviewer(project, "ana").next()
    before = contents(FILE)
    assert len(before["rankings"]) > 5000

    done = command("store", "move", "--to", target)
    assert f"Copied {sum(map(len, before.values())):,} rows" in done.stdout
    assert PASSWORD not in done.stdout + done.stderr
    assert contents(target) == before == contents(FILE)

    pair = sample("new"), {"faithfulness": 1.0}
    assert add_scored(Database(target, Path.cwd()), [pair]) == [last + 1]
    doryang.evaluate(ROWS, store=target)
    assert len(contents(target)["runs"]) == 2


def test_a_target_that_holds_data_is_refused(target):
    doryang.add_token("ana", "reader", store=target)
    before = contents(target)
    with pytest.raises(InputError, match=r"already holds data \(tokens\)"):
        doryang.move_store(target)
    assert contents(target) == before


def test_a_move_that_fails_leaves_nothing_and_can_be_repeated(target):
    with closing(sqlite3.connect(FILE, isolation_level=None)) as file:
        file.execute("INSERT INTO verdicts VALUES (99, 0, 'of no run')")
        with pytest.raises(StoreError, match="verdicts"):
            doryang.move_store(target)
        assert not any(contents(target).values())
        file.execute("DELETE FROM verdicts WHERE run = 99")
    assert doryang.move_store(target).rows["runs"] == 1


def test_a_move_needs_a_file_and_a_server(target):
    for to, store, problem in [
        ("other.db", None, "moves to PostgreSQL"),
        (target, "missing.db", "no store at"),
        (target, target, "PostgreSQL already"),
    ]:
        with pytest.raises(InputError, match=problem):
            doryang.move_store(to, store=store)
