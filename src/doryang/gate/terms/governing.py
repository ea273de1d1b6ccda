"""Which baseline, settings and acceptances apply to this check.

In a pull request they come from the tip of the target branch, so that a change cannot rewrite its
own gate. The change's own take their place only as far as it records a reason, and each reason is
shown. Without a target, the files in the work tree apply.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from doryang.gate.records import BASELINE_VERSION, Acceptance, Baseline, Finding, Loosening
from doryang.gate.rules.loosenings import find_loosenings
from doryang.gate.rules.measuring import measure_rule
from doryang.gate.rules.ratchet import replaces_case_tests
from doryang.gate.rules.stated import measurable_rules
from doryang.gate.terms import baseline_file as files
from doryang.gate.terms.changes import (
    ON_ONE_RUN,
    baseline_change,
    coverage,
    fault,
    is_prompt,
    rejudged_metrics,
    settings_changes,
)
from doryang.gate.versions.history import (
    HistoryMissing,
    own_tip,
    read_at,
    target_commit,
    target_name,
)
from doryang.project import Project, parse_settings, read_settings
from doryang.records.errors import InputError
from doryang.records.runs import Note
from doryang.records.settings import Settings


@dataclass(frozen=True)
class Target:
    """The branch that a pull request is for."""

    name: str
    tip: str
    settings: Settings
    baseline: Baseline


@dataclass(frozen=True, kw_only=True)
class GateTerms:
    """All that one check is measured against."""

    project: Project
    """With the settings that apply."""
    baseline: Baseline
    path: Path
    source: str
    tip: str | None = "HEAD"
    """The commit in whose history the old version lies; `None` where that history is missing."""
    target: Target | None = None
    own: Baseline | None
    """The baseline in the work tree."""
    uses_own: bool = False
    """Whether a pull request is checked against that one, since it has accepted it."""
    acceptances: Sequence[Acceptance]
    """Those that this change brings."""
    merged: Sequence[Acceptance] = ()
    """All the others."""
    loosenings: Sequence[Loosening] = ()
    """How the change's baseline is weaker than the target's."""
    changes: Sequence[str] = ()
    """How else the change alters the gate's own settings and files."""
    findings: Sequence[Finding] = ()

    @property
    def upcoming(self) -> Baseline | None:
        """A baseline that the change has measured, and that applies only once it is merged."""
        return self.own if self.own and self.own.measurement != self.baseline.measurement else None

    def pending(self, changes: Sequence[str]) -> list[str]:
        """What still needs an acceptance, of these changes and those to the gate itself."""
        valid = self.baseline.measurement, self.target and self.target.baseline.measurement
        accepted = {change for each in self.acceptances for change in each.changes}
        # A prompt stays accepted, since another branch may have measured a baseline without it.
        for each in self.merged:
            accepted.update(c for c in each.changes if each.measurement in valid or is_prompt(c))
        waiting = [c for c in dict.fromkeys((*changes, *self.changes)) if c not in accepted]
        return [*waiting, *(each.change for each in self.loosenings if not each.reason)]

    def traded(self, metric: str) -> set[str]:
        return {
            id
            for each in (*self.merged, *self.acceptances)
            if each.measurement == self.baseline.measurement
            for id in each.cases.get(metric, ())
        }

    def accepted_notes(self) -> tuple[Note, ...]:
        """Each reason, with all that it covers. Loosenings come first, as the gate found them."""
        covered: dict[str, list[str]] = {}
        for loosening in self.loosenings:
            covered.setdefault(loosening.reason, []).append(loosening.change)
        for each in self.acceptances:
            covered.setdefault(each.reason, []).extend(coverage(each))
        covered.pop("", None)
        return tuple(
            Note(f"{why}{'.' * why[-1].isalnum()} It covers: {'; '.join(dict.fromkeys(lines))}.")
            for why, lines in covered.items()
        )


def find_gate_terms(project: Project, base: str | None = None) -> GateTerms:
    """Read the terms from the target branch if there is one, and otherwise from the work tree."""
    try:
        tip = None if base == "" else target_commit(project.root, base)
    except HistoryMissing as missing:
        finding = Finding(rule=BASELINE_VERSION, verdict="undecided", message=str(missing))
        return _local(project, missing=finding)
    if tip is None:
        return _local(project)
    settings = settings_at(project, tip) or Settings()
    path = project.root / settings.gate.baseline
    source = f"{path.name} on the target branch ({tip[:8]})"
    try:
        baseline = files.parse_baseline(read_at(project.root, tip, path) or b"", source)
    except InputError:
        return _local(project, is_first=True)
    target = Target(target_name(base) or tip, tip, settings, baseline)
    return _in_pull_request(project, target, path, source)


