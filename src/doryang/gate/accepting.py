"""`doryang accept`: records that a change is meant, so that the next gate passes.

It runs the gate with the change's own settings. If that finds only changes to approve, the reason
is all that is recorded. Otherwise it measures the baseline again, and moves the limits that trip.
"""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import tomlkit

from doryang.experiments import ScoreMatrix
from doryang.files import atomic_path, locked
from doryang.gate.baselining import EarlierBaselines, measure_healthy, proven, with_rules
from doryang.gate.candidates import Answers, Evaluating, cases_of, has_application
from doryang.gate.deciding.decision import Policy
from doryang.gate.gating import BEHIND, run_gate
from doryang.gate.healthy import Healthy, with_stored_runs
from doryang.gate.records import (
    COMPARABILITY,
    JUDGE_FAILED,
    TRUSTED_JUDGE,
    Acceptance,
    Baseline,
    GateResult,
    MeasuredRule,
)
from doryang.gate.rules.advice import proposals_like
from doryang.gate.rules.loosenings import LoosenedTwice
from doryang.gate.rules.measuring import measure_rule, trips
from doryang.gate.rules.stated import metric_name, stated_rules
from doryang.gate.store import last_gate
from doryang.gate.terms import baseline_file as files
from doryang.gate.terms.changes import (
    ON_ONE_RUN,
    baseline_change,
    find_differences,
    is_fault,
    rejudged_metrics,
)
from doryang.gate.terms.governing import GateTerms, with_stated
from doryang.project import Project, parse_settings
from doryang.records.errors import InputError, JudgeError
from doryang.records.runs import Note
from doryang.records.settings import GateSettings
from doryang.render.wording import number
from doryang.runs import Results, find_run

Offer = Callable[[str, Sequence[str]], bool]
"""Takes why some metrics cannot be loosened again, and their names. Returns whether they may leave
the gate."""


async def accept(
    project: Project,
    evaluating: Evaluating,
    terms: GateTerms,
    given: Sequence[Answers],
    reason: str,
    exclude: Sequence[str],
    offer: Offer | None,
) -> tuple[Acceptance, Path]:
    if not reason:
        raise InputError("Say why the change is meant.")
    terms, given = dataclasses.replace(terms, project=project), given or _last_answers(project)
    result = await run_gate(evaluating, terms, given, terms.baseline.split, Policy(thorough=True))
    for finding in result.findings:
        if finding.rule == JUDGE_FAILED:
            raise JudgeError(finding.message)
        if finding.rule == TRUSTED_JUDGE or finding in terms.findings:
            raise InputError(f"No acceptance can settle this: {finding.message}")
    if Note(BEHIND) in result.notes and result.verdict == "fail":
        raise InputError(BEHIND)
    worse = {f.metric: f.cases for f in result.findings if f.verdict == "fail" and f.metric}
    changes, start = [*result.pending], terms.baseline
    if exclude or _needs_baseline(terms, result):
        start = with_stated(terms.target.baseline, terms.target.settings) if terms.target else start
        earlier = EarlierBaselines(terms.own or terms.baseline, start)
        healthy = await _measure(terms, evaluating, given, worse)
        baseline, moved = await _renew(
            project, evaluating, healthy, earlier, reason, exclude, offer
        )
        loosened = [each for each in baseline.loosenings if each not in terms.baseline.loosenings]
        # What was wrong with the earlier file has gone with it.
        gone = {*(each.change for each in terms.loosenings), *filter(is_fault, changes)}
        if len(baseline.distinct_runs) == 1 < len(start.distinct_runs):
            changes, gone = [*changes, ON_ONE_RUN], gone - {ON_ONE_RUN}
        kept = (change for change in changes if change not in gone)
        changes = [*(each.change for each in loosened), *moved, *kept, baseline_change(baseline)]
        shared = {m.name for m in baseline.metrics} & {m.name for m in terms.baseline.metrics}
        if lost := sorted(shared - result.changes.keys()):
            changes.append(f"not compared with the old scores: {', '.join(lost)}")
    elif not changes:
        raise InputError("There is nothing to accept. The gate passes.")
    falls = (
        f"{name} goes from {number(change.before, 2, name)} to {number(change.after, 2, name)}"
        for name, change in result.changes.items()
        if name in worse
    )
    acceptance = Acceptance(
        measurement=start.measurement,
        reason=reason,
        changes=tuple(dict.fromkeys((*changes, *falls))),
        cases=worse,
    )
    path = files.accepted_path(files.baseline_path(project))
    with locked(path):
        files.write_acceptances([*files.read_acceptances(path), acceptance], path)
    return acceptance, path


