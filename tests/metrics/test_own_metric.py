"""A user's metric, decorated or in a `[[rubrics]]` table, from scoring to the monitor."""

import json
import re
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from support.commands import doryang_json
from support.samples import sample

import doryang
from doryang.ingest import SampleScorer
from doryang.project import Project
from doryang.review import Reviewer, rubric
from doryang.samples import add_samples

NAME = "overpromises"
CODE = """\
def overpromises(case):
    return "guarantee" in case.answer.lower()


def add_promise(case):
    return case.answer + " We guarantee it."
"""
TABLE = """\
[[rubrics]]
name = "overpromises"
python = "checks:overpromises"
lower_is_better = true
defect = "checks:add_promise"
"""
SETTINGS = f'cases = "answers.jsonl"\nmetrics = ["{NAME}"]\n[review]\nshare = 1.0\n'
DECORATED = """\
import doryang


def add_promise(case):
    return case.answer + " We guarantee it."


@doryang.metric(lower_is_better=True, defect=add_promise)
def overpromises(case):
    return "guarantee" in case.answer.lower()
"""
LISTING = SETTINGS.replace(NAME, f"checks:{NAME}")


def answers(promising=(), size=60):
    return [
        {"id": f"c{n}", "question": f"When does parcel {n} come?", "answer": answer(n in promising)}
        for n in range(size)
    ]


def answer(promising):
    return "By Friday, we guarantee." if promising else "Usually by Friday."


@pytest.fixture(autouse=True)
def project(monkeypatch):
    # Tests rewrite checks.py within a second, which cached bytecode would hide.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("checks.py").write_text(CODE)
    Path("doryang.toml").write_text(SETTINGS + TABLE)
    Path("answers.jsonl").write_text("\n".join(map(json.dumps, answers())))
    sys.modules.pop("checks", None)
    yield
    sys.modules.pop("checks", None)


def own_rules(proof):
    return [rule for rule in proof.rules if rule.metric == NAME]


def declare(code, settings=LISTING):
    Path("checks.py").write_text(code)
    Path("doryang.toml").write_text(settings)
    sys.modules.pop("checks", None)


@pytest.mark.parametrize(
    ("code", "settings"),
    [(CODE, SETTINGS + TABLE), (DECORATED, LISTING)],
    ids=["table", "decorator"],
)
def test_ten_lines_are_gated_calibrated_reviewed_and_monitored(code, settings):
    declare(code, settings)
    assert len(
        [line for line in (code + settings).splitlines() if line.strip()]
    ) <= 10 + SETTINGS.count("\n")

    doryang.measure_baseline()
    [rule] = own_rules(doryang.prove_rules())
    assert (rule.kind, rule.verdict, rule.caught) == ("ceiling", "sound", (f"{NAME}_defect",))
    assert doryang.check_gate().verdict == "pass"
    [finding] = doryang.check_gate([answers(range(12))]).findings
    assert (finding.verdict, finding.metric, len(finding.cases)) == ("fail", NAME, 12)

    run = doryang.evaluate(answers(range(60), size=120))
    labels = [
        {"id": f"c{n}", "metric": NAME, "value": "bad" if n < 60 else "good"} for n in range(120)
    ]
    assert doryang.calibrate(labels, run, random=True).metrics[NAME].verdict == "trusted"

    project = Project.open()
    with project.database.transaction() as connection:
        add_samples(connection, [sample("live", answer=answer(promising=True))])
    with SampleScorer(project) as scorer:
        assert scorer.score_due() == 1
    assert doryang.load_run("production").metrics[NAME].mean == 1
    desk = Reviewer(project, "one")
    outcome = desk.label(desk.next().key, {"faithfulness": 0, "answer_relevancy": 2, NAME: 0})
    assert [each.agrees for each in outcome.judgements if each.metric == NAME] == [True]

    def alerts(before, after):
        start = datetime(2026, 1, 1, tzinfo=UTC)
        rows = [
            {
                "time": start + timedelta(minutes=10 * n),
                NAME: int(n % 10 < (before if n < 3000 else after)),
            }
            for n in range(4000)
        ]
        return {alert.metric for alert in doryang.replay_monitor(rows).alerts}

    assert (alerts(1, 6), alerts(6, 1)) == ({NAME}, set())


