"""Which queries join a set, and what each case, old or new, weighs in today's traffic.

Every query's expected weight is its share of today's log, so the weight of any group of queries
is unbiased. No case stands for a query because the two look alike.

The set is already such a sample of the earlier log. So a drawn case keeps its weight, reduced by
as much as its query's share fell. The weight that this frees goes to the queries whose share rose,
in proportion to the rise: to their own cases where the set has them, and else to a new sample.
This is the maximal coupling of the two logs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from doryang.datasets.drawing.strata import allocate
from doryang.datasets.records import Manifest, was_drawn
from doryang.datasets.refresh.survey import Survey
from doryang.records.cases import Case
from doryang.stats import Floats, inclusion_probabilities, systematic_sample

ROUNDING = 1e-6
"""Of the weights in a file."""
_LEAST_OVERLAP = 0.5
"""Where the logs share less, keeping weights saves few labels and adds noise."""
_INTACT = 1e-3


@dataclass(frozen=True)
class Addition:
    unit: int
    weight: float
    reason: str


def renew(
    cases: Sequence[Case], manifest: Manifest, survey: Survey, *, redraw: bool
) -> tuple[Floats, list[Addition]]:
    """Each present case's weight, and the additions. Together they weigh 1."""
    population, same = survey.population, survey.same_unit
    shares = population.masses / population.masses.sum()
    weights, rest = np.zeros(len(cases)), shares
    if not redraw and _is_unbiased(manifest):
        weights, rest = _kept_weights(cases, manifest, survey, shares)
    asked = same >= 0
    holders = np.bincount(same[asked], minlength=len(shares))
    weights[asked] += rest[same[asked]] / holders[same[asked]]

    totals = np.bincount(population.strata, shares).astype(np.float64)
    names, available = population.names[: len(totals)], np.bincount(population.strata)
    due, reasons = allocate(names, totals, available, population.recipe)
    present = np.bincount(population.strata[same[weights > 0]], minlength=len(totals))
    refreshes = sum(change.action == "refresh" for change in manifest.history)
    rng = np.random.default_rng([population.recipe.seed, 1 + refreshes])
    unrepresented, additions = (holders == 0) & (rest > 0), []
    for stratum in np.unique(population.strata[unrepresented]).tolist():
        units = np.flatnonzero(unrepresented & (population.strata == stratum))
        part = int(np.ceil(due[stratum] * rest[units].sum() / totals[stratum] - ROUNDING))
        count = min(max(part, due[stratum] - present[stratum], 1), len(units))
        chances = inclusion_probabilities(rest[units], count)
        drawn = np.sort(systematic_sample(chances, survey.units.subjects[units], rng))
        additions += [
            Addition(unit, rest[unit] / chance, reasons[stratum])
            for unit, chance in zip(units[drawn].tolist(), chances[drawn], strict=True)
        ]
    return weights, additions


def _is_unbiased(manifest: Manifest) -> bool:
    refreshes = [change for change in manifest.history if change.action == "refresh"]
    return not refreshes or refreshes[-1].unbiased


def _kept_weights(
    cases: Sequence[Case], manifest: Manifest, survey: Survey, shares: Floats
) -> tuple[Floats, Floats]:
    """The weight that each case keeps, and the weight that is left for each unit."""
    kept, rest = np.zeros(len(cases)), shares.copy()
    if survey.earlier is None or manifest.recipe is None:
        return kept, rest
    population, same = survey.population, survey.same_unit
    stated = np.array([case.weight or 0.0 for case in cases])
    drawn: NDArray[np.bool_] = np.array([was_drawn(case) for case in cases])
    hand_written = np.isin(np.arange(len(shares)), same[~drawn])
    # A set that is to grow needs weight for its further cases.
    room = min(manifest.recipe.size / population.recipe.size, 1)
    # Strata keep their exact shares. Topics are assigned anew, so they count as one stratum.
    apart = not population.recipe.clustered
    for stratum in np.unique(population.strata * apart).tolist():
        units = population.strata * apart == stratum
        members = survey.cases.strata * apart == stratum
        was, now = survey.shifts.before[stratum].sum() if apart else 1.0, shares[units].sum()
        if survey.same_log:
            was = now
        # Weights that were edited, or cases that were removed, leave no random sample.
        least, most = stated[members & drawn].sum(), stated[members].sum()
        if not was or least > was * (1 + _INTACT) or most < was * (1 - _INTACT):
            continue
        before = survey.earlier * units * now / was
        common = np.minimum(before, shares)
        if common.sum() < _LEAST_OVERLAP * now:
            continue
        common *= room * ~hand_written
        staying = np.flatnonzero(members & drawn & (same >= 0))
        factors = np.divide(common, before, out=np.zeros(len(shares)), where=before > 0)
        kept[staying] = stated[staying] * now / was * factors[same[staying]]
        risen, freed = (shares - common)[units], now - kept[staying].sum()
        risen[risen < ROUNDING * shares[units]] = 0
        if freed > ROUNDING and not risen.any():  # The set does not match its own log.
            kept[staying] = 0
        else:
            rest[units] = risen * freed / risen.sum() if freed > ROUNDING else 0
    return kept, rest
