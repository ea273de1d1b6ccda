"""Metrics that compare the answer with the reference, claim by claim.

Every claim counts once, and one that is partly right may count in part. The noise metrics also
trace each claim to the chunks.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from doryang.metrics.declaration import NO_CHUNK_NAMED, metric
from doryang.metrics.refusals import if_rightly_declined, if_unanswerable
from doryang.records.cases import Case
from doryang.records.scores import Score, not_applicable, scored
from doryang.records.verdicts import (
    ANSWER_IN_REFERENCE,
    ANSWER_SUPPORT,
    NO_CONTEXT,
    REFERENCE_IN_ANSWER,
    REFERENCE_SUPPORT,
    Claim,
    Grounding,
    Unjudged,
)

ONLY_SAYS_MORE = "answer claims not in the reference"
"""Ends the reason of `answer_correctness` where the answer lacks nothing. Diagnosis reads it."""
_NO_CONTEXT = not_applicable(NO_CONTEXT.reason)
_UNPAIRED = not_applicable("the judge's two readings of the text share no claim")
_TEXTS = ("answer", "reference")
_TEXTS_AND_CHUNKS = (*_TEXTS, "contexts")
_BOTH_WAYS = (ANSWER_IN_REFERENCE, REFERENCE_IN_ANSWER)
_noise_metric = metric(
    reads=_TEXTS_AND_CHUNKS,
    aspects=(ANSWER_IN_REFERENCE, ANSWER_SUPPORT, REFERENCE_SUPPORT),
    without_context=_NO_CONTEXT,
    lower_is_better=True,
    rules_out=if_unanswerable,
)


@metric(reads=_TEXTS, aspects=_BOTH_WAYS, optional=_BOTH_WAYS)
def answer_correctness(
    case: Case, answer: Grounding | Unjudged, reference: Grounding | Unjudged
) -> Score:
    """F1 of the answer's claims against the reference's; 0 if it wrongly declines.

    It is the F1 of `correctness_precision` and `correctness_recall`: 1 and 0.5 give 0.67. It is 0
    where either is. For an unanswerable question it is 0 if no claim of the answer is correct, and
    otherwise `not_applicable`. A few words, such as "Paris", are read with their question. The
    `builtin` judge goes by wording, so a right answer in other words scores too low. `local` judges
    whole sentences, and gives part of a point for one that it partly confirms.
    """
    precision, recall = _precision(answer), _recall(case, reference)
    reason = "; ".join(filter(None, (precision.reason, recall.reason))) or None
    is_wrong = isinstance(answer, Grounding) and not any(map(_is_supported, answer.claims))
    if precision.value == 0 or recall.value == 0 or (is_wrong and recall.value is None):
        return scored(0.0, reason)
    if recall.value is None:
        return recall
    if precision.value is None:
        return precision
    return scored(2 * precision.value * recall.value / (precision.value + recall.value), reason)


@metric(reads=_TEXTS, aspects=ANSWER_IN_REFERENCE, rules_out=if_rightly_declined)
def correctness_precision(_: Case, answer: Grounding) -> Score:
    """Share of the answer's claims that the reference supports.

    A true claim that the reference leaves out counts as wrong. A refusal is `not_applicable`.
    """
    return _precision(answer)


@metric(reads=_TEXTS, aspects=REFERENCE_IN_ANSWER, rules_out=if_unanswerable)
def correctness_recall(case: Case, reference: Grounding) -> Score:
    """Share of the reference's claims that the answer makes.

    A refusal scores 0. An unanswerable question is `not_applicable`.
    """
    return _recall(case, reference)


@_noise_metric
def noise_sensitivity(
    case: Case, correct: Grounding, support: Grounding, reference: Grounding
) -> Score:
    """Share of the answer's claims that are wrong and come from a relevant chunk.

    A claim is wrong if the reference lacks it. A chunk is relevant if it supports a claim of the
    reference. A refusal, an unanswerable question and empty `contexts` are `not_applicable`. It is
    `judge_failed` where the score depends on a chunk that the judge did not name.
    """
    return _noise(case, correct, support, reference, relevant=True)


@_noise_metric
def noise_sensitivity_irrelevant(
    case: Case, correct: Grounding, support: Grounding, reference: Grounding
) -> Score:
    """Share of the answer's claims that are wrong and come from an irrelevant chunk.

    It follows the rules of `noise_sensitivity`. A wrong claim that both kinds of chunk support
    counts there, and not here.
    """
    return _noise(case, correct, support, reference, relevant=False)


@metric(
    reads=_TEXTS_AND_CHUNKS,
    aspects=(REFERENCE_IN_ANSWER, REFERENCE_SUPPORT),
    without_context=_NO_CONTEXT,
    rules_out=if_unanswerable,
)
def context_utilization(case: Case, used: Grounding, support: Grounding) -> Score:
    """Of the reference's claims that the chunks support, the share in the answer.

    A refusal scores 0. It is `not_applicable` where the chunks support no claim of the reference,
    and for an unanswerable question.
    """
    pairs = paired(case.reference or "", used, support)
    if not pairs:
        return _UNPAIRED
    if retrieved := [claim for claim, traced in pairs if _is_supported(traced)]:
        return _share_supported(retrieved, "retrieved reference claims", "answer")
    return not_applicable("the chunks support no claim of the reference")


@metric(
    reads=_TEXTS_AND_CHUNKS,
    aspects=(ANSWER_IN_REFERENCE, ANSWER_SUPPORT),
    optional=ANSWER_SUPPORT,
    without_context=None,
    lower_is_better=True,
    rules_out=if_unanswerable,
)
def self_knowledge(case: Case, correct: Grounding, support: Grounding | Unjudged) -> Score:
    """Share of the answer's claims that are correct though no chunk supports them.

    Where nothing was retrieved, every correct claim counts. A refusal and an unanswerable question
    are `not_applicable`.
    """
    if isinstance(support, Grounding):
        pairs = paired(case.answer or "", correct, support)
        own = [_is_supported(claim) and not _is_supported(traced) for claim, traced in pairs]
    elif support == NO_CONTEXT:
        own = list(map(_is_supported, correct.claims))
    else:
        return not_applicable(support.reason)
    if not own:
        return _UNPAIRED
    reason = f"{sum(own)} of {len(own)} claims correct but in no chunk"
    return scored(sum(own) / len(own), reason if any(own) else None)


def _precision(answer: Grounding | Unjudged) -> Score:
    if isinstance(answer, Unjudged):
        return not_applicable(answer.reason)
    return _share_supported(answer.claims, "answer claims", "reference")


def _recall(case: Case, reference: Grounding | Unjudged) -> Score:
    if reason := if_unanswerable(case):
        return not_applicable(reason)
    if isinstance(reference, Unjudged):
        return not_applicable(reference.reason)
    return _share_supported(reference.claims, "reference claims", "answer")


def _noise(
    case: Case, correct: Grounding, support: Grounding, reference: Grounding, *, relevant: bool
) -> Score:
    pairs = paired(case.answer or "", correct, support)
    if not pairs:
        return _UNPAIRED
    retrieved = list(filter(_is_supported, reference.claims))
    relevant_chunks = {source.chunk for claim in retrieved for source in claim.sources}
    misled = [
        traced for claim, traced in pairs if _is_supported(traced) and not _is_supported(claim)
    ]
    elsewhere = [c for c in misled if relevant_chunks.isdisjoint(s.chunk for s in c.sources)]
    if elsewhere and not all(claim.sources for claim in (*elsewhere, *retrieved)):
        return NO_CHUNK_NAMED
    count = len(misled) - len(elsewhere) if relevant else len(elsewhere)
    kind = "a relevant" if relevant else "an irrelevant"
    reason = f"{count} of {len(pairs)} claims from {kind} chunk but not in the reference"
    return scored(count / len(pairs), reason if count else None)


def _is_supported(claim: Claim) -> bool:
    return claim.label == "supported"


def _share_supported(claims: Sequence[Claim], whose: str, where: str) -> Score:
    lacking = sum(not _is_supported(claim) for claim in claims)
    reason = f"{lacking} of {len(claims)} {whose} not in the {where}" if lacking else None
    credit = fmean(1.0 if _is_supported(claim) else claim.partial for claim in claims)
    return scored(credit, reason)


def paired(text: str, claims: Grounding, others: Grounding) -> list[tuple[Claim, Claim]]:
    """Each claim with its counterpart from another reading of the same text, if it has one.

    A language model words a sentence's claims anew in each call. The counterpart is the claim of
    the same sentence that is closest in wording, and then in position.
    """
    ordered = sorted(others.claims, key=lambda other: other.start)
    starts, ends = [other.start for other in ordered], [other.end for other in ordered]
    seen: Counter[int] = Counter()
    pairs = []
    for claim in claims.claims:
        near = ordered[bisect_right(ends, claim.start) : bisect_left(starts, claim.end)]
        if len(near) > 1:
            own, place = _letter_pairs(text, claim), seen[claim.start]
            wordings = [_letter_pairs(text, other) for other in near]
            fits = [
                (len(own & wording) / len(own | wording), -abs(at - place))
                for at, wording in enumerate(wordings)
            ]
            near = [near[fits.index(max(fits))]]
        pairs += [(claim, other) for other in near]
        seen[claim.start] += 1
    return pairs


def _letter_pairs(text: str, claim: Claim) -> set[str]:
    """Unlike words, these compare in any script, and across inflections."""
    wording = f" {claim.text or text[claim.start : claim.end]} ".casefold()
    return {wording[at : at + 2] for at in range(len(wording) - 1)}
