"""Which of a run's judges gave a metric's scores."""

from doryang.metrics import JudgedMetric, find_metric
from doryang.records.verdicts import rubric_aspect
from doryang.runs import Results, scorer_of


def judges_of(run: Results, metric: str) -> list[str]:
    if metric in run.panels:
        return list(run.panels[metric].judges)
    if not (run.columns[metric].metric.judged or run.record.kind == "import"):
        return []
    names = [
        j.name for j in scorer_of(run.fingerprint, metric).judges if j.weights.get(metric, 1.0)
    ]
    if len(names) > 1:  # Only one of them offers this metric, and its verdicts tell which.
        known = find_metric(metric)
        asked = set(known.aspects if isinstance(known, JudgedMetric) else [rubric_aspect(metric)])
        said = (result.verdicts.items() for result in run.read_cases())
        return next(
            ([j] for each in said for j, given in each if j in names and asked <= set(given)), []
        )
    return names
