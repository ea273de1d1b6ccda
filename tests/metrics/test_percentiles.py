import json
import re
from pathlib import Path

import numpy as np
import pytest

import doryang
from doryang.ingest import SampleScorer
from doryang.project import Project
from doryang.stats import percentile_interval, weighted_percentile

METRICS = "latency_p95, latency_p50, cost_p50, answer_failure_rate"


def rows(seed=0, slower=1.0, size=100):
    random = np.random.default_rng(seed)
    times = slower * random.lognormal(0, 0.05) * random.lognormal(0, 0.2, size)
    return [
        {"id": f"c{n}", "question": f"Q{n}?", "answer": "Yes.", "latency": seconds, "cost": 0.0004}
        for n, seconds in enumerate(times.tolist())
    ]


def settings(rule="", app=""):
    stated = f'[[gate.rules]]\nmetric = "latency_p95"\nreason = "Users wait."\n{rule}'
    Path("doryang.toml").write_text(
        f'cases = "cases.jsonl"\nmetrics = {json.dumps(METRICS.split(", "))}\n'
        f"[app]\ndeterministic = true\n{app}\n{stated if rule else ''}"
    )


def baseline(rule=""):
    settings(rule)
    return doryang.measure_baseline(earlier=[rows(seed) for seed in range(3)])


def test_weights_count_as_repeats():
    values, weights = np.array([5.0, 1.0, 3.0, 9.0]), np.array([2, 6, 1, 1])
    for percentile in (10, 60, 61, 70, 90, 95):
        expected = np.percentile(np.repeat(values, weights), percentile, method="inverted_cdf")
        assert weighted_percentile(values, weights * 0.1, percentile) == expected


@pytest.mark.parametrize(("percentile", "size"), [(50, 20), (95, 100), (95, 400)])
def test_the_interval_covers_a_heavy_tailed_truth(percentile, size):
    random, truth = np.random.default_rng(0), 1 / (1 - percentile / 100)
    samples = 1 / random.random((1000, size))
    ends = (percentile_interval(values, np.ones(size), percentile) for values in samples)
    assert 0.94 <= np.mean([low <= truth <= high for _, low, high in ends]) < 0.995


