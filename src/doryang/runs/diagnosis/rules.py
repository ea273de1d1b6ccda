"""From symptoms to one cause: the earliest stage that explains the failure.

Missing evidence explains what follows it, except an answer that stems neither from the question
nor from the chunks, or misquotes a chunk that it did have. A poor order explains an answer that
passes the evidence by, but no refusal and no invented claim, since the model had the evidence.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doryang.records.runs import MetricInfo
from doryang.runs.diagnosis.records import Cause
from doryang.runs.diagnosis.symptoms import (
    CITATIONS,
    CORRECTNESS,
    FOUND_BY_ID,
    FOUND_BY_JUDGE,
    MATCHING,
    NOISE,
    PURITY,
    RANK,
    RECALL,
    REFUSAL,
    TOOLS,
    Flags,
    Symptoms,
    family,
    is_unexplained,
)

FINE = -1
"""In place of a rule's number, for a case that is not bad."""


class CauseRule(NamedTuple):
    cause: Cause
    applies: Callable[[Symptoms], Flags]
    finding: str
    shown_by: tuple[str, ...] | None = ()
    """`None` stands for the metrics that point at no stage."""

    def metrics_among(self, metrics: Sequence[MetricInfo]) -> list[str]:
        if self.shown_by is None:
            return [metric.name for metric in metrics if is_unexplained(metric)]
        return [m.name for name in self.shown_by for m in metrics if family(m.name) == name]


RULES = (
    CauseRule("app_failed", lambda s: s.failed, "The application gave no answer"),
    CauseRule(
        "wrong_tool", lambda s: s.wrong_tool, "The expected tool or route was not used", TOOLS
    ),
    CauseRule(
        "claim_invented",
        lambda s: s.answered_unanswerable,
        "The question has no answer, yet one was given",
        ("invented_answer_rate", "right_refusal_rate"),
    ),
    CauseRule(
        "question_missed",
        lambda s: s.should_have_declined,
        "The question has no answer, and the reply quotes the chunks instead of saying so",
        ("right_refusal_rate",),
    ),
    CauseRule("not_retrieved", lambda s: s.no_context, "Nothing was retrieved"),
    CauseRule(
        "question_missed",
        lambda s: s.from_elsewhere,
        "The answer bears neither on the question nor on the chunks",
        ("answer_relevancy", "faithfulness"),
    ),
    CauseRule(
        "claim_invented",
        lambda s: s.misquoted,
        "The answer repeats a chunk's sentence and gets it wrong",
        ("faithfulness",),
    ),
    CauseRule(
        "not_retrieved",
        lambda s: s.missing,
        "The results lack the evidence",
        (*RECALL, *FOUND_BY_ID, *FOUND_BY_JUDGE),
    ),
    CauseRule(
        "not_retrieved",
        lambda s: s.partly_missing & s.incorrect,
        "The results lack part of the evidence, and the answer falls short",
        (*RECALL, *CORRECTNESS),
    ),
    CauseRule(
        "wrongly_refused",
        lambda s: s.refused & s.retrieved,
        "The answer declines although evidence was retrieved",
        (*REFUSAL, *RECALL, *RANK),
    ),
    CauseRule(
        "wrongly_refused",
        lambda s: s.refused & s.known_answerable,
        "The answer declines although the question has an answer",
        REFUSAL,
    ),
    CauseRule(
        "unclear",
        lambda s: s.refused,
        "The answer declines; context_recall or context_relevance would tell if it had to",
        REFUSAL,
    ),
    CauseRule(
        "drowned_in_noise",
        lambda s: s.incorrect & s.repeats_noise,
        "The answer is wrong, and repeats chunks that are beside the point",
        (*NOISE, *CORRECTNESS),
    ),
    CauseRule(
        "question_missed",
        lambda s: s.off_topic,
        "The answer does not address the question",
        ("answer_relevancy",),
    ),
    CauseRule(
        "claim_invented",
        lambda s: s.unfaithful,
        "The answer says what the chunks do not support",
        ("faithfulness",),
    ),
    CauseRule(
        "drowned_in_noise",
        lambda s: s.buried,
        "The evidence stands among many useless chunks",
        (*PURITY[:1], "mrr", *PURITY[1:], "context_precision"),
    ),
    CauseRule(
        "ranked_low", lambda s: s.ranked_low, "The evidence was retrieved, but far down", RANK
    ),
    CauseRule(
        "evidence_unused",
        lambda s: s.evidence_ignored | (s.incorrect & s.retrieved),
        "The evidence was retrieved, but the answer leaves it out",
        ("context_utilization", *CORRECTNESS, *RECALL),
    ),
    CauseRule(
        "drowned_in_noise",
        lambda s: s.mostly_beside_the_point,
        "Most of the answer repeats passages that are beside the point",
        NOISE,
    ),
    CauseRule(
        "wrong_citation",
        lambda s: s.cites_no_support | s.cites_no_gold,
        "The answer does not cite its evidence",
        (*CITATIONS, "answer_evidence_recall"),
    ),
    CauseRule(
        "not_retrieved", lambda s: s.partly_missing, "The results lack part of the evidence", RECALL
    ),
    CauseRule(
        "unclear",
        lambda s: s.incorrect,
        "The answer is wrong; context_recall would tell if it had the evidence",
        CORRECTNESS,
    ),
    CauseRule(
        "unclear",
        lambda s: s.unlike_reference,
        "The answer is worded unlike the reference; answer_correctness would tell if it is wrong",
        MATCHING,
    ),
    CauseRule(
        "unclear",
        lambda s: s.otherwise_low,
        "A score is low that points at no stage; context_recall, faithfulness and "
        "answer_correctness, where absent, would tell more",
        None,
    ),
)


def other_faults(s: Symptoms) -> dict[Cause, Flags]:
    """The faults that need mending in their own right, whichever of them is the cause."""
    answered = ~s.refused & ~s.no_context
    return {
        "not_retrieved": s.missing | s.partly_missing,
        "ranked_low": s.ranked_low & ~s.buried,
        "drowned_in_noise": s.buried,
        "question_missed": answered & s.off_topic & ~s.missing,
        "claim_invented": answered & s.unfaithful & ~s.unrelated,
        # No source can be cited for an invented claim, nor a gold id that was not retrieved.
        "wrong_citation": answered
        & ((s.cites_no_support & ~s.unfaithful) | (s.cites_no_gold & s.retrieved)),
    }


def first_rules(symptoms: Symptoms) -> NDArray[np.intp]:
    """For each case, the number of the first rule that applies."""
    numbers = np.select([rule.applies(symptoms) for rule in RULES], range(len(RULES)), FINE)
    return np.where(symptoms.rightly_refused & ~symptoms.failed, FINE, numbers)