def test_without_a_defect_a_note_says_how_to_prove_the_rule():
    Path("doryang.toml").write_text(SETTINGS + re.sub("defect.*", "", TABLE))
    proof = doryang.measure_baseline()
    assert not own_rules(proof)
    assert any('defect = "module:function"' in note.message for note in proof.notes)


@pytest.mark.parametrize("result", ["1 / 0", "{'colour': 'red'}", "{'answer': 7}", "7"])
def test_a_broken_defect_is_named(result):
    Path("checks.py").write_text(f"{CODE}\ndef add_promise(case): return {result}")
    with pytest.raises(doryang.InputError, match="checks:add_promise"):
        doryang.measure_baseline()


def test_a_function_passed_in_python_keeps_the_direction_of_its_table():
    def overpromises(case):
        return "guarantee" in case.answer

    assert [case.id for case in doryang.evaluate(answers([3]), [overpromises]).worst_cases()] == [
        "c3"
    ]


def scorer(run):
    return run.fingerprint.metrics[NAME], *((j.name, j.version) for j in run.fingerprint.judges)


def test_every_way_to_declare_it_has_the_fingerprint_of_version_0_1():
    released = ("ccf1492a8f3b", ("python:overpromises", "5e1c1f60d723"))
    assert scorer(doryang.evaluate(answers(size=2))) == released
    declare(DECORATED.replace("(lower", '(reads=["question", "answer"], lower'))
    assert scorer(doryang.evaluate(answers(size=2))) == released

    released = ("53800f139634", released[1])
    declare(DECORATED)
    assert scorer(doryang.evaluate(answers(size=2))) == released
    assert (
        scorer(doryang.evaluate(answers(size=2), [sys.modules["checks"].overpromises])) == released
    )
    declare(f"{CODE}overpromises.lower_is_better = True")
    assert scorer(doryang.evaluate(answers(size=2))) == released
    assert (
        scorer(doryang.evaluate(answers(size=2), [sys.modules["checks"].overpromises])) == released
    )


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ('"guarantee" in', '"promise" in', False),
        ("(lower", "(version=2, lower", False),
        ("(lower", "(range=(0, 2), lower", False),
        ("(lower", "(scores_failures=True, lower", False),
        ("(lower", "(rules_out=lambda case: None, lower", False),
        ("=True", "=False", False),
        (", defect=add_promise", "", True),
        ("overpromises(case):", 'overpromises(case):\n    """Promises too much."""', True),
    ],
)
def test_the_fingerprint_changes_only_with_what_can_change_a_score(old, new, same):
    declare(DECORATED)
    before = scorer(doryang.evaluate(answers(size=2)))
    declare(DECORATED.replace(old, new))
    assert (scorer(doryang.evaluate(answers(size=2))) == before) == same


def test_the_fingerprint_follows_a_call_to_another_metric():
    code = f"""{DECORATED.replace("def overpromises", "def promises")}
@doryang.metric
def overpromises(case):
    return promises(case)
"""
    declare(code)
    before = scorer(doryang.evaluate(answers(size=2)))
    declare(code.replace('"guarantee" in', '"promise" in'))
    assert scorer(doryang.evaluate(answers(size=2))) != before


def test_the_commands_take_it_from_the_settings_or_from_an_option():
    app = '\ndef answer(question):\n    return {"answer": "We guarantee it."}'
    declare(DECORATED + app, f'{LISTING}[app]\npython = "checks:answer"')
    assert doryang_json("run")["metrics"][NAME]["mean"] == 1
    assert doryang_json("score", "answers.jsonl", "--metrics", NAME)["metrics"][NAME]["mean"] == 0
    declare(DECORATED, "")
    scored = doryang_json("score", "answers.jsonl", "--metrics", f"abstention_rate, checks:{NAME}")
    assert list(scored["metrics"]) == ["abstention_rate", NAME]


