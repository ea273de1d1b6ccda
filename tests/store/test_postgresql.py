import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from alembic import command as migrate
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import select
from support.commands import doryang as command
from support.samples import add_scored, sample
from support.services import PASSWORD

import doryang
from doryang.records.errors import DoryangError, StoreError
from doryang.samples import replace_samples
from doryang.store import migrations, schema
from doryang.store.backends.postgresql import PostgreSQL
from doryang.store.cache import StoredCache
from doryang.store.database import Database
from doryang.store.schema import samples

ROWS = [{"id": "a", "answer": "The gate is shut.", "contexts": ["The gate is shut."]}]
HERE = Path()


def open_together(url):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda _: Database(url, HERE), range(4)))


def test_several_may_create_a_store_at_once_beside_other_tables(postgresql):
    url = postgresql.new_database()
    postgresql.sql("CREATE TABLE runs (own int); CREATE TABLE alembic_version (own int)", url)
    open_together(url)
    assert postgresql.sql("TABLE doryang.alembic_version", url) == [(schema.REVISION,)]


def test_several_may_migrate_at_once_to_the_declared_schema(postgresql):
    url = postgresql.new_database()
    postgresql.sql("CREATE SCHEMA doryang", url)
    old = PostgreSQL(url, 60)
    with old.transaction() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", migrations.__path__[0])
        migrate.upgrade(config, "0001")
    old.close()
    with open_together(url)[0].transaction() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": False})
        assert compare_metadata(context, schema.metadata) == []


def test_reading_makes_no_tables(postgresql):
    url = postgresql.new_database()
    assert doryang.list_runs(store=url) == []
    assert postgresql.sql("SELECT 1 FROM pg_namespace WHERE nspname = 'doryang'", url) == []


def test_the_short_scheme_and_a_password_from_the_environment(postgresql_store, monkeypatch):
    monkeypatch.delenv("DORYANG_STORE")
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    url = postgresql_store.replace(f":{PASSWORD}", "").replace("postgresql:", "postgres:")
    Path("doryang.toml").write_text(f'store = "{url}"')
    doryang.evaluate(ROWS)
    assert len(doryang.list_runs(store=postgresql_store)) == 1


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://doryang:hunter2@{place}",
        "postgresql://doryang@{place}?password=hunter2",
        "postgresql://doryang@{place}?password=a&hunter2",
        "postgresql://doryang:a@hunter2@{place}",
        "postgresql://doryang:a/hunter2@{place}",
        "postgresql://doryang:a%hunter2@{place}",
        "postgresql:/doryang:hunter2@{place}",
        "host=127.0.0.1 password=hunter2",
    ],
)
def test_a_refused_address_does_not_show_its_password(postgresql, form):
    with pytest.raises(DoryangError, match=r"authentication failed|is not a URL") as refused:
        doryang.evaluate(ROWS, store=form.format(place=f"127.0.0.1:{postgresql.port}/postgres"))
    assert "hunter2" not in "".join(traceback.format_exception(refused.value))
    assert list(HERE.iterdir()) == []


def test_the_password_is_in_no_output_or_record(postgresql, postgresql_store):
    doryang.evaluate(ROWS)
    shown = command("show", "nothing", status=2).stderr
    assert f"postgresql://127.0.0.1:{postgresql.port}/" in shown
    assert PASSWORD not in shown + str(postgresql.sql("TABLE doryang.runs", postgresql_store))


def test_a_missing_driver_gets_the_install_command(postgresql_store):
    script = "import sys; sys.modules['psycopg'] = None; from doryang.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "runs"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install 'doryang[cluster]'" in done.stderr


def test_a_database_that_cannot_hold_all_text_is_refused(postgresql):
    postgresql.sql("CREATE DATABASE latin TEMPLATE template0 ENCODING LATIN1")
    with pytest.raises(StoreError, match="encoding LATIN1"):
        Database(postgresql.url("latin"), HERE)


def test_a_holder_that_lost_its_lock_saves_nothing_more(postgresql, postgresql_store):
    first, second = Database(postgresql_store, HERE), Database(postgresql_store, HERE)

    def take_over():
        with second.try_lock("job") as held:
            StoredCache(second).put({"second": b""})
            return held

    with pytest.raises(StoreError, match="lost"), first.try_lock("job") as held:
        assert held
        postgresql.sql(
            "SELECT pg_terminate_backend(pid, 10000) FROM pg_locks JOIN pg_database d ON "
            "database = d.oid WHERE locktype = 'advisory' AND datname = current_database()",
            postgresql_store,
        )
        with ThreadPoolExecutor(1) as other:
            assert other.submit(take_over).result()
        with pytest.raises(StoreError, match="lost"):
            StoredCache(first).put({"first": b""})
    with first.try_lock("job") as held:
        assert held
        assert list(StoredCache(first).get(["first", "second"])) == ["second"]


def test_late_spans_wait_for_scores_that_are_being_saved(postgresql_store):
    database = Database(postgresql_store, HERE)
    add_scored(database, [(sample("a"), {"faithfulness": 1.0})])
    with database.exclusive("samples"):
        with database.intake(wait_seconds=0.05) as connection:
            replace_samples(connection, [])
            assert connection.scalar(select(samples.c.id)) == "a"
        with (
            pytest.raises(StoreError, match="lock timeout"),
            database.intake(wait_seconds=0.05) as connection,
        ):
            replace_samples(connection, [sample("a", answer="Later.")])
