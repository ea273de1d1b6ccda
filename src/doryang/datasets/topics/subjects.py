"""Topics found in a set and in traffic together, so that what only one side asks stands apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from doryang.datasets.topics.topics import UNASSIGNED, Topics, damped, find_topics
from doryang.datasets.traffic.traffic import Traffic
from doryang.providers import Embedder
from doryang.records.cases import Case, stated_or_usual_weights
from doryang.stats import Floats, Indices, effective_count, thin_counts
from doryang.text import Redactor

MOST_QUERIES = 20_000
"""How many of a log's queries get a topic, as an embedder may charge for each."""
_FEWEST, _MOST = 6, 40
_QUERIES_EACH = 8
_MOST_BOOST = 10
"""A case that pulled harder than this many queries would get a topic to itself."""


@dataclass(frozen=True)
class Subjects:
    _topics: Topics

    @property
    def names(self) -> list[str]:
        return [*self._topics.names, UNASSIGNED]

    async def of(self, questions: Sequence[str]) -> Indices:
        """Each question's place in `names`."""
        return await self._topics.assign(questions) % len(self.names)


async def shared_subjects(earlier: Traffic, later: Traffic, embedder: Embedder | None) -> Subjects:
    """No more of them than the smaller side can fill."""
    count = int(np.clip(min(earlier.size, later.size) / _QUERIES_EACH, _FEWEST, _MOST))
    own, other = (
        damped(side.counts + side.counts.mean() / 100 + 1e-12) for side in (earlier, later)
    )
    pull = min(other.sum(), _MOST_BOOST * other.mean() * len(own))
    counts = np.concatenate([own * pull / own.sum(), other]) ** 2
    questions = [*earlier.questions, *later.questions]
    return Subjects(await find_topics(questions, counts, embedder, count=count))


def case_weights(cases: Sequence[Case]) -> Floats:
    return np.array(stated_or_usual_weights(cases))


def traffic_of(cases: Sequence[Case], redactor: Redactor) -> Traffic:
    """Redacted like a log, as hand-written cases may not be."""
    weights = case_weights(cases)
    questions = list(redactor.redact_all([case.question or "" for case in cases]))
    return Traffic(source="", questions=questions, counts=weights, size=effective_count(weights))


def thinned_traffic(traffic: Traffic) -> Traffic:
    """A sample of a large log, whose counts are the log's in expectation, up to a factor."""
    if len(traffic.counts) <= MOST_QUERIES:
        return traffic
    counts = thin_counts(traffic.counts, MOST_QUERIES, np.random.default_rng(0))
    kept = np.flatnonzero(counts).tolist()
    return replace(
        traffic,
        questions=[traffic.questions[at] for at in kept],
        counts=counts[kept],
        size=min(traffic.size, MOST_QUERIES),
        columns={name: [own[at] for at in kept] for name, own in traffic.columns.items()},
    )
