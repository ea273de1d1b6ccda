"""What must be the same in SQLite and PostgreSQL."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings, strategies as st
from sqlalchemy import select
from support.commands import doryang_json, wait_until

import doryang
from doryang.store.cache import StoredCache
from doryang.store.database import Database
from doryang.store.rows import insert_rows
from doryang.store.schema import passages, spending

TEXTS = st.text("\0\1\2aB_ é한😀%\\\"'{},", max_size=6)


@pytest.fixture
def database(each_store):
    return Database(each_store, Path.cwd())


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1), st.booleans())
def test_any_text_is_kept_found_and_sorted_as_in_python(database, rows, replace):
    expected = dict(rows if replace else reversed(rows))
    with database.transaction() as connection:
        connection.execute(passages.delete())
        insert_rows(connection, passages, rows, replace=replace)
        found = connection.execute(select(passages).order_by(passages.c.hash)).all()
        assert found == sorted(expected.items())
        key = rows[0][0]
        assert connection.scalar(select(passages.c.text).filter_by(hash=key)) == expected[key]


def test_numbers_come_back_exactly(database):
    values = [0.1 + 0.2, 5e-324, 1.7976931348623157e308, float("inf"), 3, np.float64(1 / 3)]
    with database.transaction() as connection:
        insert_rows(connection, spending, [(day, 0, v, 0) for day, v in enumerate(values)])
        assert connection.scalars(select(spending.c.dollars).order_by("day")).all() == values


def test_a_run_reads_back(each_store):
    text = "The gate\0 is shut."
    rows = [{"id": id, "answer": text, "contexts": [text], "segment": id} for id in ("b", "C\0")]
    run = doryang.evaluate(rows)
    assert doryang.load_run("latest").cases == run.cases
    assert [each.case.contexts[0].text for each in run.cases] == [text, text]


def test_writers_of_the_same_keys_in_opposite_orders_both_finish(database):
    keys = [f"key {number}" for number in range(12_000)]
    cache = StoredCache(database)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda order: cache.put(dict.fromkeys(order, b"\0\xff")), (keys, keys[::-1])))
    assert cache.get(keys) == dict.fromkeys(keys, b"\0\xff")


def test_scoring_and_reviewing_exclude_each_other(database):
    with database.transaction() as connection:
        insert_rows(connection, spending, [(0, 0, 0.0, 0)])
    together = threading.Barrier(4)

    def count(subject):
        together.wait()
        for _ in range(20):
            with database.exclusive(subject) as connection:
                seen = connection.scalar(select(spending.c.samples))
                connection.execute(spending.update().values(samples=seen + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, ["samples", "review"] * 2))
    with database.transaction() as connection:
        assert connection.scalar(select(spending.c.samples)) == 80


def test_a_lock_has_one_holder_and_is_freed_by_a_kill(database):
    def is_free(name):
        with database.try_lock(name) as held:
            return held

    script = (
        "from doryang.project import Project\n"
        "with Project.open().database.try_lock('job') as held: print(held, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as holder:
        assert holder.stdout.readline() == b"True\n"
        assert (is_free("job"), is_free("other")) == (False, True)
        holder.kill()
    wait_until(lambda: is_free("job"))
    with database.try_lock("job") as held:
        assert (held, is_free("job")) == (True, False)


def test_tokens_come_and_go(each_store):
    for name in ("b", "C"):
        doryang.add_token(name, "reader")
    assert [token["name"] for token in doryang_json("tokens", "list")["tokens"]] == ["C", "b"]
    doryang.revoke_token("C")
    assert [token.name for token in doryang.list_tokens()] == ["b"]
