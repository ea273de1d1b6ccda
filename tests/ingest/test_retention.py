import random
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from support.commands import doryang_json, wait_until
from support.samples import add_scored, fill, sample
from support.server import Server

import doryang
from doryang import samples
from doryang.ingest.masking import check_redaction_key, pseudonym
from doryang.ingest.receiver import Receiver
from doryang.ingest.retention import delete_expired
from doryang.project import Project
from doryang.records.errors import StoreError
from doryang.records.labels import Label, item_hash
from doryang.samples import Exchange
from doryang.store import add_labels, schema, stored_labels

pytestmark = pytest.mark.usefixtures("each_store")


def stored_bytes():
    """Of SQLite's files, or of the rows that PostgreSQL still gives."""
    if (database := Project.open().database).shared:
        with database.transaction() as connection:
            tables = schema.metadata.sorted_tables
            return repr([connection.execute(table.select()).all() for table in tables]).encode()
    return b"".join(
        path.read_bytes() for path in Path(".doryang").glob("doryang.db*") if path.is_file()
    )


def test_old_samples_go_and_their_totals_stay():
    Path("doryang.toml").write_text("[production]\nretention_days = 10")
    project = Project.open()
    fill(project.database, 1200, days=20, end=datetime.now(UTC) + timedelta(minutes=5))
    before = samples.daily_totals(project.database)
    assert b"order 0-00000005" in stored_bytes()
    assert delete_expired(project) == 600
    assert samples.daily_totals(project.database) == before
    assert b"order 0-00000005" not in stored_bytes()
    worst = samples.list_samples(project.database, metric="faithfulness", worst_first=True)
    assert len(worst) == 50


@pytest.mark.sqlite_only
def test_no_text_of_a_forgotten_user_stays_in_the_file():
    """Rows of mixed sizes, deleted in turns, make the database move them between its pages."""
    project, generator = Project.open(), random.Random(0)
    users = [pseudonym(project, f"user{number}") for number in range(12)]
    pairs = []
    for number in range(3000):
        who = generator.randrange(12)
        answer = f"secret{who:02} " * generator.choice([1, 10, 60, 200, 700])
        pairs.append((sample(number, user=users[who], answer=answer), {"faithfulness": 1.0}))
    add_scored(project.database, pairs)
    for who in range(11):
        assert doryang.forget_user(f"user{who}").samples
        left = set(re.findall(rb"secret(\d\d)", stored_bytes()))
        assert left == {b"%02d" % other for other in range(who + 1, 12)}
    [total] = samples.daily_totals(project.database)
    assert total.scored == samples.count_samples(project.database)


def test_forgetting_while_the_server_runs():
    Path("doryang.toml").write_text("[production]\nsample = 1\n[review]\nshare = 1")
    cases = [
        {"id": name, "user": f"id-{name}", "question": "Why?", "answer": text, "contexts": [text]}
        for name, text in (("a", "Quinces ripen in autumn."), ("b", "Medlars ripen in winter."))
    ]
    with Server() as server:
        server.client.post("/api/cases", json=cases).raise_for_status()
        database = Project.open().database
        wait_until(lambda: not samples.backlog(database))
        assert doryang_json("forget", "--user", "id-a")["samples"] == 1
        assert b"Quinces" not in stored_bytes()
        assert b"Medlars" in stored_bytes()
        server.client.post("/api/cases", json=cases).raise_for_status()
        assert doryang.load_run("production").ids == ["b"]


@pytest.mark.sqlite_only
def test_forgetting_with_the_wrong_key_or_store_is_refused(monkeypatch):
    with pytest.raises(doryang.InputError, match="no store"):
        doryang.forget_user("someone")
    check_redaction_key(Project.open())
    monkeypatch.setenv("DORYANG_REDACTION_KEY", "k" * 40)
    with pytest.raises(doryang.InputError, match="another key"):
        doryang.forget_user("someone")


def test_forgetting_fails_while_samples_under_another_key_may_remain(monkeypatch):
    Path("doryang.toml").write_text("[production]\nsample = 1")
    for name in "ab":
        monkeypatch.setenv("DORYANG_REDACTION_KEY", name * 40)
        if name == "b":
            doryang.adopt_key()
        Receiver(Project.open()).store([[(name, Exchange(case=sample(name).case, user="alice77"))]])
    with pytest.raises(StoreError, match=r"this key: 1\. More may remain"):
        doryang.forget_user("alice77")
    monkeypatch.setenv("DORYANG_REDACTION_KEY", "a" * 40)
    assert doryang.forget_user("alice77").samples == 1


def test_forgetting_takes_imported_labels_but_not_those_of_a_case_with_the_same_id():
    project = Project.open()
    theirs, namesake = sample("a", user=pseudonym(project, "alice77")), sample("a", answer="Other.")
    add_scored(project.database, [(theirs, {"faithfulness": 1.0})])
    fields = {"case": "a", "metric": "faithfulness", "value": 1.0, "binary": True}
    labels = [
        Label(item=item_hash(run, each.case), time=datetime.now(UTC), **fields)
        for run, each in (("production", theirs), ("other", namesake))
    ]
    add_labels(project.database, labels)
    doryang.forget_user("alice77")
    assert stored_labels(project.database) == labels[1:]
