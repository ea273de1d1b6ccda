"""Metrics of which ids were retrieved or cited, in whatever order."""

from doryang.metrics.declaration import ComputedMetric
from doryang.metrics.hits import Floats, Hits, hit_metric, ratio
from doryang.metrics.ranking import recall


def _precision(hits: Hits) -> Floats:
    """An empty list scores 0. Left out of the mean, it would reward returning nothing."""
    return ratio(hits.total(), hits.returned)


ID_SET_METRICS: tuple[ComputedMetric, ...] = (
    hit_metric("retrieval_precision", "Share of the retrieved ids that are relevant.", _precision),
    hit_metric("retrieval_recall", "Share of the relevant ids that were retrieved.", recall),
    hit_metric(
        "answer_evidence_precision",
        "Share of the ids cited by the answer that are relevant.",
        _precision,
        field="cited_ids",
    ),
    hit_metric(
        "answer_evidence_recall",
        "Share of the relevant ids that the answer cites.",
        recall,
        field="cited_ids",
    ),
)
