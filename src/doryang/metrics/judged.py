"""Metrics that are arithmetic on a judge's verdicts."""

import math

from msgspec.structs import replace

from doryang.metrics.answerability import if_unanswerable
from doryang.metrics.declaration import JudgedMetric
from doryang.metrics.misquotes import MISQUOTED, is_misquote
from doryang.records import verdicts
from doryang.records.cases import Case
from doryang.records.scores import Score, scored
from doryang.records.verdicts import Grounding, Rating, Usefulness


def share_supported(_: Case, grounding: Grounding) -> Score:
    claims = grounding.claims
    support = math.fsum(claim.support * claim.weight for claim in claims)
    lacking = sum(claim.label != "supported" for claim in claims)
    reason = f"{lacking} of {len(claims)} claims not supported" if lacking else None
    return scored(support / math.fsum(claim.weight for claim in claims), reason)


def faithfulness(case: Case, grounding: Grounding) -> Score:
    score = share_supported(case, grounding)
    misquotes = any(is_misquote(case, claim) for claim in grounding.claims)
    return replace(score, reason=f"{score.reason}{MISQUOTED}") if misquotes else score


def average_precision(_: Case, usefulness: Usefulness) -> Score:
    ranks = [rank for rank, chunk in enumerate(usefulness.chunks, 1) if chunk.useful]
    if not ranks:
        return scored(0.0, "no useful chunk")
    return scored(math.fsum(found / rank for found, rank in enumerate(ranks, 1)) / len(ranks))


def share_useful(_: Case, usefulness: Usefulness) -> Score:
    return scored(sum(chunk.useful for chunk in usefulness.chunks) / len(usefulness.chunks))


def rated(_: Case, rating: Rating) -> Score:
    return scored(rating.value)


JUDGED_METRICS = (
    JudgedMetric(
        name="faithfulness",
        description="Share of the answer's claims that the chunks support",
        needs=("answer", "contexts"),
        aspects=(verdicts.ANSWER_SUPPORT,),
        from_verdicts=faithfulness,
    ),
    JudgedMetric(
        name="answer_relevancy",
        description="How well the answer addresses the question; 0 if it declines",
        needs=("question", "answer"),
        rules_out=if_unanswerable,
        aspects=(verdicts.RELEVANCY,),
        from_verdicts=rated,
    ),
    JudgedMetric(
        name="context_recall",
        description="Share of the reference's claims that the chunks support",
        needs=("contexts", "reference"),
        rules_out=if_unanswerable,
        aspects=(verdicts.REFERENCE_SUPPORT,),
        from_verdicts=share_supported,
    ),
    JudgedMetric(
        name="context_precision",
        description="Average precision of the useful chunks: high when they are ranked first",
        needs=("contexts",),
        rules_out=if_unanswerable,
        aspects=(verdicts.CHUNK_USEFULNESS,),
        from_verdicts=average_precision,
    ),
    JudgedMetric(
        name="context_relevance",
        description="Share of the chunks that are useful",
        needs=("contexts",),
        rules_out=if_unanswerable,
        aspects=(verdicts.CHUNK_USEFULNESS,),
        from_verdicts=share_useful,
    ),
    JudgedMetric(
        name="abstention_rate",
        description="Share of answers that decline to answer",
        needs=("answer",),
        higher_is_better=False,
        rules_out=if_unanswerable,
        aspects=(verdicts.ABSTENTION,),
        from_verdicts=rated,
    ),
)
