"""Draws a weighted case set from a query log.

1. Near-duplicates merge into units, and their counts add up.
2. Each stratum is given a number of cases.
3. Within a stratum, units are drawn in proportion to their counts. Answers, errors and scores play
   no part, so a hard or failed query has the same chance as any other.
4. A case's weight is its unit's share of traffic over its chance of being drawn. So a stratum's
   weights add up to its share of traffic, and weighted means are unbiased for the log.

If only a sample of a large log is given topics, the weights account for both draws.
"""

import dataclasses
import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import PurePath

import numpy as np
from msgspec.structs import replace

from doryang.datasets.duplicates import duplicate_groups
from doryang.datasets.records import (
    PROVENANCE,
    TOPIC,
    CaseSet,
    Manifest,
    Recipe,
    Revision,
    SnapshotQuery,
    Stratum,
    TrafficSnapshot,
    TrafficSummary,
)
from doryang.datasets.strata import (
    allocate,
    case_column,
    matching_strata,
    minimum_cases,
    sample_strata,
    segment_names,
)
from doryang.datasets.topics import MOST_ASSIGNED, Topics, default_topic_count, find_topics
from doryang.datasets.traffic import Traffic
from doryang.files import header_key
from doryang.providers import Embedder
from doryang.records.cases import Case, Turn
from doryang.records.errors import InputError, did_you_mean
from doryang.records.hashes import short_hash, value_hash
from doryang.stats import Floats, Indices, factorize, systematic_sample

SNAPSHOT_SIZE = 5000
"""The queries that the manifest keeps, because drift is found in their text."""
MOST_CASES = 100_000
_MOST_SMOKE = 30


@dataclass(frozen=True, kw_only=True)
class Population:
    """What cases are drawn from. A unit is a group of near-duplicates in one stratum."""

    log: Traffic
    recipe: Recipe
    """With `by` and `clustered` resolved."""
    topics: Topics | None
    distinct: int
    """How many different queries the log has."""
    names: list[str]
    """Of the strata."""
    entries: Indices
    """For each unit, the entry of the log whose wording it uses."""
    asked: Floats
    masses: Floats
    """The queries that a unit stands for: more than `asked` if the units are a sample."""
    strata: Indices

    @property
    def questions(self) -> list[str]:
        return [self.log.questions[entry] for entry in self.entries.tolist()]

    @property
    def stratum_masses(self) -> Floats:
        return np.bincount(self.strata, self.masses).astype(np.float64)

    async def strata_of(self, entries: Sequence[int]) -> list[str]:
        return await _stratum_names(self.log, self.recipe, self.topics, entries)

    def summarize(self, cases: Iterable[Case]) -> tuple[Stratum, ...]:
        """Each stratum that has traffic, with its number of cases. The largest comes first."""
        masses, counts = self.stratum_masses, Counter(case.segment for case in cases)
        strata = (
            Stratum(name, rounded_count(mass), rounded_count(mass / masses.sum()), counts[name])
            for name, mass in zip(self.names, masses, strict=False)
        )
        return tuple(sorted(strata, key=lambda stratum: -stratum.share))


@dataclass(frozen=True, kw_only=True)
class Draw:
    cases: list[Case]
    """By segment, then id. Their weights add up to 1."""
    traffic: TrafficSummary
    snapshot: TrafficSnapshot
    population: Population


def check_recipe(recipe: Recipe) -> None:
    """Refuse options that are wrong whatever the log holds."""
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
    log: Traffic,
    recipe: Recipe,
    embedder: Embedder | None,
    today: date,
    since: datetime | None = None,
) -> Draw:
    """A sample of the log, and its snapshot. Minimums and risks without a stratum are ignored."""
    rng = np.random.default_rng(recipe.seed)
    log = _without(log, recipe.without)
    population = await _stratify(log, recipe, embedder, rng)
    strata, masses = population.strata, population.stratum_masses
    sizes, reasons = allocate(population.names, masses, np.bincount(strata), population.recipe)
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
        queries=rounded_count(log.counts.sum()),
        distinct=population.distinct,
        blank=log.blank,
        since=since,
        first=log.first,
        last=log.last,
        strata=population.summarize(cases.values()),
        columns={name: _tally(values, log) for name, values in log.columns.items()},
    )
    return Draw(
        cases=sorted(cases.values(), key=lambda case: (case.segment, case.id)),
        traffic=summary,
        snapshot=await _snapshot(population, rng),
        population=population,
    )


