"""Which baseline, rules and settings govern this check."""

from dataclasses import dataclass, field
from pathlib import Path

from doryang.files.settings import SETTINGS_FILE, parse_settings
from doryang.gate import baseline_file as files
from doryang.gate.comparability import incomparable
from doryang.gate.history import HistoryMissing, last_committed, read_at, target_commit
from doryang.gate.ratchet import covers, enforce
from doryang.records.baselines import Acceptance, Baseline
from doryang.records.decisions import BASELINE_VERSION, Finding
from doryang.records.errors import InputError
from doryang.records.rules import Loosening, Rule
from doryang.records.runs import Note
from doryang.records.settings import Settings
from doryang.runs.project import Project


@dataclass(frozen=True, kw_only=True)
class Reference:
    baseline: Baseline
    path: Path
    source: str
    tip: str | None = "HEAD"
    """The commit in whose history the old version lies; `None` where there is no old version."""
    settings: Settings
    """In a pull request, the target branch's."""
    rules: list[Rule]
    excluded: set[str]
    acceptances: list[Acceptance]
    granted: list[Loosening] = field(default_factory=list)
    """Loosenings that this change brings."""
    findings: list[Finding] = field(default_factory=list)

    def accepted_notes(self) -> tuple[Note, ...]:
        accepted = (
            Note(
                f"Accepted {'; '.join(each.changes[:5]) or 'a trade-off'}"
                f"{' and more' if each.changes[5:] else ''}: {each.reason}",
                each.cases,
            )
            for each in self.acceptances
        )
        loosened = (
            Note(f"Loosened '{e.was.name}' to '{e.now.name if e.now else 'no rule'}': {e.reason}")
            for e in self.granted
        )
        return (*accepted, *loosened)


def baseline_path(project: Project) -> Path:
    return project.root / project.settings.gate.baseline


def committed_baseline(project: Project) -> Baseline | None:
    """The last baseline in git's history, even if the file has been deleted since."""
    path = baseline_path(project)
    content = last_committed(project.root, path)
    try:
        return files.parse_baseline(content, path.name) if content else None
    except InputError:
        return None


def find_reference(project: Project, base: str | None = None) -> Reference:
    """A pull request answers to its target branch, so that it cannot rewrite its own gate."""
    try:
        target = None if base == "" else target_commit(project.root, base)
    except HistoryMissing as missing:
        return _local(project, str(missing))
    if target is None:
        return _local(project)
    config = project.settings_file or project.root / SETTINGS_FILE
    content = read_at(project.root, target, config)
    settings = parse_settings(content, f"{config.name} on the target") if content else Settings()
    path = project.root / settings.gate.baseline
    source = f"{path.name} on the target branch ({target[:8]})"
    if (content := read_at(project.root, target, path)) is None:
        cause = "The target branch has no baseline, and a change is not compared with itself."
        return _local(project, f"{cause} The gate takes effect once {path.name} is merged.")
    trusted = files.parse_baseline(content, source)
    try:
        own = files.read_baseline(baseline_path(project))
    except InputError:
        own = None
    rules, granted, faults = enforce(trusted, own)
    removed = {each.was.metric for each in granted} - {rule.metric for rule in rules}
    accepted = files.accepted_path(path)
    earlier = files.parse_acceptances(read_at(project.root, target, accepted), accepted.name)
    return Reference(
        baseline=trusted,
        path=path,
        source=source,
        tip=target,
        settings=settings,
        rules=rules,
        excluded={*trusted.excluded, *removed},
        acceptances=_valid([*earlier, *files.read_acceptances(accepted)], trusted),
        granted=granted,
        findings=_tampering(path, faults),
    )


def _local(project: Project, history_missing: str | None = None) -> Reference:
    path = baseline_path(project)
    own = files.read_baseline(path)
    if own is None:
        raise InputError(
            f"There is no {path}. Measure one with `doryang baseline`, or restore it from git."
        )
    kept, granted, faults = enforce(committed_baseline(project) or own, own)
    findings = _tampering(path, faults)
    if history_missing:
        findings.append(
            Finding(rule=BASELINE_VERSION, verdict="undecided", message=history_missing)
        )
    return Reference(
        baseline=own,
        path=path,
        source=path.name,
        tip=None if history_missing else "HEAD",
        settings=project.settings,
        rules=[*own.rules, *(old for old in kept if not any(covers(r, old) for r in own.rules))],
        excluded=set(own.excluded),
        acceptances=_valid(files.read_acceptances(files.accepted_path(path)), own),
        granted=granted,
        findings=findings,
    )


def _valid(acceptances: list[Acceptance], baseline: Baseline) -> list[Acceptance]:
    current = (each for each in acceptances if each.measurement == baseline.measurement)
    return [each for each in dict.fromkeys(current) if each.reason.strip()]


def _tampering(path: Path, faults: list[str]) -> list[Finding]:
    if not faults:
        return []
    return [
        incomparable(
            f"{path.name} is weaker than the committed one, with no reason on record: "
            f"{'; '.join(faults)}. The committed rules were applied. Restore the file, and loosen "
            'rules with `doryang baseline --reason "…"`.'
        )
    ]
