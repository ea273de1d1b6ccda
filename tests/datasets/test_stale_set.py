"""The costliest failure: a version that wins on last year's questions and loses on today's."""

import csv
from pathlib import Path

from support.commands import doryang, doryang_json, write_jsonl
from support.queries import SUBJECTS
from support.refreshes import log, subject_of

LAST_YEAR = {"parking": 6, "canteen": 3, "payroll": 1}
TODAY = {"parking": 1, "payroll": 4, "visa": 5}

APPLICATIONS = f'''
SUBJECTS = {SUBJECTS!r}


def search(question, index):
    words = set(question.rstrip("?").split())
    hits = {{id: len(words & set(text.split())) for id, text in index.items()}}
    ranked = sorted(index, key=hits.get, reverse=True)
    return {{"contexts": [{{"id": id, "text": index[id]}} for id in ranked if hits[id]]}}


def a(question):
    """Indexes every page, but only the first word of the two oldest."""
    return search(question, SUBJECTS | {{"parking": "parking", "canteen": "canteen"}})


def b(question):
    """Tuned on last year's set: those two pages in full, and only the titles of the rest."""
    full = {{id: SUBJECTS[id] for id in ("parking", "canteen")}}
    return search(question, {{id: id for id in SUBJECTS}} | full)
'''


def run(version):
    settings = f'cases = "cases.jsonl"\nmetrics = ["hit@1"]\n[app]\npython = "versions:{version}"\n'
    Path("doryang.toml").write_text(settings)
    return doryang_json("run")["run"]


def label_what_is_new(name):
    doryang("cases", "label", "--size", 500, "--to", name)
    with Path(name).open(encoding="utf-8-sig", newline="") as sheet:
        questions = {row["id"]: row["question"] for row in csv.DictReader(sheet)}
    ticks = ({"id": id, "chunk_id": subject_of(q), "relevant": 1} for id, q in questions.items())
    doryang("cases", "label", "--from", write_jsonl("ticks.jsonl", ticks))


def test_a_refresh_brings_back_the_true_winner():
    Path("versions.py").write_text(APPLICATIONS, encoding="utf-8")
    write_jsonl("last_year.jsonl", log(LAST_YEAR, 2000))
    write_jsonl("today.jsonl", log(TODAY, 2000, seed=1))
    doryang("cases", "build", "last_year.jsonl", "--size", 100)
    label_what_is_new("first.csv")

    stale = doryang_json("compare", run("a"), run("b"), "--traffic", "today.jsonl")
    assert stale["metrics"]["hit@1"]["low"] > 0
    assert stale["reweighted"]["reversed"] == ["hit@1"]
    assert 0.4 < stale["reweighted"]["uncovered"] < 0.6

    drift = doryang_json("drift", "cases.jsonl", "today.jsonl", status=1)
    assert "visa" in {subject_of(topic["examples"][0]) for topic in drift["growing"]}

    assert doryang_json("cases", "refresh", "today.jsonl", "--apply")["needs_baseline"]
    label_what_is_new("second.csv")
    fresh = doryang_json("compare", run("a"), run("b"))["metrics"]["hit@1"]
    assert fresh["high"] < 0 and fresh["paired"] == fresh["total"]
    assert not doryang_json("drift", "cases.jsonl", "today.jsonl")["drifted"]

    versions = {}
    exec(APPLICATIONS, versions)

    def found(version, question):
        return subject_of(question) in [
            c["id"] for c in versions[version](question)["contexts"][:1]
        ]

    asked = [row["question"] for row in log(TODAY, 2000, seed=1)]
    truth = sum(found("b", question) - found("a", question) for question in asked) / len(asked)
    assert fresh["low"] < truth < fresh["high"]
