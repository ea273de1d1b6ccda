"""Compare two runs' scores case by case."""

from pathlib import Path
from typing import Any

import msgspec

from doryang.api.results import Run, load_run
from doryang.gate.scores.comparison import RunComparison
from doryang.records.errors import InputError
from doryang.runs.project import Location


class Comparison(RunComparison):
    """How run B's scores differ from run A's."""

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        document = {
            "a": self.a.id,
            "b": self.b.id,
            "comparable": not self.doubts,
            "doubts": self.doubts,
            "ruler_differences": self.ruler_differences,
            "incomparable": self.incomparable,
            "compared": len(self.ids),
            "weighted": self.b.weighted,
            "metrics": self.changes,
            "by": self.by,
            "segments": self.segments,
            "status_changes": self.status_changes,
            "only_in_a": self.only_in_a,
            "only_in_b": self.only_in_b,
            "relabelled": self.relabelled,
            "notes": self.notes,
            "moved": self.moved,
        }
        return dict(msgspec.to_builtins(document))

    def report(self, path: Location) -> Path:
        """Write one self-contained HTML file."""
        from doryang.files.writing import replacing
        from doryang.reports.html_comparison import comparison_page

        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{path}: a report's name must end in .html.")
        with replacing(Path(path)) as draft:
            draft.write_text(comparison_page(self), encoding="utf-8")
        return Path(path)

    def __repr__(self) -> str:
        from doryang.reports.terminal import plain_text
        from doryang.reports.terminal_comparison import comparison_view

        return plain_text(comparison_view(self))


def compare_runs(
    a: str | Run,
    b: str | Run = "latest",
    *,
    by: str | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Comparison:
    """Paired differences, B less A, as `doryang compare` gives them. Nothing is run or judged.

    Each is a run, its id or `latest`. `by` names the column of B that `segments` splits on.
    """
    first, second = (
        load_run(run, config=config, store=store) if isinstance(run, str) else run for run in (a, b)
    )
    return Comparison(first, second.split_by(by) if by else second)
