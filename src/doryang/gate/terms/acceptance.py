"""Records that a change to the cases or prompts, or a trade-off, is intended."""

from datetime import UTC, datetime
from pathlib import Path

from doryang.files import locked, read_cases
from doryang.gate.candidates import cases_of, in_split
from doryang.gate.records import CASES_GOT_WORSE, Acceptance, GateResult
from doryang.gate.store import last_gate
from doryang.gate.terms import baseline_file as files
from doryang.gate.terms.comparability import find_differences
from doryang.gate.terms.governing import GateTerms
from doryang.project import Project
from doryang.records.errors import InputError
from doryang.runs import Results, find_run, prompt_hashes


def record_acceptance(project: Project, terms: GateTerms, reason: str) -> tuple[Acceptance, Path]:
    """Accept pending changes or, only if there are none, the cases that the last gate blamed.

    So accepting a new prompt never also accepts what it breaks.
    """
    if not reason:
        raise InputError("Say why the change is intended.")
    baseline, database = terms.baseline, project.open_database(create=False)
    last = last_gate(database)
    if project.settings.cases is None and last:
        cases = cases_of(Results(find_run(database, last.run)))
    else:
        cases = read_cases(project.cases_file, project.settings.columns)
        cases = in_split(cases, baseline.split)
    prompts = prompt_hashes(project.root, project.settings.app.prompts)
    done = terms.accepted_changes
    changes = [c for c in find_differences(baseline, cases, prompts).changes if c not in done]
    blamed = {} if changes or last is None else _newly_blamed(last, terms)
    if not changes and not blamed:
        raise InputError(
            "There is nothing to accept: cases and prompts match the baseline, and the last gate "
            "here blamed no case. For a pull request, name its target with --base. A tripped rule "
            "or another judge needs `doryang baseline`."
        )
    acceptance = Acceptance(
        measurement=baseline.measurement,
        date=datetime.now(UTC).date(),
        reason=reason,
        changes=tuple(changes),
        cases=blamed,
    )
    path = files.accepted_path(terms.path)
    with locked(path):
        files.write_acceptances([*files.read_acceptances(path), acceptance], path)
    return acceptance, path


def _newly_blamed(last: GateResult, terms: GateTerms) -> dict[str, tuple[str, ...]]:
    if last.measurement != terms.baseline.measurement or last.verdict != "fail":
        return {}
    return {
        finding.metric: tuple(sorted(new))
        for finding in last.findings
        if finding.rule == CASES_GOT_WORSE
        and finding.metric
        and (new := set(finding.cases) - terms.traded(finding.metric))
    }