def new_set(draw: Draw, today: date) -> CaseSet:
    """The drawn cases with their manifest. An option that matches nothing is refused."""
    recipe, names = draw.population.recipe, draw.population.names
    for option, stated in (("--min", recipe.minimums), ("--risk", recipe.risks)):
        for name in stated:
            if not matching_strata(name, names, keywords=recipe.clustered):
                listed = "; ".join(stratum.name for stratum in draw.traffic.strata[:30])
                raise InputError(
                    f"{option}: there is no stratum '{name}'.{did_you_mean(name, names)} "
                    f"The {'largest ' if names[30:] else ''}strata are: {listed}."
                )
    log = draw.population.log
    for name in recipe.without:
        if header_key(name) not in map(header_key, log.left_out):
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
    """Notes on what was skipped, and on what the log had too few queries for."""
    log, recipe, strata = draw.population.log, draw.population.recipe, draw.traffic.strata
    skipped = {
        "without a query": log.blank,
        "before --since": log.earlier,
        "whose role is not the user's": log.replies,
    }
    notes = [f"Rows {which}: {count:,}." for which, count in skipped.items() if count]
    if log.columns:
        notes.append(f"Columns kept: {_listed(log.columns)}. Drop one with --without COLUMN.")
    if log.left_out:
        notes.append(f"Columns left out, as no safe categories: {_listed(log.left_out)}.")
    if len(draw.cases) < recipe.size:
        notes.append(f"The log has only {len(draw.cases):,} different queries; all are in the set.")
    for name, amount in recipe.minimums.items():
        found = matching_strata(
            name, [stratum.name for stratum in strata], keywords=recipe.clustered
        )
        cases, least = sum(strata[at].cases for at in found), minimum_cases(amount, recipe.size)
        if cases < least:
            notes.append(
                f"'{name}' has only {cases:,} different queries; --min asks for {least:,}."
            )
    return notes


def _listed(names: Collection[str]) -> str:
    return ", ".join(list(names)[:30]) + (", …" if len(names) > 30 else "")


# From a log to its population


def _without(log: Traffic, unwanted: Collection[str]) -> Traffic:
    names = set(map(header_key, unwanted))
    reasons = {name: "--without names it" for name in log.columns if header_key(name) in names}
    kept = {name: values for name, values in log.columns.items() if name not in reasons}
    return dataclasses.replace(log, columns=kept, left_out=log.left_out | reasons)


async def _stratify(
    log: Traffic, recipe: Recipe, embedder: Embedder | None, rng: np.random.Generator
) -> Population:
    recipe = _resolved(recipe, log)
    groups = duplicate_groups(log.questions, log.counts)
    if log.histories:
        _, turns = factorize(map(log.histories.get, range(len(groups))))
        groups = _crossed(groups, turns)
    cells = np.zeros(len(groups), np.intp)
    for column in stratifying_columns(recipe):
        cells = _crossed(cells, factorize(log.columns[column])[1])
    units = _crossed(groups, cells)
    entries = _representatives(units, log.counts, rng)
    asked = masses = np.bincount(units, log.counts).astype(np.float64)
    topics = None
    if recipe.clustered:
        kept, chances = _units_for_topics(
            asked, cells[entries], max(MOST_ASSIGNED, 5 * recipe.size), rng
        )
        entries, asked, masses = entries[kept], asked[kept], asked[kept] / chances
        questions = [log.questions[entry] for entry in entries.tolist()]
        most = max(recipe.size // (cells.max() + 1) // 3, 1)  # three cases for each stratum
        count = int(min(default_topic_count(len(questions)), most))
        topics = await find_topics(questions, masses, embedder, count=count, seed=recipe.seed)
    names, strata = factorize(await _stratum_names(log, recipe, topics, entries.tolist()))
    return Population(
        log=log,
        recipe=recipe,
        topics=topics,
        distinct=int(groups.max()) + 1,
        names=names,
        entries=entries,
        asked=asked,
        masses=masses,
        strata=strata,
    )


def stratifying_columns(recipe: Recipe) -> list[str]:
    """The log's columns among `recipe.by`. Clustered topics are not a column."""
    return [name for name in recipe.by if not (recipe.clustered and name == TOPIC)]


def _resolved(recipe: Recipe, log: Traffic) -> Recipe:
    """The recipe with the log's own headers in `by`, and whether topics must be clustered."""
    headers = {header_key(name): name for name in log.columns}
    refused = {header_key(name): why for name, why in log.left_out.items()}
    by, clustered = [], recipe.clustered
    for name in recipe.by or ["segment" if "segment" in log.columns else TOPIC]:
        key = "segment" if name == recipe.columns.get("segment") else header_key(name)
        if key == TOPIC and (clustered or not (key in headers or (recipe.by and key in refused))):
            by.append(TOPIC)
            clustered = True
        elif name in log.columns or key in headers:
            by.append(name if name in log.columns else headers[key])
        elif key in refused:
            raise InputError(
                f"{log.source}: column '{name}' is left out, because {refused[key]}. If it does "
                f"hold categories, declare it with --column segment={name}."
            )
        else:
            known = ", ".join(dict.fromkeys([*log.columns, TOPIC]))
            raise InputError(
                f"{log.source}: there is no column '{name}' to stratify by."
                f"{did_you_mean(name, log.columns)} --by takes {known}."
            )
    return replace(recipe, by=tuple(dict.fromkeys(by)), clustered=clustered)


def _representatives(groups: Indices, counts: Floats, rng: np.random.Generator) -> Indices:
    """One member for each group 0, 1, …, drawn in proportion to its count.

    Always taking the commonest wording would hide how the application copes with the others.
    """
    order = np.lexsort((rng.exponential(size=len(counts)) / counts, groups))
    return order[np.flatnonzero(np.diff(groups[order], prepend=-1))]


def _units_for_topics(
    asked: Floats, cells: Indices, size: int, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """The units that get a topic, with their chances. Each cell keeps its exact mass."""
    if len(asked) <= size:
        return np.arange(len(asked)), np.ones(len(asked))
    roots = np.sqrt(np.bincount(cells, asked))
    return sample_strata(asked, cells, (size * roots / roots.sum()).astype(np.intp) + 1, rng)


async def _stratum_names(
    log: Traffic, recipe: Recipe, topics: Topics | None, entries: Sequence[int]
) -> list[str]:
    parts: list[Sequence[str | None]] = []
    for name in recipe.by:
        if topics and name == TOPIC:
            labels = await topics.assign([log.questions[entry] for entry in entries])
            parts.append(topics.named(labels))
        else:
            values = log.columns[name]
            parts.append([values[entry] for entry in entries])
    return segment_names(parts)


def _crossed(first: Indices, second: Indices) -> Indices:
    """A code for each pair of codes that occurs."""
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]


# From units to cases and a snapshot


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
        rounded_count(population.asked[unit]),
        "smoke" if smoke else "full",
    )
    return Case(
        id=unused_id(question, history, taken),
        question=question,
        history=history,
        segment=population.names[population.strata[unit]],
        weight=rounded_weight(weight),
        time=log.time(entry),
        metadata=dict(zip(PROVENANCE, provenance, strict=True))
        | {
            case_column(name): value
            for name in columns
            if (value := log.columns[name][entry]) and population.recipe.by != ("segment",)
        },
    )


