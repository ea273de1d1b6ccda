"""The biases that show in stored scores, among answers of equal quality: length and own family.

They call no judge, and so work on imported runs. They are observations, not experiments: see
`effect_at_equal_quality`. Length is in characters, so in mixed languages it reflects those too.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from doryang.calibration.audit.findings import (
    Effect,
    ProbeEvidence,
    clearest_examples,
    effect_at_equal_quality,
)
from doryang.calibration.audit.records import AdjustedCase, Example, LengthAdjusted, Probe
from doryang.calibration.comparison import judges_of
from doryang.calibration.labels import people_scores
from doryang.judges import declared_family, family_of
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import JudgeIdentity, Note
from doryang.records.scores import PanelScore, Score, Summary
from doryang.runs import NO_SEGMENT, Results, segments_of
from doryang.stats import mean_interval, weighted_mean
from doryang.store import Database

FEWEST_ANSWERS = 20
_GENERATOR_COLUMNS = ("generator", "model")


class ScoredAnswer(Struct, frozen=True, kw_only=True):
    run: str
    id: str
    question: str
    """Answers to one question are not independent."""
    length: int
    weight: float
    family: str | None
    """Of the model that wrote it."""
    people: float | None
    scores: dict[str, Score]
    """By judge."""

    def value(self, judge: str) -> float | None:
        return self.scores[judge].value if judge in self.scores else None


@dataclass
class StoredScores:
    answers: dict[str, list[ScoredAnswer]] = field(default_factory=lambda: defaultdict(list))
    """By metric."""
    judges: dict[str, JudgeIdentity] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    def judges_of(self, metric: str) -> list[str]:
        return list(dict.fromkeys(name for each in self.answers[metric] for name in each.scores))

    def family(self, judge: str) -> str | None:
        identity = self.judges[judge]
        return identity.family or family_of(identity.model or identity.name)


def read_scores(
    database: Database, runs: Sequence[Results], metrics: Sequence[str], generator: str | None
) -> StoredScores:
    """The runs' scores, each with its answer's length, model family and label."""
    stored = StoredScores()
    versions: dict[str, int | str] = {}
    for run in runs:
        cases = [result.case for result in run.read_cases()]
        families, changed = _families(cases, generator), _changed_judges(stored, run)
        for metric in (name for name in metrics if name in run.scores):
            version = run.fingerprint.metrics[metric]
            if versions.setdefault(metric, version) != version:
                stored.notes.append(
                    Note(f"Run {run.id} has another version of {metric}, which is left out.")
                )
                continue
            labelled, judges = people_scores(database, run, metric), judges_of(run, metric)
            for at, (case, score) in enumerate(zip(cases, run.scores[metric], strict=True)):
                if case.failure or not case.answer:
                    continue
                scores = score.judges if isinstance(score, PanelScore) else {}
                scores = scores or ({judges[0]: score} if len(judges) == 1 else {})
                answer = ScoredAnswer(
                    run=run.id,
                    id=case.id,
                    question=case.question or case.id,
                    length=len(case.answer.strip()),
                    weight=float(run.weights[at]),
                    family=families[at],
                    people=labelled[at].value if at in labelled else None,
                    scores={name: own for name, own in scores.items() if name not in changed},
                )
                stored.answers[metric].append(answer)
    return stored


def _changed_judges(stored: StoredScores, run: Results) -> set[str]:
    """The run's judges that have changed since an earlier run in the list."""
    changed = set()
    for judge in run.fingerprint.judges:
        first = stored.judges.setdefault(judge.name, judge)
        # A run lists only the prompts that its metrics use.
        reworded = any(
            first.prompts.get(name, text) != text for name, text in judge.prompts.items()
        )
        parts = ("version", "model", "served", "settings")
        if reworded or any(getattr(first, part) != getattr(judge, part) for part in parts):
            changed.add(judge.name)
            message = f"Run {run.id} was scored by another {judge.name}, whose scores are left out."
            stored.notes.append(Note(message))
    return changed


def _families(cases: Sequence[Case], generator: str | None) -> list[str | None]:
    """The model family behind each answer. An unknown model is a family of its own."""
    for column in [generator] if generator else _GENERATOR_COLUMNS:
        try:
            names = segments_of(cases, column)
        except InputError:
            if generator:
                raise
            continue
        known = {name: declared_family(name) for name in set(names) - {NO_SEGMENT}}
        return [known.get(name) for name in names]
    return [None] * len(cases)


class _Observation(Struct, frozen=True):
    answer: ScoredAnswer
    cause: float
    """What should not matter: the log of the length, or whether the judge's family wrote it."""
    quality: float


def length_slope(stored: StoredScores, judge: str, metric: str) -> ProbeEvidence:
    """How the score changes when the length doubles, at equal human score."""
    points = [
        _Observation(answer, math.log2(answer.length), answer.people)
        for answer in stored.answers[metric]
        if answer.people is not None
    ]
    evidence = _fit(stored, judge, metric, "slope", points)
    if evidence.effect:
        said = f"At equal human score, twice the length moves it by {evidence.effect.size:+.3f}."
    else:
        said = (
            f"Needs human labels on {FEWEST_ANSWERS} or more answers of varied length, "
            "which `doryang calibrate` stores."
        )
    return replace(evidence, description=said)


