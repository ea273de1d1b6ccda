"""Have the project's judges try a baseline's rules on planted defects."""

from collections.abc import Sequence

from msgspec.structs import replace

from doryang.experiments import ScoreMatrix
from doryang.gate.candidates import Evaluating
from doryang.gate.records import Baseline, MeasuredRule, RuleProof
from doryang.gate.rules.defects import DefectKind
from doryang.gate.rules.defects.occasional import own_defect
from doryang.gate.rules.proof import try_defects
from doryang.project import Project
from doryang.records.cases import Case
from doryang.records.runs import Note
from doryang.runs import Results, calibration_note, scorer_differences

_UNPROVEN = "No defect was planted: these runs were not judged by the judges in the settings."


async def with_proof(
    baseline: Baseline,
    project: Project,
    evaluating: Evaluating,
    run: Results,
    healthy: ScoreMatrix,
    answered: Sequence[Case],
) -> Baseline:
    """The rules stay unproven where today's judges would be another ruler than the baseline's."""
    recorded = baseline.fingerprint or run.fingerprint
    if run.record.kind not in ("import", "retrieval"):
        async with evaluating(project, list(recorded.metrics)) as evaluation:
            judges, _ = await evaluation.judge_set.identify(evaluation.metrics or ())
            if not scorer_differences(recorded, replace(recorded, judges=judges)):
                score, own = evaluation.scores_of, _own_defects(project)
                rules, defects = await try_defects(baseline.rules, healthy, answered, score, own)
                notes = (*baseline.notes, *_unmoved_rubrics(project, rules))
                return replace(baseline, rules=tuple(rules), defects=tuple(defects), notes=notes)
    return replace(baseline, defects=(), notes=(Note(_UNPROVEN), *baseline.notes))


def _own_defects(project: Project) -> list[DefectKind]:
    return [own_defect(*each) for each in project.own_defects()]


def _unmoved_rubrics(project: Project, rules: Sequence[MeasuredRule]) -> list[Note]:
    idle = {rule.metric for rule in rules if rule.verdict == "decoration"}
    return [
        Note(
            f"No built-in defect trips a rule on {each.name}. To prove one, write a function "
            "that returns an answer which it must notice. Name it in @doryang.metric(defect=…), "
            'or in a [[rubrics]] table as defect = "module:function".'
        )
        for each in project.own_metrics
        if each.name in idle and not each.defect
    ]


def proof_of(baseline: Baseline, run: Results, path: str | None = None) -> RuleProof:
    """Calibration ages, so its note is told afresh and never kept in the baseline."""
    return RuleProof(
        path=path,
        runs=baseline.distinct_runs,
        judges=tuple(j.name for j in baseline.fingerprint.judges) if baseline.fingerprint else (),
        rules=baseline.rules,
        defects=baseline.defects,
        loosenings=baseline.loosenings,
        notes=(*baseline.notes, *calibration_note(run.standings)),
    )