def _last_answers(project: Project) -> list[Answers]:
    """Without an application, the answers that the last gate in this store was given."""
    if has_application(project.settings) or not (last := last_gate(project.database)):
        return []
    run = Results(find_run(project.database, last.run))
    if project.settings.cases and run.record.source == project.cases_file.name:
        return []
    return [(cases_of(run), run.record.source) if run.record.kind == "score" else run]


def _needs_baseline(terms: GateTerms, result: GateResult) -> bool:
    baseline, project = terms.baseline, terms.project
    run = Results(find_run(project.database, result.run))
    return bool(
        terms.own != baseline
        or any(map(is_fault, result.pending))
        or any(not each.reason for each in terms.loosenings)
        or any(finding.rule != COMPARABILITY for finding in result.findings)
        or rejudged_metrics(baseline, run.fingerprint)
        or {metric.name for metric in baseline.metrics} - run.scores.keys()
        or len(find_differences(baseline, cases_of(run), {}).unchanged) < len(baseline.cases)
        or not _is_on_record(project.settings.gate, baseline)
    )


def _is_on_record(settings: GateSettings, baseline: Baseline) -> bool:
    stated = {rule.name for rule in stated_rules(settings, files.healthy_scores(baseline))}
    return (
        stated == {rule.name for rule in baseline.rules if rule.stated}
        and {*map(metric_name, settings.exclude)} == {*baseline.excluded}
        and settings.tolerance <= baseline.tolerance
    )


async def _measure(
    terms: GateTerms,
    evaluating: Evaluating,
    given: Sequence[Answers],
    worse: Mapping[str, Sequence[str]],
) -> Healthy:
    old = terms.own or terms.baseline
    runs = max(len(old.distinct_runs), 3)
    healthy = await measure_healthy(terms.project, evaluating, runs, given, old.split)
    return with_stored_runs(healthy, old, worse) if old == terms.baseline else healthy


async def _renew(
    project: Project,
    evaluating: Evaluating,
    healthy: Healthy,
    earlier: EarlierBaselines,
    reason: str,
    exclude: Sequence[str],
    offer: Offer | None,
) -> tuple[Baseline, list[str]]:
    """Write a baseline of these runs. Also returns how the stated limits had to move."""
    config = files.settings_path(project)
    before = config.read_bytes().decode() if config.exists() else ""

    def ruled(left_out: Sequence[str]) -> tuple[Project, str, list[str], Baseline]:
        text, moved = _edited(before, project.settings.gate, healthy.matrix, left_out)
        edited = project.with_settings(gate=parse_settings(text.encode(), config.name).gate)
        return edited, text, moved, with_rules(edited, healthy, earlier, reason)

    try:
        project, text, moved, baseline = ruled(exclude)
    except LoosenedTwice as refused:
        if not (offer and offer(refused.cause, refused.metrics)):
            raise
        project, text, moved, baseline = ruled([*exclude, *refused.metrics])
    baseline = await proven(baseline, project, evaluating, healthy, earlier, reason)
    if text != before:
        with atomic_path(config) as draft:
            draft.write_bytes(text.encode())
    return files.write_baseline(baseline, files.baseline_path(project)), moved


def _edited(
    text: str, settings: GateSettings, matrix: ScoreMatrix, exclude: Sequence[str]
) -> tuple[str, list[str]]:
    """The settings, with these metrics out of the gate and room for the healthy runs."""
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    document, moved = tomlkit.parse(text.removeprefix(mark)), []
    excluded = tuple(dict.fromkeys((*settings.exclude, *map(metric_name, exclude))))
    for at, stated in enumerate(settings.rules):
        for rule in stated_rules(GateSettings(rules=(stated,), exclude=excluded), matrix):
            if (limit := _new_limit(measure_rule(rule, matrix), matrix)) is not None:
                document["gate"]["rules"][at][rule.kind] = limit
                moved.append(f"loosen '{rule.name}' to {limit:g}")
    if excluded != settings.exclude:
        document.setdefault("gate", {})["exclude"] = list(excluded)
    return mark + tomlkit.dumps(document), moved


def _new_limit(rule: MeasuredRule, matrix: ScoreMatrix) -> float | None:
    """Only for a floor or ceiling that a healthy run trips. A `max_drop` follows the baseline."""
    info = matrix.info(rule.metric)
    if rule.kind == "max_drop" or rule.worst is None or not trips(rule, rule.worst, 0, info):
        return None
    if proposed := proposals_like(rule, matrix).get(rule.kind):
        return proposed.limit
    return (math.floor if rule.kind == "floor" else math.ceil)(rule.worst * 100) / 100
