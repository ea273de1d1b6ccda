"""Metrics of the order in which ids were retrieved, defined as trec_eval defines them."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from doryang.metrics.declaration import ComputedMetric
from doryang.metrics.hits import Floats, Hits, hit_metric, ratio
from doryang.records.errors import InputError


def _hit(hits: Hits, cutoff: int) -> Floats:
    return np.minimum(hits.total(cutoff=cutoff), 1.0)


def recall(hits: Hits, cutoff: int | None = None) -> Floats:
    return ratio(hits.total(cutoff=cutoff), hits.relevant)


def _precision(hits: Hits, cutoff: int) -> Floats:
    return hits.total(cutoff=cutoff) / cutoff


def _reciprocal_rank(hits: Hits, cutoff: int | None) -> Floats:
    return hits.total((hits.ordinal == 1) / hits.rank, cutoff)


def _average_precision(hits: Hits, cutoff: int | None) -> Floats:
    return ratio(hits.total(hits.ordinal / hits.rank, cutoff), hits.relevant)


def _ndcg(hits: Hits, cutoff: int | None) -> Floats:
    found, best = (
        ranking.total(ranking.grade / np.log2(ranking.rank + 1), cutoff)
        for ranking in (hits, hits.ideal)
    )
    # Grades that differ only in their last digits can round the ratio above 1.
    return np.minimum(ratio(found, best), 1.0)


class _Family(NamedTuple):
    formula: Callable[..., Floats]
    description: str
    spellings: tuple[str, ...]
    """What trec_eval, ir_measures, ranx and BEIR call it."""
    needs_cutoff: bool = False


_FAMILIES = {
    "hit": _Family(
        _hit,
        "Whether any relevant id is in {results}.",
        ("hits", "hit_rate", "hitrate", "success"),
        needs_cutoff=True,
    ),
    "recall": _Family(
        recall, "Share of the relevant ids that are in {results}.", ("r",), needs_cutoff=True
    ),
    "precision": _Family(
        _precision, "Share of {results} that is relevant.", ("p",), needs_cutoff=True
    ),
    "mrr": _Family(
        _reciprocal_rank,
        "1 / the rank of the first relevant id in {results}.",
        ("rr", "recip_rank", "reciprocal_rank"),
    ),
    "map": _Family(
        _average_precision,
        "Precision at each relevant id in {results}, averaged over all relevant ids.",
        ("ap", "map_cut", "average_precision"),
    ),
    "ndcg": _Family(
        _ndcg,
        "Graded gain of {results}, discounted by rank, as a share of the best possible.",
        ("ndcg_cut",),
    ),
}

RANK_METRIC_FORMS = tuple(
    form
    for name, family in _FAMILIES.items()
    for form in ((f"{name}@k",) if family.needs_cutoff else (name, f"{name}@k"))
)

_CANONICAL = {
    spelling: name for name, family in _FAMILIES.items() for spelling in (name, *family.spellings)
}
_NAME = re.compile(rf"({'|'.join(_CANONICAL)})(?:(?:\s*@\s*|_at_|[_.](?=\d))(.*))?")
_CUTOFF = re.compile(r"0*[1-9][0-9]{0,8}")


def rank_metric(name: str) -> ComputedMetric | None:
    """The rank metric that `name` spells, or `None` if it names something else."""
    match = _NAME.fullmatch(name.strip().lower())
    if match is None:
        return None
    spelling, digits = match.groups()
    canonical = _CANONICAL[spelling]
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
    description = family.description.format(results=results)
    return hit_metric(canonical, description, partial(family.formula, cutoff=cutoff))
