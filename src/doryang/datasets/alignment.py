"""The first step of a refresh: today's log, lined up with a case set and the log behind it.

It puts today's queries into the set's own strata, matches cases with the queries that repeat them,
and finds what appeared or vanished. Two kinds of topic occur here. A set's strata may be topics,
which keep their names. The "shared" topics are fitted on both logs, only to see what changed.
"""

import dataclasses
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from doryang.datasets.building import (
    Draw,
    Population,
    draw_cases,
    sorted_snapshot,
    stratifying_columns,
)
from doryang.datasets.duplicates import duplicate_groups
from doryang.datasets.records import (
    TOPIC,
    CaseSet,
    Manifest,
    Recipe,
    TrafficSnapshot,
    TrafficSummary,
)
from doryang.datasets.shifts import GroupedQueries, Shifts, find_shifts, vanished_around
from doryang.datasets.stale_labels import STALE
from doryang.datasets.strata import JOINER, allocate, sample_strata, segment_columns
from doryang.datasets.topics import (
    MOST_ASSIGNED,
    NO_TOPIC_NAME,
    Topics,
    fit_space,
    shared_topics,
    topics_from_examples,
)
from doryang.datasets.traffic import (
    Traffic,
    cases_as_traffic,
    snapshot_as_traffic,
    snapshot_segments,
)
from doryang.files import header_key
from doryang.providers import Embedder
from doryang.records.cases import Case, Turn
from doryang.records.errors import InputError
from doryang.stats import Flags, Floats, Indices, factorize
from doryang.text import Redactor

_LEAST_QUERIES = 20
"""A shorter log is refused."""
_LEAST_CANDIDATES = 5
"""The units that a sample of a large log keeps for each case of a stratum."""


@dataclass(frozen=True, kw_only=True)
class Alignment:
    """Strata are indices in `population.names`, which also has those that nobody asks today."""

    population: Population
    summary: TrafficSummary
    snapshot: TrafficSnapshot
    shifts: Shifts
    units: GroupedQueries
    cases: GroupedQueries
    same_log: bool
    """Whether the set was last drawn from this very log."""
    earlier_shares: Floats | None
    """Each unit's share of the log that the set was last drawn from, if that is known exactly."""
    vanished: Flags
    """For each case, whether the queries closest to it have almost stopped."""
    unit_of_case: Indices
    """For each case, the unit that asks its question, or -1."""
    asked: Floats
    """For each case, how often the log has its question, in any stratum."""
    returning: dict[int, Case]
    """By unit, the retired case that asked its question."""


def recipe_for(case_set: CaseSet, log: Traffic, size: int | None) -> Recipe:
    """The set's recipe. A set made by hand keeps its size, and its segments as strata."""
    recipe = case_set.manifest.recipe
    if recipe is None:
        by = segment_columns(case_set.cases, log)
        strata = len(set(zip(*(log.columns[name] for name in by), strict=True))) if by else 20
        recipe = Recipe(
            size=max(len(case_set.cases), 2 * strata), by=by or (TOPIC,), clustered=not by
        )
    headers = set(map(header_key, log.columns))
    for name in stratifying_columns(recipe):
        if header_key(name) not in headers:
            raise InputError(
                f"{log.source} has no categorical column '{name}', which the set is stratified by. "
                "Add it to the log, or draw a new set with `doryang cases build`."
            )
    return replace(recipe, size=size or recipe.size)


