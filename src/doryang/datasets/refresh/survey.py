"""Today's traffic in a set's own strata, beside the traffic that the set was drawn from."""

import dataclasses
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from doryang.datasets.drawing.building import Draw, draw_cases
from doryang.datasets.drawing.population import Population, stratifying_columns
from doryang.datasets.drawing.segments import segment_columns
from doryang.datasets.drawing.strata import JOINER, Indices, allocate, sample_strata
from doryang.datasets.drift.neighbours import deserted
from doryang.datasets.drift.shifts import Shifts, TrafficMix, find_shifts
from doryang.datasets.labels.relabelling import STALE
from doryang.datasets.records import TOPIC, CaseSet, Manifest, Recipe, Snapshot, TrafficSummary
from doryang.datasets.topics.subjects import MOST_QUERIES, shared_subjects, traffic_of
from doryang.datasets.topics.topics import NO_TOPIC, UNASSIGNED, Topics, topics_from_examples
from doryang.datasets.topics.vectors import fit_space
from doryang.datasets.traffic.duplicates import duplicate_groups
from doryang.datasets.traffic.logs import Log, snapshot_log, snapshot_segments
from doryang.datasets.traffic.traffic import Traffic
from doryang.files import plain
from doryang.providers import Embedder
from doryang.records.cases import Case, Turn
from doryang.records.errors import InputError
from doryang.stats import Floats, coded
from doryang.text import Redactor

_LEAST_QUERIES = 20
_LEAST_CANDIDATES = 5
"""For each case that a stratum is due."""


@dataclass(frozen=True, kw_only=True)
class Survey:
    """Strata are places in `population.names`, which also has those that nobody asks today."""

    population: Population
    summary: TrafficSummary
    snapshot: Snapshot
    shifts: Shifts
    units: TrafficMix
    """The population's."""
    cases: TrafficMix
    same_log: bool
    """Whether the set was last drawn from this very log."""
    earlier: Floats | None
    """Each unit's share of the log that the set was last drawn from, if that is known exactly."""
    deserted: NDArray[np.bool_]
    same_unit: Indices
    """For each case, the unit that asks its very question, or -1."""
    asked: Floats
    """For each case, how often the log has its very question, in any stratum."""
    returning: dict[int, Case]
    """By unit, the retired case that asked its question."""


def recipe_for(case_set: CaseSet, log: Log, size: int | None) -> Recipe:
    """The set's own. One made by hand keeps its size, and its segments as strata."""
    recipe = case_set.manifest.recipe
    if recipe is None:
        by = segment_columns(case_set.cases, log)
        strata = len(set(zip(*(log.columns[name] for name in by), strict=True))) if by else 20
        recipe = Recipe(
            size=max(len(case_set.cases), 2 * strata), by=by or (TOPIC,), clustered=not by
        )
    headers = set(map(plain, log.columns))
    for name in stratifying_columns(recipe):
        if plain(name) not in headers:
            raise InputError(
                f"{log.source} has no categorical column '{name}', which the set is stratified by. "
                "Add it to the log, or draw a new set with `doryang cases build`."
            )
    return replace(recipe, size=size or recipe.size)


