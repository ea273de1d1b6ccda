"""No copy of a deleted sample or run stays anywhere. The scripted judge quotes its input."""

import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unicodedata import normalize
from unittest.mock import Mock

import pytest
from msgspec.structs import replace
from sqlalchemy import MetaData
from support.commands import doryang as command, doryang_json, write_jsonl
from support.model_server import ModelServer, example
from support.receivers import Receiver
from support.reviewing import arrive
from support.samples import sample
from support.stored_data import KEPT, STORE, unpack

import doryang
from doryang.actions import Alert, dispatch_due
from doryang.calibration.labels import stored_flags
from doryang.datasets import measure_production_drift
from doryang.ingest.masking import pseudonym
from doryang.ingest.receiver import Receiver as Intake
from doryang.ingest.retention import delete_expired
from doryang.ingest.scoring import SampleScorer
from doryang.monitor import check_stored_traffic
from doryang.monitor.alerts import open_alert
from doryang.project import Project
from doryang.records.cases import Chunk
from doryang.review import Reviewer
from doryang.runs.evaluation import Evaluation
from doryang.samples import Exchange, ScoringFailure
from doryang.store import insert_rows, stored_calibrations, stored_labels, to_json
from doryang.store.schema import arrivals, refusals, scoring_state

pytestmark = pytest.mark.usefixtures("each_store")

THEIRS, OTHERS = "quokka", "wombat"
SHARED = Chunk("Returns are free.", "returns")
NEVER_GIVEN_TEXT = {
    *("alembic_version", "sqlite_sequence", "tokens", "sessions"),
    *("workers", "jobs", "tasks", "ledger", "scoring_queue"),
}
"""Any other table must have rows in the test below, so a new one cannot go unsearched."""


def tables():
    """As the database has them, whatever the code declares."""
    with Project.open().database.transaction() as connection:
        (found := MetaData()).reflect(connection)
        return {name: connection.execute(t.select()).all() for name, t in found.tables.items()}


def holders(word):
    """The tables and the files under .doryang that hold it."""
    files = (path for path in Path(".doryang").rglob("*") if path.is_file())
    return {
        name for name, rows in tables().items() if any(word in repr(tuple(row)) for row in rows)
    } | {str(path) for path in files if word.encode() in path.read_bytes()}


def exchange(number):
    """Each third one is of the user x, and five days old."""
    word, theirs = (OTHERS, False) if number % 3 else (THEIRS, True)
    text = f"The {word} parcel {number} takes three days."
    return sample(
        f"{'o' if number % 3 else 'x'}{number}",
        time=datetime.now(UTC) - timedelta(days=5 * theirs),
        user="x" if theirs else "other",
        question=f"When does {word} parcel {number} come?",
        answer=text if number % 2 else f"A {word} brings 75 euros.",
        contexts=(Chunk(text, f"c{number}"), SHARED),
        segment="parcels",
    )


def stored_samples(count=9):
    project = Project.open()
    given = map(exchange, range(count))
    arrive(project, [replace(each, user=pseudonym(project, each.user)) for each in given])
    return project


def quoting(call):
    if call.kind != "chat" or call.is_probe:
        return None
    words = " ".join(sorted(set(re.findall(f"{THEIRS}|{OTHERS}", call.user))))
    reply = json.dumps(example(call.schema))
    return reply.replace("scripted", f"It is about {words} {call.number}.")


def label_all(project):
    desk, items = Reviewer(project, "reviewer"), []
    while item := desk.next():
        levels = {each.metric: 0 for each in item.rubric}
        desk.label(item.key, levels, f"On: {item.case.question}", flagged=True)
        items.append(item)
    return desk, items