def unused_id(question: str, history: tuple[Turn, ...], taken: Collection[str]) -> str:
    """The id that the reader would give the question, numbered until it is free."""
    id = base = value_hash([question, history]) if history else short_hash(question.encode())
    number = 1
    while id in taken:
        number += 1
        id = f"{base}-{number}"
    return id


def smoke_size(cases: int) -> int:
    """How many of so many cases go into the `smoke` split."""
    return min(_MOST_SMOKE, math.ceil(cases / 5))


async def _snapshot(population: Population, rng: np.random.Generator) -> TrafficSnapshot:
    log = population.log
    counts, size = log.counts, log.size
    if size > SNAPSHOT_SIZE:
        if (counts == counts.round()).all() and math.isclose(size, counts.sum()) and size < 1e9:
            drawn = rng.multivariate_hypergeometric(counts.astype(int), SNAPSHOT_SIZE)
            counts, size = drawn.astype(float), SNAPSHOT_SIZE
        else:
            counts = rng.multinomial(SNAPSHOT_SIZE, counts / counts.sum()).astype(float)
            size = 1 / (1 / size + 1 / SNAPSHOT_SIZE)  # a sample of a sample
    entries = np.flatnonzero(counts).tolist()
    queries = (
        SnapshotQuery(
            log.questions[entry],
            segment,
            rounded_count(counts[entry]),
            {name: value for name, values in log.columns.items() if (value := values[entry])},
        )
        for entry, segment in zip(entries, await population.strata_of(entries), strict=True)
    )
    return sorted_snapshot(rounded_count(size), queries)


def sorted_snapshot(size: float, queries: Iterable[SnapshotQuery]) -> TrafficSnapshot:
    return TrafficSnapshot(
        size, tuple(sorted(queries, key=lambda query: (query.segment, query.question)))
    )


def _tally(values: list[str | None], log: Traffic) -> dict[str, float]:
    tally: Counter[str] = Counter()
    for value, count in zip(values, log.counts.tolist(), strict=True):
        if value is not None:
            tally[value] += count
    return {value: rounded_count(count) for value, count in tally.most_common()}


def rounded_count(number: float) -> float:
    """A count is written without `.0`, and a share without seventeen digits."""
    return round(number) if number >= 1000 or number == int(number) else float(f"{number:.6g}")


def rounded_weight(weight: float) -> float:
    return float(f"{weight:.9g}")
