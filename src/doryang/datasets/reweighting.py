"""Weights that make groups of cases count as much as those groups do in traffic."""

import heapq
from collections.abc import Sequence

import numpy as np

from doryang.datasets.records import TOPIC, Manifest, TrafficGroup
from doryang.datasets.shifts import GroupedQueries, unfamiliar
from doryang.datasets.strata import JOINER, segment_columns, segment_names
from doryang.datasets.topics import MOST_ASSIGNED, fit_space, shared_topics
from doryang.datasets.traffic import Traffic, cases_as_traffic, snapshot_as_traffic
from doryang.providers import Embedder
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.runs import segments_of
from doryang.stats import Flags, Floats, Indices, factorize, thin_counts
from doryang.text import Redactor

_EXAMPLES = 3
_UNLIKE = " (unlike any case)"


class TrafficWeighting:
    """Cases and traffic in the same groups, from the group's name for each case and each query."""

    def __init__(
        self, of_cases: Sequence[str], weights: Floats, of_traffic: Sequence[str], traffic: Traffic
    ) -> None:
        self.names, codes = factorize([*of_cases, *of_traffic])
        self._of_cases, self._of_traffic = codes[: len(of_cases)], codes[len(of_cases) :]
        self._weights, self._traffic = weights, traffic
        counts = np.bincount(self._of_traffic, traffic.counts, len(self.names))
        self.shares: Floats = counts / counts.sum()

    def weights(self, usable: Flags) -> Floats:
        """Each usable case's share of traffic. They add up to the share that is covered.

        Within a group, cases keep their proportions, which may stand for finer strata.
        """
        groups, size = self._of_cases, len(self.names)
        own = self._weights * usable
        # Cases that stood for no traffic when they were weighted may be all that a group has.
        own = np.where(np.bincount(groups, own, size)[groups] > 0, own, usable)
        totals = np.bincount(groups, own, size)[groups]
        weights: Floats = self.shares[groups] * own / np.where(totals > 0, totals, 1)
        return weights

    def groups(self) -> list[TrafficGroup]:
        """The largest in traffic first."""
        cases = np.bincount(self._of_cases, minlength=len(self.names))
        weights = np.bincount(self._of_cases, self._weights, len(self.names))
        queries: dict[int, list[int]] = {}
        for at in np.flatnonzero(cases[self._of_traffic] == 0).tolist():
            queries.setdefault(int(self._of_traffic[at]), []).append(at)
        return [
            TrafficGroup(
                name=self.names[code],
                cases=int(cases[code]),
                set_share=float(weights[code] / (weights.sum() or 1)),
                traffic_share=float(self.shares[code]),
                examples=self._commonest(queries.get(code, [])),
            )
            for code in np.argsort(-self.shares, kind="stable").tolist()
        ]

    def _commonest(self, entries: Sequence[int]) -> tuple[str, ...]:
        chosen = heapq.nlargest(_EXAMPLES, entries, key=lambda at: self._traffic.counts[at])
        return tuple(dict.fromkeys(self._traffic.questions[at] for at in chosen))


async def find_weighting(
    cases: Sequence[Case],
    traffic: Traffic,
    by: str | None,
    redactor: Redactor,
    embedder: Embedder | None,
    manifest: Manifest,
) -> tuple[TrafficWeighting, str | None]:
    """Group by the column `by`, else by segments that the log has too, else by topics.

    The second result is the column that was used, or `None` for topics.
    """
    own = cases_as_traffic(cases, redactor)
    named = {name.casefold(): name for name in traffic.columns}.get((by or "").casefold())
    if by and by.casefold() not in (TOPIC, "segment") and not named:
        raise InputError(
            f"{traffic.source} has no categorical column '{by}' to reweight by. "
            f"It has: {', '.join(traffic.columns) or 'none'}. `topic` finds topics in the text."
        )
    columns: tuple[str, ...] = (named,) if named else ()
    if not named and (by or "").casefold() != TOPIC:
        columns = segment_columns(cases, traffic, manifest.recipe)
    if columns:
        labels = segments_of(cases, by if named else None)
        asked = segment_names(traffic.columns[name] for name in columns)
        return TrafficWeighting(labels, own.counts, asked, traffic), JOINER.join(columns)
    if not any(own.questions):
        raise InputError(
            f"The cases have no questions to find topics in, and {traffic.source} has no column "
            "with the cases' segments. Add one, or name it with --column segment=HEADER."
        )
    traffic = _thinned(traffic)
    topics = await shared_topics(own, traffic, embedder)
    of_cases, of_traffic = [await topics.codes(side.questions) for side in (own, traffic)]
    labels, asked = topics.named(of_cases), topics.named(of_traffic)
    sides = [(traffic, of_traffic), (own, of_cases)]
    if manifest.snapshot:
        earlier = snapshot_as_traffic(manifest.snapshot, redactor)
        sides.append((earlier, await topics.codes(earlier.questions)))
    with_cases = set(labels)
    for at in await _unlike_the_set(sides, embedder):
        if asked[at] in with_cases:
            asked[at] += _UNLIKE
    return TrafficWeighting(labels, own.counts, asked, traffic), None


async def _unlike_the_set(
    sides: Sequence[tuple[Traffic, Indices]], embedder: Embedder | None
) -> list[int]:
    """Today's queries that are unlike the set, although their topic may have cases.

    `sides` are today's traffic, the cases and any snapshot, each with its queries' topics. A
    snapshot reveals far smaller changes than the cases do. Small new subjects still go partly
    unseen, so the share that is found tends to be too low.
    """
    _, vectors = await fit_space([q for side, _ in sides for q in side.questions], embedder)
    today, *earlier = (GroupedQueries.unstratified(*side) for side in sides)
    start = end = len(today.masses)
    found = np.zeros(start, bool)
    for sample in earlier:
        end += len(sample.masses)  # the cases count too, as some may be newer than the snapshot
        found |= unfamiliar((sample, vectors[start:end]), (today, vectors[:start]))
    return np.flatnonzero(found).tolist()


def _thinned(traffic: Traffic) -> Traffic:
    """A sample of a large log, in which each query keeps its share in expectation."""
    if len(traffic.counts) <= MOST_ASSIGNED:
        return traffic
    counts = thin_counts(traffic.counts, MOST_ASSIGNED, np.random.default_rng(0))
    kept = np.flatnonzero(counts).tolist()
    return Traffic(
        source=traffic.source,
        questions=[traffic.questions[at] for at in kept],
        counts=counts[kept],
        size=min(traffic.size, MOST_ASSIGNED),
    )