def use_every_feature(judge, slack):
    model = f'base_url = "{judge.base_url}"\nprice = {{ input = 0.1, output = 0.1 }}'
    Path("doryang.toml").write_text(f"""
        cases = "cases.jsonl"
        metrics = ["faithfulness", "answer_relevancy"]
        [app]
        family = "anthropic"
        [production]
        sample = 1
        [review]
        share = 1
        double = 0
        [embedder]
        model = "openai:words"
        {model}
        [[judges]]
        model = "openai:judge"
        {model}
        [[receivers]]
        name = "team"
        kind = "slack"
        [[actions]]
        name = "look"
        drop = 0.01
        notify = ["team"]
    """)
    write_jsonl("cases.jsonl", ({"question": f"Is shop {n} open?"} for n in range(30)))
    project = Project.open()
    database, intake = project.database, Intake(project)

    def receive(numbers):
        given = map(exchange, numbers)
        intake.store([[(s.case.id, Exchange(case=s.case, user=s.user)) for s in given]])

    receive(range(12))
    with SampleScorer(project) as scorer:
        while scorer.score_due():
            pass
    first = doryang.evaluate(doryang.load_run("production"))
    second = doryang.evaluate(first, judges=["builtin"])
    exported = doryang.evaluate(first.export("export.csv"))
    imported = doryang.import_scores(first.export("export.jsonl"), "elsewhere")
    changed = first.to_polars().to_dicts()
    changed = doryang.evaluate([row | {"answer": f"{row['answer']} Bye."} for row in changed])
    doryang.judge_pairwise(first, changed)
    doryang.compare_runs(first, changed)
    doryang.audit_judge(first, sample=3)
    doryang.check_drift("cases.jsonl", "production")
    doryang.build_cases("production", "drawn.jsonl", size=6)
    measure_production_drift(project)
    doryang.measure_baseline(earlier=[first, doryang.evaluate(first), doryang.evaluate(first)])
    doryang.check_gate([changed], base="")

    doryang.queue_for_review(second, size=12)
    desk, items = label_all(project)
    promoted = next(item for item in items if item.case.id == "x0")
    desk.promote(promoted.key, f"A {THEIRS} takes three days.", [0])
    notes = [
        {"id": r.id, "metric": "faithfulness", "value": 1, "note": r.case.question}
        for r in changed.cases
    ]
    doryang.calibrate(notes, changed)
    doryang.compare_judges(first, judges=["builtin"])

    then = datetime.now(UTC) - timedelta(minutes=1)
    drop = Alert(id="a", message="Fell.", at=then, since=then, drop=0.5, cases=("x0", "o1"))
    slack.replies.append((400, {}, f"Cannot show {THEIRS}."))
    with database.exclusive("alerts") as connection:
        open_alert(connection, project.settings, drop)
    dispatch_due(project)
    return project, receive, [first, second, exported, imported, changed]


