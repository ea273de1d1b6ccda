"""How many cases each stratum gets, and which queries they are."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from doryang.datasets.records import Recipe
from doryang.records.errors import InputError
from doryang.stats import Floats, inclusion_probabilities, systematic_sample

Indices = NDArray[np.intp]

JOINER = " / "
"""Between the values in the name of a stratum of several columns."""
_USUAL_LEAST = 3


def matching(wanted: str, names: Sequence[str], *, keywords: bool = False) -> list[int]:
    """The stratum of this name, or else all that have it as a value or as a topic's keyword."""
    if wanted in names:
        return [names.index(wanted)]

    def parts(name: str) -> list[str]:
        values = name.split(JOINER)
        return [name, *values, *(w for value in values if keywords for w in value.split(", "))]

    return [at for at, name in enumerate(names) if wanted.casefold() in parts(name.casefold())]


def stated_minimum(amount: float, size: int) -> int:
    return math.ceil(round(amount * size if amount < 1 else amount, 9))


def allocate(
    names: Sequence[str], masses: Floats, available: Indices, recipe: Recipe
) -> tuple[Indices, list[str]]:
    """Cases for each stratum, in proportion to traffic times risk above its minimum, and why.

    Every stratum gets a case: traffic that cannot be drawn would bias the weighted means.
    """
    if len(names) > recipe.size:
        raise InputError(
            f"There are {len(names):,} strata, and each needs a case. Raise --size from "
            f"{recipe.size:,}, or choose columns with fewer values for --by."
        )
    size = min(recipe.size, int(available.sum()))
    risks, stated = np.ones(len(names)), np.zeros(len(names), np.intp)
    for name, factor in recipe.risks.items():
        risks[matching(name, names, keywords=recipe.clustered)] *= factor
    pulls = masses * risks
    for name, amount in recipe.minimums.items():
        if some := matching(name, names, keywords=recipe.clustered):
            least = min(stated_minimum(amount, recipe.size), int(available[some].sum()))
            stated[some] = _shared(
                max(least, stated[some].sum()), pulls[some], stated[some], available[some]
            )
    if (needed := np.maximum(stated, 1).sum()) > size:
        raise InputError(
            f"The minimums, with one case for every other stratum, need {needed:,} cases. "
            f"Raise --size from {recipe.size:,}, or lower --min."
        )
    usual = np.clip((size - stated.sum()) // (2 * len(names)), 1, _USUAL_LEAST)
    floors = np.minimum(np.maximum(stated, usual), available)
    cases = _shared(size, pulls, floors, available)
    unraised = _shared(size, pulls, np.zeros_like(floors), available)
    reasons = [
        "stated minimum"
        if stated[at] >= cases[at] > unraised[at]
        else f"risk {risks[at]:g}"
        if risks[at] != 1
        else "rare stratum"
        if floors[at] >= cases[at] > unraised[at]
        else "share of traffic"
        for at in range(len(names))
    ]
    return cases, reasons


def _shared(total: int, pulls: Floats, floors: Indices, caps: Indices) -> Indices:
    """Whole numbers between their floors and caps, otherwise in proportion, that sum to `total`."""
    logs = np.log(pulls)
    low, high = -logs.max() - 50, np.log(total + 1) - logs.min()
    for _ in range(80):
        middle = (low + high) / 2
        exact = np.clip(np.exp(np.minimum(logs + middle, 50)), floors, caps)
        low, high = (middle, high) if exact.sum() < total else (low, middle)
    whole: Indices = np.floor(exact + 1e-9).astype(np.intp)
    whole[np.argsort(whole - exact, kind="stable")[: total - whole.sum()]] += 1
    return whole


def sample_strata(
    masses: Floats, strata: Indices, cases: Indices, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """`cases[s]` units from each stratum `s`, in proportion to mass, and the chance each had.

    A unit too frequent for that is certain. Mass over chance adds up to its stratum's mass in
    every draw, so means with these weights are unbiased.
    """
    drawn, chances = [], []
    order = np.argsort(strata, kind="stable")
    ends = np.cumsum(np.bincount(strata, minlength=len(cases)))[:-1]
    for members, count in zip(np.split(order, ends), cases.tolist(), strict=True):
        own = inclusion_probabilities(masses[members], count)
        chosen = np.sort(systematic_sample(own, strata[members], rng))
        drawn.append(members[chosen])
        chances.append(own[chosen])
    return np.concatenate(drawn), np.concatenate(chances)


def representatives(groups: Indices, counts: Floats, rng: np.random.Generator) -> Indices:
    """One member for each group 0, 1, …, drawn in proportion to its count.

    Always taking the commonest wording would hide how the application copes with the others.
    """
    order = np.lexsort((rng.exponential(size=len(counts)) / counts, groups))
    return order[np.flatnonzero(np.diff(groups[order], prepend=-1))]
