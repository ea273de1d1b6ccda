"""Notices metrics that do not measure what their names promise. Each gives a note if:

- The retrieved ids are exactly the gold ids, in half of the cases or more.
- No order of the results changes a rank metric, in 90% of the cases or more.
- More result lists are in alphabetical order than chance explains.
- A tenth of the weight never scores, or the number of gold ids caps a metric at 0.9 or less.
- Ids that are never gold often come first or are cited, as ids of an intermediate look-up do.

A rank metric with one of the first three notes still detects breakage, so its rule stays. The notes
go into a committed file, so they hold ids and figures, and none of the cases' text.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from doryang.experiments import ScoreMatrix
from doryang.metrics import RANK_METRIC_FORMS
from doryang.records.cases import Case
from doryang.records.runs import Note

_LEAST_CASES = 3
_NOTABLE_SHARE = 0.1
_NEARLY_ALL = 0.9
_BY_CHANCE = 0.001
_BREAKAGE_ONLY = "Keep {} to detect breakage, not to judge ranking."
_KIND_OF_ID = re.compile(r"[^\W\d_]+(?:[:/_#-]|(?=\d))")
_SORT_KEYS: tuple[Callable[[str], str], ...] = (
    str,
    str.casefold,
    lambda each: re.sub(r"\d+", lambda digits: digits[0].zfill(20), each),
)


class _Result(NamedTuple):
    """A case's distinct ids, spelled as the metrics compare them."""

    case: str
    segment: str | None
    retrieved: tuple[str, ...]
    cited: tuple[str, ...]
    gold: dict[str, float]


def sanity_notes(healthy: ScoreMatrix, answered: Sequence[Case]) -> list[Note]:
    """`answered` is one healthy run, in the order of `healthy.ids`."""
    results = [_result(case) for case in answered if not case.failure]
    judged = [result for result in results if result.gold]
    ranked = [name for name in healthy.rows if re.sub("@.*", "@k", name) in RANK_METRIC_FORMS]
    notes: list[Note] = []
    if ranked:
        notes += _order_is_moot(ranked, [result for result in judged if result.retrieved])
    if ordered := ranked + [name for name in healthy.rows if name == "context_precision"]:
        notes += _alphabetical(ordered, results)
    return [
        *notes,
        *_chunk_order_is_moot(healthy, answered),
        *_never_scoring(healthy),
        *_capped_by_cutoff(ranked, healthy, answered),
        *_lookups(judged),
    ]


def _result(case: Case) -> _Result:
    def distinct(ids: Iterable[str] | None) -> tuple[str, ...]:
        return tuple(dict.fromkeys([normalize("NFC", each) for each in ids or ()]))

    grades = (case.relevant_ids or {}).items()
    gold = {normalize("NFC", each): grade for each, grade in grades if grade > 0}
    return _Result(
        case.id, case.segment, distinct(case.retrieved_ids), distinct(case.cited_ids), gold
    )


def _order_is_moot(metrics: Sequence[str], results: Sequence[_Result]) -> Iterator[Note]:
    exact = [result for result in results if result.gold.keys() == set(result.retrieved)]
    explained: list[str] = []
    if len(exact) >= max(len(results) / 2, _LEAST_CASES):
        # With graded gold, nDCG still tells a good order of the gold ids from a bad one.
        explained = [m for m in metrics if all(_ignores_order(m, result) for result in exact)]
    if explained:
        yield Note(
            f"In {len(exact)} of {len(results)} cases the retrieved ids are exactly the gold ids, "
            f"so any order scores the same. {_BREAKAGE_ONLY.format(', '.join(explained))}",
            tuple(result.case for result in exact),
        )
    alike = defaultdict(list)
    for metric in metrics:
        moot = tuple(result.case for result in results if _ignores_order(metric, result))
        if metric not in explained and len(moot) >= max(_NEARLY_ALL * len(results), _LEAST_CASES):
            alike[moot].append(metric)
    for cases, names in alike.items():
        yield _shuffling_note(", ".join(names), cases, len(results))