@pytest.mark.parametrize(("percentile", "needed"), [(50, 6), (95, 72), (99, 368)])
def test_too_few_cases_give_no_upper_end(percentile, needed):
    def high(size, clusters=None):
        return percentile_interval(np.arange(size) + 1.0, np.ones(size), percentile, clusters)[2]

    assert (high(needed - 1), high(needed)) == (None, needed)
    assert high(needed, np.arange(needed) // 2) is None


def test_a_timeout_is_slow_and_a_quick_failure_is_not_quick():
    failed = [{"error": "timed out after 60 s"}, {"error": "refused", "latency": 0.001}]
    run = doryang.evaluate([*rows(size=8), *failed], "latency_p95, cost_p50")
    summary = run.metrics["latency_p95"]
    assert (summary.mean, summary.high, summary.scored, summary.app_failed) == (60, None, 9, 1)
    assert all(text in repr(run) for text in ("60.0 s", "or more", "$0.000400", "lower bound"))
    assert "60.0 s" in run.report("run.html").read_text()


@pytest.mark.parametrize(
    ("error", "status"),
    [("bad runtime output", "app_failed"), ("ReadTimeout", "scored"), ("TimeoutError", "scored")],
)
def test_only_a_timeout_counts_as_time_taken(error, status):
    run = doryang.evaluate([*rows(size=1), {"error": error, "latency": 0.001}], "latency_p95")
    assert run.scores["latency_p95"][-1].status == status


def test_the_slowest_case_is_the_worst_only_by_latency():
    cases = rows()
    cases[7]["latency"] = 30
    run = doryang.evaluate(cases, METRICS)
    assert run.worst_cases() == []
    assert run.worst_cases(1, "latency_p95")[0].id == "c7"


def test_an_export_imports_to_the_same_figures():
    run = doryang.evaluate(rows(), METRICS)
    run.export("scores.jsonl")
    assert doryang.import_scores("scores.jsonl", "earlier").metrics == run.metrics


def test_compare_gives_the_difference_of_the_percentiles():
    a, b = (doryang.evaluate(rows(slower=slower), METRICS) for slower in (1, 1.4))
    comparison = doryang.compare_runs(a, b)
    change = comparison.changes["latency_p50"]
    assert change.difference == pytest.approx(0.4 * a.metrics["latency_p50"].mean)
    assert 0 < change.low < change.difference < change.high
    assert re.search("B is worse on .*latency_p50", repr(comparison))
    assert "too few cases" not in comparison.report("compared.html").read_text()


def test_a_default_gate_bears_timing_noise_and_fails_a_slow_down():
    rules = {rule.metric: rule for rule in baseline().rules}
    assert rules["latency_p95"].caught == ("slow_down",)
    assert rules["cost_p50"].caught == ("overspending",)
    assert {doryang.check_gate([rows(seed, 1.3)]).verdict for seed in range(3, 8)} == {"pass"}
    failed = doryang.check_gate([rows(3, slower=5)])
    assert {finding.metric for finding in failed.findings} == {"latency_p50", "latency_p95"}


@pytest.mark.parametrize("rule", ["ceiling = 2.5", "max_drop = 1.1"])
def test_a_stated_rule_is_in_seconds_and_blames_the_slow_cases(rule):
    baseline(rule)

    def gate(slow):
        cases = rows()
        return doryang.check_gate([[row | {"latency": 4} for row in cases[:slow]] + cases[slow:]])

    assert gate(5).verdict == "pass"
    [finding] = gate(6).findings
    assert finding.message.startswith("latency_p95 is 4.00 s")
    assert set(finding.cases) == {f"c{n}" for n in range(6)}


def test_a_ceiling_that_the_timeout_hides_is_refused():
    settings("ceiling = 5", 'python = "app:answer"\ntimeout = 5')
    with pytest.raises(doryang.InputError, match="cannot trip"):
        doryang.measure_baseline()


@pytest.mark.parametrize(("timeout", "proposed"), [(2, False), (60, True)])
def test_a_ceiling_that_the_timeout_hides_is_not_proposed(timeout, proposed):
    settings(app=f'python = "app:answer"\ntimeout = {timeout}')
    proof = doryang.measure_baseline(earlier=[rows(seed) for seed in range(3)])
    ruled = {rule.metric for rule in proof.rules}
    assert "cost_p50" in ruled
    assert ("latency_p95" in ruled) is proposed
    assert ("Not proposed: latency_p95" in Path("baseline.json").read_text()) is not proposed


def test_what_needs_a_judged_mean_refuses_a_percentile():
    run = doryang.evaluate(rows(), METRICS)
    Path("doryang.toml").write_text('[production]\nmetrics = ["latency_p95"]')
    for attempt in (
        lambda: doryang.calibrate([{"id": "c1", "metric": "latency_p95", "value": 1}], run),
        lambda: doryang.write_sheet("sheet.csv", run, metrics="latency_p95"),
        lambda: doryang.replay_monitor([], metrics=["latency_p95"]),
        lambda: SampleScorer(Project.open()),
        lambda: doryang.plan_sampling(metric="latency_p95"),
    ):
        with pytest.raises(doryang.InputError, match=r"latency_p95 is (measured|a percentile)"):
            attempt()
    with pytest.raises(doryang.InputError, match="between 0 and 100"):
        doryang.evaluate(rows(), "latency_p100")


def test_one_costly_run_does_not_fail_a_stated_rule():
    Path("costly_app.py").write_text(
        "from pathlib import Path\n"
        "def answer(question):\n"
        "    marks = sorted(Path().glob('costly-*'))[:1] if question == 'Q0?' else []\n"
        "    for mark in marks: mark.unlink()\n"
        "    return {'answer': 'Yes.', 'cost': 0.5 if marks else 0.01}\n"
    )
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, rows(size=10))))
    Path("doryang.toml").write_text(
        'cases = "cases.jsonl"\nmetrics = ["cost_p95"]\n'
        '[app]\npython = "costly_app:answer"\ndeterministic = true\n'
        '[[gate.rules]]\nmetric = "cost_p95"\nceiling = 0.02\nreason = "The budget."'
    )
    doryang.measure_baseline(2)
    for costly_runs, verdict in ((1, "pass"), (2, "fail")):
        for number in range(costly_runs):
            Path(f"costly-{number}").touch()
        assert doryang.check_gate().verdict == verdict