async def align(
    case_set: CaseSet,
    log: Traffic,
    recipe: Recipe,
    redactor: Redactor,
    embedder: Embedder | None,
    today: date,
    since: datetime | None,
) -> Alignment:
    if log.size < _LEAST_QUERIES:
        raise InputError(
            f"{log.source} is too short to tell what users ask, and would take the weight from "
            f"most cases. Give a log of at least {_LEAST_QUERIES} independent queries, better "
            f"some hundreds; this has {log.size:.0f}."
        )
    draw = await draw_cases(log, recipe, embedder, today, since)
    cases, manifest = case_set.cases, case_set.manifest
    snapshot, retired = manifest.snapshot, [each.case for each in manifest.retired]
    own = cases_as_traffic(cases, redactor)
    then = snapshot_as_traffic(snapshot, redactor) if snapshot else own
    segments = snapshot_segments(snapshot, redactor) if snapshot else [c.segment for c in cases]

    # A snapshot does not tell apart the conversations in which one question was asked.
    has_history = log.histories or any(case.history for case in cases)
    exact = _holds_whole_log(manifest) and not has_history
    retired_questions = cases_as_traffic(retired, redactor).questions
    known = [*own.questions, *retired_questions, *(then.questions if exact else ())]
    counts = np.concatenate([log.counts, np.ones(len(known))])
    groups = duplicate_groups([*log.questions, *known], counts)
    of_log, of_cases, of_retired, of_then = _split(groups, log.questions, cases, retired)
    population = _thinned(draw.population, of_log, np.concatenate([of_cases, of_then]))
    size = min(log.size, MOST_ASSIGNED)
    now = Traffic(source="", questions=population.questions, counts=population.masses, size=size)

    shared = await shared_topics(then, now, embedder)
    in_then, in_now, in_cases = [await shared.codes(side.questions) for side in (then, now, own)]
    width, tested, overall = len(shared.all_names), snapshot is not None, None
    if population.recipe.clustered:
        sides = GroupedQueries.unstratified(then, in_then), GroupedQueries.unstratified(now, in_now)
        overall = find_shifts(*sides, (1, width), tested=tested)
        if examples := _topic_examples(population.recipe, then, segments, in_then, overall.new):
            examples += _new_topic_examples(examples, now, in_now, shared, overall.new)
            texts, topic_names, _ = zip(*examples, strict=True)
            topics = await topics_from_examples(texts, topic_names, embedder)
            population = dataclasses.replace(population, topics=topics)

    unit_names = await population.strata_of(population.entries.tolist())
    case_names = await _strata_of_cases(cases, own.questions, now.questions, unit_names, embedder)
    earlier_names = [segment or "" for segment in segments] if snapshot else case_names
    names, codes = factorize([*unit_names, *case_names, *earlier_names])
    strata, case_strata, earlier_strata = _split(codes, unit_names, cases)
    population = dataclasses.replace(population, names=names, strata=strata)
    before = GroupedQueries(earlier_strata, in_then, then.counts, then.size)
    units = GroupedQueries(strata, in_now, now.counts, now.size)
    shifts = find_shifts(before, units, (len(names), width), tested=tested)

    vanished = np.zeros(len(cases), bool)
    # Clustered strata were assigned again, which by itself moves the mix within them.
    if snapshot and (overall or shifts).moved:
        space, vectors = await fit_space([*now.questions, *then.questions], embedder)
        past, current = (before, vectors[len(strata) :]), (units, vectors[: len(strata)])
        vanished = vanished_around(await space.vectors(own.questions), past, current)

    same_log, shares = _is_same_log(manifest, draw), None
    if same_log:
        shares = population.masses / population.masses.sum()
    elif exact:
        found = _matching_units(population, of_log, of_then, [()] * len(of_then), earlier_strata)
        shares = np.bincount(found + 1, then.counts, len(strata) + 1)[1:] / then.counts.sum()
    histories = [case.history for case in cases]
    return Alignment(
        population=population,
        summary=draw.traffic,
        snapshot=await _snapshot_in_topics(draw, population.topics, redactor),
        shifts=shifts,
        units=units,
        cases=GroupedQueries(case_strata, in_cases, own.counts, own.size),
        same_log=same_log,
        earlier_shares=shares,
        vanished=vanished,
        unit_of_case=_matching_units(population, of_log, of_cases, histories, case_strata),
        asked=np.bincount(of_log, log.counts, groups.max() + 1)[of_cases].astype(np.float64),
        returning=_returning(population, of_log, retired, of_retired),
    )


def _split(codes: Indices, *parts: Sequence[object]) -> list[Indices]:
    """The codes of each part, and then the rest."""
    return np.split(codes, np.cumsum([len(part) for part in parts]))


def _holds_whole_log(manifest: Manifest) -> bool:
    if manifest.snapshot is None or manifest.traffic is None:
        return False
    held = sum(query.count for query in manifest.snapshot.queries)
    return math.isclose(held, manifest.traffic.queries, rel_tol=1e-4)


def _is_same_log(manifest: Manifest, draw: Draw) -> bool:
    """A large log's snapshot is a sample, but the same seed gives the same one."""

    def outline(traffic: TrafficSummary, snapshot: TrafficSnapshot) -> object:
        queries = ((q.question, q.count, sorted(q.columns.items())) for q in snapshot.queries)
        return traffic.queries, traffic.distinct, traffic.columns, sorted(queries)

    if manifest.snapshot is None or manifest.traffic is None:
        return False
    return outline(manifest.traffic, manifest.snapshot) == outline(draw.traffic, draw.snapshot)


