"""Draw a set of cases from traffic."""

import dataclasses
import math
from collections import Counter
from collections.abc import Collection
from datetime import date, datetime
from pathlib import PurePath

import numpy as np

from doryang.datasets.drawing.population import Population, stratify, stratifying_columns
from doryang.datasets.drawing.segments import case_column
from doryang.datasets.drawing.strata import allocate, matching, sample_strata, stated_minimum
from doryang.datasets.records import (
    PROVENANCE,
    CaseSet,
    Manifest,
    Recipe,
    Revision,
    Snapshot,
    SnapshotQuery,
    Stratum,
    TrafficSummary,
)
from doryang.datasets.traffic.logs import Log
from doryang.files import plain
from doryang.providers import Embedder
from doryang.records.cases import Case, Turn
from doryang.records.errors import InputError, did_you_mean
from doryang.records.hashes import short_hash, value_hash
from doryang.stats import systematic_sample

SNAPSHOT_SIZE = 5000
MOST_CASES = 100_000
_MOST_SMOKE = 30


@dataclasses.dataclass(frozen=True, kw_only=True)
class Draw:
    cases: list[Case]
    """By segment, then id. Their weights add up to 1."""
    traffic: TrafficSummary
    snapshot: Snapshot
    population: Population


def check_recipe(recipe: Recipe) -> None:
    """What can be refused before the log is read."""
    if not 1 <= recipe.size <= MOST_CASES:
        raise InputError(f"--size must be from 1 to {MOST_CASES:,}, not {recipe.size:,}.")
    if recipe.seed < 0:
        raise InputError(f"--seed cannot be negative, and this is {recipe.seed}.")
    for name, amount in recipe.minimums.items():
        if not (0 < amount < 1 or (1 <= amount <= recipe.size and amount == int(amount))):
            raise InputError(
                f"--min {name}={amount:g}: give a number of cases up to --size, which is "
                f"{recipe.size:,}, or a share below 1, such as 0.1 or 10%."
            )
    for name, factor in recipe.risks.items():
        if not 0.001 <= factor <= 1000:
            raise InputError(f"--risk {name}={factor:g}: give a factor from 0.001 to 1000.")


async def draw_cases(
    log: Log, recipe: Recipe, embedder: Embedder | None, today: date, since: datetime | None = None
) -> Draw:
    """A sample of the log, and its snapshot. Minimums and risks that match no stratum are idle."""
    rng = np.random.default_rng(recipe.seed)
    log = _without(log, recipe.without)
    population = await stratify(log, recipe, embedder, rng)
    names, strata = population.names, population.strata
    masses = np.bincount(strata, population.masses).astype(np.float64)
    sizes, reasons = allocate(names, masses, np.bincount(strata), population.recipe)
    units, chances = sample_strata(population.masses, strata, sizes, rng)
    weights = population.masses[units] / chances / masses.sum()
    smoke_share = smoke_size(len(units)) / len(units)
    smoke = set(systematic_sample(np.full(len(units), smoke_share), strata[units], rng).tolist())
    cases: dict[str, Case] = {}
    for index, unit in enumerate(units.tolist()):
        reason = reasons[strata[unit]]
        case = drawn_case(population, unit, weights[index], reason, today, cases, index in smoke)
        cases[case.id] = case
    summary = TrafficSummary(
        source=PurePath(log.source).name,
        queries=tidy_count(log.counts.sum()),
        distinct=population.distinct,
        blank=log.blank,
        since=since,
        first=log.first,
        last=log.last,
        strata=tuple(
            Stratum(
                names[at],
                tidy_count(masses[at]),
                tidy_count(masses[at] / masses.sum()),
                int(sizes[at]),
            )
            for at in np.argsort(-masses, kind="stable").tolist()
        ),
        columns={name: _tally(values, log) for name, values in log.columns.items()},
    )
    return Draw(
        cases=sorted(cases.values(), key=lambda case: (case.segment, case.id)),
        traffic=summary,
        snapshot=await _snapshot(population, rng),
        population=population,
    )


def new_set(draw: Draw, today: date) -> CaseSet:
    recipe, names = draw.population.recipe, draw.population.names
    for option, stated in (("--min", recipe.minimums), ("--risk", recipe.risks)):
        for name in stated:
            if not matching(name, names, keywords=recipe.clustered):
                listed = "; ".join(stratum.name for stratum in draw.traffic.strata[:30])
                raise InputError(
                    f"{option}: there is no stratum '{name}'.{did_you_mean(name, names)} "
                    f"The {'largest ' if names[30:] else ''}strata are: {listed}."
                )
    log = draw.population.log
    for name in recipe.without:
        if plain(name) not in map(plain, log.left_out):
            raise InputError(
                f"--without: {log.source} has no column '{name}'.{did_you_mean(name, log.columns)}"
            )
    summary = f"Drew {len(draw.cases):,} cases from {draw.traffic.source}."
    manifest = Manifest(
        built=today,
        recipe=recipe,
        traffic=draw.traffic,
        history=(Revision(today, "build", summary),),
        snapshot=draw.snapshot,
    )
    return CaseSet(tuple(draw.cases), manifest)


