"""Strata: their names, how many cases each gets, and which columns of a log they come from.

A case's stratum is stored as its `segment`.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import permutations

import numpy as np

from doryang.datasets.records import PROVENANCE, Recipe, was_drawn
from doryang.datasets.traffic import Traffic
from doryang.files import as_text, header_key
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.runs import NO_SEGMENT
from doryang.stats import Floats, Indices, inclusion_probabilities, systematic_sample

JOINER = " / "
"""Between the values in the name of a stratum of several columns."""
_USUAL_LEAST = 3
"""A rare stratum gets up to this many cases, if the set is large enough."""
_MOST_COLUMNS = 6


def allocate(
    names: Sequence[str], masses: Floats, available: Indices, recipe: Recipe
) -> tuple[Indices, list[str]]:
    """How many cases each stratum gets, and why. `available` counts its different queries.

    Above its minimum, a stratum gets cases in proportion to traffic times risk. Strata that match
    one minimum share it. Every stratum gets a case, or the weighted means would be biased.
    """
    if len(names) > recipe.size:
        raise InputError(
            f"There are {len(names):,} strata, and each needs a case. Raise --size from "
            f"{recipe.size:,}, or choose columns with fewer values for --by."
        )
    size = min(recipe.size, int(available.sum()))
    risks, stated = np.ones(len(names)), np.zeros(len(names), np.intp)
    for name, factor in recipe.risks.items():
        risks[matching_strata(name, names, keywords=recipe.clustered)] *= factor
    demands = masses * risks
    for name, amount in recipe.minimums.items():
        if some := matching_strata(name, names, keywords=recipe.clustered):
            least = min(minimum_cases(amount, recipe.size), int(available[some].sum()))
            stated[some] = _apportion(
                max(least, stated[some].sum()), demands[some], stated[some], available[some]
            )
    if (needed := np.maximum(stated, 1).sum()) > size:
        raise InputError(
            f"The minimums, with one case for every other stratum, need {needed:,} cases. "
            f"Raise --size from {recipe.size:,}, or lower --min."
        )
    usual = np.clip((size - stated.sum()) // (2 * len(names)), 1, _USUAL_LEAST)
    floors = np.minimum(np.maximum(stated, usual), available)
    cases = _apportion(size, demands, floors, available)
    without_floors = _apportion(size, demands, np.zeros_like(floors), available)

    def reason(at: int) -> str:
        if stated[at] >= cases[at] > without_floors[at]:
            return "stated minimum"
        if risks[at] != 1:
            return f"risk {risks[at]:g}"
        return (
            "rare stratum" if floors[at] >= cases[at] > without_floors[at] else "share of traffic"
        )

    return cases, [reason(at) for at in range(len(names))]


def _apportion(total: int, demands: Floats, floors: Indices, caps: Indices) -> Indices:
    """Whole numbers between their floors and caps, otherwise in proportion, that sum to `total`."""
    logs = np.log(demands)
    low, high = -logs.max() - 50, np.log(total + 1) - logs.min()
    for _ in range(80):
        middle = (low + high) / 2
        exact = np.clip(np.exp(np.minimum(logs + middle, 50)), floors, caps)
        low, high = (middle, high) if exact.sum() < total else (low, middle)
    whole: Indices = np.floor(exact + 1e-9).astype(np.intp)
    whole[np.argsort(whole - exact, kind="stable")[: total - whole.sum()]] += 1
    return whole


def matching_strata(wanted: str, names: Sequence[str], *, keywords: bool = False) -> list[int]:
    """The stratum of this name, or else all that have it as a value or as a topic's keyword."""
    if wanted in names:
        return [names.index(wanted)]

    def parts(name: str) -> list[str]:
        values = name.split(JOINER)
        return [name, *values, *(w for value in values if keywords for w in value.split(", "))]

    return [at for at, name in enumerate(names) if wanted.casefold() in parts(name.casefold())]


def minimum_cases(amount: float, size: int) -> int:
    """A minimum below 1 is a share of the set."""
    return math.ceil(round(amount * size if amount < 1 else amount, 9))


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


def segment_names(parts: Iterable[Sequence[str | None]]) -> list[str]:
    """Each query's stratum, from its value in each stratifying column."""
    values = zip(*parts, strict=True)
    return [JOINER.join([value or NO_SEGMENT for value in own]) for own in values]


def case_column(header: str) -> str:
    """The name under which a case carries a column of the log."""
    return f"log_{header}" if header_key(header) in (*PROVENANCE, "segment") else header


def segment_columns(
    cases: Sequence[Case], traffic: Traffic, recipe: Recipe | None = None
) -> tuple[str, ...]:
    """The columns of the log that the cases' segments are made of, if any.

    They are found by name, since unrelated columns share values such as yes and no.
    """
    if recipe and recipe.by and not recipe.clustered:
        headers = {header_key(name): name for name in traffic.columns}
        if all(header_key(name) in headers for name in recipe.by):
            return tuple(headers[header_key(name)] for name in recipe.by)
    segments = {case.segment for case in cases if case.segment} - {NO_SEGMENT}
    stated = () if segments.isdisjoint(traffic.columns.get("segment", ())) else ("segment",)
    # A drawn case carries only the columns that it was stratified by; others may carry any.
    if stated and not any(map(was_drawn, cases)):
        return stated
    found = _columns_behind_segments(cases, traffic.columns)
    if found[1:]:
        raise InputError(
            f"The cases' segments could come from several columns of {traffic.source}: "
            f"{'; '.join(map(JOINER.join, found[:5]))}. Say which with --column segment=HEADER."
        )
    return found[0] if found else stated


def _columns_behind_segments(
    cases: Sequence[Case], headers: Iterable[str]
) -> list[tuple[str, ...]]:
    """Each sequence of columns whose values in the cases, joined, give the cases' segments."""
    segmented = [case for case in cases if case.segment]
    rows = [{header_key(name): cell for name, cell in case.metadata.items()} for case in segmented]
    segments, parts = [case.segment or "" for case in segmented], {}
    for header in headers:
        cells = (row.get(header_key(case_column(header))) for row in rows)
        values = [as_text(cell) if isinstance(cell, str | int | float) else "" for cell in cells]
        if any(values) and all(v in s for v, s in zip(values, segments, strict=True)):
            parts[header] = values
    found = []
    for count in range(1, _MOST_COLUMNS + 1):
        blank = JOINER.join([NO_SEGMENT] * count)
        for columns in permutations(list(parts)[:_MOST_COLUMNS], count):
            spelt = zip(segment_names(parts[name] for name in columns), segments, strict=True)
            if all(name in (segment, blank) for name, segment in spelt):
                found.append(columns)
    return found
