"""Scores a file of ranked results against a file of relevance judgments."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from doryang.metrics import RANK_METRIC_FORMS, HitMetric, Hits, Metric, get_metrics
from doryang.project import Location, Project
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import Note
from doryang.records.scores import scored
from doryang.retrieval.ranking import OrderedResults, order_results
from doryang.retrieval.reading import read_qrels
from doryang.runs import Run, ScoredCases, new_record, save_scored

DEFAULT_RETRIEVAL_METRICS = ("ndcg@10", "map", "mrr", "precision@10", "recall@100")
_RESULTS_KEPT = 5


def evaluate_retrieval(
    qrels: Location,
    run_file: Location,
    metrics: str | Iterable[str] | None = None,
    *,
    config: Location | None = None,
    store: Location | None = None,
) -> Run:
    """Score a TREC or BEIR run against its judgments, as `doryang retrieval` does.

    The values are those of `trec_eval -c`. `metrics` defaults to `ndcg@10`, `map`, `mrr`,
    `precision@10` and `recall@100`. Each judged query is stored as a case, with its relevant ids
    and the metadata `results`, `first_relevant_rank` and `top_results`. The full ranking is not
    stored, so another metric needs another call.
    """
    project = Project.open(config, store)
    chosen = get_metrics(DEFAULT_RETRIEVAL_METRICS if metrics is None else metrics)
    scored = score_retrieval(Path(qrels), Path(run_file), chosen)
    record = new_record(project, "retrieval", os.fspath(run_file), scored.cases, chosen)
    run = Run(save_scored(project, record, scored))
    run.scores = scored.scores  # They are at hand, so reading them back would only cost time.
    return run


def score_retrieval(qrels: Path, run_file: Path, metrics: Sequence[Metric]) -> ScoredCases:
    """One case for each judged query, with the values that `trec_eval -c` gives it."""
    formulas = {metric.name: _rank_metric(metric).formula for metric in metrics}
    judgments = read_qrels(qrels)
    queries = judgments["query"].unique(maintain_order=True)
    relevant = judgments.filter(pl.col("grade") > 0)
    results = order_results(run_file, queries, relevant, _RESULTS_KEPT)
    if not results.returned.any():
        raise InputError(
            f"No query of {run_file} is judged in {qrels}: the first of the run is "
            f"'{results.unjudged_queries[0]}' and the first judged is '{queries[0]}'. "
            "Check that the files belong together and spell query ids alike."
        )

    gold = _gold(queries, relevant)
    hits = Hits(
        query=results.hits["query"].to_numpy().astype(np.int64),
        rank=results.hits["rank"].to_numpy(),
        grade=results.hits["grade"].to_numpy(),
        returned=results.returned,
        gold=gold,
    )
    # Unlike a case without gold, a query judged to have nothing relevant counts in trec_eval.
    reasons = [
        "no judged document is relevant" if not grades else None if returned else "no results"
        for grades, returned in zip(gold, results.returned.tolist(), strict=True)
    ]
    scores = {
        name: list(map(scored, formula(hits).tolist(), reasons))
        for name, formula in formulas.items()
    }
    return ScoredCases(_cases(queries, hits, results), scores, _notes(queries, hits, results))


def _rank_metric(metric: Metric) -> HitMetric:
    if isinstance(metric, HitMetric) and "retrieved_ids" in metric.reads:
        return metric
    raise InputError(
        f"'{metric.name}' cannot be computed from judgments and ranked results alone. Use "
        f"{', '.join(RANK_METRIC_FORMS)}, retrieval_precision or retrieval_recall, "
        "or give `doryang score` a file of cases."
    )


def _gold(queries: pl.Series, relevant: pl.DataFrame) -> list[dict[str, float]]:
    gold: dict[str, dict[str, float]] = {query: {} for query in queries.to_list()}
    for query, documents, grades in relevant.group_by("query").agg("document", "grade").iter_rows():
        gold[query] = dict(zip(documents, grades, strict=True))
    return list(gold.values())


def _cases(queries: pl.Series, hits: Hits, results: OrderedResults) -> list[Case]:
    """`retrieved_ids` is left out, since a shortened ranking would mislead if scored again."""
    top = iter(results.top["document"].to_list())
    first = hits.ordinal == 1
    first_ranks = dict(zip(hits.query[first].tolist(), hits.rank[first].tolist(), strict=True))
    return [
        Case(
            id=query,
            relevant_ids=gold,
            metadata={
                "results": returned,
                "first_relevant_rank": first_ranks.get(index),
                "top_results": list(islice(top, min(returned, _RESULTS_KEPT))),
            },
        )
        for index, (query, gold, returned) in enumerate(
            zip(queries.to_list(), hits.gold, hits.returned.tolist(), strict=True)
        )
    ]


def _notes(queries: pl.Series, hits: Hits, results: OrderedResults) -> tuple[Note, ...]:
    notes = []
    if absent := tuple(queries.filter(hits.returned == 0)):
        notes.append(Note(f"Judged queries without results score 0: {len(absent):,}.", absent))
    if none_relevant := tuple(queries.filter(hits.relevant == 0)):
        message = (
            f"Queries with no relevant document score 0, as in trec_eval: {len(none_relevant):,}."
        )
        notes.append(Note(message, none_relevant))
    if unjudged := tuple(results.unjudged_queries):
        notes.append(Note(f"Queries without judgments are left out: {len(unjudged):,}.", unjudged))
    if results.tied:
        tied_hits = results.hits.filter("tied")["query"]
        message = (
            f"Results tied on score: {results.tied:,}, of which relevant: {len(tied_hits):,}. "
            "Ties are ordered by document id, descending, as in trec_eval."
        )
        notes.append(Note(message, tuple(queries.gather(tied_hits.unique().sort()))))
    if results.repeats.height:
        message = (
            f"Repeats of a document within a query are dropped: {results.repeats.height:,}, "
            f"such as '{results.repeats['document'][0]}'. The best score counts."
        )
        notes.append(Note(message, tuple(queries.gather(results.repeats["query"].unique().sort()))))
    if results.rising:
        message = (
            "Scores rise down each query's results, and the highest is taken as the best. "
            "If they are distances or ranks, negate them."
        )
        notes.append(Note(message))
    if not len(hits.query):
        notes.append(Note("No result is relevant. Do both files spell document ids alike?"))
    return tuple(notes)
