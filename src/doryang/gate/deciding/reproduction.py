"""Checks whether the old version still gives the scores that the baseline stores.

If it does not, something outside the change has moved, such as an index or a model, and the gate is
`undecided`. Only cases on which the candidate looked worse are checked. They were chosen for
scoring below their stored values, and whole runs can be lucky, so these checks ask for much more
than a significant difference. Weaker signs give only a note.
"""

import math

import numpy as np

from doryang.experiments import APP_FAILED, ScoreMatrix
from doryang.gate.deciding.blame import main_segment, movement, worst_first
from doryang.gate.deciding.context import GateContext
from doryang.gate.deciding.tallies import (
    NOTABLE_DROP,
    Tally,
    drop_variances,
    mean_drops,
    scaled_scores,
)
from doryang.gate.records import BASELINE_VERSION, Finding
from doryang.records.runs import Note
from doryang.render.wording import counted
from doryang.stats import Flags, Indices

_BEYOND_BAD_LUCK = 6
_CHANCE = 0.002
_MOST_LAPSED = 4
_LAPSED_REPEATS = 8
_LEAST_SHIFT = 0.05
_STANDARD_ERRORS = 4


def broken_version(
    gate: GateContext, positions: Indices, old: ScoreMatrix, new: ScoreMatrix, tested: Flags
) -> list[Finding]:
    """Find that the old version gave no scores, which would let any candidate pass."""
    once_reliable = ~(gate.healthy.statuses[:, :, positions] == APP_FAILED).any(axis=(0, 1))
    failed = (old.statuses == APP_FAILED).any(axis=1).all() and once_reliable.any()
    given, lacking = Tally.of(new).count, Tally.of(old).count == 0
    wanted = tested & (given > 0)
    unscored = wanted.any(axis=1) & ~(wanted & ~lacking).any(axis=1)
    unscored |= (tested & lacking & (given >= _BEYOND_BAD_LUCK)).any(axis=1)
    if not failed and not unscored.any():
        return []
    names = ", ".join(old.metrics[row].name for row in np.flatnonzero(unscored))
    problem = "failed in every run" if failed else f"got no score for {names}"
    message = (
        f"The old version {problem} among the {counted(len(positions), 'case')} to confirm, so "
        "there is nothing to compare with. Check that it still runs, or measure a new baseline."
    )
    return [Finding(rule=BASELINE_VERSION, verdict="undecided", cases=(*old.ids,), message=message)]


def missed_scores(gate: GateContext, positions: Indices, old: ScoreMatrix, fresh: Tally) -> Flags:
    """Where the old version fell, and every fresh score is well below every stored one."""
    healthy_tally = gate.healthy_tally.take(positions)
    return np.asarray(
        (mean_drops(healthy_tally, Tally.of(old)) > 0)
        & (healthy_tally.low - fresh.high > NOTABLE_DROP)
    )


def moved_cases(
    gate: GateContext,
    seen: Tally,
    positions: Indices,
    old: ScoreMatrix,
    fresh: Tally,
    apart: Flags,
) -> list[Finding]:
    """Metrics on which more cases miss their stored scores than lucky stored runs explain."""
    healthy_tally = gate.healthy_tally.take(positions)
    drop = mean_drops(healthy_tally, Tally.of(old))
    everything = gate.healthy_tally + seen
    varying = (everything.high - everything.low > NOTABLE_DROP).sum(axis=1)
    findings = []
    for row in np.flatnonzero(apart.any(axis=1)).tolist():
        runs, later = (
            int(np.median(side.count[row, apart[row]])) for side in (healthy_tally, fresh)
        )
        # Any varying case may have had its best scores first, whether it was re-run or not.
        expected = varying[row] / math.comb(runs + later, runs)
        # A geometric tail, heavier than Poisson's, since one lucky run lifts many cases at once.
        if (expected / (1 + expected)) ** apart[row].sum() < _CHANCE:
            findings.append(_moved(gate, positions, old, row, worst_first(drop[row], apart[row])))
    return findings


async def lapsed_cases(gate: GateContext, positions: Indices, apart: Flags) -> list[Finding]:
    """Find single cases that were steady in the baseline, and now keep missing their scores.

    Among many flaky cases, one always has a bad streak. So only new runs of the chosen cases
    decide.
    """
    healthy_tally = gate.healthy_tally.take(positions)
    steady = (
        apart & (healthy_tally.count > 1) & (healthy_tally.high - healthy_tally.low <= NOTABLE_DROP)
    )
    if len(chosen := np.flatnonzero(steady.any(axis=0))[:_MOST_LAPSED]):
        old, new = await gate.run_both(positions[chosen], _LAPSED_REPEATS)
        fresh = Tally.of(old) + Tally.of(new)
        still = steady[:, chosen] & missed_scores(gate, positions[chosen], old, fresh)
        if still.any():
            return [
                _moved(gate, positions[chosen], old, row, np.flatnonzero(still[row]))
                for row in np.flatnonzero(still.any(axis=1)).tolist()
            ]
    others = np.setdiff1d(np.flatnonzero(apart.any(axis=0)), chosen)
    if cases := tuple(gate.healthy.ids[positions[others]]):
        message = (
            f"Both versions now score worse than the baseline on {counted(len(cases), 'case')}."
        )
        gate.notes.append(Note(message, cases))
    return []


def moved_means(
    gate: GateContext, positions: Indices, old: ScoreMatrix, tested: Flags
) -> list[Finding]:
    """Metrics whose mean on a random sample fell beyond the noise of cases and of whole runs."""
    healthy = gate.healthy.take(positions)
    healthy_tally, fresh = Tally.of(healthy), Tally.of(old)
    drop, variance = mean_drops(healthy_tally, fresh), drop_variances(healthy_tally, fresh)
    paired = tested & (healthy_tally.count * fresh.count > 0)
    findings = []
    for row in np.flatnonzero(paired.any(axis=1)).tolist():
        own = paired[row]
        case_error = math.sqrt(variance[row, own].sum()) / own.sum()
        run_scatter = sum(
            (
                np.nan_to_num(scaled_scores(side)[:, row, own] - tally.mean[row, own]).mean(axis=1)
                ** 2
            ).sum()
            for side, tally in ((healthy, healthy_tally), (old, fresh))
        )
        run_variance = run_scatter / (healthy.runs + old.runs - 2)
        run_error = math.sqrt(run_variance * (1 / healthy.runs + 1 / old.runs))
        bar = max(_STANDARD_ERRORS * case_error, _LEAST_SHIFT + _STANDARD_ERRORS * run_error)
        # A few runs may all be lucky, but luck moves the mean less than it moves single cases.
        case_noise = np.sqrt(fresh.variance[row, own]).mean()
        if drop[row, own].mean() > max(bar, case_noise):
            findings.append(_moved(gate, positions, old, row, worst_first(drop[row], own)))
    return findings


def _moved(
    gate: GateContext, positions: Indices, old: ScoreMatrix, row: int, cases: Indices
) -> Finding:
    name = old.metrics[row].name
    moved = movement(gate.healthy.take(positions), old, row, cases)
    return Finding(
        rule=BASELINE_VERSION,
        verdict="undecided",
        metric=name,
        segment=main_segment(old, cases),
        cases=tuple(old.ids[cases]),
        message=f"The old version no longer reproduces its scores: {name} went {moved}. "
        "The index or a model has probably moved; restore it, or measure a new baseline.",
    )
