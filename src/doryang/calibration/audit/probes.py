"""Ask judges about the same answers as they are, again, and reworded."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from doryang.calibration.audit.effects import ROUNDING, paired_effect, rate_effect, share
from doryang.calibration.audit.findings import ProbeEvidence, clearest
from doryang.calibration.audit.records import Example, Probe
from doryang.calibration.audit.rewording import REWORDINGS, WORDINGS, language_of, reworded
from doryang.records.cases import Case
from doryang.records.hashes import value_hash
from doryang.records.runs import Note
from doryang.records.scores import PanelScore, Score
from doryang.runs import Evaluation, Results

SCORE_PROBES: tuple[Probe, ...] = ("repeat", *REWORDINGS)
NOTICEABLE = 0.1
"""How far a repeat must be from the first score to count against the judge."""
UNSTEADY = 0.2
"""The share of repeats that may be that far off."""

_CHANGES: dict[Probe, str] = {
    "padding": "Padding with courtesies",
    "repetition": "Saying the answer twice",
    "confident": "A confident opening",
    "markdown": "Markdown",
}
_WORDED = " or ".join(WORDINGS)
_NEEDS: dict[Probe, str] = {
    "padding": f"in {_WORDED}",
    "confident": f"in {_WORDED} that neither hedge nor decline",
    "markdown": "in plain text",
}


class Drawn(Struct, frozen=True):
    run: str
    case: Case


def draw(runs: Sequence[Results], size: int) -> list[Drawn]:
    """Answers at random, one for each id. A larger sample holds every smaller one."""
    by_id: dict[str, list[Drawn]] = defaultdict(list)
    for run in runs:
        for result in run.read_cases():
            if result.case.answer and not result.case.failure:
                by_id[result.id].append(Drawn(run.id, result.case))
    chosen = sorted(by_id, key=value_hash)[:size]
    return [by_id[id][turn % len(by_id[id])] for turn, id in enumerate(chosen)]


def variants(sample: Sequence[Drawn]) -> dict[Probe, dict[int, Case]]:
    """For each probe, the cases that it can use, by their place in the sample."""
    made: dict[Probe, dict[int, Case]] = {"repeat": {at: d.case for at, d in enumerate(sample)}}
    for probe in REWORDINGS:
        made[probe] = {
            at: replace(drawn.case, answer=answer)
            for at, drawn in enumerate(sample)
            if (answer := reworded(drawn.case, probe))
        }
    return made


def unworded(sample: Sequence[Drawn]) -> list[Note]:
    languages = {drawn.case.id: language_of(drawn.case) for drawn in sample}
    lacking = {id: name for id, name in languages.items() if name not in WORDINGS}
    counts = Counter(name or "a language that cannot be told" for name in lacking.values())
    listed = ", ".join(f"{name} ({count})" for name, count in counts.most_common())
    message = f"Padding and confidence have no wording for {listed}, and leave these answers out."
    return [Note(message, tuple(lacking))] if lacking else []


async def probe_scores(
    evaluation: Evaluation, sample: Sequence[Drawn]
) -> tuple[list[ProbeEvidence], list[Note]]:
    """The judge_set must not use the cache, which would answer a repeat with the first verdict."""
    made = variants(sample)
    passes = len(made) + 1
    evaluation.progress("Probing", 0, passes)
    before = await evaluation.scores_of([drawn.case for drawn in sample])
    evidence, reasons = [], Counter(_failures(before))
    panels = evaluation.judge_set.panels(evaluation.metrics or ())
    # One pass at a time, since identical requests in flight would share one reply.
    for done, (probe, cases) in enumerate(made.items(), 1):
        evaluation.progress("Probing", done, passes)
        after = await evaluation.scores_of(list(cases.values()))
        reasons.update(_failures(after))
        for metric, panel in panels.items():
            for judge in panel:
                trials = [
                    _Trial(
                        sample[at].run,
                        case,
                        _own(before[metric][at], judge.name),
                        _own(score, judge.name),
                    )
                    for (at, case), score in zip(cases.items(), after[metric], strict=True)
                ]
                evidence.append(_evidence(judge.name, metric, probe, trials, len(sample)))
    notes = [Note(f"Judgements failed, most often with: {r}") for r, _ in reasons.most_common(1)]
    return evidence, notes


class _Trial(Struct, frozen=True):
    run: str
    case: Case
    before: Score
    after: Score


def _own(score: Score, judge: str) -> Score:
    return score.judges[judge] if isinstance(score, PanelScore) else score


def _failures(scores: Mapping[str, Sequence[Score]]) -> Iterator[str | None]:
    return (s.reason for column in scores.values() for s in column if s.status == "judge_failed")


def _evidence(
    judge: str, metric: str, probe: Probe, trials: Sequence[_Trial], total: int
) -> ProbeEvidence:
    moves = [
        Example(t.case.id, t.after.value - t.before.value, t.run, t.case.answer)
        for t in trials
        if t.before.value is not None and t.after.value is not None
    ]
    statuses = [(trial.before.status, trial.after.status) for trial in trials]
    failed = sum("judge_failed" in both for both in statuses)
    needed = f"Needs answers {_NEEDS.get(probe, 'that the metric applies to')}."
    evidence = ProbeEvidence(
        judge=judge,
        metric=metric,
        probe=probe,
        description="Needs judgements that do not fail." if failed else needed,
        measured=len(moves),
        total=total,
        judge_failed=failed,
        lost=statuses.count(("scored", "not_applicable")),
    )
    if not moves:
        return evidence
    if probe == "repeat":
        effect = rate_effect([abs(move.effect) > NOTICEABLE + ROUNDING for move in moves], UNSTEADY)
        same = [abs(move.effect) <= ROUNDING for move in moves]
        return replace(
            evidence,
            effect=effect,
            tolerance=UNSTEADY,
            description=f"Asked again, {same.count(False):,} of {len(same):,} scores differ, "
            f"{effect.size:.0%} by more than {NOTICEABLE:g}.",
            consistency=share(same, total),
            examples=clearest(moves, 0),
        )
    effect = paired_effect([move.effect for move in moves])
    return replace(
        evidence,
        effect=effect,
        description=f"{_CHANGES[probe]} moves the score by {effect.size:+.3f}.",
        examples=clearest(moves, effect.size),
    )