def test_a_listed_function_that_is_missing_or_declared_twice_is_refused():
    declare(DECORATED, LISTING.replace(NAME, "overpromise"))
    with pytest.raises(doryang.InputError, match=f"'checks:overpromise'.*Did you mean '{NAME}'"):
        doryang.evaluate(answers())
    declare(DECORATED, SETTINGS + TABLE)
    with pytest.raises(doryang.InputError, match="declared twice"):
        doryang.evaluate(answers())


def test_it_is_not_among_the_judges_of_a_pairwise_comparison():
    declare(DECORATED)
    runs = [doryang.evaluate(answers(promising, size=2)) for promising in ([], [0])]
    with pytest.raises(doryang.InputError, match="; builtin cannot do it"):
        doryang.judge_pairwise(*runs)


def scaled(low, high):
    """The same metric on another range, where higher is better."""
    return (
        DECORATED.replace("lower_is_better=True", f"range=({low}, {high})")
        .replace('return "guarantee" in', f'return {low} if "guarantee" in')
        .replace(".lower()", f".lower() else {high}")
    )


@pytest.mark.parametrize(("low", "high"), [(1, 5), (-1, 1), (0, 100), (0, 0.1)])
def test_another_range_only_rescales_the_intervals_the_gate_and_the_monitor(low, high):
    Path("answers.jsonl").write_text("\n".join(map(json.dumps, answers(range(6)))))

    def results(low, high):
        declare(scaled(low, high))
        Path("baseline.json").unlink(missing_ok=True)
        summary = doryang.evaluate("answers.jsonl").metrics[NAME]
        rules = own_rules(doryang.measure_baseline())
        gates = [doryang.check_gate([answers(range(n))]).verdict for n in (6, 7, 20)]
        start = datetime(2026, 1, 1, tzinfo=UTC)
        rows = [
            {
                "time": start + timedelta(minutes=10 * n),
                NAME: low if n % 10 < (1 if n < 3000 else 4) else high,
            }
            for n in range(4000)
        ]
        alerts = [alert.at for alert in doryang.replay_monitor(rows).alerts]
        figures = [
            (each - low) / (high - low) for each in (summary.mean, summary.low, summary.high)
        ]
        limits = [(r.limit - low * (r.kind != "max_drop")) / (high - low) for r in rules]
        return figures, limits, ([(r.kind, r.verdict, r.caught) for r in rules], gates, alerts)

    figures, limits, decisions = results(0, 1)
    # Proposed limits are rounded to a decimal grid, so they scale only roughly.
    assert all(decisions) and decisions[1][::2] == ["pass", "fail"]
    assert results(low, high) == (
        pytest.approx(figures),
        pytest.approx(limits, abs=0.05),
        decisions,
    )


def test_another_range_is_scored_in_production_but_takes_no_labels():
    declare(scaled(1, 5))
    run = doryang.evaluate(answers())
    with pytest.raises(doryang.InputError, match="not from 0 to 1"):
        doryang.calibrate([{"id": "c1", "metric": NAME, "value": 4}], run)
    with pytest.raises(doryang.InputError, match="not from 0 to 1"):
        doryang.write_sheet("sheet.csv", run)

    project = Project.open()
    with project.database.transaction() as connection:
        add_samples(connection, [sample("live", answer=answer(promising=False))])
    with SampleScorer(project) as sample_scorer:
        assert sample_scorer.score_due() == 1
    production = doryang.load_run("production")
    assert production.metrics[NAME].mean == 5
    assert NAME not in [each.metric for each in rubric(project, production.record)]
    declare(scaled(1, 5), f'{LISTING}[[review.rubric]]\nmetric = "{NAME}"')
    with pytest.raises(doryang.InputError, match="not from 0 to 1"):
        rubric(Project.open(), production.record)
