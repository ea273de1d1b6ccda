"""A set's scores beside those of real traffic, from a run or a file."""

from doryang.datasets.checks import score_checks
from doryang.datasets.refresh.records import Check
from doryang.datasets.topics.subjects import case_weights
from doryang.files import Rows, describe
from doryang.runs import Results, ScoreColumn, read_scores, same_ruler, scorer_differences
from doryang.stats import number_clusters


def check_production(run: Results | None, production: Results | Rows | None, refresh: str) -> Check:
    if production is None:
        command = "doryang cases check --production RUN"
        return Check("production", "not_checked", "No scores from production were given.", command)
    if run is None:
        return Check("production", "not_checked", score_checks.NO_RUN, score_checks.RUN)
    if isinstance(production, Results):
        rulers = run.fingerprint, production.fingerprint
        shared = [metric for metric in run.record.metrics if metric.name in production.columns]
        live = {m.name: production.metrics[m.name] for m in shared if same_ruler(m, *rulers)}
        unlike = ", ".join(metric.name for metric in shared if metric.name not in live)
        caveat = unlike and f"Not compared on {unlike}: {'; '.join(scorer_differences(*rulers))}."
    else:
        metrics, scored = read_scores(production, describe(production), {})
        weights = case_weights(scored.cases)
        clusters = number_clusters([case.conversation for case in scored.cases])
        live = {
            m.name: ScoreColumn(m.info, scored.scores[m.name], weights, clusters).summary()
            for m in metrics
        }
        judged = any(metric.judged and metric.name in live for metric in run.record.metrics)
        caveat = "The file names no judge; it is taken to be the run's." if judged else ""
    return score_checks.check_lead(run, live, caveat, refresh)