def self_preference(stored: StoredScores, judge: str, metric: str) -> ProbeEvidence:
    """The scores of answers by the judge's own family less the others', at equal quality."""
    own = stored.family(judge)
    answers = [answer for answer in stored.answers[metric] if answer.family]
    authors = {answer.family for answer in answers}
    nothing = _fit(stored, judge, metric, "own_family", [])
    if own is None:
        said = "Needs a judge of a known model family. A language model may state its family."
        return replace(nothing, description=said)
    if own not in authors or len(authors) < 2:
        said = (
            f"Needs answers by the {own} family and by another, named in a column generator or "
            "model, or in the one given as --generator."
        )
        return replace(nothing, description=said)
    labelled = [_Observation(a, a.family == own, a.people) for a in answers if a.people is not None]
    basis, evidence = "human", _fit(stored, judge, metric, "own_family", labelled)
    if not evidence.effect:
        points = _by_panel(stored, answers, own, metric)
        basis, evidence = "panel", _fit(stored, judge, metric, "own_family", points)
    if evidence.effect:
        said = f"At equal {basis} score, {own} answers get {evidence.effect.size:+.3f}."
    else:
        said = (
            f"Needs human labels, or scores by a judge of a third family, on {FEWEST_ANSWERS} or "
            f"more answers, by {own} and by others."
        )
    return replace(evidence, description=said)


def _by_panel(
    stored: StoredScores, answers: Sequence[ScoredAnswer], own: str, metric: str
) -> list[_Observation]:
    """Without labels, quality is what other families' judges say. None rates its own family."""
    authors = {answer.family for answer in answers}
    families = {name: stored.family(name) for name in stored.judges_of(metric)}
    others = [name for name, family in families.items() if family != own]
    peers = [name for name in others if families[name] not in authors] or others[:1]
    peer_families = {families[name] for name in peers}
    points = []
    for answer in answers:
        values = [value for name in peers if (value := answer.value(name)) is not None]
        if peers and len(values) == len(peers) and answer.family not in peer_families:
            points.append(_Observation(answer, answer.family == own, fmean(values)))
    return points


def _fit(
    stored: StoredScores, judge: str, metric: str, probe: Probe, points: Sequence[_Observation]
) -> ProbeEvidence:
    asked = [point for point in points if judge in point.answer.scores]
    used = [point for point in asked if point.answer.value(judge) is not None]
    evidence = ProbeEvidence(
        judge=judge,
        metric=metric,
        probe=probe,
        description="",
        measured=len(used),
        total=sum(judge in answer.scores for answer in stored.answers[metric]),
        judge_failed=sum(point.answer.scores[judge].status == "judge_failed" for point in asked),
    )
    if len(used) < FEWEST_ANSWERS:
        return evidence
    table = [(point.answer.value(judge), point.cause, point.quality) for point in used]
    scores, cause, quality = np.array(table, dtype=float).T
    effect = effect_at_equal_quality(scores, cause, quality, [p.answer.question for p in used])
    if effect is None:
        return evidence
    gaps = zip(used, (scores - quality).tolist(), (cause > cause.mean()).tolist(), strict=True)
    examples = (Example(p.answer.id, gap, p.answer.run) for p, gap, exposed in gaps if exposed)
    return replace(evidence, effect=effect, examples=clearest_examples(examples, effect.size))


def length_adjusted(
    stored: StoredScores, judge: str, metric: str, slope: Effect
) -> list[LengthAdjusted]:
    """Each run's scores, moved along the slope to one length: the geometric mean over all runs.

    That lets a terse run be compared with a wordy one. A lone run's mean hardly moves.
    """
    by_run: dict[str, list[ScoredAnswer]] = defaultdict(list)
    for answer in stored.answers[metric]:
        if judge in answer.scores:
            by_run[answer.run].append(answer)
    scored = {
        run: [(a, value) for a in answers if (value := a.value(judge)) is not None]
        for run, answers in by_run.items()
    }
    usual = fmean(math.log2(a.length) for each in scored.values() for a, _ in each)
    found = []
    for run, each in scored.items():
        if not any(answer.weight for answer, _ in each):
            continue
        scores, lengths, weights = np.array([(v, a.length, a.weight) for a, v in each]).T
        excess = np.log2(lengths) - usual
        adjusted = np.clip(scores - slope.size * excess, 0, 1)
        mean, low, high = mean_interval(adjusted, weights)
        # The interval includes the slope's own uncertainty.
        margin = (slope.high - slope.size) * weighted_mean(excess, weights)
        low, high = mean - math.hypot(mean - low, margin), mean + math.hypot(high - mean, margin)
        cases = zip(each, adjusted.tolist(), strict=True)
        found.append(
            LengthAdjusted(
                run=run,
                judge=judge,
                metric=metric,
                slope=slope.size,
                reference_length=2**usual,
                unadjusted=weighted_mean(scores, weights),
                adjusted=Summary(mean, max(low, 0.0), min(high, 1.0), len(each), len(by_run[run])),
                cases=tuple(AdjustedCase(a.id, a.length, was, now) for (a, was), now in cases),
            )
        )
    return found
