import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine
from support.commands import doryang_json, write_jsonl

import doryang
from doryang.records.errors import StoreError
from doryang.store import schema
from doryang.store.schema import stored_revision, upgrade

ROWS = [{"id": "a", "answer": "The gate is shut.", "contexts": ["The gate is shut."]}]


def sql(statement):
    with closing(sqlite3.connect(".doryang/doryang.db")) as connection, connection:
        return connection.execute(statement).fetchall()


def test_the_migrations_build_the_declared_schema():
    with create_engine("sqlite://").begin() as connection:
        upgrade(connection)
        assert stored_revision(connection) == schema.REVISION
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_the_folder_keeps_itself_out_of_git():
    subprocess.run(["git", "init", "-q"], check=True)
    doryang.evaluate(ROWS)
    assert Path(".doryang/doryang.db").exists()
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b""


def test_a_folder_of_the_users_is_not_hidden_from_git():
    Path("app.py").touch()
    doryang.evaluate(ROWS, store="sqlite:///results.db")
    assert not Path(".gitignore").exists()


def test_reading_makes_no_store():
    assert doryang.list_runs() == []
    assert list(Path().iterdir()) == []


def test_a_store_in_memory_leaves_nothing_behind():
    assert doryang.evaluate(ROWS, store="sqlite://").cases[0].case.answer == "The gate is shut."
    assert list(Path().iterdir()) == []


def test_a_passage_is_stored_once():
    doryang.evaluate([{**ROWS[0], "id": id} for id in "abc"])
    doryang.evaluate(ROWS)
    assert sql("select text from passages") == [("The gate is shut.",)]


def test_a_newer_store_is_refused_untouched():
    doryang.evaluate(ROWS)
    sql("update alembic_version set version_num = '9999'")
    with pytest.raises(StoreError, match="Upgrade Doryang"):
        doryang.evaluate(ROWS)
    assert sql("select count(*) from runs") == [(1,)]


def test_a_file_that_is_no_database_is_named_and_kept():
    Path("notes.db").write_text("my notes " * 100)
    with pytest.raises(StoreError, match=r"notes\.db: file is not a database"):
        doryang.evaluate(ROWS, store="notes.db")
    assert Path("notes.db").read_text() == "my notes " * 100


def test_processes_that_start_together_share_a_new_store():
    write_jsonl("answers.jsonl", ROWS)
    with ThreadPoolExecutor(4) as pool:
        documents = list(pool.map(lambda _: doryang_json("score", "answers.jsonl"), range(4)))
    assert {record.id for record in doryang.list_runs()} == {doc["run"] for doc in documents}
    assert len(doryang.list_runs()) == 4
