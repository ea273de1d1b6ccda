"""`Run`, which the Python functions return, and a run as data: its JSON and its exported rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from doryang import files
from doryang.project import Location, Project
from doryang.records.batches import batches_of
from doryang.records.errors import InputError
from doryang.records.scores import PanelScore
from doryang.runs.diagnosis import causes_of
from doryang.runs.production import ProductionRun
from doryang.runs.records import CaseResult, Cause
from doryang.runs.results import Results

if TYPE_CHECKING:
    import polars as pl

_DIAGNOSED_AT_ONCE = 500


class Run(Results):
    """A finished run: its figures, its cases, and the ways to show and save them.

    It draws itself in a terminal and in a notebook.
    """

    def split_by(self, column: str) -> "Run":
        """The same run, with `segments` taken from another column."""
        return Run(self.stored, column)

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return dict(msgspec.to_builtins(run_document(self)))

    def to_polars(self) -> "pl.DataFrame":
        """One row a case, as `export` writes them, but without the scores of earlier judges."""
        return files.to_frame(files.mark_absent_outputs(list(_export_rows(self))))

    def to_pandas(self) -> Any:
        """One row a case, as in `to_polars`. Needs pandas."""
        import pandas as pd

        return pd.DataFrame(files.mark_absent_outputs(list(_export_rows(self))))

    def export(self, path: Location) -> Path:
        """Write one row a case, in the format that the path's suffix names.

        A row has the case's own columns, each metric's value, status and reason, and the `cause`.
        A panel adds each judge's value. For `production`, earlier judges' scores are kept, and
        `judged_by` marks them.
        """
        project = Project.open()
        cases = project.settings.cases and project.cases_file
        for source in (Path(self.record.source), cases):
            if source and source.resolve() == Path(path).resolve():
                raise InputError(f"{path} is your file of cases. Export to another file.")
        files.write_rows(_export_rows(self, earlier=True), Path(path))
        return Path(path)

    def report(self, path: Location) -> Path:
        """Write one self-contained HTML file. It holds the questions, answers and chunks."""
        from doryang.runs.reports import run_page

        check_report_name(path)
        if not self.record.metrics:
            raise InputError("No sample is scored yet. `doryang serve` scores them as it runs.")
        files.write_text(Path(path), run_page(self))
        return Path(path)

    def __repr__(self) -> str:
        from doryang.render.terminal import plain_text
        from doryang.runs.views import run_view

        return plain_text(run_view(self))

    def _repr_html_(self) -> str:
        from doryang.runs.reports import notebook_view

        return notebook_view(self)


def check_report_name(path: Location) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a report's name must end in .html.")


def run_document(run: Results) -> dict[str, Any]:
    record, names = run.record, list(run.scores)
    by_case = zip(run.ids, run.findings.causes, *run.scores.values(), strict=True)
    return {
        "run": record.id,
        "kind": record.kind,
        "source": record.source,
        "started": record.started,
        "commit": record.commit,
        "uncommitted_changes": record.uncommitted_changes,
        "judges": list(record.fingerprint.judge_names),
        "fingerprint": record.fingerprint,
        "weighted": run.weighted,
        "metrics": run.metrics,
        "by": run.by,
        "segments": run.segments,
        "diagnosis": run.diagnosis,
        "calibration": run.calibration_statuses,
        "panels": run.panels,
        "usage": record.usage,
        "notes": run.notes,
        "cases": [
            {"id": id, "scores": dict(zip(names, scores, strict=True)), "cause": cause}
            for id, cause, *scores in by_case
        ],
    }


def case_document(run: Results, result: CaseResult) -> dict[str, Any]:
    return {
        "run": run.id,
        "judges": list(run.fingerprint.judge_names),
        "case": files.case_row(result.case),
        "scores": result.scores,
        "diagnosis": run.diagnose(result),
        "verdicts": result.verdicts,
    }


def _export_rows(run: Results, *, earlier: bool = False) -> Iterator[dict[str, Any]]:
    """`earlier` keeps the scores that earlier judges gave to samples, which no mean may include."""
    if isinstance(run.stored, ProductionRun):
        stream = run.stored.stream(earlier=earlier)
    else:
        names = ", ".join(run.fingerprint.judge_names)
        stream = ((result, names) for result in run.read_cases())
    for batch in batches_of(stream, _DIAGNOSED_AT_ONCE):  # Traffic may not fit in memory.
        causes = causes_of(run.record.metrics, [result for result, _ in batch]).causes
        for (result, judges), cause in zip(batch, causes, strict=True):
            yield _export_row(run, result, judges, cause)


def _export_row(
    run: Results, result: CaseResult, judges: str, cause: Cause | None
) -> dict[str, Any]:
    added: dict[str, Any] = {name: score.value for name, score in result.scores.items()}
    for name, score in result.scores.items():
        added |= {f"{name}_status": score.status, f"{name}_reason": score.reason}
        if isinstance(score, PanelScore):
            added |= {f"{name}_by_{judge}": own.value for judge, own in score.judges.items()}
            added |= {f"{name}_disagreement": score.disagreement, f"{name}_review": score.review}
    added["cause"] = cause
    if judges or run.fingerprint.judges:
        added["judged_by"] = judges or None
    if run.record.caveats:
        added["judge_caveats"] = " ".join(run.record.caveats)
    # The user's own column of the same name, such as another tool's score, is kept as `input_…`.
    row = files.case_row(result.case)
    return {f"input_{key}" if key in added else key: row[key] for key in row} | added
