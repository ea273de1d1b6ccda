"""Runs the suspects from screening on both versions, and tests only those fresh scores.

So a lucky baseline cannot bias the tests. There are up to three, and the first finding ends them:

1. Each version answers the most suspect cases six times, or three times if they are many.
2. The four strongest drops get eight new runs on each version, so that one broken case is not lost
   among flaky ones.
3. Each version answers a sample of the metrics and segments that fell as a whole three times.
"""

import numpy as np
from msgspec.structs import replace

from doryang.experiments import ScoreMatrix
from doryang.gate.deciding.blame import got_worse, worst_first
from doryang.gate.deciding.case_tests import STANDS_OUT, shuffle_test
from doryang.gate.deciding.context import GateContext
from doryang.gate.deciding.reproduction import (
    broken_version,
    lapsed_cases,
    missed_scores,
    moved_cases,
    moved_means,
)
from doryang.gate.deciding.screening import Leads, screen
from doryang.gate.deciding.tallies import Tally, mean_drops, stability_weights, standardised_drops
from doryang.gate.records import CASES_GOT_WORSE, Finding
from doryang.render.wording import counted
from doryang.stats import Flags, Indices

# The three tests' levels. A healthy change fails at most as often as their sum.
_FINALISTS_LEVEL = 0.015
_CLOSER_LEVEL = 0.01
_SAMPLE_LEVEL = 0.025

_CLOSER_PAIRS = 4
_CLOSER_REPEATS = 8
_SAMPLE_REPEATS = 3


async def screen_and_confirm(gate: GateContext, watched: Flags) -> list[Finding]:
    leads = await screen(gate, watched)
    findings = await _confirm_cases(gate, leads) or await _confirm_shifts(gate, leads)
    if any(finding.verdict == "fail" for finding in findings):
        return _with_other_suspects(gate, leads, findings)
    return findings


async def _confirm_cases(gate: GateContext, leads: Leads) -> list[Finding]:
    positions = leads.finalists
    if not len(positions):
        return []
    tested = leads.suspects[:, positions]
    repeats = 6 if 12 * len(positions) <= max(gate.size, 60) else 3
    old, new = await gate.run_both(positions, repeats)
    leads.suspects[:, positions] &= standardised_drops(Tally.of(old), Tally.of(new)) > STANDS_OUT
    weights = tested.astype(np.float64)
    findings = shuffle_test(gate, old, new, weights, _FINALISTS_LEVEL, each_case=True)
    fresh = leads.seen.take(positions) + Tally.of(old) + Tally.of(new)
    apart = tested & missed_scores(gate, positions, old, fresh)
    findings += broken_version(gate, positions, old, new, tested) or moved_cases(
        gate, leads.seen, positions, old, fresh, apart
    )
    return (
        findings
        or await _look_closer(gate, positions, old, new, tested)
        or await lapsed_cases(gate, positions, apart)
    )


async def _look_closer(
    gate: GateContext, positions: Indices, old: ScoreMatrix, new: ScoreMatrix, tested: Flags
) -> list[Finding]:
    """Test the strongest drops again by themselves. Many noisy cases can hide one broken case."""
    evidence = (standardised_drops(Tally.of(old), Tally.of(new)) * tested).T.round(6)
    strongest = np.argsort(-evidence, axis=None, kind="stable")[:_CLOSER_PAIRS]
    closer = np.zeros(evidence.shape, dtype=bool)
    closer.flat[strongest] = evidence.flat[strongest] > STANDS_OUT
    kept = closer.any(axis=1)
    if not kept.any():
        return []
    old, new = await gate.run_both(positions[kept], _CLOSER_REPEATS)
    weights = closer[kept].T.astype(np.float64)
    return shuffle_test(gate, old, new, weights, _CLOSER_LEVEL, each_case=True)


async def _confirm_shifts(gate: GateContext, leads: Leads) -> list[Finding]:
    """Catches damage that is slight, or that hits other cases each time."""
    positions = np.flatnonzero(leads.shifted.any(axis=0))
    if not len(positions):
        return []
    tested = leads.shifted[:, positions]
    old, new = await gate.run_both(positions, _SAMPLE_REPEATS)
    everything = gate.healthy_tally.take(positions) + Tally.of(old) + Tally.of(new)
    findings = shuffle_test(gate, old, new, tested * stability_weights(everything), _SAMPLE_LEVEL)
    return findings + (
        broken_version(gate, positions, old, new, tested)
        or moved_means(gate, positions, old, tested)
    )


def _with_other_suspects(gate: GateContext, leads: Leads, findings: list[Finding]) -> list[Finding]:
    """The first test that fails ends the search, so name the suspects that nothing has cleared."""
    healthy, named = gate.healthy, {id for finding in findings for id in finding.cases}
    drops, findings = mean_drops(gate.healthy_tally, Tally.of(gate.candidate)), list(findings)
    failed = {f.metric: at for at, f in enumerate(findings) if f.rule == CASES_GOT_WORSE}
    for name, row in healthy.rows.items():
        known = set(findings[failed[name]].cases) if name in failed else named
        more = worst_first(
            drops[row], leads.suspects[row] & [id not in known for id in healthy.ids]
        )
        if len(more) and name in failed:
            first = findings[failed[name]]
            message = (
                f"{first.message} It is worse than stored on another {counted(len(more), 'case')}."
            )
            cases = (*first.cases, *healthy.ids[more])
            findings[failed[name]] = replace(first, cases=cases, message=message)
        elif len(more):
            basis = "against the stored baseline"
            findings.append(got_worse(healthy, gate.candidate, row, more, basis))
    return findings