def _thinned(population: Population, of_log: Indices, known: Indices) -> Population:
    """A sample of a large population, with every unit in a `known` duplicate group.

    Each stratum keeps its mass.
    """
    recipe, strata, masses = population.recipe, population.strata, population.masses
    if len(strata) <= MOST_ASSIGNED or recipe.clustered:
        return population
    held = np.isin(of_log[population.entries], known)
    rest = np.flatnonzero(~held)
    due, _ = allocate(population.names, population.stratum_masses, np.bincount(strata), recipe)
    present, codes = np.unique(strata[rest], return_inverse=True)
    wanted = due[present] * max(MOST_ASSIGNED // recipe.size, _LEAST_CANDIDATES)
    drawn, chances = sample_strata(masses[rest], codes, wanted, np.random.default_rng(recipe.seed))
    kept = np.concatenate([np.flatnonzero(held), rest[drawn]])
    return dataclasses.replace(
        population,
        entries=population.entries[kept],
        asked=population.asked[kept],
        masses=np.concatenate([masses[held], masses[rest[drawn]] / chances]),
        strata=strata[kept],
    )


class _TopicExample(NamedTuple):
    question: str
    name: str
    shared_topic: int


def _topic_examples(
    recipe: Recipe,
    then: Traffic,
    segments: Sequence[str | None],
    shared: Indices,
    new: Sequence[int],
) -> list[_TopicExample]:
    """Earlier queries under their topics' names, from which the set's topics are learnt again.

    The few that fall into a `new` shared topic are left out, as they would blur their own.
    """
    examples = []
    for question, segment, code in zip(then.questions, segments, shared.tolist(), strict=True):
        parts = segment.split(JOINER, len(recipe.by) - 1) if segment else []
        if (
            len(parts) == len(recipe.by)
            and (name := parts[recipe.by.index(TOPIC)]) != NO_TOPIC_NAME
        ):
            examples.append(_TopicExample(question, name, code))
    every = Counter(each.name for each in examples)
    inside = Counter(each.name for each in examples if each.shared_topic in new)
    return [e for e in examples if e.shared_topic not in new or 2 * inside[e.name] > every[e.name]]


def _new_topic_examples(
    known: Sequence[_TopicExample], now: Traffic, codes: Indices, shared: Topics, new: Sequence[int]
) -> list[_TopicExample]:
    """Today's queries in `new` shared topics, except where a known topic has merely grown."""
    unnamed = set(new) - {each.shared_topic for each in known}
    examples = map(_TopicExample, now.questions, shared.named(codes), codes.tolist())
    return [
        each for each in examples if each.shared_topic in unnamed and each.name != NO_TOPIC_NAME
    ]


async def _strata_of_cases(
    cases: Sequence[Case],
    own: Sequence[str],
    questions: Sequence[str],
    labels: Sequence[str],
    embedder: Embedder | None,
) -> list[str]:
    """A case without a segment joins the stratum whose queries are most like it."""
    found = [case.segment or NO_TOPIC_NAME for case in cases]
    if bare := [at for at, case in enumerate(cases) if not case.segment]:
        strata = await topics_from_examples(questions, labels, embedder)
        names = strata.named(await strata.assign([own[at] for at in bare]))
        for at, name in zip(bare, names, strict=True):
            found[at] = name
    return found


def _matching_units(
    population: Population,
    of_log: Indices,
    groups: Indices,
    histories: Sequence[tuple[Turn, ...]],
    strata: Indices,
) -> Indices:
    """For each query, the unit with its duplicate group, history and stratum, or -1."""
    # A topic is a guess, so one question in two topics is still one question.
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
    """By unit, the last retired case that asked its question. One with gold is preferred."""

    def has_gold(case: Case) -> bool:
        return bool(case.reference or case.relevant_ids or STALE in case.metadata)

    pairs = sorted(zip(of_retired.tolist(), retired, strict=True), key=lambda p: has_gold(p[1]))
    latest = {(group, case.history): case for group, case in pairs}
    returning = {}
    for unit in np.flatnonzero(np.isin(of_log[population.entries], of_retired)).tolist():
        entry = int(population.entries[unit])
        if case := latest.get((int(of_log[entry]), population.log.history(entry))):
            returning[unit] = case
    return returning


async def _snapshot_in_topics(
    draw: Draw, topics: Topics | None, redactor: Redactor
) -> TrafficSnapshot:
    """The new snapshot, under the set's own names of topics."""
    if topics is draw.population.topics:
        return draw.snapshot
    queries = draw.snapshot.queries
    log = snapshot_as_traffic(draw.snapshot, redactor)
    for name in draw.population.log.columns:  # a rare column may be in none of the sample
        log.columns.setdefault(name, [None] * len(queries))
    named = dataclasses.replace(draw.population, log=log, topics=topics)
    pairs = zip(queries, await named.strata_of(range(len(queries))), strict=True)
    renamed = (replace(query, segment=segment) for query, segment in pairs)
    return sorted_snapshot(draw.snapshot.size, renamed)