def _ignores_order(metric: str, result: _Result) -> bool:
    """Whether every order of the retrieved ids gets the same score."""
    family, _, cutoff = metric.partition("@")
    grades = [result.gold.get(each, 0.0) for each in result.retrieved]
    misses = grades.count(0.0)
    if family == "ndcg":
        return len(set(grades)) == 1
    if misses in (0, len(grades)):
        return True
    if family == "hit":
        return misses < int(cutoff)
    return family in ("recall", "precision") and len(grades) <= int(cutoff)


def _chunk_order_is_moot(healthy: ScoreMatrix, answered: Sequence[Case]) -> Iterator[Note]:
    if "context_precision" not in healthy.rows:
        return
    precision = healthy.values[:, healthy.rows["context_precision"]]
    scored = ~np.isnan(precision).all(axis=0)
    all_or_none = precision == 0
    if "context_relevance" in healthy.rows:
        all_or_none |= healthy.values[:, healthy.rows["context_relevance"]] == 1
    single = np.array([len(case.contexts or ()) < 2 for case in answered], dtype=bool)
    moot = scored & (single | (all_or_none | np.isnan(precision)).all(axis=0))
    if moot.sum() >= max(_NEARLY_ALL * scored.sum(), _LEAST_CASES):
        yield _shuffling_note("context_precision", tuple(healthy.ids[moot]), int(scored.sum()))


def _shuffling_note(names: str, cases: tuple[str, ...], total: int) -> Note:
    return Note(
        f"Shuffling the results cannot change {names} in {len(cases)} of {total} cases. "
        + _BREAKAGE_ONLY.format(names),
        cases,
    )


def _alphabetical(metrics: Sequence[str], results: Sequence[_Result]) -> Iterator[Note]:
    lists = [result for result in results if len(result.retrieved) > 1]
    for key in _SORT_KEYS:
        # A list that several cases share is one coincidence, not several.
        in_order = {ids: list(ids) == sorted(ids, key=key) for ids in {r.retrieved for r in lists}}
        # Short lists, which are often sorted by chance, must not drown out the long ones.
        for shortest in (2, 3, 5):
            if _beyond_chance({ids: yes for ids, yes in in_order.items() if len(ids) >= shortest}):
                cases = tuple(result.case for result in lists if in_order[result.retrieved])
                yield Note(
                    f"{len(cases)} of {len(lists)} result lists are in alphabetical order of "
                    "their ids, too many for chance: a set or a sort has probably replaced the "
                    f"retriever's order. {_BREAKAGE_ONLY.format(', '.join(metrics))}",
                    cases,
                )
                return


def _beyond_chance(in_order: dict[tuple[str, ...], bool]) -> bool:
    count, total = sum(in_order.values()), len(in_order)
    if not count:
        return False
    chance = math.fsum(math.exp(-math.lgamma(len(ids) + 1)) for ids in in_order) / total
    # Among very many lists, even a slight lean of ids towards rank would be significant.
    if count / total - chance < _NOTABLE_SHARE:
        return False
    from scipy.special import bdtrc

    return bool(bdtrc(count - 1, total, chance) < _BY_CHANCE)


def _never_scoring(healthy: ScoreMatrix) -> Iterator[Note]:
    alike = defaultdict(list)
    for row, info in enumerate(healthy.metrics):
        values, (low, high) = healthy.values[:, row], info.bounds
        weights = healthy.weights * ~np.isnan(values).all(axis=0)
        never = (weights > 0) & ~(values > low).any(axis=0)
        share = weights[never].sum() / (weights.sum() or 1)
        if info.higher_is_better and share >= _NOTABLE_SHARE:
            cap = f"{high - share * (high - low):.2f}"
            alike[tuple(healthy.ids[never]), int((weights > 0).sum()), cap].append(info.name)
    runs = "the one healthy run" if healthy.runs == 1 else f"any of {healthy.runs} healthy runs"
    for (cases, total, cap), names in alike.items():
        yield Note(
            f"{len(cases)} of {total} cases did not score on {', '.join(names)} in {runs}, which "
            f"caps the mean at {cap}. They cannot get worse: check their gold data, or limit the "
            "rule to other segments.",
            cases,
        )


