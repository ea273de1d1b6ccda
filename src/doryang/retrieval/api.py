"""The function behind `doryang retrieval`."""

import os
from collections.abc import Iterable
from pathlib import Path

from doryang.metrics import get_metrics
from doryang.project import Location, Project
from doryang.runs import Run, new_record, save_scored


def evaluate_retrieval(
    qrels: Location,
    run_file: Location,
    metrics: str | Iterable[str] | None = None,
    *,
    config: Location | None = None,
    store: Location | None = None,
) -> Run:
    """Score a TREC or BEIR run against its judgments, as `doryang retrieval` does."""
    from doryang.retrieval.scoring import DEFAULT_RETRIEVAL_METRICS, score_retrieval

    project = Project.open(config, store)
    chosen = get_metrics(DEFAULT_RETRIEVAL_METRICS if metrics is None else metrics)
    scored = score_retrieval(Path(qrels), Path(run_file), chosen)
    record = new_record(project, "retrieval", os.fspath(run_file), scored.cases, chosen)
    run = Run(save_scored(project, record, scored))
    run.scores = scored.scores  # They are at hand, so reading them back would only cost time.
    return run
