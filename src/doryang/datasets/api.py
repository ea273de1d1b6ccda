"""Build a set of cases from a query log, and label it gradually."""

import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from msgspec.structs import replace

from doryang.datasets.drawing.building import build_notes, check_recipe, draw_cases, new_set
from doryang.datasets.labels.label_sheets import apply_sheet, sheet_rows
from doryang.datasets.labels.labelling import progress, with_candidates
from doryang.datasets.records import Built, Labelling, Manifest, Recipe, was_drawn
from doryang.datasets.set_files import (
    check_format,
    manifest_path,
    read_manifest,
    read_set,
    write_set,
)
from doryang.datasets.traffic.logs import read_traffic
from doryang.files import CellError, Rows, describe, locked, time_readings, write_rows
from doryang.project import Location, Project
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import PRODUCTION
from doryang.runs import Results, blocking, open_redactor, project_embedder


def set_path(project: Project, given: Location | None) -> Path:
    if given is not None:
        return Path(given)
    path = project.set_file
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def refuse_existing(path: Path) -> None:
    for taken in (path, manifest_path(path)):
        if taken.exists():
            raise InputError(
                f"{taken} exists, and may hold labels. Bring that set up to date with "
                "`doryang cases refresh`, or name a new file with --to."
            )


def how_to_run(path: Path, project: Project) -> list[str]:
    """A note for a new set, unless the settings name it already."""
    if project.settings.cases and project.cases_file.resolve() == path.resolve():
        return []
    name = Path(os.path.relpath(path, project.root)).as_posix()
    return [f'To run this set, put cases = "{name}" in doryang.toml.']


def manifest_of(cases: Sequence[Case], project: Project) -> Manifest:
    """That of the settings' set, if a run's cases were drawn for it; else an empty one."""
    drawn, path = {case.id for case in cases if was_drawn(case)}, set_path(project, None)
    if drawn and read_manifest(path):
        case_set = read_set(path, project.columns())
        if drawn <= {case.id for case in case_set.cases}:
            return case_set.manifest
    return Manifest()


def log_columns(
    log: Rows, manifest: Manifest | None, given: Mapping[str, str] | None
) -> dict[str, str]:
    """A log is read as the one that the set was drawn from, except as `given` says."""
    recipe = manifest.recipe if manifest and describe(log) != PRODUCTION else None
    return {**(recipe.columns if recipe else {}), **(given or {})}


def log_rows(log: Rows, project: Project) -> Rows:
    """The name `production` stands for the sampled traffic. A file's name has a suffix."""
    if not (isinstance(log, str | Path) and str(log) == PRODUCTION):
        return log
    from doryang.runs import find_run
    from doryang.samples import SampleLog

    return SampleLog(find_run(project.open_database(create=False), PRODUCTION).database)


def start_of(since: date | str) -> datetime:
    try:
        moments = set(time_readings(since).values())
    except CellError as error:
        raise InputError(f"--since: {error}") from None
    if len(moments) > 1:
        raise InputError(f"--since: {since} is ambiguous. Write it like 2026-03-31.")
    return moments.pop()


def utc_today() -> date:
    return datetime.now(UTC).date()


_RUNS_SEARCHED = 10


async def abuild_cases(
    log: Rows,
    to: Location | None = None,
    *,
    size: int = 200,
    by: str | Sequence[str] = (),
    minimums: Mapping[str, float] | None = None,
    risks: Mapping[str, float] | None = None,
    without: str | Sequence[str] = (),
    since: date | str | None = None,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Built:
    """Draw a weighted set of cases from a query log and write it, as `doryang cases build` does.

    `minimums` gives a stratum a number of cases, or below 1 a share of the set. `risks` multiplies
    a stratum's claim to cases. An existing set is never replaced.
    """
    project = Project.open(config, store)
    path = set_path(project, to)
    check_format(path)
    refuse_existing(path)
    recipe = Recipe(
        size=size,
        by=(by,) if isinstance(by, str) else tuple(by),
        minimums={str(name): float(least) for name, least in (minimums or {}).items()},
        risks={str(name): float(factor) for name, factor in (risks or {}).items()},
        seed=seed,
        columns=dict(columns or {}),
        without=(without,) if isinstance(without, str) else tuple(without),
    )
    check_recipe(recipe)
    start, today = None if since is None else start_of(since), utc_today()
    traffic = read_traffic(log_rows(log, project), open_redactor(project), columns, since=start)
    async with project_embedder(project) as embedder:
        draw = await draw_cases(traffic, recipe, embedder, today, start)
    case_set = replace(new_set(draw, today), columns=project.columns())
    with locked(path):
        refuse_existing(path)  # reading a large log takes a while
        write_set(case_set, path)
    notes = [*build_notes(draw), *how_to_run(path, project)]
    return Built(
        path=str(path),
        manifest=str(manifest_path(path)),
        cases=len(draw.cases),
        smoke=sum(case.metadata["split"] == "smoke" for case in draw.cases),
        by=draw.population.recipe.by,
        traffic=draw.traffic,
        snapshot=len(draw.snapshot.queries),
        notes=tuple(notes),
    )


build_cases = blocking(abuild_cases)


def cases_to_label(
    cases: Location | None = None,
    *,
    size: int = 20,
    to: Location | None = None,
    run: Results | str | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Labelling:
    """What to label next, as `doryang cases label` lists it. `to` names a sheet to write.

    Candidate chunks come from `run`, or else from the latest run that answered each case.
    """
    if size < 1:
        raise InputError("--size must be at least 1.")
    if to is not None and Path(to).exists():
        raise InputError(f"{to} exists, and may hold someone's labels. Choose another name.")
    project = Project.open(config, store)
    path = set_path(project, cases)
    found = progress(read_set(path, project.columns()).cases, str(path), size)
    items = with_candidates(found.next, _runs(project, run))
    notes = []
    if bare := sum("relevant_ids" in item.needs and not item.candidates for item in items):
        notes.append(
            f"No chunks to tick for {bare:,} of these. They come from `doryang run`, "
            "if the application returns its chunks with ids."
        )
    sheet = None if to is None or not items else os.fspath(to)
    if sheet:
        write_rows(sheet_rows(items), Path(sheet))
    return replace(found, next=items, sheet=sheet, notes=tuple(notes))


def label_cases(
    sheet: Rows, cases: Location | None = None, *, config: Location | None = None
) -> Labelling:
    """Write a sheet's ticks and references into the set, all or none: `cases label --from`."""
    project = Project.open(config)
    path = set_path(project, cases)
    with locked(path):
        case_set, changes = apply_sheet(read_set(path, project.columns()), sheet, utc_today())
        if changes:
            write_set(case_set, path)
    notes = [] if changes else ["The set has all of these labels already."]
    if replaced := [change.cases[0] for change in changes[1:]]:
        notes.append(
            f"Replaced earlier labels, which the manifest's history keeps: {', '.join(replaced)}."
        )
    changed = changes[0].cases if changes else ()
    return replace(progress(case_set.cases, str(path), 0), changed=changed, notes=tuple(notes))


def _runs(project: Project, run: Results | str | None) -> Iterator[Results]:
    from doryang.runs import find_run, stored_runs

    if isinstance(run, Results):
        yield run
    elif run is not None:
        yield Results(find_run(project.open_database(create=False), run))
    else:
        stored = stored_runs(project.open_database(create=False), _RUNS_SEARCHED)
        yield from (Results(each) for each in stored if each.record.finished)
