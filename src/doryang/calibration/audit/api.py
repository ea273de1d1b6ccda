"""Measure judges' biases."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Unpack

import msgspec

from doryang.calibration.audit import SAMPLE, TOLERANCE
from doryang.calibration.audit.auditing import Auditor
from doryang.calibration.audit.findings import check_tolerance, decide
from doryang.calibration.audit.position import position_evidence, read_orders
from doryang.calibration.audit.records import AuditResult
from doryang.files import Rows
from doryang.project import Location
from doryang.records.errors import InputError
from doryang.records.runs import Usage
from doryang.records.settings import AppSettings, Settings
from doryang.runs import (
    Names,
    Options,
    Results,
    blocking,
    evaluating,
    listed_names,
    listed_runs,
    open_project,
)


class Audit(AuditResult, frozen=True):
    """Each probe's finding for each judge and metric."""

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return {"verdict": self.verdict, **msgspec.to_builtins(self)}

    def export_adjusted(self, path: Location) -> Path:
        """Write the length-adjusted scores, a row for each run, judge, metric and case."""
        from doryang.files import write_rows

        if not self.length_adjusted:
            raise InputError(
                f"{path} is not written: adjusting for length takes human labels on the runs' "
                "answers. Store some with `doryang calibrate`."
            )
        rows = (
            {"run": each.run, "judge": each.judge, "metric": each.metric}
            | msgspec.structs.asdict(case)
            for each in self.length_adjusted
            for case in each.cases
        )
        write_rows(rows, Path(path))
        return Path(path)

    def __repr__(self) -> str:
        from doryang.calibration.audit.terminal import audit_view
        from doryang.render.terminal_parts import plain_text

        return plain_text(audit_view(self))


async def aaudit_judge(
    *runs: str | Results,
    metrics: Names = None,
    sample: int = SAMPLE,
    generator: str | None = None,
    tolerance: float = TOLERANCE,
    **options: Unpack[Options],
) -> Audit:
    """Audit the judges on these runs' answers, or on the latest run's, as `doryang audit` does.

    `sample` answers are probed. `generator` names the column that says which model wrote each.
    """
    check_tolerance(tolerance)
    async with _auditor(runs, metrics, sample, options, dry_run=False) as auditor:
        return Audit(**msgspec.structs.asdict(await auditor.audit(generator, tolerance)))


async def aestimate_audit_cost(
    *runs: str | Results,
    metrics: Names = None,
    sample: int = SAMPLE,
    **options: Unpack[Options],
) -> tuple[Usage, ...]:
    """What `audit_judge` would spend, without calling anything, as `--dry-run` does."""
    options["progress"] = False
    async with _auditor(runs, metrics, sample, options, dry_run=True) as auditor:
        return await auditor.estimate()


audit_judge = blocking(aaudit_judge)
estimate_audit_cost = blocking(aestimate_audit_cost)


def audit_pairs(
    rows: Rows, *, columns: Mapping[str, str] | None = None, tolerance: float = TOLERANCE
) -> Audit:
    """Audit verdicts that were recorded in both orders, as `doryang audit --pairs` does."""
    check_tolerance(tolerance)
    by_judge = read_orders(rows, columns)
    evidence = [
        position_evidence(j, orders, "the recorded pairs") for j, orders in by_judge.items()
    ]
    return Audit(measurements=decide(evidence, tolerance))


@asynccontextmanager
async def _auditor(
    runs: Sequence[str | Results],
    metrics: Names,
    sample: int,
    options: Options,
    *,
    dry_run: bool,
) -> AsyncIterator[Auditor]:
    if sample < 1:
        raise InputError(f"The sample must hold at least one case, not {sample}.")
    config, store = options.get("config"), options.get("store")
    given = listed_runs(runs or "latest", config, store)
    loaded = list({run.id: run for run in given}.values())
    for run in loaded:
        if run.record.kind == "retrieval":
            raise InputError(f"Run {run.id} holds no answers. Name a run that has some.")
    calls = bool(options.get("judges")) or any(run.record.kind != "import" for run in loaded)
    # A judge of the application's own family is the one most worth auditing, so none is refused.
    project = open_project(options).with_settings(app=AppSettings(), cache=False, metrics=None)
    if not calls:  # Judges that take no part should need no key.
        project = project.with_settings(judges=Settings().judges, embedder=None)
    async with evaluating(project, None, options, dry_run=dry_run) as evaluation:
        yield Auditor(
            evaluation=evaluation,
            runs=loaded,
            metrics=listed_names(metrics) or None,
            sample_size=sample,
            calls_judges=calls,
        )
