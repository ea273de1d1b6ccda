"""The causes of bad scores, and the rules that lead from symptoms to one cause.

The cause is the earliest stage that explains the failure, so the first rule that applies wins.
Missing evidence explains all that follows, with two exceptions: an answer that has nothing to do
with the question or the chunks, and one that misquotes a chunk. A poor order explains an answer
that leaves the evidence out. It does not explain a refusal or an unconfirmed claim, since the model
had the evidence. Low precision alone is not a fault, and neither are latency and cost.

Gold ids outrank a judge: where they were retrieved, the cause is never missing evidence.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doryang.records.runs import MetricInfo
from doryang.runs.records import Cause
from doryang.runs.symptoms import (
    CITATIONS,
    CORRECTNESS,
    FOUND,
    MATCHING,
    NOISE,
    PURITY,
    RANK,
    RECALL,
    REFUSAL,
    TOOLS,
    Symptoms,
    family,
    is_unexplained,
)
from doryang.stats import Flags

FINE = -1
"""In place of a rule's number, for a case that is not bad."""


class CauseText(NamedTuple):
    title: str
    advice: str


CAUSES: dict[Cause, CauseText] = {
    "app_failed": CauseText(
        "Application failed", "Fix the error, or raise the timeout if it is only slow."
    ),
    "wrong_tool": CauseText(
        "Wrong tool or route",
        "Sharpen the descriptions of the tools and routes, and show the router these questions.",
    ),
    "not_retrieved": CauseText(
        "Evidence not retrieved",
        "Check that the evidence is in the index; then try hybrid search, query rewriting "
        "or other chunk sizes.",
    ),
    "ranked_low": CauseText(
        "Ranked too low", "Add or tune a reranker, and check the order in which results are merged."
    ),
    "drowned_in_noise": CauseText(
        "Drowned in noise", "Pass on fewer chunks: rerank, then cut by score or filter by metadata."
    ),
    "wrongly_refused": CauseText(
        "Wrongly refused", "Loosen the instruction or the threshold that makes it decline."
    ),
    "question_missed": CauseText(
        "Question missed",
        "Check that the question reaches the model intact. Ask for a direct answer first, "
        "or a refusal where the chunks hold none.",
    ),
    "claim_invented": CauseText(
        "Claim not confirmed",
        "Read the claims first, since a judge can miss a paraphrase. If they are wrong, tell the "
        "model to state only what the chunks say and to decline otherwise.",
    ),
    "evidence_unused": CauseText(
        "Retrieved but unused",
        "Read the answers first, since a judge can miss a paraphrase. Then check that the prompt "
        "is not cut short, ask for a complete answer, or try a stronger model.",
    ),
    "wrong_citation": CauseText(
        "Wrong citation",
        "Label each chunk in the prompt, ask for a source after each sentence, "
        "and check how labels map back to ids.",
    ),
    "unclear": CauseText("Unclear", "Add the metric that each case names, or read the cases."),
}


class CauseRule(NamedTuple):
    cause: Cause
    applies: Callable[[Symptoms], Flags]
    finding: str
    shown_by: tuple[str, ...] | None = ()
    """The metrics to show as evidence. `None` stands for those that point at no stage."""

    def metrics_among(self, metrics: Sequence[MetricInfo]) -> list[str]:
        if self.shown_by is None:
            return [metric.name for metric in metrics if is_unexplained(metric)]
        return [m.name for name in self.shown_by for m in metrics if family(m.name) == name]


_GOLD_WITHOUT_TEXT = "The gold ids were retrieved, but the chunks have no text"

CAUSE_RULES = (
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
    CauseRule("unclear", lambda s: s.no_context & s.gold_retrieved, _GOLD_WITHOUT_TEXT),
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
        FOUND,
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
        "Some of the answer is not confirmed by the chunks",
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
        "The evidence was retrieved, but the judge does not find it in the answer",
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
        lambda s: s.gold_lacks_reference & ~s.correct,
        "The gold was retrieved, but the reference is not confirmed by its text",
        RECALL[::-1],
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


def first_rules(symptoms: Symptoms) -> NDArray[np.intp]:
    """For each case, the number of the first rule that applies. A right refusal is `FINE`."""
    numbers = np.select(
        [rule.applies(symptoms) for rule in CAUSE_RULES], range(len(CAUSE_RULES)), FINE
    )
    return np.where(symptoms.rightly_refused & ~symptoms.failed, FINE, numbers)


def other_faults(s: Symptoms) -> dict[Cause, Flags]:
    """The faults that need a fix of their own, whatever the cause is."""
    answered = ~s.refused & ~s.no_context
    return {
        "not_retrieved": s.missing | s.partly_missing,
        "ranked_low": s.ranked_low & ~s.buried,
        "drowned_in_noise": s.buried,
        "question_missed": answered & s.off_topic & ~s.missing,
        "claim_invented": answered & s.unfaithful & ~s.unrelated,
        # No source can be cited for an unconfirmed claim, nor a gold id that was not retrieved.
        "wrong_citation": answered
        & ((s.cites_no_support & ~s.unfaithful) | (s.cites_no_gold & s.retrieved)),
    }


class ChangeRule(NamedTuple):
    cause: Cause
    finding: str
    families: tuple[str, ...]
    """One of these metrics must have fallen."""
    given: Flags | bool = True
    """The cases to which the rule may apply."""


def change_rules(was: Symptoms, now: Symptoms) -> tuple[ChangeRule, ...]:
    """The rules for a case that got worse between two runs, earliest stage first."""
    invented = ("invented_answer_rate", "right_refusal_rate")
    lost = "Less of the evidence is retrieved"
    return (
        ChangeRule("wrong_tool", "The tools or the route fit less well", TOOLS),
        ChangeRule("claim_invented", "A question without an answer now gets one", invented),
        ChangeRule(
            "unclear", _GOLD_WITHOUT_TEXT, ("faithfulness",), now.no_context & now.gold_retrieved
        ),
        ChangeRule(
            "not_retrieved", "Nothing is retrieved any more", ("faithfulness",), now.no_context
        ),
        ChangeRule("not_retrieved", lost, RECALL[:1]),
        ChangeRule("not_retrieved", lost, RECALL[1:], now.partly_missing | ~now.ids_tell),
        ChangeRule("not_retrieved", lost, FOUND, now.missing & ~was.missing),
        ChangeRule(
            "wrongly_refused", "It now declines, and retrieves no less", REFUSAL, now.refused
        ),
        ChangeRule(
            "question_missed", "The answer is further from the question", ("answer_relevancy",)
        ),
        ChangeRule("claim_invented", "The chunks support less of the answer", ("faithfulness",)),
        ChangeRule("drowned_in_noise", "More of the chunks are useless", PURITY[:2]),
        ChangeRule("ranked_low", "The evidence stands further down", RANK),
        ChangeRule("drowned_in_noise", "The answer repeats more that is beside the point", NOISE),
        ChangeRule(
            "evidence_unused",
            "The answer uses less of the evidence",
            ("context_utilization", *CORRECTNESS),
            now.retrieved | now.evidence_ignored,
        ),
        ChangeRule(
            "wrong_citation", "The citations are worse", (*CITATIONS, "answer_evidence_recall")
        ),
        ChangeRule(
            "unclear",
            "The gold is retrieved, but less of the reference is confirmed by its text",
            RECALL[1:],
            now.gold_retrieved,
        ),
    )


def further_causes_text(further: Sequence[Cause]) -> str:
    """A sentence that lists a case's further faults; empty if it has none."""
    return f"Also: {', '.join(CAUSES[each].title.lower() for each in further)}." if further else ""
