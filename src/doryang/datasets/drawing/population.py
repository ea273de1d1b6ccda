"""Traffic as what cases are drawn from: merged queries, each in its stratum."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from doryang.datasets.drawing.segments import segment_names
from doryang.datasets.drawing.strata import Indices, representatives, sample_strata
from doryang.datasets.records import TOPIC, Recipe
from doryang.datasets.topics.topics import NO_TOPIC, UNASSIGNED, Topics, find_topics, usual_count
from doryang.datasets.traffic.duplicates import duplicate_groups
from doryang.datasets.traffic.logs import Log
from doryang.files import plain
from doryang.providers import Embedder
from doryang.records.errors import InputError, did_you_mean
from doryang.stats import Floats

_ASSIGNED = 20_000
"""How many queries are given a topic, as an embedder may charge for each."""


@dataclass(frozen=True, kw_only=True)
class Population:
    """A unit is a group of near-duplicates that share their stratifying columns."""

    log: Log
    recipe: Recipe
    """With `by` and `clustered` settled."""
    topics: Topics | None
    distinct: int
    names: list[str]
    """Of the strata."""
    entries: Indices
    """For each unit, the entry of the log that speaks for it."""
    asked: Floats
    masses: Floats
    """The queries that a unit stands for: above `asked` where only a sample got a topic."""
    strata: Indices

    async def strata_of(self, entries: Sequence[int]) -> list[str]:
        return await _stratum_names(self.log, self.recipe, self.topics, entries)


async def stratify(
    log: Log, recipe: Recipe, embedder: Embedder | None, rng: np.random.Generator
) -> Population:
    recipe = _settled(recipe, log)
    groups = duplicate_groups(log.questions, log.counts)
    if log.histories:
        turns = _codes([log.histories.get(at) for at in range(len(groups))])
        groups = _crossed(groups, turns)
    cells = np.zeros(len(groups), np.intp)
    for column in stratifying_columns(recipe):
        cells = _crossed(cells, _codes(log.columns[column]))
    units = _crossed(groups, cells)
    entries = representatives(units, log.counts, rng)
    asked = masses = np.bincount(units, log.counts).astype(np.float64)
    topics = None
    if recipe.clustered:
        kept, chances = _first_phase(asked, cells[entries], max(_ASSIGNED, 5 * recipe.size), rng)
        entries, asked, masses = entries[kept], asked[kept], asked[kept] / chances
        questions = [log.questions[entry] for entry in entries.tolist()]
        room = max(recipe.size // (cells.max() + 1) // 3, 1)
        count = int(min(usual_count(len(questions)), room))
        topics = await find_topics(questions, masses, embedder, count=count, seed=recipe.seed)
    labels = await _stratum_names(log, recipe, topics, entries.tolist())
    return Population(
        log=log,
        recipe=recipe,
        topics=topics,
        distinct=int(groups.max()) + 1,
        names=list(dict.fromkeys(labels)),
        entries=entries,
        asked=asked,
        masses=masses,
        strata=_codes(labels),
    )


def stratifying_columns(recipe: Recipe) -> list[str]:
    return [name for name in recipe.by if not (recipe.clustered and name == TOPIC)]


def _settled(recipe: Recipe, log: Log) -> Recipe:
    headers = {plain(name): name for name in log.columns}
    refused = {plain(name): why for name, why in log.left_out.items()}
    by, clustered = [], recipe.clustered
    for name in recipe.by or ["segment" if "segment" in log.columns else TOPIC]:
        key = "segment" if name == recipe.columns.get("segment") else plain(name)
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


def _first_phase(
    asked: Floats, cells: Indices, size: int, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """The units that get a topic, with their chances. Each cell keeps its exact mass."""
    if len(asked) <= size:
        return np.arange(len(asked)), np.ones(len(asked))
    roots = np.sqrt(np.bincount(cells, asked))
    return sample_strata(asked, cells, (size * roots / roots.sum()).astype(np.intp) + 1, rng)


async def _stratum_names(
    log: Log, recipe: Recipe, topics: Topics | None, entries: Sequence[int]
) -> list[str]:
    parts: list[Sequence[str | None]] = []
    for name in recipe.by:
        if topics and name == TOPIC:
            found = (await topics.assign([log.questions[entry] for entry in entries])).tolist()
            parts.append([UNASSIGNED if at == NO_TOPIC else topics.names[at] for at in found])
        else:
            values = log.columns[name]
            parts.append([values[entry] for entry in entries])
    return segment_names(parts)


def _codes(values: Sequence[object]) -> Indices:
    codes: dict[object, int] = {}
    return np.fromiter((codes.setdefault(value, len(codes)) for value in values), np.intp)


def _crossed(first: Indices, second: Indices) -> Indices:
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]
