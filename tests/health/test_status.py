"""Every command that `status` offers is run, in a shell, as it is printed."""

import csv
import os
import random
import re
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from support import gated
from support.commands import doryang, doryang_json, write_jsonl
from support.events import fall, happen, project_with, tasks
from support.model_server import ModelServer
from support.receivers import WEBHOOK_SECRET, Receiver
from support.samples import add_scored, new_setup, sample

from doryang import check_status, evaluate
from doryang.actions import dispatch_due, raise_events
from doryang.actions.records import Event
from doryang.health.production import metrics_have_actions
from doryang.health.records import HealthContext, Status, worst
from doryang.judges import JUDGE_KINDS
from doryang.project import Project

WORDS = "refund invoice card payment charge parcel courier delivery late box pass bike".split()  # noqa: SIM905


def write(files):
    for name, text in files.items():
        Path(name).write_text(text)


def shell(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = command.replace("LOG", "log.jsonl")
    done = subprocess.run(
        command, shell=True, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode != 2, done.stderr


def fix(topic, saying, between=lambda: None):
    question = check_status()[topic]
    assert question.answer == "no"
    assert saying in question.evidence[0].message
    first, *others = question.evidence[0].commands
    shell(first)
    between()
    for command in others:
        shell(command)
    assert check_status()[topic].answer == "yes", check_status()[topic]


def write_log():
    chance, now = random.Random(0), datetime.now(UTC).isoformat()
    asked = (" ".join(chance.sample(WORDS, 4)) for _ in range(500))
    write_jsonl("log.jsonl", [{"question": question, "time": now} for question in asked])


def test_an_empty_folder_has_no_yes_and_stays_empty():
    found = doryang_json("status", status=1)
    answers = [question["answer"] for question in found["questions"]]
    assert answers == ["no", "unknown", "no", "unknown", "unknown"]
    assert "$ doryang baseline" in doryang("status", status=1).stdout
    assert list(Path().iterdir()) == []


def test_a_command_wider_than_the_terminal_can_be_pasted(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    printed = doryang("status", status=1).stdout
    assert re.search(r"doryang \\\n +baseline\n", printed)


def test_a_missing_set_is_built():
    write_log()
    fix("set", "no set")


@pytest.mark.parametrize(
    ("fields", "saying"),
    [
        ({"metadata": {"synthetic": True}}, "synthetic"),
        ({"synthetic": True}, "synthetic"),
        ({"time": (datetime.now(UTC) - timedelta(100)).isoformat()}, "Overdue"),
    ],
)
def test_a_synthetic_or_old_set_is_refreshed(fields, saying):
    write_log()
    asked = (f"What about my {word} and {other}?" for word in WORDS for other in WORDS[:4])
    write_jsonl(
        "cases.jsonl", [{"id": f"c{n}", "question": q} | fields for n, q in enumerate(asked)]
    )
    fix("set", saying)


def test_a_damaged_file_hides_no_other_answer():
    write({"cases.jsonl": "{"})
    assert [check_status()[topic].answer for topic in ("set", "gate")] == ["unknown", "no"]


def test_a_judge_is_calibrated_and_a_new_one_is_not_vouched_for():
    chunk = "The ferry leaves from the north gate at 9."
    answers = [chunk, "Tickets for penguins cost 40 dollars."]
    rows = [
        {"id": str(n), "question": f"Ferry {n}?", "answer": answers[n % 2], "contexts": [chunk]}
        for n in range(100)
    ]
    evaluate(rows, metrics=["faithfulness"], progress=False)

    def label():
        with Path("labels.csv").open(encoding="utf-8-sig") as file:
            ids = [row["id"] for row in csv.DictReader(file)]
        lines = "".join(f"{id},faithfulness,{1 - int(id) % 2}\n" for id in ids)
        write({"labels.csv": f"id,metric,value\n{lines}"})

    fix("judge", "uncalibrated", label)
    write({"doryang.toml": '[[judges]]\nmodel = "openai:another"\n'})
    assert check_status()["judge"].answer == "unknown"


def test_the_gate_is_proven_again_after_each_kind_of_change():
    write(gated.project())
    fix("gate", "no baseline")
    write({"prompt.txt": "Be kind."})
    fix("gate", "prompt.txt changed")
    write(gated.cases(range(32)))
    fix("gate", "2 new")
    write(gated.settings(gated.rule(floor=0.99, segments=["a"])))
    fix("gate", "Not proven")
    write(gated.settings(gated.rule(floor=0.0, segments=["b"])))
    shell('doryang baseline --reason "Trying a low floor."')
    fix("gate", "no planted defect", lambda: write(gated.settings()))


def test_a_listed_metric_is_said_to_be_ungated_until_the_next_baseline():
    def notes():
        return [n["message"] for n in doryang_json("gate")["notes"] if "gated" in n["message"]]

    write(gated.project())
    doryang("baseline")
    more = gated.SETTINGS.replace('"faithfulness"', '"Faithfulness", "MRR", "checks:short"')
    write({"doryang.toml": more, "checks.py": "def short(case): return len(case.answer) < 80"})
    message = "New metrics, not gated until `doryang baseline` is run: mrr, short."
    assert notes() == [message]
    fix("gate", message)
    assert notes() == []


@pytest.mark.parametrize(
    "settings",
    [None, '[[actions]]\nname = "undo"\nmetric = "faithfulness"\ncommand = ["true"]'],
)
def test_metrics_without_an_action_get_one(settings):
    if settings:
        write({"doryang.toml": settings})
    new_setup(Project.open().database)
    fix("actions", "triggers nothing")


def scored_days(database, days, mean):
    chance, now = random.Random(days[0]), datetime.now(UTC)
    times = (now - timedelta(day, hours=n / 2 + 1) for day in days for n in range(40))
    pairs = [
        (sample(time, time=time, segment="billing"), {"faithfulness": mean + chance.random() / 10})
        for time in times
    ]
    add_scored(database, pairs)


def test_segments_are_healthy_only_with_recent_scores_and_a_recent_check():
    database = Project.open().database
    scored_days(database, range(8, 40), 0.85)
    assert check_status()["segments"].evidence[0].commands == ("doryang monitor",)
    shell("doryang monitor")
    assert check_status()["segments"].answer != "yes"
    scored_days(database, range(8), 0.85)
    shell("doryang monitor")
    assert check_status()["segments"].answer == "yes", check_status()["segments"]


def test_a_drop_is_a_no_until_it_is_resolved():
    database = Project.open().database
    scored_days(database, range(2, 40), 0.85)
    scored_days(database, range(2), 0.3)
    shell("doryang monitor")
    assert "faithfulness" in check_status()["segments"].evidence[0].message
    for command in check_status()["segments"].evidence[0].commands:
        shell(command)
    assert check_status()["segments"].answer != "no"


def test_an_undelivered_message_is_sent_again(monkeypatch):
    monkeypatch.setenv("DORYANG_WEBHOOK_SECRET", WEBHOOK_SECRET)
    with Receiver((400, {}, "refused")) as receiver:
        hook = f'[[receivers]]\nname = "hook"\nkind = "webhook"\nurl = "{receiver.url}"\n'
        write({"doryang.toml": hook})
        project = Project.open()
        new_setup(project.database)
        with project.database.transaction() as connection:
            drop = Event(subject="a", kind="drop", time=datetime.now(UTC), message="It fell.")
            raise_events(connection, project.settings, [drop])
        dispatch_due(project)
        fix("actions", "not delivered")


@pytest.mark.parametrize(("other", "status"), [("yes", 0), ("unknown", 3), ("no", 1)])
def test_the_worst_answer_sets_the_exit_status(other, status):
    assert Status(answer=worst(["yes", other]), questions=()).exit_status == status


def test_rules_are_shown_with_their_reach_and_removed_receivers_are_forgotten():
    gone = '[[receivers]]\nname = "gone"\nkind = "slack"\n'
    happen(project_with(gone), fall())
    rule = '[[actions]]\nname = "{}"\ncommand = ["true"]\n{}\n'
    project = project_with(
        rule.format("narrow", 'segments = ["legal"]') + rule.format("idle", 'metric = "ndcg@10"')
    )
    new_setup(project.database, ("faithfulness",))
    dispatch_due(project)
    assert [task.state for task in tasks(project)] == ["failed"]
    found = metrics_have_actions(HealthContext(project, project.database, datetime.now(UTC)))
    assert [(e.answer, e.message) for e in found] == [
        ("unknown", "'idle' cannot fire, as production does not score ndcg@10."),
        ("yes", "A drop in faithfulness can trigger: narrow (only in legal)."),
    ]


def test_a_new_version_of_the_embedding_judge_is_noticed(monkeypatch):
    rows = [{"answer": "ferry at dawn", "reference": "ferry at noon"}]
    with ModelServer() as server:
        embedder = {"model": "openai:words", "base_url": server.url}
        evaluate(rows, metrics=["semantic_similarity"], embedder=embedder, progress=False)

    def changes():
        return [e.message for e in check_status()["judge"].evidence if "changed" in e.message]

    assert changes() == []
    was = JUDGE_KINDS["embedder"]
    monkeypatch.setitem(JUDGE_KINDS, "embedder", replace(was, version="next"))
    [message] = changes()
    assert message.endswith(f"judge embedder: version {was.version} → next.")
