"""Tests of whether cases got worse from one set of runs to another.

`shuffle_test` is a permutation test: it shuffles the version labels within each case. A case's drop
counts for more the steadier its scores are. Every case counts, whatever its weight. A case that now
fails, refuses or goes unscored is caught through `answer_failure_rate`, `abstention_rate` and
`completed_cases`.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from doryang.experiments import ROUNDING, ScoreMatrix
from doryang.gate.deciding.blame import got_worse, hangs_on_judge, worst_first
from doryang.gate.deciding.context import OUTAGE_METRICS, GateContext
from doryang.gate.deciding.tallies import (
    Tally,
    at_extremes,
    latest_runs,
    mean_drops,
    missing_judgements,
    scaled_scores,
    segment_codes,
    stability_weights,
    standardised_drops,
    worst_and_best,
)
from doryang.gate.records import Finding
from doryang.records.runs import Note
from doryang.stats import Flags, Floats, adjusted_p_values, whole_run_p_value

STANDS_OUT = 1.6
"""A case that drops by more than this many standard errors is blamed, or tested again."""

_STORED_LEVEL = 0.04
_MOST_STORED_RUNS = 8
_MOST_CANDIDATE_RUNS = 3
_SUSPECT_LEVEL = 0.06
"""In place of `_STORED_LEVEL`, where more runs can confirm what is found."""
_WHOLE_RUN_LEVEL = 0.025
_MORE_RUNS = 4


def exact_test(gate: GateContext, watched: Flags, tolerance: Floats) -> list[Finding]:
    """Any move the wrong way beyond `tolerance`, which is on each metric's own scale."""
    healthy = gate.healthy
    worst, best = worst_and_best(healthy)

    def test(candidate: ScoreMatrix) -> dict[int, Finding]:
        drop = mean_drops(gate.healthy_tally, Tally.of(candidate))
        beyond = watched & (drop * np.abs(best - worst) > tolerance + ROUNDING)
        basis = "and the application is declared deterministic"
        return {
            row: got_worse(healthy, candidate, row, worst_first(drop[row], beyond[row]), basis)
            for row in np.flatnonzero(beyond.any(axis=1)).tolist()
        }

    return _whatever_the_judge_missed(test, gate.candidate, watched)


def fewest_broken_cases(stored_runs: int, candidate_runs: int) -> int:
    """How many cases must break on one metric before `stored_test` can fail.

    Few runs allow few permutations. With fewer broken cases, none is rare enough.
    """
    labellings = math.comb(stored_runs + candidate_runs, candidate_runs)
    return math.ceil(math.log(1 / _STORED_LEVEL, labellings))


async def stored_test(gate: GateContext, watched: Flags) -> list[Finding]:
    """Test the candidate against the stored runs, if the old version cannot be run.

    An application is run a second time, and again before it fails. In files of answers, anything
    that shifts a whole run looks like a regression.
    """
    healthy, candidate = latest_runs(gate.healthy, _MOST_STORED_RUNS), gate.candidate
    if gate.reruns is not None and candidate.runs == 1:
        candidate = candidate.joined([await gate.second_run()])
    candidate = _without_outages(latest_runs(candidate, _MOST_CANDIDATE_RUNS))
    if (fewest := fewest_broken_cases(healthy.runs, candidate.runs)) > 1:
        message = (
            "Without the old version to run, a single broken case cannot be detected: it takes "
            f"at least {fewest} on one metric, and more among noisy cases."
        )
        if healthy.runs == 1:
            message += (
                " The baseline is one run. One of three separate runs would take "
                f"{fewest_broken_cases(3, candidate.runs)}."
            )
        gate.notes.append(Note(message))
    weights = watched * stability_weights(Tally.of(healthy) + Tally.of(candidate))
    level = _STORED_LEVEL if gate.reruns is None else _SUSPECT_LEVEL
    findings = shuffle_test(gate, healthy, candidate, weights, level, fresh=False)
    if gate.reruns is None or not any(finding.verdict == "fail" for finding in findings):
        return findings
    return await _in_further_runs(gate, healthy, candidate, watched, findings)


