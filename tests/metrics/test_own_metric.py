"""The metric of docs/own-metrics.md, as it is written there, from scoring to the monitor."""

import json
import re
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from support.samples import sample

import doryang
from doryang.ingest import SampleScorer
from doryang.project import Project
from doryang.review.desk import Desk
from doryang.samples import add_samples

PAGE = (Path(__file__).parents[2] / "docs" / "own-metrics.md").read_text()
CODE, TABLE = (re.findall(rf"```{kind}\n(.*?)```", PAGE, re.S)[0] for kind in ("python", "toml"))
NAME = "overpromises"
SETTINGS = f'cases = "answers.jsonl"\nmetrics = ["{NAME}"]\n[review]\nshare = 1.0\n'


def answers(promising=(), size=60):
    return [
        {"id": f"c{n}", "question": f"When does parcel {n} come?", "answer": answer(n in promising)}
        for n in range(size)
    ]


def answer(promising):
    return "By Friday, we guarantee." if promising else "Usually by Friday."


@pytest.fixture(autouse=True)
def project():
    Path("checks.py").write_text(CODE)
    Path("doryang.toml").write_text(SETTINGS + TABLE)
    Path("answers.jsonl").write_text("\n".join(map(json.dumps, answers())))
    sys.modules.pop("checks", None)
    yield
    sys.modules.pop("checks", None)


def own_rules(proof):
    return [rule for rule in proof.rules if rule.metric == NAME]


def test_ten_lines_are_gated_calibrated_reviewed_and_monitored():
    assert len([line for line in (CODE + TABLE).splitlines() if line.strip()]) <= 10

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
    desk = Desk(project, "one")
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