async def take_survey(
    case_set: CaseSet,
    log: Log,
    recipe: Recipe,
    redactor: Redactor,
    embedder: Embedder | None,
    today: date,
    since: datetime | None,
) -> Survey:
    if log.size < _LEAST_QUERIES:
        raise InputError(
            f"{log.source} is too short to tell what users ask, and would take the weight from "
            f"most cases. Give a log of at least {_LEAST_QUERIES} independent queries, better "
            f"some hundreds; this has {log.size:.0f}."
        )
    draw = await draw_cases(log, recipe, embedder, today, since)
    cases, snapshot = case_set.cases, case_set.manifest.snapshot
    own = traffic_of(cases, redactor)
    retired = [each.case for each in case_set.manifest.retired]
    then = snapshot_log(snapshot, redactor) if snapshot else own
    # A snapshot does not tell apart the conversations in which one question was asked.
    whole = _holds_whole_log(case_set.manifest) and not (
        log.histories or any(case.history for case in cases)
    )
    sides = (
        own.questions,
        traffic_of(retired, redactor).questions,
        then.questions if whole else [],
    )
    known = [question for side in sides for question in side]
    groups = duplicate_groups(
        [*log.questions, *known], np.concatenate([log.counts, np.ones(len(known))])
    )
    ends = np.cumsum([len(log.questions), len(cases), len(retired)])
    of_log, of_cases, of_retired, of_then = np.split(groups, ends)
    population = _thinned(draw.population, of_log, np.concatenate([of_cases, of_then]))
    questions = [log.questions[entry] for entry in population.entries.tolist()]
    now = Traffic(
        source="", questions=questions, counts=population.masses, size=min(log.size, MOST_QUERIES)
    )
    subjects = await shared_subjects(then, now, embedder)
    in_then, in_now, in_cases = [await subjects.of(side.questions) for side in (then, now, own)]

    segments: Sequence[str | None] = (
        snapshot_segments(snapshot, redactor) if snapshot else [case.segment for case in cases]
    )
    moved = None
    if population.recipe.clustered:
        overall = (
            TrafficMix(0 * in_then, in_then, then.counts, then.size),
            TrafficMix(0 * in_now, in_now, now.counts, now.size),
        )
        shifts = find_shifts(*overall, (1, len(subjects.names)), tested=snapshot is not None)
        # Topics are assigned anew, which alone would move the mix within them.
        moved = shifts.moved
        examples = _examples(population.recipe, then, segments, in_then, shifts.new)
        if examples:
            fresh = [subjects.names[at] for at in in_now.tolist()]
            examples += _new_examples(now, fresh, _unnamed(examples, shifts.new, in_now))
            topics = await topics_from_examples(
                [each.question for each in examples], [each.topic for each in examples], embedder
            )
            population = dataclasses.replace(population, topics=topics)
    labels = await population.strata_of(population.entries.tolist())
    own_labels = await _strata_of_cases(cases, own.questions, questions, labels, embedder)
    earlier = [segment or "" for segment in segments] if snapshot else own_labels
    names, codes = coded([*labels, *own_labels, *earlier])
    strata, case_strata, strata_then = np.split(codes, np.cumsum([len(labels), len(cases)]))
    population = dataclasses.replace(population, names=names, strata=strata)
    units = TrafficMix(strata, in_now, population.masses, now.size)
    before = TrafficMix(strata_then, in_then, then.counts, then.size)
    of_set = TrafficMix(case_strata, in_cases, own.counts, own.size)
    shifts = find_shifts(
        before, units, (len(names), len(subjects.names)), tested=snapshot is not None
    )
    abandoned = np.zeros(len(cases), bool)
    if snapshot and (shifts.moved if moved is None else moved):
        space, vectors = await fit_space([*questions, *then.questions], embedder)
        past, current = (before, vectors[len(questions) :]), (units, vectors[: len(questions)])
        abandoned = deserted(await space.vectors(own.questions), past, current)
    same_log, shares = _is_same_log(case_set.manifest, draw), None
    if same_log:
        shares = population.masses / population.masses.sum()
    elif whole:
        found = _same_units(population, of_log, of_then, [()] * len(of_then), strata_then)
        shares = np.bincount(found + 1, then.counts, len(strata) + 1)[1:] / then.counts.sum()
    histories = [case.history for case in cases]
    return Survey(
        population=population,
        summary=draw.traffic,
        snapshot=await _renamed(draw, population.topics, redactor),
        shifts=shifts,
        units=units,
        cases=of_set,
        same_log=same_log,
        earlier=shares,
        deserted=abandoned,
        same_unit=_same_units(population, of_log, of_cases, histories, case_strata),
        asked=np.bincount(of_log, log.counts, groups.max() + 1)[of_cases].astype(np.float64),
        returning=_returning(population, of_log, retired, of_retired),
    )


def _holds_whole_log(manifest: Manifest) -> bool:
    if manifest.snapshot is None or manifest.traffic is None:
        return False
    held = sum(query.count for query in manifest.snapshot.queries)
    return math.isclose(held, manifest.traffic.queries, rel_tol=1e-4)


def _is_same_log(manifest: Manifest, draw: Draw) -> bool:
    """A large log's snapshot is a sample, but the same seed gives the same one."""

    def outline(traffic: TrafficSummary, snapshot: Snapshot) -> object:
        queries = ((q.question, q.count, sorted(q.columns.items())) for q in snapshot.queries)
        return traffic.queries, traffic.distinct, traffic.columns, sorted(queries)

    if manifest.snapshot is None or manifest.traffic is None:
        return False
    return outline(manifest.traffic, manifest.snapshot) == outline(draw.traffic, draw.snapshot)


@dataclass(frozen=True)
class _Example:
    question: str
    topic: str
    subject: int = NO_TOPIC


def _examples(
    recipe: Recipe,
    then: Traffic,
    segments: Sequence[str | None],
    subjects: Indices,
    new: Sequence[int],
) -> list[_Example]:
    """Earlier queries with their topics' names. Strays in a new subject would blur their topic."""
    examples = []
    for question, segment, subject in zip(then.questions, segments, subjects.tolist(), strict=True):
        parts = segment.split(JOINER, len(recipe.by) - 1) if segment else []
        if len(parts) == len(recipe.by) and (topic := parts[recipe.by.index(TOPIC)]) != UNASSIGNED:
            examples.append(_Example(question, topic, subject))
    every = Counter(each.topic for each in examples)
    inside = Counter(each.topic for each in examples if each.subject in new)
    return [e for e in examples if e.subject not in new or 2 * inside[e.topic] > every[e.topic]]


