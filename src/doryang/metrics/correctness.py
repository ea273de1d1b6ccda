"""Metrics that hold the answer to the reference, and trace its claims to the chunks."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import partial

from doryang.metrics.answerability import if_rightly_declined, if_unanswerable
from doryang.metrics.declaration import NO_CHUNK_NAMED, JudgedMetric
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

_NO_CONTEXT = not_applicable(NO_CONTEXT.reason)
_UNPAIRED = not_applicable("the judge's two readings of the text share no claim")


def _holds(claim: Claim) -> bool:
    return claim.label == "supported"


def _share_held(claims: Sequence[Claim], whose: str, where: str) -> Score:
    lacking = sum(not _holds(claim) for claim in claims)
    reason = f"{lacking} of {len(claims)} {whose} not in the {where}" if lacking else None
    return scored((len(claims) - lacking) / len(claims), reason)


def precision(_: Case, answer: Grounding | Unjudged) -> Score:
    if isinstance(answer, Unjudged):
        return not_applicable(answer.reason)
    return _share_held(answer.claims, "answer claims", "reference")


def recall(case: Case, reference: Grounding | Unjudged) -> Score:
    if reason := if_unanswerable(case):
        return not_applicable(reason)
    if isinstance(reference, Unjudged):
        return not_applicable(reference.reason)
    return _share_held(reference.claims, "reference claims", "answer")


def claim_f1(case: Case, answer: Grounding | Unjudged, reference: Grounding | Unjudged) -> Score:
    """0 where either side is, so that a refusal, which has no precision, still counts."""
    right, whole = precision(case, answer), recall(case, reference)
    reason = "; ".join(filter(None, (right.reason, whole.reason))) or None
    if right.value == 0 or whole.value == 0:
        return scored(0.0, reason)
    if whole.value is None:
        return whole
    if right.value is None:
        return right
    return scored(2 * right.value * whole.value / (right.value + whole.value), reason)


def paired(text: str, claims: Grounding, others: Grounding) -> list[tuple[Claim, Claim]]:
    """Each claim with its counterpart from another reading of the same text, if it has one.

    That is a claim of the same sentence: the closest in wording, and then in position.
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


def noise(
    case: Case, correct: Grounding, support: Grounding, reference: Grounding, *, relevant: bool
) -> Score:
    """A wrong claim that both kinds of chunk support is put down to the relevant one."""
    pairs = paired(case.answer or "", correct, support)
    if not pairs:
        return _UNPAIRED
    retrieved = list(filter(_holds, reference.claims))
    relevant_chunks = {source.chunk for claim in retrieved for source in claim.sources}
    misled = [traced for claim, traced in pairs if _holds(traced) and not _holds(claim)]
    elsewhere = [c for c in misled if relevant_chunks.isdisjoint(s.chunk for s in c.sources)]
    if elsewhere and not all(claim.sources for claim in (*elsewhere, *retrieved)):
        return NO_CHUNK_NAMED
    count = len(misled) - len(elsewhere) if relevant else len(elsewhere)
    kind = "a relevant" if relevant else "an irrelevant"
    reason = f"{count} of {len(pairs)} claims from {kind} chunk but not in the reference"
    return scored(count / len(pairs), reason if count else None)


def utilization(case: Case, used: Grounding, support: Grounding) -> Score:
    pairs = paired(case.reference or "", used, support)
    if not pairs:
        return _UNPAIRED
    if retrieved := [claim for claim, traced in pairs if _holds(traced)]:
        return _share_held(retrieved, "retrieved reference claims", "answer")
    return not_applicable("the chunks support no claim of the reference")


def self_knowledge(case: Case, correct: Grounding, support: Grounding | Unjudged) -> Score:
    if isinstance(support, Grounding):
        pairs = paired(case.answer or "", correct, support)
        own = [_holds(claim) and not _holds(traced) for claim, traced in pairs]
    elif support == NO_CONTEXT:
        own = list(map(_holds, correct.claims))
    else:
        return not_applicable(support.reason)
    if not own:
        return _UNPAIRED
    reason = f"{sum(own)} of {len(own)} claims correct but in no chunk"
    return scored(sum(own) / len(own), reason if any(own) else None)


_TEXTS = ("answer", "reference")
_WITH_CHUNKS = (*_TEXTS, "contexts")

CORRECTNESS_METRICS = (
    JudgedMetric(
        name="answer_correctness",
        description="F1 of the answer's claims against the reference's; 0 if it wrongly declines",
        needs=_TEXTS,
        aspects=(ANSWER_IN_REFERENCE, REFERENCE_IN_ANSWER),
        optional=(ANSWER_IN_REFERENCE, REFERENCE_IN_ANSWER),
        from_verdicts=claim_f1,
    ),
    JudgedMetric(
        name="correctness_precision",
        description="Share of the answer's claims that the reference supports",
        needs=_TEXTS,
        rules_out=if_rightly_declined,
        aspects=(ANSWER_IN_REFERENCE,),
        from_verdicts=precision,
    ),
    JudgedMetric(
        name="correctness_recall",
        description="Share of the reference's claims that the answer makes",
        needs=_TEXTS,
        rules_out=if_unanswerable,
        aspects=(REFERENCE_IN_ANSWER,),
        from_verdicts=recall,
    ),
    *(
        JudgedMetric(
            name=name,
            description=f"Share of the answer's claims that are wrong and come from {chunk} chunk",
            needs=_WITH_CHUNKS,
            rules_out=if_unanswerable,
            higher_is_better=False,
            aspects=(ANSWER_IN_REFERENCE, ANSWER_SUPPORT, REFERENCE_SUPPORT),
            from_verdicts=partial(noise, relevant=relevant),
            without_context=_NO_CONTEXT,
        )
        for name, chunk, relevant in (
            ("noise_sensitivity", "a relevant", True),
            ("noise_sensitivity_irrelevant", "an irrelevant", False),
        )
    ),
    JudgedMetric(
        name="context_utilization",
        description="Of the reference's claims that the chunks support, the share in the answer",
        needs=_WITH_CHUNKS,
        rules_out=if_unanswerable,
        aspects=(REFERENCE_IN_ANSWER, REFERENCE_SUPPORT),
        from_verdicts=utilization,
        without_context=_NO_CONTEXT,
    ),
    JudgedMetric(
        name="self_knowledge",
        description="Share of the answer's claims that are correct though no chunk supports them",
        needs=_WITH_CHUNKS,
        rules_out=if_unanswerable,
        higher_is_better=False,
        aspects=(ANSWER_IN_REFERENCE, ANSWER_SUPPORT),
        optional=(ANSWER_SUPPORT,),
        from_verdicts=self_knowledge,
        without_context=None,
    ),
)
