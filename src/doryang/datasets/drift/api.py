"""Check whether traffic has moved away from a set of cases."""

import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from doryang.datasets.api import log_columns, log_rows
from doryang.datasets.drift.drift import measure_drift
from doryang.datasets.drift.records import Drift
from doryang.datasets.set_files import read_manifest
from doryang.datasets.traffic.columns import set_columns
from doryang.datasets.traffic.logs import read_traffic
from doryang.files import Fields, Rows, Table, plain
from doryang.project import Location, Project
from doryang.records.errors import InputError
from doryang.runs import blocking, open_redactor, project_embedder


async def acheck_drift(
    reference: Rows,
    window: Rows,
    *,
    by: str | Sequence[str] | None = None,
    since: datetime | None = None,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Drift:
    """Compare a set of cases, or an earlier log, with a window of traffic, as `drift` does.

    Topics are always compared, and so are the columns in `by`: by default, the categorical ones
    that both sides have. `since` cuts the window. `columns` maps fields to the window's headers,
    and to the reference's where it has the same. Those that a set was built with are remembered.
    """
    project = Project.open(config, store)
    redactor = open_redactor(project)
    reference, window = log_rows(reference, project), log_rows(window, project)
    asked = [by] if isinstance(by, str) else by
    if isinstance(reference, Iterator):
        reference = list(reference)
    manifest = read_manifest(Path(reference)) if isinstance(reference, str | os.PathLike) else None
    own = _fitting(set_columns(project), reference) | _fitting(columns or {}, reference)
    sides = (
        read_traffic(reference, redactor, own, topics_suffice=True),
        read_traffic(
            window,
            redactor,
            log_columns(window, manifest, columns),
            since=since,
            topics_suffice=True,
        ),
    )
    for side in sides:
        for column in asked or ():
            if why := side.left_out.get(column):
                raise InputError(
                    f"{side.source}: '{column}' is not compared, because {why}. "
                    f"If it is a category, add --column segment={column} --by segment."
                )
    async with project_embedder(project) as embedder:
        return await measure_drift(*sides, embedder, columns=asked)


def _fitting(columns: Mapping[str, str], reference: Rows) -> dict[str, str]:
    """A set of cases has the usual headers, whatever the log's are."""
    if not columns:
        return {}
    first = next(iter(Table(reference, Fields({"question": ()}))), None)
    headers = {"", "question", *map(plain, first.others if first else ())}
    return {field: header for field, header in columns.items() if plain(header) in headers}


check_drift = blocking(acheck_drift)
