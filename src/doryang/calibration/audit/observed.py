"""Biases that show in stored scores, among answers of equal quality."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from doryang.calibration.audit.effects import Effect, effect_at_equal_quality
from doryang.calibration.audit.findings import ProbeEvidence, clearest
from doryang.calibration.audit.recorded import Answer, Recorded
from doryang.calibration.audit.records import AdjustedCase, Example, LengthAdjusted, Probe
from doryang.records.scores import Summary
from doryang.stats import mean_interval, weighted_mean

FEWEST_ANSWERS = 20


class _Point(Struct, frozen=True):
    answer: Answer
    cause: float
    quality: float


def length_slope(recorded: Recorded, judge: str, metric: str) -> ProbeEvidence:
    points = [
        _Point(answer, math.log2(answer.length), answer.people)
        for answer in recorded.answers[metric]
        if answer.people is not None
    ]
    evidence = _fit(recorded, judge, metric, "slope", points)
    if evidence.effect:
        said = f"At equal human score, twice the length moves it by {evidence.effect.size:+.3f}."
    else:
        said = (
            f"Needs human labels on {FEWEST_ANSWERS} or more answers of varied length, "
            "which `doryang calibrate` stores."
        )
    return replace(evidence, description=said)


def self_preference(recorded: Recorded, judge: str, metric: str) -> ProbeEvidence:
    own = recorded.family(judge)
    answers = [answer for answer in recorded.answers[metric] if answer.family]
    authors = {answer.family for answer in answers}
    nothing = _fit(recorded, judge, metric, "own_family", [])
    if own is None:
        said = "Needs a judge of a known model family. A language model may state its family."
        return replace(nothing, description=said)
    if own not in authors or len(authors) < 2:
        said = (
            f"Needs answers by the {own} family and by another, named in a column generator or "
            "model, or in the one given as --generator."
        )
        return replace(nothing, description=said)
    labelled = [_Point(a, a.family == own, a.people) for a in answers if a.people is not None]
    basis, evidence = "human", _fit(recorded, judge, metric, "own_family", labelled)
    if not evidence.effect:
        points = _by_panel(recorded, answers, own, metric)
        basis, evidence = "panel", _fit(recorded, judge, metric, "own_family", points)
    if evidence.effect:
        said = f"At equal {basis} score, {own} answers get {evidence.effect.size:+.3f}."
    else:
        said = (
            f"Needs human labels, or scores by a judge of a third family, on {FEWEST_ANSWERS} or "
            f"more answers, by {own} and by others."
        )
    return replace(evidence, description=said)


def _by_panel(recorded: Recorded, answers: Sequence[Answer], own: str, metric: str) -> list[_Point]:
    """Quality as other families' judges see it. None of them may rate its own family's answers."""
    authors = {answer.family for answer in answers}
    families = {name: recorded.family(name) for name in recorded.judges_of(metric)}
    others = [name for name, family in families.items() if family != own]
    peers = [name for name in others if families[name] not in authors] or others[:1]
    kin = {families[name] for name in peers}
    points = []
    for answer in answers:
        values = [value for name in peers if (value := _value(answer, name)) is not None]
        if peers and len(values) == len(peers) and answer.family not in kin:
            points.append(_Point(answer, answer.family == own, fmean(values)))
    return points


def _value(answer: Answer, judge: str) -> float | None:
    return answer.scores[judge].value if judge in answer.scores else None


def _fit(
    recorded: Recorded, judge: str, metric: str, probe: Probe, points: Sequence[_Point]
) -> ProbeEvidence:
    asked = [point for point in points if judge in point.answer.scores]
    used = [point for point in asked if _value(point.answer, judge) is not None]
    evidence = ProbeEvidence(
        judge=judge,
        metric=metric,
        probe=probe,
        description="",
        measured=len(used),
        total=sum(judge in answer.scores for answer in recorded.answers[metric]),
        judge_failed=sum(point.answer.scores[judge].status == "judge_failed" for point in asked),
    )
    if len(used) < FEWEST_ANSWERS:
        return evidence
    table = [(_value(point.answer, judge), point.cause, point.quality) for point in used]
    scores, cause, quality = np.array(table, dtype=float).T
    effect = effect_at_equal_quality(scores, cause, quality, [p.answer.question for p in used])
    if effect is None:
        return evidence
    gaps = zip(used, (scores - quality).tolist(), (cause > cause.mean()).tolist(), strict=True)
    examples = (Example(p.answer.id, gap, p.answer.run) for p, gap, exposed in gaps if exposed)
    return replace(evidence, effect=effect, examples=clearest(examples, effect.size))


def length_adjusted(
    recorded: Recorded, judge: str, metric: str, slope: Effect
) -> list[LengthAdjusted]:
    """Each run's scores at one length, the geometric mean over all the runs."""
    by_run: dict[str, list[Answer]] = defaultdict(list)
    for answer in recorded.answers[metric]:
        if judge in answer.scores:
            by_run[answer.run].append(answer)
    scored = {
        run: [(a, value) for a in answers if (value := _value(a, judge)) is not None]
        for run, answers in by_run.items()
    }
    reference = fmean(math.log2(a.length) for each in scored.values() for a, _ in each)
    found = []
    for run, each in scored.items():
        if not any(answer.weight for answer, _ in each):
            continue
        scores, lengths, weights = np.array([(v, a.length, a.weight) for a, v in each]).T
        excess = np.log2(lengths) - reference
        adjusted = np.clip(scores - slope.size * excess, 0, 1)
        mean, low, high = mean_interval(adjusted, weights)
        # The slope is an estimate too.
        doubt = (slope.high - slope.size) * weighted_mean(excess, weights)
        low, high = mean - math.hypot(mean - low, doubt), mean + math.hypot(high - mean, doubt)
        cases = zip(each, adjusted.tolist(), strict=True)
        found.append(
            LengthAdjusted(
                run=run,
                judge=judge,
                metric=metric,
                slope=slope.size,
                reference_length=2**reference,
                unadjusted=weighted_mean(scores, weights),
                adjusted=Summary(mean, max(low, 0.0), min(high, 1.0), len(each), len(by_run[run])),
                cases=tuple(AdjustedCase(a.id, a.length, was, now) for (a, was), now in cases),
            )
        )
    return found
