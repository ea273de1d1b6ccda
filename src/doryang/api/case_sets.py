"""Arguments that the functions on sets of cases share."""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from doryang.evalsets.set_files import manifest_path, read_manifest, read_set
from doryang.files.cells.times import time_readings
from doryang.files.cells.values import CellError
from doryang.files.sources import describe
from doryang.files.tables import Rows
from doryang.project import Location, Project
from doryang.records.cases import Case
from doryang.records.casesets import Manifest, was_drawn
from doryang.records.errors import InputError
from doryang.records.runs import PRODUCTION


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
    from doryang.runs.store import find_run
    from doryang.samples.log import SampleLog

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
