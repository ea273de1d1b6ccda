"""The usual RAG metrics: is the answer grounded and relevant, and were the right chunks found?"""

import math
from collections import Counter

from msgspec.structs import replace

import doryang.text
from doryang.metrics.declaration import metric
from doryang.metrics.refusals import if_unanswerable
from doryang.records.cases import Case
from doryang.records.scores import Score, scored
from doryang.records.verdicts import (
    ABSTENTION,
    ANSWER_SUPPORT,
    CHUNK_USEFULNESS,
    REFERENCE_SUPPORT,
    RELEVANCY,
    Claim,
    Grounding,
    Rating,
    Usefulness,
)

MISQUOTED = "; a chunk is misquoted"
"""Ends the reason of a faithfulness score, where diagnosis reads it."""
_NEARLY_THE_SAME = 0.8
"""The F1 of shared words above which a claim repeats a chunk's sentence."""


@metric(reads=("answer", "contexts"), aspects=ANSWER_SUPPORT)
def faithfulness(case: Case, grounding: Grounding) -> Score:
    """Share of the answer's claims that the chunks support.

    A language model supports a claim or not, and every claim counts once. The `builtin` and `local`
    judges may give partial support, and weigh claims by their content. With `local`, the worst
    claim decides a quarter of the score. An answer that declines or makes no claim is
    `not_applicable`. Any other answer scores 0 if `contexts` came back empty.
    """
    score = _share_supported(grounding)
    misquotes = any(is_misquote(case, claim) for claim in grounding.claims)
    return replace(score, reason=f"{score.reason}{MISQUOTED}") if misquotes else score


@metric(reads=("question", "answer"), aspects=RELEVANCY, rules_out=if_unanswerable)
def answer_relevancy(_: Case, rating: Rating) -> float:
    """How well the answer addresses the question; 0 if it declines.

    A language model writes three questions that the answer would answer, and the score is their
    mean cosine with the real question. That needs an `[embedder]`, and the values depend on it, so
    set floors from your own runs. An unanswerable question is `not_applicable`.
    """
    return rating.value


@metric(reads=("contexts", "reference"), aspects=REFERENCE_SUPPORT, rules_out=if_unanswerable)
def context_recall(_: Case, grounding: Grounding) -> Score:
    """Share of the reference's claims that the chunks support.

    It does not depend on the answer. With `builtin` and `local`, a reference that stands word for
    word in a chunk scores 1, unless it is negated there, or is a bare number in a chunk on another
    subject. Empty `contexts` score 0. An unanswerable question is `not_applicable`.
    """
    return _share_supported(grounding)


@metric(reads="contexts", aspects=CHUNK_USEFULNESS, rules_out=if_unanswerable)
def context_precision(_: Case, usefulness: Usefulness) -> Score:
    """Average precision of the useful chunks: high when they are ranked first.

    One useful chunk of four gives 1 when it is first, and 0.25 when it is last. No useful chunk, or
    empty `contexts`, gives 0. A chunk is useful if it holds a fact of the reference, or one that
    leads to it. Without a reference, a language model judges against the question; `builtin` and
    `local` need one. An unanswerable question is `not_applicable`.
    """
    ranks = [rank for rank, chunk in enumerate(usefulness.chunks, 1) if chunk.useful]
    if not ranks:
        return scored(0.0, "no useful chunk")
    return scored(math.fsum(found / rank for found, rank in enumerate(ranks, 1)) / len(ranks))


@metric(reads="contexts", aspects=CHUNK_USEFULNESS, rules_out=if_unanswerable)
def context_relevance(_: Case, usefulness: Usefulness) -> float:
    """Share of the chunks that are useful.

    It uses the verdicts and the edge rules of `context_precision`, but ignores the order.
    """
    return sum(chunk.useful for chunk in usefulness.chunks) / len(usefulness.chunks)


@metric(reads="answer", aspects=ABSTENTION, lower_is_better=True, rules_out=if_unanswerable)
def abstention_rate(_: Case, declining: Rating) -> float:
    """Share of answers that decline to answer.

    A case scores 1 if its answer declines, else 0. A stock non-answer, such as "N/A" or "Empty
    Response", declines. So does "None", unless the reference also says that there is none. An
    unanswerable question is `not_applicable`: `right_refusal_rate` watches those.
    """
    return declining.value


def _share_supported(grounding: Grounding) -> Score:
    claims = grounding.claims
    support = math.fsum(claim.support * claim.weight for claim in claims)
    lacking = sum(claim.label != "supported" for claim in claims)
    reason = f"{lacking} of {len(claims)} claims not confirmed" if lacking else None
    return scored(support / math.fsum(claim.weight for claim in claims), reason)


def is_misquote(case: Case, claim: Claim) -> bool:
    """Whether the claim repeats a chunk's sentence, but changes something such as a number.

    The label `contradicted` is not enough: judges also give it for chunks about other things.
    """
    if claim.label != "contradicted":
        return False
    said = Counter(doryang.text.tokens_of((case.answer or "")[claim.start : claim.end]))
    written = Counter(doryang.text.tokens_of(source_text(case, claim)))
    return 2 * (said & written).total() > _NEARLY_THE_SAME * (said + written).total()


def source_text(case: Case, claim: Claim) -> str:
    """The passage closest to the claim; empty where the judge names none."""
    chunks = case.contexts or ()
    named = (each for each in claim.sources if each.chunk < len(chunks))
    return next((chunks[each.chunk].text[each.start : each.end] for each in named), "")