def _unnamed(examples: Sequence[_Example], new: Sequence[int], subjects: Indices) -> Indices:
    """The queries of new subjects, except where a known topic has merely grown."""
    known = {each.subject for each in examples}
    return np.flatnonzero(np.isin(subjects, [subject for subject in new if subject not in known]))


def _new_examples(now: Traffic, names: Sequence[str], chosen: Indices) -> list[_Example]:
    named = (_Example(now.questions[at], names[at]) for at in chosen.tolist())
    return [each for each in named if each.topic != UNASSIGNED]


def _thinned(population: Population, of_log: Indices, known: Indices) -> Population:
    """Enough units to draw from, with all in the `known` groups. Each stratum keeps its mass."""
    recipe, strata, masses = population.recipe, population.strata, population.masses
    if len(strata) <= MOST_QUERIES or recipe.clustered:
        return population
    held = np.isin(of_log[population.entries], known)
    rest = np.flatnonzero(~held)
    totals = np.bincount(strata, masses).astype(np.float64)
    due, _ = allocate(population.names, totals, np.bincount(strata), recipe)
    present, codes = np.unique(strata[rest], return_inverse=True)
    wanted = due[present] * max(MOST_QUERIES // recipe.size, _LEAST_CANDIDATES)
    drawn, chances = sample_strata(masses[rest], codes, wanted, np.random.default_rng(recipe.seed))
    kept = np.concatenate([np.flatnonzero(held), rest[drawn]])
    return dataclasses.replace(
        population,
        entries=population.entries[kept],
        asked=population.asked[kept],
        masses=np.concatenate([masses[held], masses[rest[drawn]] / chances]),
        strata=strata[kept],
    )


async def _strata_of_cases(
    cases: Sequence[Case],
    own: Sequence[str],
    questions: Sequence[str],
    labels: Sequence[str],
    embedder: Embedder | None,
) -> list[str]:
    """A case without a segment joins the stratum whose queries are most like it."""
    found = [case.segment or UNASSIGNED for case in cases]
    if bare := [at for at, case in enumerate(cases) if not case.segment]:
        strata = await topics_from_examples(questions, labels, embedder)
        for at, place in zip(bare, await strata.assign([own[at] for at in bare]), strict=True):
            found[at] = UNASSIGNED if place == NO_TOPIC else strata.names[place]
    return found


def _same_units(
    population: Population,
    of_log: Indices,
    groups: Indices,
    histories: Sequence[tuple[Turn, ...]],
    strata: Indices,
) -> Indices:
    """A topic is a guess, so one question in two topics is still one question."""
    by_topic = population.recipe.clustered and len(population.recipe.by) == 1
    units = {}
    for unit in np.flatnonzero(np.isin(of_log[population.entries], groups)).tolist():
        entry, stratum = int(population.entries[unit]), population.strata[unit]
        units[of_log[entry], population.log.history(entry), by_topic or stratum] = unit
    keys = zip(groups, histories, strata, strict=True)
    return np.array([units.get((g, h, by_topic or s), -1) for g, h, s in keys], np.intp)


def _returning(
    population: Population, of_log: Indices, retired: Sequence[Case], of_retired: Indices
) -> dict[int, Case]:
    """Where several asked one question, the last to retire of those that were labelled."""
    pairs = sorted(
        zip(of_retired.tolist(), retired, strict=True),
        key=lambda pair: bool(
            pair[1].reference or pair[1].relevant_ids or STALE in pair[1].metadata
        ),
    )
    latest = {(group, case.history): case for group, case in pairs}
    returning = {}
    for unit in np.flatnonzero(np.isin(of_log[population.entries], of_retired)).tolist():
        entry = int(population.entries[unit])
        if case := latest.get((int(of_log[entry]), population.log.history(entry))):
            returning[unit] = case
    return returning


async def _renamed(draw: Draw, topics: Topics | None, redactor: Redactor) -> Snapshot:
    """The new snapshot, under the set's own names of topics."""
    if topics is draw.population.topics:
        return draw.snapshot
    queries = draw.snapshot.queries
    log = snapshot_log(draw.snapshot, redactor)
    for name in draw.population.log.columns:  # a rare column may be in none of the sample
        log.columns.setdefault(name, [None] * len(queries))
    named = dataclasses.replace(draw.population, log=log, topics=topics)
    pairs = zip(queries, await named.strata_of(range(len(queries))), strict=True)
    renamed = (replace(query, segment=segment) for query, segment in pairs)
    ordered = sorted(renamed, key=lambda query: (query.segment, query.question))
    return Snapshot(draw.snapshot.size, tuple(ordered))
