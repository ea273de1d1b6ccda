"""Record that a change to the cases or prompts, or a trade-off, is meant."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from doryang.gate import baseline_file as files
from doryang.gate.comparability import find_differences
from doryang.gate.reference import Reference
from doryang.records.baselines import Acceptance
from doryang.records.cases import Case
from doryang.records.decisions import CASES_GOT_WORSE, GateResult
from doryang.records.errors import InputError
from doryang.runs.project import Project
from doryang.runs.provenance import prompt_hashes


def record_acceptance(
    project: Project,
    reference: Reference,
    cases: Sequence[Case],
    last: GateResult | None,
    reason: str,
) -> tuple[Acceptance, Path]:
    """Accept pending changes or, only where there are none, the cases that the last gate blamed.

    So agreeing to a new prompt never also agrees to what it breaks.
    """
    baseline = reference.baseline
    prompts = prompt_hashes(project.root, project.settings.app.prompts)
    done = {item for each in reference.acceptances for item in (*each.changes, *each.cases)}
    changes = [c for c in find_differences(baseline, cases, prompts).changes if c not in done]
    blamed: list[str] = []
    if not changes and last and last.measurement == baseline.measurement and last.verdict == "fail":
        worse = (finding for finding in last.findings if finding.rule == CASES_GOT_WORSE)
        blamed = sorted({id for finding in worse for id in finding.cases} - done)
    if not changes and not blamed:
        raise InputError(
            "There is nothing to accept: cases and prompts match the baseline, and the last gate "
            "here blamed no case. A tripped rule or another judge needs `doryang baseline`."
        )
    acceptance = Acceptance(
        measurement=baseline.measurement,
        date=datetime.now(UTC).date(),
        reason=reason,
        changes=tuple(changes),
        cases=tuple(blamed),
    )
    path = files.accepted_path(reference.path)
    files.write_acceptances([*files.read_acceptances(path), acceptance], path)
    return acceptance, path