def build_notes(draw: Draw) -> list[str]:
    """What was not read, and where the log could not give what was asked for."""
    log, recipe, strata = draw.population.log, draw.population.recipe, draw.traffic.strata
    skipped = {
        "without a query": log.blank,
        "before --since": log.earlier,
        "whose role is not the user's": log.replies,
    }
    notes = [f"Rows {which}: {count:,}." for which, count in skipped.items() if count]
    if log.columns:
        notes.append(f"Columns kept: {_some(log.columns)}. Drop one with --without COLUMN.")
    if log.left_out:
        notes.append(f"Columns left out, as no safe categories: {_some(log.left_out)}.")
    if len(draw.cases) < recipe.size:
        notes.append(f"The log has only {len(draw.cases):,} different queries; all are in the set.")
    for name, amount in recipe.minimums.items():
        found = matching(name, [stratum.name for stratum in strata], keywords=recipe.clustered)
        cases, least = sum(strata[at].cases for at in found), stated_minimum(amount, recipe.size)
        if cases < least:
            notes.append(
                f"'{name}' has only {cases:,} different queries; --min asks for {least:,}."
            )
    return notes


def _some(names: Collection[str]) -> str:
    return ", ".join(list(names)[:30]) + (", …" if len(names) > 30 else "")


def free_id(question: str, history: tuple[Turn, ...], taken: Collection[str]) -> str:
    """The id that the reader would give the question, numbered until it is free."""
    id = base = value_hash([question, history]) if history else short_hash(question.encode())
    number = 1
    while id in taken:
        number += 1
        id = f"{base}-{number}"
    return id


def _without(log: Log, unwanted: Collection[str]) -> Log:
    names = set(map(plain, unwanted))
    reasons = {name: "--without names it" for name in log.columns if plain(name) in names}
    kept = {name: values for name, values in log.columns.items() if name not in reasons}
    return dataclasses.replace(log, columns=kept, left_out=log.left_out | reasons)


def smoke_size(cases: int) -> int:
    return min(_MOST_SMOKE, math.ceil(cases / 5))


def drawn_case(
    population: Population,
    unit: int,
    weight: float,
    reason: str,
    today: date,
    taken: Collection[str],
    smoke: bool,
) -> Case:
    log, entry = population.log, int(population.entries[unit])
    question, history = log.questions[entry], log.history(entry)
    columns = stratifying_columns(population.recipe)
    provenance = (
        PurePath(log.source).name,
        today.isoformat(),
        reason,
        tidy_count(population.asked[unit]),
        "smoke" if smoke else "full",
    )
    return Case(
        id=free_id(question, history, taken),
        question=question,
        history=history,
        segment=population.names[population.strata[unit]],
        weight=tidy_weight(weight),
        time=log.time(entry),
        metadata=dict(zip(PROVENANCE, provenance, strict=True))
        | {
            case_column(name): value
            for name in columns
            if (value := log.columns[name][entry]) and population.recipe.by != ("segment",)
        },
    )


async def _snapshot(population: Population, rng: np.random.Generator) -> Snapshot:
    log = population.log
    counts, size = log.counts, log.size
    if size > SNAPSHOT_SIZE:
        if (counts == counts.round()).all() and math.isclose(size, counts.sum()) and size < 1e9:
            counts = rng.multivariate_hypergeometric(counts.astype(int), SNAPSHOT_SIZE).astype(
                float
            )
            size = SNAPSHOT_SIZE
        else:
            counts = rng.multinomial(SNAPSHOT_SIZE, counts / counts.sum()).astype(float)
            size = 1 / (1 / size + 1 / SNAPSHOT_SIZE)  # a sample of a sample
    entries = np.flatnonzero(counts).tolist()
    queries = (
        SnapshotQuery(
            log.questions[entry],
            segment,
            tidy_count(counts[entry]),
            {name: value for name, values in log.columns.items() if (value := values[entry])},
        )
        for entry, segment in zip(entries, await population.strata_of(entries), strict=True)
    )
    return Snapshot(tidy_count(size), tuple(sorted(queries, key=lambda q: (q.segment, q.question))))


def _tally(values: list[str | None], log: Log) -> dict[str, float]:
    tally: Counter[str] = Counter()
    for value, count in zip(values, log.counts.tolist(), strict=True):
        if value is not None:
            tally[value] += count
    return {value: tidy_count(count) for value, count in tally.most_common()}


def tidy_count(number: float) -> float:
    """A count is written without `.0`, and a share without seventeen digits."""
    return round(number) if number >= 1000 or number == int(number) else float(f"{number:.6g}")


def tidy_weight(weight: float) -> float:
    return float(f"{weight:.9g}")