@pytest.mark.parametrize("how", ["forget", "retention"])
def test_no_copy_of_a_sample_stays(how, monkeypatch):
    with ModelServer(quoting) as judge, Receiver() as slack:
        monkeypatch.setenv("SLACK_WEBHOOK_URL", slack.url)
        project, receive, runs = use_every_feature(judge, slack)
        receive([13, 14, 16])
        with project.database.transaction() as connection:  # as a trace that may get more spans
            parts = {"parts": THEIRS.encode(), "user": pseudonym(project, "x")}
            connection.execute(arrivals.update().filter_by(id="x3").values(parts))
        if how == "forget":
            now = datetime.now(UTC)
            trouble = ScoringFailure(f"Cannot read '{THEIRS}'.", now - timedelta(hours=1), now)
            with project.database.transaction() as connection:
                insert_rows(connection, scoring_state, [("trouble", to_json(trouble))])
                refusal = {"job": "", "worker": "", "until": 0, "reason": THEIRS}
                connection.execute(refusals.insert().values(refusal))
            check_stored_traffic(project)
            assert {"alerts", "events", "scoring_state", "refusals"} <= holders(THEIRS)
            assert {name for name, rows in tables().items() if not rows} <= NEVER_GIVEN_TEXT
        before, kept = holders(THEIRS), [run.cases for run in runs]
        assert {"cases", "passages", "cache", "verdicts", "labels", "reviews", "outbox"} <= before
        vectors = sum(len(row.value) == 1024 for row in tables()["cache"])

        if how == "forget":
            forgotten = doryang.forget_user("x")
            assert forgotten.samples == 4
            assert {run.id: 4 for run in runs}.items() <= forgotten.runs.items()
            names = {Path(file).name for file in forgotten.files}
            assert names == {"export.csv", "export.jsonl", "cases.jsonl"}
        else:
            Path("doryang.toml").write_text("[production]\nretention_days = 3")
            assert delete_expired(Project.open()) == 4

    assert holders(THEIRS) == set()
    assert not {"alerts", "events", "outbox", "runs", "gates"} & holders('"x0"')
    assert vectors and not any(len(row.value) == 1024 for row in tables()["cache"])
    assert {"samples", "cases", "passages", "verdicts", "labels", "reviews"} <= holders(OTHERS)
    for run, cases in zip(runs, kept, strict=True):
        assert doryang.load_run(run.id).cases == [c for c in cases if c.id.startswith("o")]
    flagged = doryang.flagged_reviews()
    assert len(flagged) == 16 and all(each.case.question in each.note for each in flagged)


def test_a_run_that_lost_cases_equals_one_of_the_rest():
    project = stored_samples()
    run = doryang.evaluate(doryang.load_run("production"))
    said = command("forget", "--user", "x").stdout
    assert f"Erased 3 cases of run {run.id}." in said and "Your files are not changed" in said
    left, fresh = doryang.load_run(run.id), doryang.evaluate(doryang.load_run("production"))
    assert (left.metrics, left.segments) == (fresh.metrics, fresh.segments)
    assert (left.fingerprint, left.record.size) == (fresh.fingerprint, 6)
    assert "erased with their samples: 3" in left.record.notes[-1].message
    assert doryang.evaluate(run).ids == left.ids  # from an object that was read before
    assert THEIRS not in left.report("report.html").read_text()
    doryang.queue_for_review(left, cases=["o8"])
    assert "o8" in [item.case.id for item in label_all(project)[1]]
    doryang.forget_user("other")
    assert doryang.list_runs() == []


def test_flags_stay_with_their_answers_in_a_run_that_lost_cases():
    project = stored_samples()
    run = doryang.evaluate(doryang.load_run("production"), "faithfulness")
    doryang.queue_for_review(run, size=9)
    desk, flagged = Reviewer(project, "reviewer"), {"o1", "o8"}
    while item := desk.next():
        flag = item.case.id in flagged
        desk.label(item.key, {} if flag else {each.metric: 0 for each in item.rubric}, flagged=flag)
    doryang.forget_user("x")
    assert doryang.calibrate(run=run.id).metrics["faithfulness"].labels == 4
    assert {flag.case for flag in stored_flags(project.database)} == flagged


def test_an_interrupted_run_does_not_bring_back_erased_cases(monkeypatch):
    stored_samples()
    export = doryang.load_run("production").export("export.jsonl")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Evaluation, "complete", Mock(side_effect=KeyboardInterrupt))
        doryang.evaluate(export, "faithfulness")
    [interrupted] = doryang.forget_user("x").runs
    run = doryang.evaluate(export, "faithfulness")
    assert run.id == interrupted
    assert holders(THEIRS) == set()
    assert run.metrics["faithfulness"].scored == run.record.size == 6


def test_the_questions_in_a_manifest_are_named_even_where_no_case_asks_them():
    stored_samples()
    doryang.build_cases("production", size=3, by="segment")
    cases, manifest = Path("cases.jsonl"), Path("cases.jsonl.manifest.json")
    cases.write_text('{"question": "Why?"}\n')
    lines = enumerate(manifest.read_text().splitlines(), 1)
    theirs = [str(number) for number, line in lines if THEIRS in line and "question" in line]
    said = " ".join(command("forget", "--user", "x").stdout.split())
    assert len(theirs) == 3 and f"manifest: {', '.join(theirs)}" in said
    assert manifest.name in said


