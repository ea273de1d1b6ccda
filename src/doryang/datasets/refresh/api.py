"""Keep a set of cases true to traffic: check it, and refresh it."""

import os
import shlex
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from doryang.datasets.api import log_columns, log_rows, set_path, start_of, utc_today
from doryang.datasets.checks import checking, score_checks
from doryang.datasets.checks.production import check_production
from doryang.datasets.checks.reweighting import find_weighting
from doryang.datasets.corpora import read_corpus
from doryang.datasets.drawing.building import check_recipe
from doryang.datasets.drift.drift import measure_drift
from doryang.datasets.records import CaseSet
from doryang.datasets.refresh.masking import masked_anew
from doryang.datasets.refresh.records import Check, Checkup, Refresh
from doryang.datasets.refresh.refreshing import propose
from doryang.datasets.refresh.survey import recipe_for, take_survey
from doryang.datasets.set_files import check_format, read_set, write_set
from doryang.datasets.topics.subjects import case_weights
from doryang.datasets.traffic.columns import set_columns
from doryang.datasets.traffic.logs import Log, read_traffic
from doryang.files import Rows, locked
from doryang.project import Location, Project
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.runs import Results, blocking, case_set_hash, open_redactor, project_embedder

_RUNS_SEARCHED = 50


async def arefresh_cases(
    log: Rows | None = None,
    cases: Location | None = None,
    *,
    apply: bool = False,
    corpus: Rows | None = None,
    size: int | None = None,
    since: date | str | None = None,
    redraw: bool = False,
    retire_hand_written: bool = False,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Refresh:
    """Propose to bring a set up to date with a log, a corpus or both, as `cases refresh` does.

    Nothing changes without `apply`. The same set, log and corpus give the same proposal.
    Weights are unbiased for the log. With `redraw`, no earlier weight is kept.
    """
    if log is None and (corpus is None or size or since or redraw or retire_hand_written):
        raise InputError("Name a log of today's queries. Only --corpus works without one.")
    project = Project.open(config, store)
    path = set_path(project, cases)
    check_format(path)
    case_set, today, survey = read_set(path, project.columns()), utc_today(), None
    masked = case_set
    if log is not None:
        start = None if since is None else start_of(since)
        redactor = open_redactor(project)
        headers = log_columns(log, case_set.manifest, columns)
        traffic = read_traffic(log_rows(log, project), redactor, headers, since=start)
        masked = masked_anew(case_set, redactor)
        recipe = replace(recipe_for(masked, traffic, size), columns=headers)
        check_recipe(recipe)
        async with project_embedder(project) as embedder:
            survey = await take_survey(masked, traffic, recipe, redactor, embedder, today, start)
    chunks = None if corpus is None else read_corpus(corpus)
    refreshed, proposal = propose(
        case_set,
        masked,
        str(path),
        survey,
        chunks,
        today,
        redraw=redraw,
        retire_hand_written=retire_hand_written,
    )
    if apply and refreshed != case_set:
        with locked(path):
            if read_set(path, project.columns()) != case_set:
                raise InputError(
                    f"{path} changed while it was being refreshed. Repeat the command."
                )
            write_set(refreshed, path)
    return replace(proposal, applied=apply)


async def acheck_cases(
    cases: Location | None = None,
    *,
    traffic: Rows | None = None,
    run: Results | str | None = None,
    production: Results | Rows | None = None,
    drop: float = 0.05,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Checkup:
    """Look for what makes a set a poor ruler, as `doryang cases check` does.

    `run` defaults to the latest run of these very cases. `production` is a run, or rows with
    scores. `drop` is the fall in a mean, as a share of its scale, that the set should show.
    """
    if not 0.001 <= drop < 1:
        raise InputError(f"--drop is a share of the scale from 0.001 to below 1, not {drop:g}.")
    project = Project.open(config, store)
    path = set_path(project, cases)
    case_set = read_set(path, project.columns())
    scored = _run_of(case_set.cases, run, project)
    refresh = _refresh_command(traffic, cases, columns)
    log = None
    if traffic is not None:
        headers = log_columns(traffic, case_set.manifest, columns)
        log = read_traffic(log_rows(traffic, project), open_redactor(project), headers)
    checks = [
        checking.check_age(case_set, project.settings.refresh, utc_today(), refresh),
        *await _against_traffic(case_set, path, log, project, refresh),
        score_checks.check_size(case_weights(case_set.cases), scored, drop, refresh),
        score_checks.check_failures(scored, refresh),
        check_production(scored, production, refresh),
    ]
    return Checkup(
        path=str(path),
        cases=len(case_set.cases),
        run=scored.id if scored else None,
        warnings=tuple(check for check in checks if check.outcome == "warning"),
        not_checked=tuple(check for check in checks if check.outcome == "not_checked"),
        passed=tuple(check for check in checks if check.outcome == "passed"),
    )


refresh_cases = blocking(arefresh_cases)
check_cases = blocking(acheck_cases)


def _refresh_command(
    log: Rows | None, cases: Location | None, columns: Mapping[str, str] | None
) -> str:
    words = ["doryang", "cases", "refresh"]
    words.append(os.fspath(log) if isinstance(log, str | os.PathLike) else "LOG")
    if cases is not None:
        words += ["--cases", os.fspath(cases)]
    for field, header in (columns or {}).items():
        words += ["--column", f"{field}={header}"]
    return shlex.join(words)


def _run_of(cases: Sequence[Case], run: Results | str | None, project: Project) -> Results | None:
    from doryang.runs import find_run, stored_runs

    wanted = case_set_hash(cases)
    if run is None:
        stored = stored_runs(project.open_database(create=False), _RUNS_SEARCHED)
        own = (s for s in stored if s.record.finished and s.record.fingerprint.cases == wanted)
        return next(map(Results, own), None)
    if isinstance(run, str):
        run = Results(find_run(project.open_database(create=False), run))
    if set(run.ids) != {case.id for case in cases}:
        raise InputError(
            f"Run {run.id} is of other cases than the set has today, so its scores say nothing "
            "about the set. Make a new one with `doryang run`, or leave --run out."
        )
    return run


async def _against_traffic(
    case_set: CaseSet, path: Path, log: Log | None, project: Project, refresh: str
) -> list[Check]:
    if log is None:
        return [
            checking.drift_check(None, refresh),
            checking.check_strata(case_set, None, 0, refresh),
        ]
    redactor = open_redactor(project)
    reference = read_traffic(path, redactor, set_columns(project))
    async with project_embedder(project) as embedder:
        drift = await measure_drift(reference, log, embedder)
        weighting, _ = await find_weighting(
            case_set.cases, log, None, redactor, embedder, case_set.manifest
        )
    return [
        checking.drift_check(drift, refresh),
        checking.check_strata(case_set, weighting.groups(), log.size, refresh),
    ]
