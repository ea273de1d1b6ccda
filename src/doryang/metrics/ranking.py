"""Metrics of retrieved or cited ids against gold, defined as trec_eval defines them.

Each is one formula on `Hits`, a whole batch of queries, so that it serves a few cases and a TREC
file of millions of lines alike.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from doryang.metrics.declaration import ComputedMetric, split_docstring
from doryang.metrics.refusals import if_unanswerable, is_known_miss
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.scores import Score, not_applicable, scored
from doryang.stats import Floats

Integers = NDArray[np.int64]

_EDGE_RULES = (
    "An id is relevant if its grade in `relevant_ids` is above 0. A repeated id counts once, and "
    "later ids move up. An empty result scores 0. A case without labelled ids is `not_applicable`. "
    "One whose labelled ids are all irrelevant scores 0, unless its question is unanswerable."
)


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


Formula = Callable[..., Floats]


@dataclass(frozen=True, kw_only=True)
class HitMetric(ComputedMetric):
    """A metric with a formula that gives a value for each query of a batch."""

    formula: Callable[[Hits], Floats]


def id_metric(field: str) -> Callable[[Formula], HitMetric]:
    """Like `@metric`, for a formula that compares the ids in a case's `field` with its gold."""
    return lambda formula: _hit_metric(formula.__name__, formula, field)


