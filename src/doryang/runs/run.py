"""Read runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from doryang.project import Location, Project
from doryang.records.errors import InputError
from doryang.records.runs import PRODUCTION, RunRecord
from doryang.runs.documents import export_rows, run_document
from doryang.runs.production import production_run
from doryang.runs.results import Results

if TYPE_CHECKING:
    import polars as pl


class Run(Results):
    """A finished run: its figures, its cases, and the ways to show and save them."""

    def split_by(self, column: str) -> "Run":
        """The same run, with `segments` taken from another column."""
        return Run(self.stored, column)

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return dict(msgspec.to_builtins(run_document(self)))

    def to_polars(self) -> "pl.DataFrame":
        """One row a case, as `export` writes them, less the scores of an earlier judge."""
        from doryang.files import noting_absent, to_frame

        return to_frame(noting_absent(list(export_rows(self))))

    def to_pandas(self) -> Any:
        """One row a case, as in `to_polars`. Needs pandas."""
        import pandas as pd

        from doryang.files import noting_absent

        return pd.DataFrame(noting_absent(list(export_rows(self))))

    def export(self, path: Location) -> Path:
        """Write one row a case, in the format that the path's suffix names."""
        from doryang.files import write_rows

        project = Project.open()
        cases = project.settings.cases and project.cases_file
        for source in (Path(self.record.source), cases):
            if source and source.resolve() == Path(path).resolve():
                raise InputError(f"{path} is your file of cases. Export to another file.")
        write_rows(export_rows(self, earlier=True), Path(path))
        return Path(path)

    def report(self, path: Location) -> Path:
        """Write one self-contained HTML file."""
        from doryang.files import write_text
        from doryang.runs.html import run_page

        check_report_name(path)
        if not self.record.metrics:
            raise InputError("No sample is scored yet. `doryang serve` scores them as it runs.")
        write_text(Path(path), run_page(self))
        return Path(path)

    def __repr__(self) -> str:
        from doryang.render.terminal_parts import plain_text
        from doryang.runs.terminal import run_view

        return plain_text(run_view(self))

    def _repr_html_(self) -> str:
        from doryang.runs.html import notebook_view

        return notebook_view(self)


def check_report_name(path: Location) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a report's name must end in .html.")


def load_run(
    run: str = "latest",
    *,
    by: str | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Run:
    """A stored run, by its id, the start of its id, `latest`, or `production`."""
    from doryang.runs.store import find_run

    return Run(find_run(Project.open(config, store).open_database(create=False), run), by)


def list_runs(
    limit: int | None = None, *, config: Location | None = None, store: Location | None = None
) -> list[RunRecord]:
    """What is recorded about the stored runs, newest first, after any sampled traffic."""
    from doryang.runs import store as runs
    from doryang.runs.production import production_run

    database = Project.open(config, store).open_database(create=False)
    production = production_run(database).record
    records = [stored.record for stored in runs.stored_runs(database, limit)]
    return [production, *records][:limit] if production.size else records


def run_to_export(run: str, config: Location | None, store: Location | None) -> Run:
    """Unlike `load_run`, this takes a store in which nothing was sampled: that is a result too."""
    if run == PRODUCTION:
        database = Project.open(config, store).open_database(create=False)
        if database.exists:
            return Run(production_run(database))
    return load_run(run, config=config, store=store)
