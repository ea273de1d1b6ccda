"""Have the project's judges try a baseline's rules on planted defects."""

from collections.abc import Sequence

from msgspec.structs import replace

from doryang.gate.reference.trust import calibration_notes
from doryang.gate.rules.proof import try_defects
from doryang.gate.scores.candidates import Evaluating
from doryang.gate.scores.trials import Trials
from doryang.records.baselines import Baseline, RuleProof
from doryang.records.cases import Case
from doryang.records.runs import Note
from doryang.runs.project import Project
from doryang.runs.results import Results
from doryang.runs.rulers import ruler_differences

_UNPROVEN = "No defect was planted: these runs were not judged by the judges in the settings."


async def with_proof(
    baseline: Baseline,
    project: Project,
    evaluating: Evaluating,
    run: Results,
    healthy: Trials,
    answered: Sequence[Case],
) -> Baseline:
    """The rules stay unproven where today's judges would be another ruler than the baseline's."""
    recorded = baseline.fingerprint or run.fingerprint
    if run.record.kind not in ("import", "retrieval"):
        async with evaluating(project, list(recorded.metrics)) as evaluation:
            judges, _ = await evaluation.jury.identify(evaluation.metrics or ())
            if not ruler_differences(recorded, replace(recorded, judges=judges)):
                score = evaluation.scores_of
                rules, defects = await try_defects(baseline.rules, healthy, answered, score)
                return replace(baseline, rules=tuple(rules), defects=tuple(defects))
    return replace(baseline, defects=(), notes=(Note(_UNPROVEN), *baseline.notes))


def proof_of(
    project: Project, baseline: Baseline, run: Results, path: str | None = None
) -> RuleProof:
    """Calibration ages, so its note is told afresh and never kept in the baseline."""
    return RuleProof(
        path=path,
        runs=baseline.runs,
        judges=tuple(j.name for j in baseline.fingerprint.judges) if baseline.fingerprint else (),
        rules=baseline.rules,
        defects=baseline.defects,
        loosenings=baseline.loosenings,
        notes=(*baseline.notes, *calibration_notes(project, run)),
    )