async def _in_further_runs(
    gate: GateContext,
    healthy: ScoreMatrix,
    candidate: ScoreMatrix,
    watched: Flags,
    findings: list[Finding],
) -> list[Finding]:
    """The findings that last, when each further run counts as one piece of evidence."""
    later = [await gate.run_candidate(np.arange(gate.size)) for _ in range(_MORE_RUNS)]
    after = _without_outages(candidate.joined(later))
    level = max(_WHOLE_RUN_LEVEL, 1 / math.comb(healthy.runs + after.runs, after.runs))
    old, new, lasting = Tally.of(healthy), Tally.of(after), []
    drops, clear = mean_drops(old, new), watched & (standardised_drops(old, new) > STANDS_OUT)
    for finding in findings:
        row = healthy.rows[finding.metric or ""]
        scores = [scaled_scores(side)[:, row, watched[row]] for side in (healthy, after)]
        scored = (~np.isnan(scores[1])).sum(axis=1)
        blamed = worst_first(drops[row], clear[row] if clear[row].any() else watched[row])
        if finding.verdict != "fail" or np.median(scored) < scored.max() / 2:
            lasting.append(finding)  # Runs without scores clear nothing.
        elif len(blamed) and whole_run_p_value(*scores) <= level + ROUNDING:
            basis = f"in {after.runs} runs against the stored baseline"
            lasting.append(got_worse(healthy, after, row, blamed, basis))
        else:
            gate.notes.append(Note(f"{finding.message} Further runs did not confirm it."))
    return lasting


def shuffle_test(
    gate: GateContext,
    before: ScoreMatrix,
    after: ScoreMatrix,
    weights: Floats,
    level: float,
    *,
    fresh: bool = True,
    each_case: bool = False,
) -> list[Finding]:
    """Fails equal versions with a chance of at most `level`, over all metrics and segments."""
    seed, old, groups = gate.random.integers(2**32), Tally.of(before), segment_codes(before)
    basis = (
        f"in {after.runs} fresh runs of each version" if fresh else "against the stored baseline"
    )

    def test(candidate: ScoreMatrix) -> dict[int, Finding]:
        random = np.random.default_rng(seed)
        scores = scaled_scores(before), scaled_scores(candidate)
        p_values = adjusted_p_values(*scores, weights, groups, random, each_case=each_case)
        new, findings = Tally.of(candidate), {}
        for row in np.flatnonzero(p_values <= level).tolist():
            tested = weights[row] > 0
            clear = tested & (standardised_drops(old, new)[row] > STANDS_OUT)
            blamed = worst_first(
                mean_drops(old, new)[row], clear if each_case and clear.any() else tested
            )
            if len(blamed):
                findings[row] = got_worse(before, candidate, row, blamed, basis)
        return findings

    return _whatever_the_judge_missed(test, after, (weights > 0) & (old.count > 0))


def _whatever_the_judge_missed(
    test: Callable[[ScoreMatrix], dict[int, Finding]], candidate: ScoreMatrix, watched: Flags
) -> list[Finding]:
    """Test with missing scores at their best and at their worst. A difference is `undecided`."""
    missing = missing_judgements(candidate) & watched
    if not missing.any():
        return list(test(candidate).values())
    worst, best = at_extremes(candidate)
    if certain := test(best):
        return list(certain.values())
    possible = [row for row in test(worst) if missing[row].any()]
    return [hangs_on_judge(candidate, row, missing[row]) for row in possible]


def _without_outages(candidate: ScoreMatrix) -> ScoreMatrix:
    """A case counts as failing only if it fails in every run; the rules watch the rates."""
    values = candidate.values.copy()
    for row, info in enumerate(candidate.metrics):
        if info.name in OUTAGE_METRICS:
            values[:, row] = (np.fmax if info.higher_is_better else np.fmin).reduce(values[:, row])
    return replace(candidate, values=values)