def settings_at(project: Project, target: str) -> Settings | None:
    config = files.settings_path(project)
    content = read_at(project.root, target, config)
    return parse_settings(content, f"{config.name} on the target") if content else None


def _local(
    project: Project, *, is_first: bool = False, missing: Finding | None = None
) -> GateTerms:
    """A target without a readable baseline cannot judge the change, so its own must be accepted."""
    path = files.baseline_path(project)
    if (baseline := files.read_baseline(path)) is None:
        raise InputError(
            f"There is no {path}. Measure one with `doryang baseline`, or restore it from git."
        )
    itself, every = baseline_change(baseline), _own_acceptances(project)
    return GateTerms(
        project=project,
        baseline=baseline,
        path=path,
        source=path.name,
        tip=None if missing else "HEAD",
        own=baseline,
        acceptances=[
            each
            for each in every
            if each.measurement == baseline.measurement or itself in each.changes
        ],
        merged=every,
        changes=[itself] if is_first else [],
        findings=[missing] if missing else [],
    )


def _in_pull_request(project: Project, target: Target, path: Path, source: str) -> GateTerms:
    baseline, tip, own = target.baseline, target.tip, None
    with suppress(InputError):
        own = files.read_baseline(files.baseline_path(project))
    record, earlier = files.accepted_path(path), []
    with suppress(InputError):
        earlier = files.parse_acceptances(read_at(project.root, tip, record), record.name)
    acceptances = [each for each in _own_acceptances(project) if each not in earlier]
    accepted = {change for each in acceptances for change in each.changes}

    # From the file, since the caller may have passed other judges.
    stated = read_settings(project.settings_file) if project.settings_file else Settings()
    changes = list(settings_changes(target.settings, stated, baseline))
    rejudged, loosenings = rejudged_metrics(baseline, own.fingerprint if own else None), []
    if own:
        sides = with_stated(baseline, target.settings), with_stated(own, stated)
        loosenings = find_loosenings(*sides, rejudged)
    has_reasons = all(each.reason for each in loosenings)
    if not (has_reasons and accepted.issuperset(changes)):
        theirs = target.settings
        app = replace(project.settings.app, deterministic=theirs.app.deterministic)
        project = project.with_settings(
            app=app, gate=theirs.gate, judges=theirs.judges, embedder=theirs.embedder
        )
    changes += map(fault, _damage(baseline, own))

    # An acceptance says nothing about what the target has gained since.
    current = {
        c for each in acceptances if each.measurement == baseline.measurement for c in each.changes
    }
    uses_own = own is not None and has_reasons and baseline_change(own) in current
    if own and len(own.distinct_runs) == 1 < len(baseline.distinct_runs):
        changes.append(ON_ONE_RUN)
    if own and own.split != baseline.split:
        changes.append(
            f"the baseline covers {f'the split {own.split}' if own.split else 'all cases'}"
        )
    if own and has_reasons:
        if uses_own:
            baseline, tip, path = own, own_tip(project.root, tip), files.baseline_path(project)
            source = f"{path.name} as this change has accepted it"
        elif loosenings and not rejudged:
            limits = {key: getattr(own, key) for key in ("rules", "excluded", "tolerance")}
            baseline = replace(baseline, **limits)
    return GateTerms(
        project=project,
        baseline=baseline,
        path=path,
        source=source,
        tip=tip,
        target=target,
        own=own,
        uses_own=uses_own,
        acceptances=acceptances,
        merged=earlier,
        loosenings=loosenings,
        changes=changes,
    )


def _own_acceptances(project: Project) -> list[Acceptance]:
    found = files.read_acceptances(files.accepted_path(files.baseline_path(project)))
    return [each for each in found if each.reason.strip()]


def with_stated(baseline: Baseline, settings: Settings) -> Baseline:
    """With the rules that apply since they were stated. Such a `max_drop` exempts no case."""
    if not settings.gate.rules:
        return baseline
    healthy, known = files.healthy_scores(baseline), {rule.name for rule in baseline.rules}
    since = (
        measure_rule(replace(rule, stated=not replaces_case_tests(rule)), healthy)
        for rule in measurable_rules(settings.gate, healthy, baseline.excluded)
        if rule.name not in known
    )
    return replace(baseline, rules=(*baseline.rules, *since))


def _damage(target: Baseline, own: Baseline | None) -> Iterator[str]:
    if own is None:
        yield "is deleted or damaged"
    elif own != target:
        if own.measurement != files.measurement_of(own):
            yield "has scores that were edited by hand"
        if not set(target.loosenings) <= set(own.loosenings):
            yield "lacks the record of earlier loosenings"
