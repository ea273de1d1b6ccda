"""What a run's scores show about each case, whichever metrics the run has.

NaN stands for a missing score. Every comparison with it is false, so it shows no symptom, and
`>= 0` tests whether a case has a score.
"""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from doryang.records.runs import MetricInfo
from doryang.runs.summaries import shortfall
from doryang.stats import Flags, Floats

# Metrics are named without their cut-off. In each group, the most reliable comes first.
RECALL = ("retrieval_recall", "context_recall")
RANK = ("mrr", "context_precision", "map", "ndcg", "hit")
PURITY = ("retrieval_precision", "context_relevance", "precision")
FOUND_BY_ID = ("mrr", "map", "ndcg", "hit", "recall", "precision", "retrieval_precision")
FOUND_BY_JUDGE = ("context_precision", "context_relevance")
REFUSAL = ("abstention_rate", "wrong_refusal_rate")
CORRECTNESS = ("correctness_recall", "answer_correctness")
MATCHING = ("semantic_similarity", "token_f1", "exact_match")
NOISE = ("noise_sensitivity_irrelevant", "noise_sensitivity")
CITATIONS = ("citation_precision", "citation_recall", "answer_evidence_precision")
TOOLS = ("routing_accuracy", "tool_call_f1", "tool_call_accuracy")
FOUND = (*RECALL, *FOUND_BY_ID, *FOUND_BY_JUDGE)

_POINT_AT_A_STAGE = {
    *(*RECALL, *RANK, *PURITY, *REFUSAL, *CORRECTNESS, *MATCHING, *NOISE, *CITATIONS, *TOOLS),
    *("faithfulness", "answer_relevancy", "context_utilization", "answer_evidence_recall"),
    *("answer_failure_rate", "right_refusal_rate", "invented_answer_rate", "self_knowledge"),
}
_LOW = 0.5
_FAITHFUL = 0.8
"""Higher than for other metrics: one wrong claim in four spoils an answer."""
_UNRELATED = 0.25
_MOSTLY_NOISE = 0.25
_ABOVE_LAST_THIRD = 1.5
"""With one relevant result, reciprocal rank / precision = length / rank. Above this ratio, cutting
the last third of the results would keep the evidence."""


class Symptoms:
    """Each attribute has a flag for every case. The keyword arguments are what no value shows."""

    def __init__(
        self,
        metrics: Sequence[MetricInfo],
        values: Mapping[str, Floats],
        *,
        failed: Flags,
        no_context: Flags,
        unanswerable: Flags,
        misquoted: Flags | bool = False,
        only_says_more: Flags | bool = False,
    ) -> None:
        self.values = values
        self._absent = np.full(len(failed), np.nan)
        self.failed = failed | (self._best("answer_failure_rate") > _LOW)
        self.wrong_tool = (self._best("routing_accuracy") < _LOW) | (self._first(*TOOLS[1:]) < _LOW)
        self._read_answers(unanswerable, only_says_more)
        self.misquoted = self.unfaithful & misquoted
        self._read_evidence(no_context)
        self._read_order()
        own = (shortfall(m, values[m.name]) for m in metrics if is_unexplained(m))
        self.otherwise_low = reduce(np.fmax, own, self._absent) > _LOW

    def _read_answers(self, unanswerable: Flags, only_says_more: Flags | bool) -> None:
        declined_rightly = self._best("right_refusal_rate")
        made_up = self._best("invented_answer_rate")
        self.refused = self._best(*REFUSAL) > _LOW
        self.rightly_refused = (declined_rightly > _LOW) | (self.refused & unanswerable)
        self.answered_unanswerable = self._first_of(made_up, 1 - declined_rightly) > _LOW
        self.should_have_declined = declined_rightly < _LOW
        self.known_answerable = self._best("wrong_refusal_rate") >= 0
        self.off_topic = self._best("answer_relevancy") < _LOW
        faithfulness = self._best("faithfulness")
        self.unfaithful = faithfulness < _FAITHFUL
        self.unrelated = (self._best("answer_relevancy") < _UNRELATED) & (faithfulness < _LOW)
        # Some tools score a refusal 0 on both, so the answer must be known not to be a refusal.
        self.from_elsewhere = self.unrelated & (self._best(*REFUSAL) < _LOW)
        correctness = self._first(*CORRECTNESS)
        # An answer with the whole reference is not wrong for saying more than it.
        self.correct = (correctness >= _LOW) | ((correctness > 0) & only_says_more)
        self.incorrect = (correctness < _LOW) & ~self.correct
        self.unlike_reference = np.isnan(correctness) & (self._first(*MATCHING) < _LOW)
        self.evidence_ignored = self._best("context_utilization") < _LOW
        self.repeats_noise = self._best(NOISE[0]) >= _LOW
        self.mostly_beside_the_point = self._best(*NOISE) > _LOW
        self.cites_no_support = (self._best(CITATIONS[0]) < _LOW) | (
            self._best(CITATIONS[1]) < _LOW
        )
        self.cites_no_gold = (self._best("answer_evidence_recall") == 0) | (
            self._best(CITATIONS[2]) < _LOW
        )
        self._has_reader = self._best("faithfulness", "context_relevance", *CORRECTNESS) >= 0

    def _read_evidence(self, no_context: Flags) -> None:
        recall = self._first(*RECALL)
        found = self._first_of(self._best(*FOUND_BY_ID), self._best(*FOUND_BY_JUDGE))
        self.no_context = no_context
        gold_share = self._first(RECALL[0], "recall")
        self.gold_retrieved = np.where(
            np.isnan(gold_share), self._best(*FOUND_BY_ID) > 0, gold_share == 1
        )
        self.ids_tell = self.gold_retrieved | (self._best(RECALL[0]) >= 0)
        missing = np.where(np.isnan(recall), found == 0, recall < _LOW)
        self.missing = missing & ~self.gold_retrieved
        self.retrieved = self.gold_retrieved | (~missing & (self._first_of(recall, found) > 0))
        lacks_reference = self._best("context_recall") < _LOW
        self.partly_missing = ((recall <= _LOW) | lacks_reference) & ~self.gold_retrieved
        self.gold_lacks_reference = lacks_reference & self.gold_retrieved

    def _read_order(self) -> None:
        rank, purity = self._first(*RANK[:3]), self._first(*PURITY)
        # Third place gives an nDCG of exactly a half.
        low = np.where(np.isnan(rank), self._first(*RANK[3:]) <= _LOW, rank < _LOW)
        self.ranked_low = self.retrieved & low
        # A long list does no harm if no model reads it, as with a pure retriever.
        self.buried = (
            self.ranked_low
            & self._has_reader
            & (purity <= _MOSTLY_NOISE)
            & (rank > _ABOVE_LAST_THIRD * purity)
        )

    def _best(self, *families: str) -> Floats:
        """The highest score among these metrics, at any cut-off."""
        columns = (values for name, values in self.values.items() if family(name) in families)
        return reduce(np.fmax, columns, self._absent)

    def _first(self, *families: str) -> Floats:
        """The score on the first of these metrics that the case has."""
        return self._first_of(*map(self._best, families))

    @staticmethod
    def _first_of(*columns: Floats) -> Floats:
        return reduce(lambda known, other: np.where(np.isnan(known), other, known), columns)


def family(metric: str) -> str:
    """A metric's name without its cut-off."""
    return metric.partition("@")[0]


def is_unexplained(metric: MetricInfo) -> bool:
    """Whether it measures quality without pointing at a stage, as a user's own metric does."""
    return family(metric.name) not in _POINT_AT_A_STAGE and metric.percentile is None
