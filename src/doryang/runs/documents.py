"""Runs as data: the JSON document and the exported rows."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from doryang.records.scores import PanelScore
from doryang.runs.diagnosis.findings import findings_of
from doryang.runs.diagnosis.records import Cause
from doryang.runs.results import CaseResult, Results

_DIAGNOSED_AT_ONCE = 500


def run_document(run: Results) -> dict[str, Any]:
    record, names = run.record, list(run.scores)
    by_case = zip(run.ids, run.findings.causes, zip(*run.scores.values(), strict=True), strict=True)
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
        "calibration": run.standings,
        "panels": run.panels,
        "usage": record.usage,
        "notes": run.notes,
        "cases": [
            {"id": id, "scores": dict(zip(names, scores, strict=True)), "cause": cause}
            for id, cause, scores in by_case
        ],
    }


def case_document(run: Results, result: CaseResult) -> dict[str, Any]:
    from doryang.files import case_row

    return {
        "run": run.id,
        "judges": list(run.fingerprint.judge_names),
        "case": case_row(result.case),
        "scores": result.scores,
        "diagnosis": run.diagnose(result),
        "verdicts": result.verdicts,
    }


def _with_causes(run: Results, earlier: bool) -> Iterator[tuple[CaseResult, str, Cause | None]]:
    """In batches, as traffic may be too large to hold."""
    stream = run.stream_cases(earlier=earlier)
    while batch := list(islice(stream, _DIAGNOSED_AT_ONCE)):
        results, judges = zip(*batch, strict=True)
        yield from zip(
            results, judges, findings_of(run.record.metrics, results).causes, strict=True
        )


def export_rows(run: Results, *, earlier: bool = False) -> Iterator[dict[str, Any]]:
    """The case's own columns, then each metric's value, status and reason, and the cause.

    `earlier` keeps the scores that an earlier judge gave to samples, which no mean may mix in.
    """
    from doryang.files import case_row

    for result, judges, cause in _with_causes(run, earlier):
        added: dict[str, Any] = {name: score.value for name, score in result.scores.items()}
        for name, score in result.scores.items():
            added |= {f"{name}_status": score.status, f"{name}_reason": score.reason}
            if isinstance(score, PanelScore):
                added |= {f"{name}_by_{judge}": own.value for judge, own in score.judges.items()}
                added |= {
                    f"{name}_disagreement": score.disagreement,
                    f"{name}_review": score.review,
                }
        added["cause"] = cause
        if judges or run.fingerprint.judges:
            added["judged_by"] = judges or None
        if run.record.caveats:
            added["judge_caveats"] = " ".join(run.record.caveats)
        # The user's own column of the same name, such as an earlier tool's score, is kept beside.
        row = case_row(result.case)
        yield {f"input_{key}" if key in added else key: row[key] for key in row} | added
