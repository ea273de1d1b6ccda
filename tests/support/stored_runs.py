"""Runs with chosen scores and verdicts, for tests of what reads a run."""

from datetime import UTC, datetime
from pathlib import Path

from doryang.records.runs import Fingerprint, MetricInfo, RunRecord
from doryang.runs import Run
from doryang.runs.store import create_run
from doryang.store import Database


def stored_run(cases, scores, verdicts=(), **recorded):
    """`scores` has a list for each metric. Lower is better where a name ends in `_rate`."""
    now = datetime.now(UTC)
    defaults = {
        "id": "0123456789",
        "kind": "score",
        "source": "answers.jsonl",
        "fingerprint": Fingerprint("0" * 12, dict.fromkeys(scores, 1)),
        "metrics": tuple(MetricInfo(name, name, not name.endswith("_rate")) for name in scores),
    }
    record = RunRecord(started=now, size=len(cases), **defaults | recorded)
    stored = create_run(Database(f"{record.id}.db", Path.cwd()), record)
    stored.save_cases(dict(enumerate(cases)))
    stored.save_scores(range(len(cases)), scores, verdicts)
    stored.update(finished=now)
    return Run(stored)
