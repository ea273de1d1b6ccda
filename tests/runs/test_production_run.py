import csv
import json
from pathlib import Path

import pytest
from support import commands
from support.samples import add_scored, new_setup, sample

import doryang
from doryang.ingest import SampleScorer
from doryang.project import Project
from doryang.samples import add_samples

pytestmark = pytest.mark.usefixtures("each_store")


@pytest.fixture
def database():
    return Project.open().database


def add(database, added):
    with database.transaction() as connection:
        add_samples(connection, added)


def test_means_are_weighted_and_keep_to_the_present_scorer(database):
    add_scored(database, [(sample("earlier"), {"faithfulness": 0.5})])
    new_setup(database, ("faithfulness",), judge="another")
    common, rare = sample("common", probability=0.1), sample("rare", probability=0.9)
    add_scored(database, [(common, {"faithfulness": 1.0}), (rare, {"faithfulness": 0.0})])
    add(database, [sample("waiting")])
    run = doryang.load_run("production")
    assert run.metrics["faithfulness"].mean == pytest.approx(0.9)
    reasons = [score.reason for score in run.scores["faithfulness"]]
    assert reasons == ["scored 0.5 with an earlier scorer", None, None, "not scored yet"]
    assert [record.id for record in doryang.list_runs()] == ["production"]
    with pytest.raises(doryang.InputError, match="no finished run"):
        doryang.load_run("latest")


def test_unscored_samples_are_shown_and_exported(database):
    formula = sample("a", question="=1+1", user="user-x", segments={"tier": "@paid"})
    add(database, [formula, sample("b", answer=None, probability=0.5)])
    commands.doryang("show", "production")
    assert "scored yet" in commands.doryang("report", "production", status=2).stderr
    commands.doryang("export", "production", "--to", "all.csv")
    first, second = csv.DictReader(Path("all.csv").read_text("utf-8-sig").splitlines())
    assert (first["question"], first["tier"], first["user"]) == ("'=1+1", "'@paid", "user-x")
    assert (second["probability"], second["weight"], second["version"]) == ("0.5", "2.0", "1.0")
    assert (first["absent_fields"], second["absent_fields"]) == ("", "answer")
    assert first["time"] == formula.case.time.isoformat()


def test_unscored_samples_with_segments_are_shown_as_text_and_json(database):
    add(database, [sample("a", segment="billing"), sample("b", segment="legal")])
    assert "2 weighted cases" in commands.doryang("show", "production").stdout
    assert commands.doryang_json("show", "production")["cases"] == [
        {"id": id, "scores": {}, "cause": None} for id in "ab"
    ]


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "xlsx", "parquet"])
def test_a_store_without_samples_is_exported_as_no_rows(database, suffix):
    add(database, [])
    assert commands.doryang_json("export", "production", "--to", f"none.{suffix}")["rows"] == 0
    assert Path(f"none.{suffix}").exists()


@pytest.mark.sqlite_only
def test_an_export_without_a_store_is_refused():
    assert "serve" in commands.doryang("export", "production", "--to", "a.csv", status=2).stderr


def test_samples_can_be_labelled_and_calibrated(database):
    answers = ["Orders arrive within three days.", "Parcels cost nine euros in Lisbon."]
    add(database, [sample(number, answer=answers[number % 2]) for number in range(40)])
    with SampleScorer(Project.open()) as scorer:
        scorer.score_due()
    assert "faithfulness" in doryang.load_run("production").report("all.html").read_text()
    commands.doryang("sheet", "production", "--to", "sheet.csv")
    labels = [{"id": str(n), "metric": "faithfulness", "value": 1 - n % 2} for n in range(40)]
    assert doryang.calibrate(labels, "production").metrics["faithfulness"].labels == 40


def test_production_serves_as_a_weighted_log(database):
    kinds = [("billing", "Why was I charged twice for", 0.1), ("legal", "Who is liable for", 0.9)]
    add(
        database,
        [
            sample(f"{name}{n}", question=f"{words} item {n}?", segment=name, probability=chance)
            for name, words, chance in kinds
            for n in range(100)
        ],
    )
    commands.doryang("cases", "build", "production", "--size", "40", "--by", "segment")
    cases = list(map(json.loads, Path("cases.jsonl").read_text().splitlines()))
    billing = sum(case["weight"] for case in cases if "charged" in case["question"])
    assert billing / sum(case["weight"] for case in cases) == pytest.approx(0.9, abs=0.01)
    assert not commands.doryang_json("drift", "cases.jsonl", "production")["drifted"]
    commands.doryang("cases", "refresh", "production")
    answered = [{**case, "answer": "Yes.", "contexts": ["Yes."]} for case in cases]
    first, second = (doryang.evaluate(answered) for _ in range(2))
    assert (
        doryang.compare_runs(first, second, traffic="production").reweighted.source == "production"
    )
