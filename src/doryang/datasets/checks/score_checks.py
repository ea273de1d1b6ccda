"""What a set's scores say of the set: whether it is large enough, and whether it is too easy."""

import math
from collections.abc import Mapping

import numpy as np

from doryang.datasets.refresh.records import Check
from doryang.records.scores import Summary
from doryang.runs import Results
from doryang.stats import Z_95, Floats, cases_needed, critical_z, effective_count

_WIDEST_VARIANCE = 0.25
_LEAST_LEAD = 0.02
_FAILING_SHORTFALL = 0.5

RUN = "doryang run"
NO_RUN = "There is no run of these cases as they are today."
_SCOPE = "This is about the mean over traffic; the gate can still find single cases that break."


def check_size(weights: Floats, run: Results | None, drop: float, refresh: str) -> Check:
    """`drop` is a share of each metric's scale, and `refresh` the command that `--size` joins."""
    weights = weights[weights > 0]  # `--size` does not count the cases with weight 0 either.
    figures = _sizes(run, weights, drop) if run else {}
    if not figures:
        return _size_without_scores(weights, drop, refresh)
    short = [name for name, own in figures.items() if own["effective"] < own["needed"]]
    if not short:
        message = f"A drop of {drop:g} in any metric's mean would show four times in five."
        return Check("size", "passed", message, figures=figures)
    listed = "; ".join(
        f"{name} has {figures[name]['effective']:,.0f} and needs {figures[name]['needed']:,.0f}"
        for name in short
    )
    message = (
        f"Too small to show a drop of {drop:g} four times in five. In effective cases, {listed}."
    )
    cases = max(figures[name]["cases_needed"] for name in short)
    command = _enlarging(refresh, cases)
    if cases <= len(weights):
        message += " There would be enough if all were scored; some may lack labels."
        command = "doryang cases label"
    return Check("size", "warning", f"{message} {_SCOPE}", command, figures)


def _enlarging(refresh: str, cases: float) -> str:
    """With a tenth to spare, since the new weights and scores move the need a little."""
    return f"{refresh} --size {math.ceil(cases * 11 / 10)}"


def _sizes(run: Results, all_weights: Floats, drop: float) -> dict[str, dict[str, float]]:
    cases_for_one = len(all_weights) / max(effective_count(all_weights), 1)
    figures = {}
    for name, column in run.columns.items():
        shortfalls = column.shortfalls()
        scored = ~np.isnan(shortfalls) & (run.weights > 0)
        if scored.any() and not column.metric.percentile:
            values, weights = shortfalls[scored], run.weights[scored]
            mean = np.average(values, weights=weights)
            variance = float(np.average((values - mean) ** 2, weights=weights))
            needed = cases_needed(variance, drop)
            figures[name] = {
                "spread": math.sqrt(variance),
                "effective": effective_count(weights),
                "needed": needed,
                "cases_needed": math.ceil(needed * cases_for_one - 1e-6),
            }
    return figures


def _size_without_scores(weights: Floats, drop: float, refresh: str) -> Check:
    size = effective_count(weights)
    least, most = cases_needed(0, drop), cases_needed(_WIDEST_VARIANCE, drop)
    facts = (
        f"The set counts as {size:,.0f} equally weighted cases. Showing a drop of {drop:g} takes "
        f"{least:,} to {most:,}, depending on the scores' spread."
    )
    if size >= most:
        return Check("size", "passed", facts)
    if size >= least:
        return Check("size", "not_checked", f"{facts} Only a run can tell.", RUN)
    cases = math.ceil(least * len(weights) / max(size, 1) - 1e-6)
    return Check("size", "warning", f"Too small. {facts} {_SCOPE}", _enlarging(refresh, cases))


def check_failures(run: Results | None, refresh: str) -> Check:
    if run is None:
        return Check("failures", "not_checked", NO_RUN, RUN)
    scores = [
        column.shortfalls() for column in run.columns.values() if not column.metric.percentile
    ]
    if not scores:
        return Check("failures", "not_checked", f"Run {run.id} lacks scores.", RUN)
    shortfalls = np.array(scores)
    failing = (shortfalls >= _FAILING_SHORTFALL).any(axis=0) | (run.shortfalls == 1)
    if failing.any():
        message = f"{failing.sum():,} of {len(failing):,} cases fail in run {run.id}."
        return Check("failures", "passed", message)
    if not run.complete or np.isnan(shortfalls).all():
        return Check("failures", "not_checked", f"Run {run.id} lacks scores.", RUN)
    message = (
        f"Cherry-picked? Nothing fails in run {run.id}: every score is in the better half of its "
        "scale. Real traffic has hard queries, and a set without them cannot show a gain."
    )
    return Check("failures", "warning", message, f"{refresh} --redraw")


def check_lead(run: Results, production: Mapping[str, Summary], caveat: str, refresh: str) -> Check:
    """Whether the set scores clearly above production. Each summary has the run's ruler."""
    both = {
        name: (run.metrics[name], live)
        for name, live in production.items()
        if name in run.metrics and None not in (live.mean, run.metrics[name].mean)
    }
    if not both:
        message = f"No metric was scored with the same ruler in the run and in production. {caveat}"
        return Check("production", "not_checked", message.strip(), "doryang score ANSWERS")
    widening = critical_z(0.025, len(both)) / Z_95
    figures, ahead = {}, []
    for name, (own, live) in both.items():
        metric = run.columns[name].metric
        lead, margin = _lead(own, live) if metric.higher_is_better else _lead(live, own)
        figures[name] = {"set": own.mean or 0.0, "production": live.mean or 0.0, "lead": lead}
        if lead > max(widening * margin, _LEAST_LEAD * (metric.bounds[1] - metric.bounds[0])):
            ahead.append(f"{name} {own.mean:.3f} against {live.mean:.3f}")
    if not ahead:
        message = f"Not clearly better than production on {', '.join(both)}. {caveat}"
        return Check("production", "passed", message.strip(), figures=figures)
    message = f"Cherry-picked? It scores clearly better than production: {'; '.join(ahead)}."
    command = f"{refresh} --redraw"
    return Check("production", "warning", f"{message} {caveat}".strip(), command, figures)


def _lead(upper: Summary, lower: Summary) -> tuple[float, float]:
    """The difference of two means, and its 95% margin downwards, from their own intervals."""
    assert upper.mean is not None and upper.low is not None
    assert lower.mean is not None and lower.high is not None
    return upper.mean - lower.mean, math.hypot(upper.mean - upper.low, lower.high - lower.mean)