def test_a_case_is_named_although_its_korean_is_decomposed():
    project, question = Project.open(), "환불은 언제 되나요?"
    asked = replace(exchange(0), user=pseudonym(project, "x"))
    arrive(project, [replace(asked, case=replace(asked.case, question=question))])
    write_jsonl("cases.jsonl", [{"id": "refund", "question": normalize("NFD", question)}])
    assert doryang.forget_user("x").set_cases == ("refund",)


def test_a_user_who_is_forgotten_during_scoring_stays_out():
    stored_samples()

    def forgetting(call):
        if len(judge.chats) == 1:
            doryang.forget_user("x")
        return quoting(call)

    with ModelServer(forgetting) as judge:
        judges = [{"model": "openai:judge", "base_url": judge.base_url, "concurrency": 1}]
        run = doryang.evaluate(doryang.load_run("production"), "faithfulness", judges=judges)
    assert run.metrics["faithfulness"].scored == run.record.size == 6
    assert holders(THEIRS) == set()


def test_a_user_who_is_forgotten_while_the_application_answers_stays_out():
    stored_samples(30)
    asked = []

    async def application(question):
        asked.append(question)
        if len(asked) == 1:
            doryang.forget_user("x")
        return {"answer": f"You asked: {question}", "contexts": [question]}

    with ModelServer(quoting) as judge:
        judges = [{"model": "openai:judge", "base_url": judge.base_url}]
        samples = doryang.load_run("production")
        run = doryang.run_app(application, samples, "faithfulness", judges=judges)
    assert holders(THEIRS) == set()
    assert run.metrics["faithfulness"].scored == run.record.size == 20


def test_the_vectors_of_a_corpus_outlast_samples():
    stored_samples()
    corpus = [{"id": f"c{n}", "text": f"Shop {n} opens at nine each day. " * 9} for n in range(3)]
    with ModelServer() as server:
        model = f'base_url = "{server.base_url}"\nmodel = "openai:any"'
        Path("doryang.toml").write_text(f"[embedder]\n{model}\n[[judges]]\n{model}")
        doryang.generate_cases(corpus, to="generated.jsonl", size=1)
    cached = set(tables()["cache"])
    assert any(len(row.value) == 1024 for row in cached)
    doryang.forget_user("x")
    assert set(tables()["cache"]) == cached


def test_cases_that_only_look_like_samples_stay():
    stored_samples()
    rows = [
        {"id": id, "question": "Why?", "answer": "So.", "contexts": ["So."], "probability": 1}
        for id in ("x0", "mine")
    ]
    own = doryang.evaluate(doryang.evaluate(rows))
    elsewhere = doryang.evaluate(doryang.load_run("production"), store="other.db")
    assert doryang.forget_user("x").runs == {}
    assert doryang.load_run(own.id).ids == ["x0", "mine"]
    assert len(doryang.load_run(elsewhere.id, store="other.db").ids) == 9


def test_an_export_that_is_scored_after_its_samples_have_gone_is_reached():
    stored_samples()
    export = doryang.load_run("production").export("export.jsonl")
    doryang.forget_user("x")
    run = doryang.evaluate(export)
    assert doryang.forget_user("x").runs == {run.id: 3}
    assert holders(THEIRS) == set()


def test_the_cases_of_the_set_and_their_runs_are_named():
    Path("doryang.toml").write_text('cases = "cases.jsonl"')
    stored_samples()
    asked = [{"id": f"c{n}", "question": exchange(n).case.question} for n in range(2)]
    write_jsonl("cases.jsonl", asked)
    run = doryang.run_app(lambda question: {"answer": "Soon.", "contexts": ["Soon."]})
    said = command("forget", "--user", "x").stdout
    assert "cases.jsonl" in said and "from the set: c0\n" in said
    command(*said.splitlines()[-1].split()[1:])
    assert run.id in said and holders(THEIRS) == set()


