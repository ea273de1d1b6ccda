"""Where the gate cannot pass, it says what would help; and it refuses nothing that is healthy."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from support import gated
from support.commands import doryang, doryang_json
from support.gating import blamed, gate, messages
from support.repositories import Repository

from doryang.gate.terms.baseline_file import read_baseline
from doryang.records.calibrations import CalibrationRecord
from doryang.runs import scorer_of, write_calibrations


def notes(proof):
    return " ".join(note["message"] for note in proof["notes"])


def test_a_trade_off_covers_only_its_metric(repository):
    repository.write(gated.app(noisy=[7]))
    gate("fail")
    doryang("accept", "--reason", "More chunks.")
    repository.commit()
    assert "on retrieval_precision" in gate("pass")["accepted"][0]["message"]
    repository.write(gated.app(failing=[7]))
    assert blamed(gate("fail")) == {"c7"}


@pytest.mark.parametrize("left", [range(14), range(40, 50)])
def test_a_set_that_is_mostly_new_is_accepted_at_once(repository, left):
    repository.write(gated.cases(left))
    assert "removed" in messages(gate("undecided", "--html", "gate.html", "--junit", "gate.xml"))
    doryang("accept", "--reason", "Gone.")
    gate("pass", "--base", "main")


def test_rules_on_what_a_pull_request_adds_wait_for_its_merge(repository):
    repository.branch("change")
    rules = gated.rule(floor=0.5, segments=["new"]) + gated.rule("mrr", floor=0.5)
    repository.write(gated.cases(range(31), c30={"segment": "new"}) | gated.settings(rules))
    assert "no case is in 'new'" in doryang("gate", "--base", "main", status=2).stderr
    doryang("baseline")
    repository.commit()
    said = messages(gate("pass", "--base", "main"))
    assert said.count("applies once this change is merged") == 2
    assert "measures the baseline again" in said


def test_in_a_pull_request_the_advice_names_the_target(repository):
    repository.branch("change")
    repository.write(gated.cases(range(29)))
    doryang("baseline")
    repository.commit()
    assert "accept --base main" in gate("undecided", "--base", "main")["accept_command"]
    doryang("accept", "--base", "main", "--reason", "Gone.")
    gate("pass", "--base", "main")


def test_a_plain_run_is_scored_on_what_it_lacks(repository):
    run = doryang_json("run")["run"]
    assert gate("pass", run)["changes"]["abstention_rate"]["paired"] == 30
    rules = doryang_json("baseline", "--from", run)["rules"]
    assert "answer_failure_rate" in {rule["metric"] for rule in rules}
    repository.write(gated.app(failing=range(10)))
    doryang("run")
    assert "c3" in blamed(gate("fail", "latest", "--html", "gate.html"))
    doryang("gate", "latest", status=1)


def test_a_heavy_case_is_named_and_leaves_a_failure_rule(tmp_path):
    Repository(tmp_path).write(gated.project() | gated.cases(c0={"weight": 100}))
    proof = doryang_json("baseline")
    verdicts = {rule["metric"]: rule["verdict"] for rule in proof["rules"]}
    assert verdicts["answer_failure_rate"] == verdicts["retrieval_recall"] == "sound"
    assert "78% of the weight" in notes(proof)


def test_a_rule_that_is_too_tight_comes_with_a_proposal(tmp_path):
    stated = gated.rule("answer_failure_rate", ceiling=0.05)
    Repository(tmp_path).write(gated.project(stated) | gated.app(failing=range(3)))
    for proof in doryang_json("baseline"), doryang_json("prove", status=1):
        assert "too tight. On these runs, a ceiling of 0.17 would" in notes(proof)


def certify(verdict="trusted", days=0):
    scorer = scorer_of(read_baseline(Path("baseline.json")).fingerprint, "faithfulness")
    when = datetime.now(UTC) - timedelta(days=days)
    fields = {"metric": "faithfulness", "labels": 100, "as_of": when, "issued": when}
    write_calibrations(Path(), [CalibrationRecord(scorer=scorer, verdict=verdict, **fields)])


def test_a_gate_can_ask_for_a_trusted_judge(repository):
    repository.commit(gated.settings('[gate]\ntrusted_judge = ["faithfulness"]\n'))
    assert [f["rule"] for f in gate("undecided")["findings"]] == ["trusted_judge"]
    for lacking in ({"verdict": "untrusted"}, {"days": 100}):
        certify(**lacking)
        gate("undecided")
    certify()
    assert "faithfulness: trusted" in messages(gate("pass"))
    repository.write(gated.settings("[gate]\ntrusted_judge = true\n"))
    assert [f["metric"] for f in gate("undecided")["findings"]] == ["abstention_rate"]
    Path("calibration.json").unlink()
    repository.write(gated.settings())
    gate("undecided", "--base", "HEAD")
    repository.write(gated.app(broken=[7]))
    gate("fail", "--base", "HEAD")


def test_the_judges_calibration_status_is_always_told_and_never_stored(repository):
    for result in gate("pass"), doryang_json("prove"), doryang_json("baseline", "--runs", 1):
        assert "uncalibrated" in notes(result)
    assert "uncalibrated" not in Path("baseline.json").read_text()


def refreshed(labelled):
    """The old cases have weight 0, as after a refresh on a log that asks none of them."""
    new = {"weight": 1 / 30} | ({} if labelled else {"relevant_ids": None})
    changes = {f"c{number}": new if number >= 30 else {"weight": 0} for number in range(60)}
    return gated.cases(range(60), **changes)


def test_a_refresh_costs_no_rule_while_the_new_cases_lack_labels(repository):
    rules = {rule.name for rule in read_baseline(Path("baseline.json")).rules}
    repository.write(refreshed(labelled=False))
    said = " ".join(doryang("run").stdout.split())
    assert "30 of 60 cases have weight 0" in said and "Only they have `relevant_ids`" in said
    gate("pass")

    proof = doryang_json("baseline", "--reason", "Cases refreshed")
    waiting = read_baseline(Path("baseline.json"))
    assert {rule.name for rule in waiting.rules} >= rules and not waiting.loosenings
    assert "doryang cases label" in notes(proof) and "trips" not in notes(proof)
    assert "$ doryang cases label" in doryang("status", status=1).stdout

    repository.write(refreshed(labelled=True))
    doryang("baseline")
    assert {rule.verdict for rule in read_baseline(Path("baseline.json")).rules} == {"sound"}
