"""Compare two runs' scores case by case."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from doryang.datasets import Reweighted
from doryang.experiments.changes import paired_changes
from doryang.experiments.comparison import RunComparison
from doryang.project import Location, Project
from doryang.records.errors import InputError
from doryang.records.scores import Change
from doryang.runs import Run, check_report_name, load_run, wait_for

if TYPE_CHECKING:
    from doryang.files import Rows


class Comparison(RunComparison):
    """How run B's scores differ from run A's."""

    reweighted: Reweighted | None = None
    """The same comparison on today's traffic, where a log was given."""

    @property
    def exit_status(self) -> int:
        uncovered = self.reweighted and not any(self.reweighted.covered.values())
        return 3 if self.doubts or uncovered else 0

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
            "causes": self.causes,
            "reweighted": self.reweighted,
        }
        return dict(msgspec.to_builtins(document))

    def report(self, path: Location) -> Path:
        """Write one self-contained HTML file."""
        from doryang.experiments.html import comparison_page
        from doryang.files import write_text

        check_report_name(path)
        write_text(Path(path), comparison_page(self, self.reweighted))
        return Path(path)

    def __repr__(self) -> str:
        from doryang.experiments.terminal_comparison import comparison_view
        from doryang.render.terminal_parts import plain_text

        return plain_text(comparison_view(self, self.reweighted))

    async def _reweigh(
        self, log: "Rows", by: str | None, columns: Mapping[str, str] | None, project: Project
    ) -> Reweighted | None:
        from doryang.datasets import find_weighting, log_rows, manifest_of, read_traffic
        from doryang.runs import open_redactor, project_embedder

        redactor = open_redactor(project)
        traffic = read_traffic(log_rows(log, project), redactor, columns)
        if not self.changes:
            return None
        cases = [result.case for result in self.b.read_cases([self._in_b[id] for id in self.ids])]
        manifest = manifest_of(cases, project)
        async with project_embedder(project) as embedder:
            weighting, column = await find_weighting(
                cases, traffic, by, redactor, embedder, manifest
            )
        changes, covered = dict[str, Change](), {}
        for metric in self.metrics:
            before, after = (side.of_metrics([metric.name]) for side in (self._before, self._after))
            # Weighted anew for each metric, so that a partly labelled topic keeps its whole share.
            weights = weighting.weights(~np.isnan(after.values - before.values)[0, 0])
            changes |= paired_changes(before, replace(after, weights=weights))
            covered[metric.name] = min(float(weights.sum()), 1.0)
        groups = weighting.groups()
        return Reweighted(
            source=traffic.source,
            queries=round(traffic.counts.sum()),
            by=column,
            groups=tuple(groups),
            uncovered=sum((group.traffic_share for group in groups if not group.cases), 0.0),
            metrics=changes,
            covered=covered,
            reversed=tuple(
                name
                for name, change in changes.items()
                if name not in self.incomparable and _reverses(self.changes[name], change)
            ),
        )


def _reverses(before: Change, after: Change) -> bool:
    """The sign turns, and at least one of the two has a winner."""
    clear = any((change.low or 0) * (change.high or 0) > 0 for change in (before, after))
    return clear and (before.difference or 0) * (after.difference or 0) < 0


def compare_runs(
    a: str | Run,
    b: str | Run = "latest",
    *,
    by: str | None = None,
    traffic: "Rows | None" = None,
    weight_by: str | None = None,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Comparison:
    """Paired differences, B less A, as `doryang compare` gives them. Nothing is run or judged.

    Each is a run, its id or `latest`. `by` names the column of B that `segments` splits on.

    With `traffic`, a log whose headers `columns` maps, `reweighted` has the differences in its mix:
    of the column `weight_by`, or else of the segments if the log has them, or else of topics.
    """
    if traffic is None and (weight_by or columns):
        raise InputError("--weight-by and --column describe a log. Name it with --traffic.")
    first, second = (
        load_run(run, config=config, store=store) if isinstance(run, str) else run for run in (a, b)
    )
    comparison = Comparison(first, second.split_by(by) if by else second)
    if traffic is not None:
        project = Project.open(config, store)
        comparison.reweighted = wait_for(comparison._reweigh(traffic, weight_by, columns, project))
    return comparison