@pytest.mark.sqlite_only
def test_copies_in_a_store_of_format_0003_are_found():
    stored_samples()
    with ModelServer(quoting) as judge:
        judges = [{"model": "openai:judge", "base_url": judge.base_url}]
        first = doryang.evaluate(doryang.load_run("production"), "faithfulness", judges=judges)
    runs = [first, doryang.evaluate(first), doryang.evaluate(first.export("export.jsonl"))]
    with closing(sqlite3.connect(STORE)) as connection:
        connection.execute("VACUUM INTO 'new.db'")
    Path(".doryang").rename("new")
    unpack(KEPT / "store-0003_baseline-1_set-1")
    with closing(sqlite3.connect(STORE, isolation_level=None)) as old:
        old.execute("ATTACH 'new.db' AS new")
        for (table,) in old.execute("SELECT name FROM sqlite_master WHERE type='table'").fetchall():
            if table != "alembic_version":
                columns = (column[1] for column in old.execute(f"PRAGMA table_info({table})"))
                names = ", ".join("NULL" if c == "promoted" else f'"{c}"' for c in columns)
                old.execute(f"DELETE FROM main.{table}")
                old.execute(f"INSERT INTO main.{table} SELECT {names} FROM new.{table}")
    assert [len(doryang.load_run(run.id).ids) for run in runs] == [9, 9, 9]
    assert "cache" in holders(THEIRS)
    Path("doryang.toml").write_text("[production]\nretention_days = 3")
    delete_expired(Project.open())
    assert holders(THEIRS) == set()
    assert [len(doryang.load_run(run.id).ids) for run in runs] == [6, 6, 6]


def answers(*numbers):
    cases = (exchange(number).case for number in numbers)
    return [
        {"id": c.id, "question": c.question, "answer": c.answer}
        | {"contexts": [chunk.text for chunk in c.contexts]}
        for c in cases
    ]


def test_deleting_a_run_leaves_only_what_others_share():
    with ModelServer(quoting) as judge:
        judges = [{"model": "openai:judge", "base_url": judge.base_url}]
        kept = doryang.evaluate(answers(1, 2), "faithfulness", judges=judges)
        run = doryang.evaluate(answers(0, 1), "faithfulness", judges=judges)
        doryang.queue_for_review(run, size=2)
        label_all(project := Project.open())
        doryang.calibrate(run=run)
        issued = stored_calibrations(project.database)

        advice = command("delete", "latest", status=2).stderr.rpartition("too: doryang ")[2]
        assert "cache" in holders(THEIRS)
        deleted = doryang_json(*advice.split())
        assert (deleted["run"], deleted["cases"]) == (run.id, 2) and deleted["labels"] > 0
        assert holders(THEIRS) == set()
        assert doryang.load_run().cases == kept.cases
        assert {label.case for label in stored_labels(project.database)} == {"o1"}
        assert issued and stored_calibrations(project.database) == issued
        assert doryang.review_progress().queued == 0
        asked = len(judge.chats)
        doryang.evaluate(kept, "faithfulness", judges=judges)
        assert len(judge.chats) == asked
    for name, message in ((run.id, "no run"), ("", "empty"), ("production", "forget")):
        with pytest.raises(doryang.InputError, match=message):
            doryang.delete_run(name)


def test_a_run_that_is_deleted_while_it_is_scored_stops():
    def deleting(case):
        doryang.delete_run(doryang.list_runs()[0].id)
        return 1.0

    with pytest.raises(doryang.InputError, match="has been deleted"):
        doryang.evaluate(answers(0), [deleting])
    assert not tables()["scores"] and holders(THEIRS) == set()