def _capped_by_cutoff(
    metrics: Sequence[str], healthy: ScoreMatrix, answered: Sequence[Case]
) -> Iterator[Note]:
    """Precision cannot reach 1 with fewer gold ids than the cut-off, nor recall with more."""
    gold = np.array([sum(g > 0 for g in (case.relevant_ids or {}).values()) for case in answered])
    counted = (gold > 0) & (healthy.weights > 0)
    for metric in metrics:
        family, _, cutoff = metric.partition("@")
        if not cutoff or family not in ("precision", "recall", "map") or not counted.any():
            continue
        needed, side = (int(cutoff), "fewer") if family == "precision" else (gold[counted], "more")
        best = np.minimum(gold[counted], int(cutoff)) / needed
        cap = np.average(best, weights=healthy.weights[counted])
        if cap <= 1 - _NOTABLE_SHARE:
            cases = tuple(healthy.ids[counted][best < 1])
            yield Note(
                f"{len(cases)} of {len(best)} cases have {side} than {cutoff} gold ids, which caps "
                f"{metric} at {cap:.2f} even for a perfect retriever.",
                cases,
            )


def _lookups(results: Sequence[_Result]) -> Iterator[Note]:
    gold = {each for result in results for each in result.gold}
    # An id that is gold for another question is a document, however often it is wrong.
    first = [(r, r.retrieved[0]) for r in results if r.retrieved and r.retrieved[0] not in gold]
    cited = [(r, each) for r in results for each in r.cited if each not in gold]
    gold_kinds = set(map(_kind, gold))
    sizes = Counter(result.segment for result in results)
    # Look-ups that find another id each time show as a segment whose gold always comes second.
    ahead = [(r, each) for r, each in first if not r.gold.keys().isdisjoint(r.retrieved[1:2])]
    counts = Counter(result.segment for result, _ in ahead)
    always = {s for s, count in counts.items() if count >= max(_NEARLY_ALL * sizes[s], 5)}
    habitual = [(result, each) for result, each in ahead if result.segment in always]
    for found, place in (
        (_recurring(first, gold_kinds, sizes) + habitual, "take first place"),
        (_recurring(cited, gold_kinds, sizes), "are cited"),
    ):
        if found:
            cases = tuple(dict.fromkeys(result.case for result, _ in found))
            commonest = Counter(each for _, each in found).most_common(3)
            yield Note(
                f"Ids that are gold for no case ({', '.join(each for each, _ in commonest)}) "
                f"{place} in {len(cases)} of {len(results)} cases. If they come from an "
                "intermediate look-up, return them as lookup_ids, which no metric counts.",
                cases,
            )


def _recurring(
    strays: Sequence[tuple[_Result, str]], gold_kinds: set[str], sizes: Counter[str | None]
) -> list[tuple[_Result, str]]:
    """The strays whose id, or prefix, occurs in a tenth of the cases or in half of a segment."""
    groups = defaultdict(list)
    for result, each in strays:
        kind = _kind(each)
        groups[kind if kind and kind not in gold_kinds else each].append((result, each))
    found, total = [], sizes.total()
    for group in groups.values():
        counts = Counter({result.case: result.segment for result, _ in group}.values())
        if counts.total() >= max(_NOTABLE_SHARE * total, _LEAST_CASES) or any(
            count >= max(sizes[segment] / 2, _LEAST_CASES) for segment, count in counts.items()
        ):
            found += group
    return found


def _kind(document_id: str) -> str:
    """`author:` for `author:17`, `A` for `A17`."""
    prefix = _KIND_OF_ID.match(document_id)
    return prefix[0] if prefix else ""
