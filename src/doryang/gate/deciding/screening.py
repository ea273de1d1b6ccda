"""Chooses what to run on both versions. Nothing here can fail a change.

A case is suspect if it scores more than a tenth of a metric's range below its stored mean, or if
the judge failed on it. The candidate answers the suspects again, usually three times, and those
that recover drop out. The number that go on is capped at a quarter of the set, kept within 8 to
100.

A metric, or a segment of one, is suspect if its mean fell. If the fall repeats on a random sample,
at most 200 cases go on, or a third of the set if that is more.
"""

from dataclasses import dataclass

import numpy as np

from doryang.experiments import APP_FAILED, ratio_or_zero
from doryang.gate.deciding.context import GateContext
from doryang.gate.deciding.tallies import (
    NOTABLE_DROP,
    Tally,
    drop_variances,
    mean_drops,
    missing_judgements,
    stability_weights,
)
from doryang.stats import Flags, Floats, Indices, sample_size

# Bars are in standard errors.
_CASE_BAR = 3.0
_FIRST_SHIFT_BAR = 1.8
_FRESH_SHIFT_BAR = 1.0
_JOINT_SHIFT_BAR = 2.4
_GROSS_SHIFT_BAR = 10.0
_SEGMENT_SURCHARGE = 0.7
_SAMPLE_AIM = 6.0

_ROUNDS = 3
_MOST_ROUNDS = 10
_LEAST_SAMPLE = 100


@dataclass(frozen=True)
class Leads:
    """Flags and tallies are indexed by metric and case."""

    suspects: Flags
    """Scores that stayed below the stored ones."""
    finalists: Indices
    """The cases to confirm one by one, most suspect first."""
    shifted: Flags
    """A random sample of each metric, or segment of one, that fell as a whole."""
    seen: Tally
    """Every score of the candidate so far."""


async def screen(gate: GateContext, watched: Flags) -> Leads:
    """Run the candidate again on fewer and fewer suspects. Most fell by chance, and recover."""
    healthy_tally, size = gate.healthy_tally, gate.size
    first = seen = Tally.of(gate.candidate)
    missing = watched & (healthy_tally.count > 0) & missing_judgements(gate.candidate)
    room = min(max(size // 4, 8), 100)

    shifts = _shifts(gate, first, watched)
    shifted = _sample(gate, shifts, shifts > _FIRST_SHIFT_BAR, size) & watched
    # An outage hides every other score of its cases, so these all get another turn.
    failed = (gate.candidate.statuses == APP_FAILED).any(axis=(0, 1)) & watched.any(axis=0)
    due = np.flatnonzero(shifted.any(axis=0) | failed)

    # After a very large fall, no single case decides, so not every suspect needs a rerun.
    gross = shifts.max() > _GROSS_SHIFT_BAR

    suspicion = _suspicion(healthy_tally, seen, watched, missing)
    for turn in range(1, _MOST_ROUNDS + 1):
        chosen = _ranked(suspicion)[: max(size >> turn, _LEAST_SAMPLE) if gross else size]
        strongest = suspicion.argmax(axis=0)[chosen]
        positions = np.union1d(chosen, due) if turn == 1 else np.sort(chosen)
        if not len(positions):
            break
        if turn == 1 and len(positions) > 0.75 * size:
            positions = np.arange(size)  # A whole run can confirm the rules as well.
        fresh = Tally.of(await gate.run_candidate(positions)).placed(positions, size)
        if turn == 1 and shifted.any():
            shifted = _still_shifted(gate, first, fresh, shifted, shifts > _FIRST_SHIFT_BAR)
        seen += fresh
        suspicion = _suspicion(healthy_tally, seen, watched, missing)
        crowded = np.count_nonzero(suspicion.max(axis=0)) > room
        if crowded and len(chosen) > room and (suspicion[strongest, chosen] > 0).mean() > 0.9:
            break  # Hardly any recover, so more turns would not thin them out.
        if turn >= _ROUNDS and not crowded:
            break
    return Leads(suspicion > 0, _ranked(suspicion)[:room], shifted, seen)


def _suspicion(healthy_tally: Tally, seen: Tally, watched: Flags, missing: Flags) -> Floats:
    """The drop in standard errors where it is lasting or clear; otherwise 0."""
    drop, count = mean_drops(healthy_tally, seen), healthy_tally.count + seen.count
    within = (healthy_tally.scatter + seen.scatter) / np.maximum(count - 2, 1)
    # A few equal scores do not show that a case is steady, so each gets its metric's noise too.
    noise = within + within.mean(axis=1, keepdims=True) + 0.01
    evidence = ratio_or_zero(
        drop, np.sqrt(noise * ratio_or_zero(count, healthy_tally.count * seen.count))
    )
    lasting = healthy_tally.mean - seen.high > NOTABLE_DROP
    suspect = watched & (drop > NOTABLE_DROP) & (lasting | (evidence > _CASE_BAR))
    return np.where(suspect, evidence, missing & (seen.count == 0))


def _ranked(suspicion: Floats) -> Indices:
    strongest = suspicion.max(axis=0)
    suspects = np.flatnonzero(strongest)
    return suspects[np.argsort(-strongest[suspects], kind="stable")]


def _shifts(gate: GateContext, after: Tally, watched: Flags) -> Floats:
    """Each metric's fall in standard errors: overall in column 0, then in each segment.

    A segment's fall is reduced by `_SEGMENT_SURCHARGE`, because many segments are tested.
    """
    healthy_tally, columns = gate.healthy_tally, gate.groups + 1
    weights = watched * stability_weights(healthy_tally + after)

    def summed(terms: Floats) -> Floats:
        sums = np.array([np.bincount(columns, row) for row in terms], dtype=np.float64)
        sums[:, 0] = sums.sum(axis=1)
        return sums

    errors = np.sqrt(summed(weights**2 * drop_variances(healthy_tally, after)))
    shifts = ratio_or_zero(summed(weights * mean_drops(healthy_tally, after)), errors)
    shifts[:, 1:] -= _SEGMENT_SURCHARGE
    return shifts


def _still_shifted(
    gate: GateContext, first: Tally, fresh: Tally, sampled: Flags, flagged: Flags
) -> Flags:
    joint = _shifts(gate, first + fresh, sampled)
    again = _shifts(gate, fresh, sampled) > _FRESH_SHIFT_BAR
    kept = flagged & again & (joint > _JOINT_SHIFT_BAR)
    most = max(2 * _LEAST_SAMPLE, gate.size // 3)
    return _sample(gate, joint, kept, most, among=sampled)


def _sample(
    gate: GateContext, shifts: Floats, flagged: Flags, most: int, among: Flags | None = None
) -> Flags:
    """Random cases of each flagged group, `most` in all. A clearer fall needs fewer cases."""
    sample = np.zeros((len(shifts), gate.size), dtype=bool)
    # One order for all groups, so that their samples overlap.
    order = gate.random.permutation(gate.size)
    for row, column in np.argwhere(flagged):
        members = order[gate.groups[order] == column - 1] if column else order
        if among is not None:
            members = members[among[row, members]]
        needed = len(members) * sample_size(_SAMPLE_AIM, shifts[row, column])
        sample[row, members[: max(int(needed), _LEAST_SAMPLE)]] = True
    sample[:, order[sample[:, order].any(axis=0)][most:]] = False
    return sample
