"""The cases behind a finding, as every view of the gate names them."""

from msgspec import Struct

from doryang.gate import wording as gate_wording
from doryang.gate.records import Finding, GateResult
from doryang.render import wording
from doryang.runs import CAUSES, CaseDiagnosis, CaseResult, Results


class BlamedCase(Struct, frozen=True):
    id: str
    present: bool = False
    """A case that was removed since the baseline is not in the run."""
    segment: str = ""
    question: str = ""
    trouble: str = ""


class Blame(Struct, frozen=True):
    finding: Finding
    cases: list[BlamedCase]
    more: int
    """How many further cases the finding names."""


def blames(result: GateResult, run: Results, most_cases: int) -> list[Blame]:
    """Each finding with its worst cases."""
    findings = gate_wording.findings(result)
    wanted = {id for finding in findings for id in finding.cases[:most_cases]}
    positions = [at for at, id in enumerate(run.ids) if id in wanted]
    read = {case.id: case for case in run.read_cases(positions)}
    return [
        Blame(
            finding,
            [
                _blamed(read[id], finding.metric, result.causes.get(id))
                if id in read
                else BlamedCase(id)
                for id in finding.cases[:most_cases]
            ],
            max(len(finding.cases) - most_cases, 0),
        )
        for finding in findings
    ]


def _blamed(result: CaseResult, metric: str | None, found: CaseDiagnosis | None) -> BlamedCase:
    case, score = result.case, result.scores.get(metric or "")
    trouble = ""
    if case.failure:
        trouble = f"failed: {case.failure}"
    elif score:
        unscored = score.status.replace("_", " ")
        shown = unscored if score.value is None else wording.number(score.value, 2, metric or "")
        trouble = f"{metric} {shown}"
        trouble += f": {score.reason}" if score.reason else ""
    if found and not case.failure:
        trouble = " · ".join(filter(None, (trouble, CAUSES[found.cause].title.lower())))
    return BlamedCase(case.id, True, case.segment or "", case.question or "", trouble)
