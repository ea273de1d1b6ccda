"""Which queries join a set, and what each case, old or new, weighs in today's traffic.

A case stands first for its own query, as often as today's log has it. The rest of a stratum is
shared between the cases drawn now and those drawn earlier, each in proportion to how many they are.
Once traffic has moved, an earlier case speaks only for its neighbourhood, and the queries outside
every neighbourhood form a cell of their own, which is drawn from afresh.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from doryang.evalsets.drawing.strata import Indices, allocate
from doryang.evalsets.refresh.retiring import times_asked
from doryang.evalsets.refresh.survey import Survey
from doryang.records.cases import Case
from doryang.records.casesets import Manifest
from doryang.stats.intervals import Floats
from doryang.stats.sampling import inclusion_probabilities, systematic_sample

Flags = NDArray[np.bool_]
_ROUNDING = 1e-5
"""Of the weights and counts in a file."""
_SURELY = 2
"""A query that is due this many cases joins a set that is full."""


@dataclass(frozen=True)
class Addition:
    unit: int
    weight: float
    reason: str


def renew(
    cases: Sequence[Case], kept: Flags, manifest: Manifest, survey: Survey
) -> tuple[Floats, list[Addition]]:
    """Each present case's weight, and the additions. Together they weigh 1."""
    population, shifts = survey.population, survey.shifts
    total = population.masses.sum()
    weightless = np.array([case.weight == 0 for case in cases])
    # These had no weight only because nobody asked in their stratum.
    dormant = weightless & ~shifts.before[survey.cases.strata].any(axis=1) & bool(manifest.traffic)
    drawn_once = np.array([times_asked(case, manifest) is not None for case in cases])
    counted = kept & (~weightless | dormant | drawn_once)
    same = np.where(counted, survey.same_unit, -1)
    sharing = np.bincount(same[same >= 0], minlength=len(population.masses))
    own = np.where(same >= 0, population.asked[same] / np.maximum(sharing[same], 1), 0) / total
    rest = (population.masses - population.asked * (sharing > 0)) / total
    free = ~np.isin(np.arange(len(rest)), survey.same_unit[kept])

    if (nearest := survey.nearest) is None:
        reach = np.where(dormant, 1 / len(cases), _reach(cases, manifest, own)) * counted
        spoken_for = np.ones(len(rest), bool)
    else:
        spoken_for = (nearest >= 0) & counted[nearest]
        reach = np.bincount(nearest[spoken_for], rest[spoken_for], len(cases)).astype(np.float64)
    unit_cells = 2 * population.strata + ~(spoken_for | (sharing > 0))
    due, reasons = _due(survey, kept)
    stratum_masses = np.bincount(population.strata, population.masses)
    refreshes = sum(change.action == "refresh" for change in manifest.history)
    rng = np.random.default_rng([population.recipe.seed, refreshes])
    weights, additions = own.copy(), []
    for cell in np.unique(unit_cells).tolist():
        stratum, inside = cell // 2, unit_cells == cell
        members = np.flatnonzero(counted & (2 * survey.cases.strata == cell))
        standing_in = members[reach[members] > 0]
        voices = len(standing_in)
        share = population.masses[inside].sum() / stratum_masses[stratum]
        wanted = max(int(np.ceil(due[stratum] * share - 1e-9)), 1)
        present = voices + np.count_nonzero(own[np.setdiff1d(members, standing_in)])
        candidates = np.flatnonzero(inside & free)
        mass, count = rest[inside].sum(), max(round(wanted - present), 0)
        reason = "no earlier case speaks for it" if cell % 2 else reasons[stratum]

        frequent = candidates[
            population.asked[candidates] * due[stratum] >= _SURELY * stratum_masses[stratum]
        ]
        additions += [Addition(unit, rest[unit], reason) for unit in frequent.tolist()]
        candidates = np.setdiff1d(candidates, frequent)
        mass -= rest[frequent].sum()
        count = min(max(count - len(frequent), 0 if voices else 1), len(candidates))
        if count:
            chances = inclusion_probabilities(rest[candidates], count)
            drawn = np.sort(systematic_sample(chances, survey.units.subjects[candidates], rng))
            certain = candidates[chances == 1]
            mass -= rest[certain].sum()
            sampled = count - len(certain)
            theirs = mass * sampled / (sampled + voices) if sampled else 0.0
            additions += [
                Addition(unit, rest[unit] if chance == 1 else theirs / sampled, reason)
                for unit, chance in zip(candidates[drawn].tolist(), chances[drawn], strict=True)
            ]
            mass -= theirs
        if mass > _ROUNDING * rest[inside].sum() and voices:
            weights[standing_in] += mass * reach[standing_in] / reach[standing_in].sum()
        elif mass > 0:
            # Where only a sample of the log got a topic, a matched query stands for others too.
            matched = same >= 0
            matched &= inside[same] & (rest[same] > 0)
            weights[matched] += rest[same[matched]] / sharing[same[matched]]
    scale = weights.sum() + sum(each.weight for each in additions) or 1.0
    return weights / scale, [Addition(a.unit, a.weight / scale, a.reason) for a in additions]


def _reach(cases: Sequence[Case], manifest: Manifest, own_today: Floats) -> Floats:
    """The share of earlier traffic that each case stood for, besides its own query."""
    stated = [case.weight for case in cases if case.weight is not None]
    usual = sum(stated) / len(stated) if any(stated) else 1.0
    shares = np.array([usual if case.weight is None else case.weight for case in cases])
    if manifest.traffic is None:
        return shares
    own = own_today * [case.weight is not None for case in cases]
    for at, case in enumerate(cases):
        if (asked := times_asked(case, manifest)) is not None:
            own[at] = asked / manifest.traffic.queries
    return np.where(shares - own > _ROUNDING * shares, shares - own, 0.0)


def _due(survey: Survey, kept: Flags) -> tuple[Indices, list[str]]:
    """The cases that each stratum with traffic would get in a new set, and why."""
    population = survey.population
    available = np.bincount(population.strata)
    names, recipe = population.names[: len(available)], population.recipe
    masses = np.bincount(population.strata, population.masses).astype(np.float64)
    # Earlier cases are further distinct queries, which count towards a stratum's due.
    unasked = survey.cases.strata[kept & (survey.same_unit < 0)]
    available += np.bincount(unasked, minlength=len(names))[: len(names)]
    return allocate(names, masses, available, recipe)
