"""Where the relevant ids stand in each result: all that a metric of ids needs to know."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from doryang.metrics.answerability import if_unanswerable, is_known_miss
from doryang.metrics.declaration import ComputedMetric
from doryang.records.cases import Case
from doryang.records.scores import Score, not_applicable, scored

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Hits:
    """The relevant ids found for a batch of queries, ordered by query and then by rank."""

    query: Integers
    """Each hit's query, as an index into the batch."""
    rank: Integers
    """From 1, among the distinct ids of the result."""
    grade: Floats
    returned: Integers
    """For each query, how many distinct ids its result holds."""
    gold: Sequence[dict[str, float]]
    """For each query, its judged ids."""

    @cached_property
    def ideal(self) -> "Hits":
        """The hits of a perfect result: every relevant id, best grade first."""
        best_first = (sorted(gold.values(), reverse=True) for gold in self.gold)
        grades = np.fromiter(chain.from_iterable(best_first), dtype=np.float64)
        judged = np.fromiter(map(len, self.gold), dtype=np.int64)
        query, grades = np.repeat(np.arange(len(judged)), judged)[grades > 0], grades[grades > 0]
        counts = np.bincount(query, minlength=len(judged))
        return Hits(query, _number_within(query), grades, counts, self.gold)

    @property
    def relevant(self) -> Integers:
        """For each query, how many ids are relevant."""
        return self.ideal.returned

    @property
    def ordinal(self) -> Integers:
        """1 for a query's first hit, 2 for its second, and so on."""
        return _number_within(self.query)

    def total(self, values: Floats | float = 1.0, cutoff: int | None = None) -> Floats:
        """For each query, the sum of `values` over its hits down to rank `cutoff`."""
        counted = self.rank <= (np.inf if cutoff is None else cutoff)
        sums = np.bincount(self.query, weights=counted * values, minlength=len(self.gold))
        return sums.astype(np.float64)


Formula = Callable[[Hits], Floats]


@dataclass(frozen=True, kw_only=True)
class HitMetric(ComputedMetric):
    """A metric whose one formula serves lists of cases and TREC files alike."""

    formula: Formula


def hit_metric(
    name: str, description: str, formula: Formula, field: str = "retrieved_ids"
) -> HitMetric:
    """Declare a metric that compares the ids in a case's `field` with its gold."""
    return HitMetric(
        name=name,
        description=description,
        needs=(field, "relevant_ids"),
        formula=formula,
        compute=partial(_score_cases, formula, field),
    )


def ratio(part: Floats, whole: Floats | Integers) -> Floats:
    """`part / whole`, and 0 where `whole` is 0, so that an empty result never looks good."""
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)


def _find_hits(results: Iterable[Iterable[str]], gold: Sequence[dict[str, float]]) -> Hits:
    """The hits in lists of ids. A repeated id is dropped, and the ids after it move up."""
    # An id that is a file's name comes decomposed from macOS, and composed from a keyboard.
    gold = [{normalize("NFC", key): grade for key, grade in judged.items()} for judged in gold]
    queries, ranks, grades, returned = [], [], [], []
    for query, (result, judged) in enumerate(zip(results, gold, strict=True)):
        distinct = dict.fromkeys([normalize("NFC", document) for document in result])
        returned.append(len(distinct))
        for rank, document in enumerate(distinct, start=1):
            if document in judged and judged[document] > 0:
                queries.append(query)
                ranks.append(rank)
                grades.append(judged[document])
    return Hits(
        query=np.array(queries, dtype=np.int64),
        rank=np.array(ranks, dtype=np.int64),
        grade=np.array(grades, dtype=np.float64),
        returned=np.array(returned, dtype=np.int64),
        gold=gold,
    )


def _score_cases(formula: Formula, field: str, cases: Sequence[Case]) -> list[Score]:
    hits = _find_hits(
        (getattr(case, field) for case in cases), [case.relevant_ids or {} for case in cases]
    )
    nothing_returned = f"{field} is empty"
    return [
        scored(value, None if returned else nothing_returned) if relevant else _without_gold(case)
        for case, value, relevant, returned in zip(
            cases,
            formula(hits).tolist(),
            hits.relevant.tolist(),
            hits.returned.tolist(),
            strict=True,
        )
    ]


def _without_gold(case: Case) -> Score:
    if is_known_miss(case):
        return scored(0.0, "every labelled chunk is irrelevant, so the right one was missed")
    return not_applicable(if_unanswerable(case) or "no id in relevant_ids is relevant")


def _number_within(groups: Integers) -> Integers:
    """Count from 1 within each group of a sorted array."""
    sizes = np.bincount(groups)
    return np.arange(1, len(groups) + 1) - (np.cumsum(sizes) - sizes)[groups]