def _hit_metric(
    name: str, function: Formula, field: str, results: str = "", **fixed: object
) -> HitMetric:
    description, definition = split_docstring(function)
    formula = partial(function, **fixed)
    return HitMetric(
        name=name,
        description=f"{description.format(results=results)}.",
        definition=f"{definition} {_EDGE_RULES}",
        reads=(field, "relevant_ids"),
        function=function,
        formula=formula,
        compute=partial(_score_cases, formula, field),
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


@id_metric("retrieved_ids")
def retrieval_precision(hits: Hits) -> Floats:
    """Share of the retrieved ids that are relevant.

    The order does not matter. trec_eval calls it `set_P`.
    """
    return _ratio(hits.total(), hits.returned)


@id_metric("retrieved_ids")
def retrieval_recall(hits: Hits) -> Floats:
    """Share of the relevant ids that were retrieved.

    The order does not matter. trec_eval calls it `set_recall`.
    """
    return _ratio(hits.total(), hits.relevant)


@id_metric("cited_ids")
def answer_evidence_precision(hits: Hits) -> Floats:
    """Share of the ids cited by the answer that are relevant.

    It compares `cited_ids` with gold, and does not read the answer's text.
    """
    return _ratio(hits.total(), hits.returned)


@id_metric("cited_ids")
def answer_evidence_recall(hits: Hits) -> Floats:
    """Share of the relevant ids that the answer cites.

    It compares `cited_ids` with gold, and does not read the answer's text.
    """
    return _ratio(hits.total(), hits.relevant)


class _Family(NamedTuple):
    formula: Formula
    needs_cutoff: bool


_FAMILIES: dict[str, _Family] = {}
_FAMILY_OF_SPELLING: dict[str, str] = {}


def _with_cutoff(
    name: str, *spellings: str, required: bool = False
) -> Callable[[Formula], Formula]:
    """Declare the metrics `name@k`. The `spellings` are those of other tools."""

    def declare(formula: Formula) -> Formula:
        _FAMILIES[name] = _Family(formula, required)
        _FAMILY_OF_SPELLING.update(dict.fromkeys((name, *spellings), name))
        return formula

    return declare


@_with_cutoff("hit", "hits", "hit_rate", "hitrate", "success", required=True)
def _hit(hits: Hits, cutoff: int) -> Floats:
    """Whether any relevant id is in {results}.

    trec_eval calls it `success_k`.
    """
    return np.minimum(hits.total(cutoff=cutoff), 1.0)


@_with_cutoff("recall", "r", required=True)
def _recall(hits: Hits, cutoff: int) -> Floats:
    """Share of the relevant ids that are in {results}.

    With more than k relevant ids, it cannot reach 1. trec_eval calls it `recall_k`.
    """
    return _ratio(hits.total(cutoff=cutoff), hits.relevant)


@_with_cutoff("precision", "p", required=True)
def _precision(hits: Hits, cutoff: int) -> Floats:
    """Share of {results} that is relevant.

    It divides by k, even if fewer ids came back. trec_eval calls it `P_k`.
    """
    return hits.total(cutoff=cutoff) / cutoff


@_with_cutoff("mrr", "rr", "recip_rank", "reciprocal_rank")
def _reciprocal_rank(hits: Hits, cutoff: int | None) -> Floats:
    """1 / the rank of the first relevant id in {results}.

    It is 0 if there is none. trec_eval calls it `recip_rank`.
    """
    return hits.total((hits.ordinal == 1) / hits.rank, cutoff)


@_with_cutoff("map", "ap", "map_cut", "average_precision")
def _average_precision(hits: Hits, cutoff: int | None) -> Floats:
    """Precision at each relevant id in {results}, averaged over all relevant ids.

    With more relevant ids than a cut-off, it cannot reach 1. trec_eval calls `map@k` `map_cut_k`.
    """
    return _ratio(hits.total(hits.ordinal / hits.rank, cutoff), hits.relevant)


@_with_cutoff("ndcg", "ndcg_cut")
def _ndcg(hits: Hits, cutoff: int | None) -> Floats:
    """Graded gain of {results}, discounted by rank, as a share of the best possible.

    Each id adds grade / log2(rank + 1): the gain is the grade itself, not 2^grade - 1. trec_eval
    calls `ndcg@k` `ndcg_cut_k`.
    """
    found, best = (
        ranking.total(ranking.grade / np.log2(ranking.rank + 1), cutoff)
        for ranking in (hits, hits.ideal)
    )
    # Grades that differ only in their last digits can round the ratio above 1.
    return np.minimum(_ratio(found, best), 1.0)


RANK_METRIC_FORMS = tuple(
    form
    for name, family in _FAMILIES.items()
    for form in ((f"{name}@k",) if family.needs_cutoff else (name, f"{name}@k"))
)
_NAME = re.compile(rf"({'|'.join(_FAMILY_OF_SPELLING)})(?:(?:\s*@\s*|_at_|[_.](?=\d))(.*))?")
_CUTOFF = re.compile(r"0*[1-9][0-9]{0,8}")


def rank_metric(name: str) -> ComputedMetric | None:
    """The rank metric that `name` spells, or `None` if it names something else."""
    match = _NAME.fullmatch(name.strip().lower())
    if match is None:
        return None
    spelling, digits = match.groups()
    canonical = _FAMILY_OF_SPELLING[spelling]
    family = _FAMILIES[canonical]
    if digits is None:
        if family.needs_cutoff or spelling.endswith("_cut"):
            raise InputError(f"The metric '{name}' needs a cut-off, such as {canonical}@10.")
        cutoff, results = None, "the results"
    elif _CUTOFF.fullmatch(digits):
        cutoff = int(digits.lstrip("0"))
        canonical, results = f"{canonical}@{cutoff}", f"the top {cutoff}"
    else:
        raise InputError(
            f"The cut-off in '{name}' must be a whole number from 1 to 999999999, "
            f"such as {canonical}@10."
        )
    return _hit_metric(canonical, family.formula, "retrieved_ids", results, cutoff=cutoff)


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


def _ratio(part: Floats, whole: Floats | Integers) -> Floats:
    """`part / whole`, and 0 where `whole` is 0, so that an empty result never looks good."""
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)


def _number_within(groups: Integers) -> Integers:
    """Count from 1 within each group of a sorted array."""
    sizes = np.bincount(groups)
    return np.arange(1, len(groups) + 1) - (np.cumsum(sizes) - sizes)[groups]
