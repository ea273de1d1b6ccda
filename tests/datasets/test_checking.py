from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from support.commands import doryang as command, doryang_json, write_jsonl
from support.refreshes import CASES, NOW, THEN, log

import doryang
from doryang.stats import cases_needed, mean_interval


def checked(**options):
    found = doryang.check_cases(**options)
    return {check.name: check for check in (*found.warnings, *found.not_checked, *found.passed)}


def scores(hits, size, metric="hit@1", **more):
    return [{"question": f"Q{at}?", metric: int(at < hits)} | more for at in range(size)]


def scored_set(rows, judge="j"):
    return doryang.import_scores(write_jsonl(CASES, rows), judge)


def test_what_could_not_be_checked_has_not_passed():
    write_jsonl(CASES, scores(0, 300))
    found = doryang.check_cases()
    assert not found.passed and not found.warnings and len(found.not_checked) == 6
    assert all(check.command for check in found.not_checked)


@pytest.mark.parametrize(
    ("days", "every", "outcome"),
    [(40, "quarterly", "passed"), (40, "monthly", "warning"), (95, "quarterly", "warning")],
)
def test_a_set_is_as_old_as_its_traffic(days, every, outcome):
    Path("doryang.toml").write_text(f'refresh = "{every}"')
    then = (datetime.now(UTC) - timedelta(days)).isoformat()
    doryang.build_cases([row | {"time": then} for row in log(THEN, 100, segment=str)], size=20)
    assert checked()["overdue"].outcome == outcome
    doryang.refresh_cases(log(THEN, 100, segment=str), apply=True)
    assert checked()["overdue"].outcome == "passed"


@pytest.mark.parametrize("segment", [str, None])
def test_drift_and_missed_strata_are_fixed_by_a_refresh(segment):
    doryang.build_cases(log(THEN, segment=segment), size=60)
    steady = checked(traffic=log(THEN, seed=1, segment=segment))
    assert steady["drift"].outcome == steady["strata"].outcome == "passed"
    today = write_jsonl("my log.jsonl", log(NOW, seed=1, segment=segment))
    found = checked(traffic=today)
    assert (
        found["drift"].command == found["strata"].command == "doryang cases refresh 'my log.jsonl'"
    )
    missed = sum(own["traffic_share"] for own in found["strata"].figures.values())
    assert missed == pytest.approx(0.5, abs=0.05)
    doryang.refresh_cases(today, apply=True)
    fixed = checked(traffic=today)
    assert fixed["drift"].outcome == fixed["strata"].outcome == "passed"


def test_size_comes_from_the_runs_spread_and_its_weights():
    scored_set(scores(480, 600))
    assert checked()["size"].outcome == "passed"
    assert checked(drop=0.02)["size"].command.endswith("--size 3454")
    scored_set([row | {"weight": 9 if at % 10 else 81} for at, row in enumerate(scores(480, 600))])
    size = checked()["size"]
    assert size.figures["hit@1"] == pytest.approx(
        {"spread": 0.4, "effective": 216, "needed": 503, "cases_needed": 1398}
    )
    assert size.outcome == "warning" and "mean over traffic" in size.message


def test_the_size_needed_shows_the_drop_four_times_in_five():
    rng, size = np.random.default_rng(0), cases_needed(0.75 * 0.25, 0.05)
    draws = (rng.random((500, size)) < 0.7).astype(float)
    shown = np.mean([mean_interval(draw, np.ones(size))[2] < 0.75 for draw in draws])
    assert 0.72 < shown < 0.87


def test_a_set_in_which_nothing_fails():
    scored_set(scores(50, 50))
    assert checked()["failures"].outcome == "warning"
    scored_set(scores(49, 50))
    assert checked()["failures"].outcome == "passed"


@pytest.mark.parametrize(("hits", "outcome"), [(300, "warning"), (435, "passed"), (500, "passed")])
def test_a_set_that_scores_above_production(hits, outcome):
    scored_set(scores(90, 100))
    assert checked(production=scores(hits, 500))["production"].outcome == outcome


def test_lower_can_be_better():
    scored_set(scores(1, 100, "abstention_rate"))
    assert (
        checked(production=scores(150, 500, "abstention_rate"))["production"].outcome == "warning"
    )


def test_production_on_another_scorer_is_not_compared():
    scored_set(scores(90, 100, "faithfulness"))
    for judge, outcome in (("j", "warning"), ("k", "not_checked")):
        live = doryang.import_scores(scores(300, 500, "faithfulness"), judge)
        assert checked(production=live)["production"].outcome == outcome


def test_a_run_of_other_cases_is_not_used():
    old = scored_set(scores(50, 50))
    write_jsonl(CASES, scores(0, 60))
    assert doryang.check_cases().run is None
    with pytest.raises(doryang.InputError, match="other cases"):
        doryang.check_cases(run=old)


def test_the_command():
    scored_set(scores(90, 100))
    live = doryang.import_scores(scores(300, 500), "j")
    document = doryang_json("cases", "check", "--production", live.id, status=1)
    assert [check["name"] for check in document["warnings"]] == ["size", "production"]
    assert "0 warnings, 2 passed, 4 not checked" in command("cases", "check", "--drop", 0.3).stdout
    assert "--drop" in command("cases", "check", "--drop", 5, status=2).stderr


def test_no_refresh_is_advised_for_a_minimum_that_traffic_cannot_meet():
    rare = {"question": "Is my account hacked?", "segment": "fraud"}
    doryang.build_cases([*log(THEN, 200, segment=str), rare], size=20, minimums={"fraud": 5})
    strata = checked()["strata"]
    assert strata.outcome == "warning" and "by hand" in strata.message and not strata.command


def test_the_advised_size_is_enough():
    rows = log(THEN, segment=str)
    doryang.build_cases(rows, size=30)
    doryang.refresh_cases(rows, size=int(checked()["size"].command.split()[-1]), apply=True)
    assert checked()["size"].outcome != "warning"


def test_cases_with_weight_0_do_not_raise_the_suggested_size():
    rows = scores(80, 100, weight=0.01)
    scored_set(rows)
    suggested = checked()["size"].command
    scored_set(rows + [{"question": f"Old {at}?", "hit@1": 1, "weight": 0} for at in range(900)])
    assert "--size" in suggested and checked()["size"].command == suggested
