"""Arguments that the functions on sets of cases share."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from doryang.evalsets.set_files import read_manifest, read_set
from doryang.files.cells.times import time_readings
from doryang.files.cells.values import CellError
from doryang.records.cases import Case
from doryang.records.casesets import Manifest, was_drawn
from doryang.records.errors import InputError
from doryang.runs.project import Location, Project

_READ_AS_LOG = ("question", "history", "segment", "weight", "time")


def set_path(project: Project, given: Location | None) -> Path:
    if given is not None:
        return Path(given)
    path = project.set_file
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def manifest_of(cases: Sequence[Case], project: Project) -> Manifest:
    """That of the settings' set, if a run's cases were drawn for it; else an empty one."""
    drawn, path = {case.id for case in cases if was_drawn(case)}, set_path(project, None)
    if drawn and read_manifest(path):
        case_set = read_set(path, project.columns())
        if drawn <= {case.id for case in case_set.cases}:
            return case_set.manifest
    return Manifest()


def set_columns(project: Project) -> dict[str, str]:
    """The settings' headers of those fields of a set that traffic has too."""
    return {name: header for name, header in project.columns().items() if name in _READ_AS_LOG}


def log_columns(manifest: Manifest | None, given: Mapping[str, str] | None) -> dict[str, str]:
    """A log is read as the one that the set was drawn from, except as `given` says."""
    recipe = manifest.recipe if manifest else None
    return {**(recipe.columns if recipe else {}), **(given or {})}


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
