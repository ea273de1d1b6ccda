"""Which baseline, settings and acceptances apply to this check.

In a pull request they are read from the tip of the target branch, so that a change cannot rewrite
its own gate. That holds even if the branch forked before the baseline was measured, or measures it
again. Of the change's own baseline, only its recorded loosenings apply at once. Its new acceptances
apply too.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from doryang.gate.records import (
    BASELINE_VERSION,
    COMPARABILITY,
    Acceptance,
    Baseline,
    Finding,
    Loosening,
)
from doryang.gate.rules.measuring import measure_rule
from doryang.gate.terms import baseline_file as files
from doryang.gate.terms.recorded import (
    EDITED,
    baseline_path,
    find_recorded_baseline,
    hold_to,
    last_intact,
    settings_path,
)
from doryang.gate.versions.history import (
    HistoryMissing,
    committed_versions,
    read_at,
    target_commit,
    target_name,
)
from doryang.project import Project, parse_settings
from doryang.records.errors import InputError
from doryang.records.runs import Note
from doryang.records.settings import Settings


@dataclass(frozen=True, kw_only=True)
class GateTerms:
    """All that one check is measured against."""

    baseline: Baseline
    """With the loosenings that this change brings."""
    path: Path
    source: str
    tip: str | None = "HEAD"
    """The commit in whose history the old version lies; `None` where that history is missing."""
    target: str | None = None
    """The branch that a pull request is for."""
    upcoming: Baseline | None = None
    """The baseline that a pull request has measured, which applies once it is merged."""
    settings: Settings
    """In a pull request, the target branch's."""
    acceptances: Sequence[Acceptance]
    granted: Sequence[Loosening]
    findings: Sequence[Finding]

    @property
    def accepted_changes(self) -> set[str]:
        return {change for each in self.acceptances for change in each.changes}

    def traded(self, metric: str) -> set[str]:
        return {id for each in self.acceptances for id in each.cases.get(metric, ())}

    @property
    def notes(self) -> tuple[Note, ...]:
        message = "This change measures the baseline again. The target's applies until the merge."
        return (Note(message),) if self.upcoming else ()

    def accepted_notes(self) -> tuple[Note, ...]:
        accepted = (
            Note(
                f"Accepted {'; '.join(each.changes[:5]) or 'a trade-off on '}"
                f"{' and more' if each.changes[5:] else ', '.join(each.cases)}: {each.reason}",
                each.traded,
            )
            for each in self.acceptances
        )
        loosened = (Note(f"Agreed to {each.change}: {each.reason}") for each in self.granted)
        return (*accepted, *loosened)


def incomparable(message: str, cases: Sequence[str] = ()) -> Finding:
    return Finding(rule=COMPARABILITY, verdict="undecided", cases=tuple(cases), message=message)


def find_gate_terms(project: Project, base: str | None = None) -> GateTerms:
    """Read the terms from the target branch if there is one, and otherwise from the work tree."""
    try:
        tip = None if base == "" else target_commit(project.root, base)
    except HistoryMissing as missing:
        return _local(project, str(missing))
    if tip is None:
        return _local(project)
    config = settings_path(project)
    content = read_at(project.root, tip, config)
    settings = parse_settings(content, f"{config.name} on the target") if content else Settings()
    path = project.root / settings.gate.baseline
    source = f"{path.name} on the target branch ({tip[:8]})"
    if (content := read_at(project.root, tip, path)) is None:
        cause = "The target branch has no baseline, and a change is not compared with itself."
        return _local(project, f"{cause} The gate takes effect once {path.name} is merged.")
    intact = last_intact([content]) or last_intact(committed_versions(project.root, [path], tip))
    trusted, own = intact or files.parse_baseline(content, source), None
    with suppress(InputError):
        own = files.read_baseline(baseline_path(project))
    granted, fault = hold_to(trusted, own) if intact else ((), EDITED)
    accepted = files.accepted_path(path)
    earlier = files.parse_acceptances(read_at(project.root, tip, accepted), accepted.name)
    return GateTerms(
        baseline=_loosened(trusted, own, granted) if own and granted else trusted,
        path=path,
        source=source,
        tip=tip,
        target=target_name(base),
        upcoming=own if own and own.measurement != trusted.measurement else None,
        settings=settings,
        acceptances=_valid([*earlier, *files.read_acceptances(accepted)], trusted),
        granted=granted,
        findings=_tampering(path.name if intact else source, fault, intact is not None),
    )


def _local(project: Project, history_missing: str | None = None) -> GateTerms:
    path, found = baseline_path(project), find_recorded_baseline(project)
    if found.baseline is None or not path.exists():
        raise InputError(
            f"There is no {path}. Measure one with `doryang baseline`, or restore it from git."
        )
    findings = _tampering(path.name, found.fault, found.committed is not None)
    if history_missing:
        findings.append(
            Finding(rule=BASELINE_VERSION, verdict="undecided", message=history_missing)
        )
    return GateTerms(
        baseline=found.baseline,
        path=path,
        source=path.name,
        tip=None if history_missing else "HEAD",
        settings=project.settings,
        acceptances=_valid(files.read_acceptances(files.accepted_path(path)), found.baseline),
        granted=found.granted,
        findings=findings,
    )


def _loosened(trusted: Baseline, own: Baseline, granted: Sequence[Loosening]) -> Baseline:
    gone, healthy = {each.was.name for each in granted if each.was}, files.healthy_scores(trusted)
    rules = {rule.name: rule for rule in trusted.rules if rule.name not in gone}
    successors = (measure_rule(each.now, healthy) for each in granted if each.now)
    rules |= {rule.name: rule for rule in successors if rule.values}
    left = (each.metric for each in granted if each.kind == "exclusion" and each.metric)
    raised = any(each.kind == "tolerance" for each in granted)
    return replace(
        trusted,
        rules=tuple(rules.values()),
        excluded=(*trusted.excluded, *left),
        tolerance=own.tolerance if raised else trusted.tolerance,
    )


def _valid(acceptances: Sequence[Acceptance], baseline: Baseline) -> list[Acceptance]:
    valid: list[Acceptance] = []
    for each in acceptances:
        if each.measurement == baseline.measurement and each.reason.strip() and each not in valid:
            valid.append(each)
    return valid


def _tampering(name: str, fault: str | None, replaced: bool) -> list[Finding]:
    applied = " The last intact version in git was applied." if replaced else ""
    advice = 'Restore it or measure again, and loosen rules with `doryang baseline --reason "…"`.'
    return [incomparable(f"{name} {fault}.{applied} {advice}")] if fault else []
