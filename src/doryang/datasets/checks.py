"""The checks of `cases check`: whether a case set still represents traffic.

Each takes `refresh`, the command that would refresh this set, to suggest as the fix.
"""

import math
from collections.abc import Mapping, Sequence
from datetime import date, timedelta

import numpy as np

from doryang.datasets.records import CaseSet, Drift, SetCheck, TrafficGroup
from doryang.datasets.strata import matching_strata, minimum_cases
from doryang.datasets.traffic import case_weights
from doryang.files import Rows, input_name
from doryang.records.scores import Summary
from doryang.runs import Results, ScoreColumn, read_scores, same_scorer, scorer_differences
from doryang.stats import Z_95, Floats, cases_needed, critical_z, effective_count, number_clusters

_REFRESH_DAYS = {"quarterly": 91, "monthly": 30}
_LEAST_SHARE = 0.01
_LEAST_QUERIES = 5
_NAMED = 5
_WIDEST_VARIANCE = 0.25
_LEAST_LEAD = 0.02
_FAILING_SHORTFALL = 0.5

_WITH_TRAFFIC = "doryang cases check --traffic LOG"
_RUN = "doryang run"
_NO_RUN = "There is no run of these cases as they are today."
_SCOPE = "This is about the mean over traffic; the gate can still find single cases that break."


def check_age(case_set: CaseSet, every: str, today: date, refresh: str) -> SetCheck:
    """Warn if a refresh is overdue. A set is as old as the last query of its log."""
    manifest = case_set.manifest
    drawn = manifest.refreshed or manifest.built
    if drawn and manifest.traffic and manifest.traffic.last:
        drawn = min(drawn, manifest.traffic.last.date())
    drawn = drawn or max((case.time.date() for case in case_set.cases if case.time), default=None)
    if drawn is None:
        return SetCheck("overdue", "not_checked", "Nothing says how old the cases are.", refresh)
    due = drawn + timedelta(_REFRESH_DAYS[every])
    facts = f"It stands for traffic up to {drawn}, and is refreshed {every}"
    if today > due:
        return SetCheck("overdue", "warning", f"Overdue since {due}. {facts}.", refresh)
    return SetCheck("overdue", "passed", f"{facts}: next by {due}.")


def drift_as_check(drift: Drift | None, refresh: str) -> SetCheck:
    if drift is None:
        return SetCheck("drift", "not_checked", "No traffic was given.", _WITH_TRAFFIC)
    if drift.verdict == "too_few":
        message = "There are too few queries or cases to tell. Give a longer log."
        return SetCheck("drift", "not_checked", message, _WITH_TRAFFIC)
    if not drift.drifted:
        message = f"No drift; a new topic would show from about {drift.detectable:.0%} of traffic."
        return SetCheck("drift", "passed", message)
    message = (
        f"Traffic has drifted, so a refresh is due now: KL {drift.kl:.2f} by {drift.by}, "
        f"where chance gives {drift.chance_kl:.2f}."
    )
    if growing := [f"{c.topic} ({c.reference:.0%} → {c.window:.0%})" for c in drift.growing]:
        message += f" Growing: {_listed(growing)}."
    return SetCheck("drift", "warning", message, refresh)


def check_strata(
    case_set: CaseSet, groups: Sequence[TrafficGroup] | None, queries: float, refresh: str
) -> SetCheck:
    """Warn if 1% of traffic in one stratum, or 5% in all, has no case, or a minimum is unmet.

    `groups` are those of today's traffic, whose effective size is `queries`.
    """
    least = max(_LEAST_SHARE, _LEAST_QUERIES / queries) if groups else 1.0
    missed = [g for g in groups or () if not g.cases and g.traffic_share >= least]
    uncovered = sum(group.traffic_share for group in groups or () if not group.cases)
    problems, exhausted = _unmet_minimums(case_set)
    if missed or uncovered >= max(5 * _LEAST_SHARE, least):
        missed = missed or [group for group in groups or () if not group.cases]
        listed = [
            f'{g.name} ({g.traffic_share:.1%}, such as "{g.examples[0][:80]}")' for g in missed
        ]
        problems.insert(0, f"No case for {uncovered:.1%} of traffic: {_listed(listed)}.")
    if exhausted and not problems:
        return SetCheck("strata", "warning", " ".join(exhausted))
    if problems:
        figures = {group.name: {"traffic_share": group.traffic_share} for group in missed}
        return SetCheck("strata", "warning", " ".join(problems + exhausted), refresh, figures)
    if groups is None:
        return SetCheck("strata", "not_checked", "No traffic was given.", _WITH_TRAFFIC)
    if least > 10 * _LEAST_SHARE:
        message = "There are too few queries to tell. Give a longer log."
        return SetCheck("strata", "not_checked", message, _WITH_TRAFFIC)
    return SetCheck("strata", "passed", f"Every stratum with {least:.0%} of traffic has a case.")


def _unmet_minimums(case_set: CaseSet) -> tuple[list[str], list[str]]:
    """Unmet minimums: those that a refresh can meet, and those that the log is too short for."""
    recipe, traffic = case_set.manifest.recipe, case_set.manifest.traffic
    if recipe is None:
        return [], []
    segments = [case.segment or "" for case in case_set.cases]
    names, unmet, exhausted = list(dict.fromkeys(segments)), [], []
    for name, amount in recipe.minimums.items():
        within = {names[at] for at in matching_strata(name, names, keywords=recipe.clustered)}
        count, least = sum(s in within for s in segments), minimum_cases(amount, recipe.size)
        if count >= least:
            continue
        facts = f"'{name}' has {count:,} of its stated minimum of {least:,} cases."
        strata = traffic.strata if traffic else ()
        if 0 < sum(stratum.cases for stratum in strata if stratum.name in within) < least:
            exhausted.append(
                f"{facts} The last log had no more different queries there, so write some by "
                "hand, or lower recipe.minimums in the manifest."
            )
        else:
            unmet.append(facts)
    return unmet, exhausted


def _listed(items: Sequence[str]) -> str:
    more = f"; and {len(items) - _NAMED:,} more" if items[_NAMED:] else ""
    return "; ".join(items[:_NAMED]) + more


def check_size(weights: Floats, run: Results | None, drop: float, refresh: str) -> SetCheck:
    """Warn if a fall of `drop`, a share of the scale, would show less than four times in five."""
    weights = weights[weights > 0]  # `--size` does not count the cases with weight 0 either.
    figures = _sizes(run, weights, drop) if run else {}
    if not figures:
        return _size_without_scores(weights, drop, refresh)
    short = [name for name, own in figures.items() if own["effective"] < own["needed"]]
    if not short:
        message = f"A drop of {drop:g} in any metric's mean would show four times in five."
        return SetCheck("size", "passed", message, figures=figures)
    listed = "; ".join(
        f"{name} has {figures[name]['effective']:,.0f} and needs {figures[name]['needed']:,.0f}"
        for name in short
    )
    message = (
        f"Too small to show a drop of {drop:g} four times in five. In effective cases, {listed}."
    )
    cases = max(figures[name]["cases_needed"] for name in short)
    command = _enlarge_command(refresh, cases)
    if cases <= len(weights):
        message += " There would be enough if all were scored; some may lack labels."
        command = "doryang cases label"
    return SetCheck("size", "warning", f"{message} {_SCOPE}", command, figures)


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


def _size_without_scores(weights: Floats, drop: float, refresh: str) -> SetCheck:
    size = effective_count(weights)
    least, most = cases_needed(0, drop), cases_needed(_WIDEST_VARIANCE, drop)
    facts = (
        f"The set counts as {size:,.0f} equally weighted cases. Showing a drop of {drop:g} takes "
        f"{least:,} to {most:,}, depending on the scores' spread."
    )
    if size >= most:
        return SetCheck("size", "passed", facts)
    if size >= least:
        return SetCheck("size", "not_checked", f"{facts} Only a run can tell.", _RUN)
    cases = math.ceil(least * len(weights) / max(size, 1) - 1e-6)
    return SetCheck(
        "size", "warning", f"Too small. {facts} {_SCOPE}", _enlarge_command(refresh, cases)
    )


def _enlarge_command(refresh: str, cases: float) -> str:
    """It asks for a tenth more, since the new weights and scores change the need a little."""
    return f"{refresh} --size {math.ceil(cases * 11 / 10)}"


def check_failures(run: Results | None, refresh: str) -> SetCheck:
    """Warn if nothing fails: every score is in the better half of its scale."""
    if run is None:
        return SetCheck("failures", "not_checked", _NO_RUN, _RUN)
    scores = [
        column.shortfalls() for column in run.columns.values() if not column.metric.percentile
    ]
    if not scores:
        return SetCheck("failures", "not_checked", f"Run {run.id} lacks scores.", _RUN)
    shortfalls = np.array(scores)
    failing = (shortfalls >= _FAILING_SHORTFALL).any(axis=0) | (run.shortfalls == 1)
    if failing.any():
        message = f"{failing.sum():,} of {len(failing):,} cases fail in run {run.id}."
        return SetCheck("failures", "passed", message)
    if not run.complete or np.isnan(shortfalls).all():
        return SetCheck("failures", "not_checked", f"Run {run.id} lacks scores.", _RUN)
    message = (
        f"Cherry-picked? Nothing fails in run {run.id}: every score is in the better half of its "
        "scale. Real traffic has hard queries, and a set without them cannot show a gain."
    )
    return SetCheck("failures", "warning", message, f"{refresh} --redraw")


def check_production(
    run: Results | None, production: Results | Rows | None, refresh: str
) -> SetCheck:
    """Warn if the set scores better than production, beyond chance and by at least 0.02."""
    if production is None:
        command = "doryang cases check --production RUN"
        return SetCheck(
            "production", "not_checked", "No scores from production were given.", command
        )
    if run is None:
        return SetCheck("production", "not_checked", _NO_RUN, _RUN)
    if isinstance(production, Results):
        fingerprints = run.fingerprint, production.fingerprint
        shared = [metric for metric in run.record.metrics if metric.name in production.columns]
        live = {m.name: production.metrics[m.name] for m in shared if same_scorer(m, *fingerprints)}
        unlike = ", ".join(metric.name for metric in shared if metric.name not in live)
        caveat = (
            unlike and f"Not compared on {unlike}: {'; '.join(scorer_differences(*fingerprints))}."
        )
    else:
        metrics, scored = read_scores(production, input_name(production), {})
        weights = case_weights(scored.cases)
        clusters = number_clusters([case.conversation for case in scored.cases])
        live = {
            m.name: ScoreColumn(m.info, scored.scores[m.name], weights, clusters).summary()
            for m in metrics
        }
        judged = any(metric.judged and metric.name in live for metric in run.record.metrics)
        caveat = "The file names no judge; it is taken to be the run's." if judged else ""
    return _compare_scores(run, live, caveat, refresh)


def _compare_scores(
    run: Results, production: Mapping[str, Summary], caveat: str, refresh: str
) -> SetCheck:
    """`production` must hold only metrics that have the same scorer as in the run."""
    pairs = {
        name: (run.metrics[name], live)
        for name, live in production.items()
        if name in run.metrics and None not in (live.mean, run.metrics[name].mean)
    }
    if not pairs:
        message = f"No metric has the same scorer in the run and in production. {caveat}"
        return SetCheck("production", "not_checked", message.strip(), "doryang score ANSWERS")
    widening = critical_z(0.025, len(pairs)) / Z_95
    figures, ahead = {}, []
    for name, (own, live) in pairs.items():
        metric = run.columns[name].metric
        lead, margin = _lead(own, live) if metric.higher_is_better else _lead(live, own)
        figures[name] = {"set": own.mean or 0.0, "production": live.mean or 0.0, "lead": lead}
        if lead > max(widening * margin, _LEAST_LEAD * (metric.bounds[1] - metric.bounds[0])):
            ahead.append(f"{name} {own.mean:.3f} against {live.mean:.3f}")
    if not ahead:
        message = f"Not clearly better than production on {', '.join(pairs)}. {caveat}"
        return SetCheck("production", "passed", message.strip(), figures=figures)
    message = f"Cherry-picked? It scores clearly better than production: {'; '.join(ahead)}."
    command = f"{refresh} --redraw"
    return SetCheck("production", "warning", f"{message} {caveat}".strip(), command, figures)


def _lead(upper: Summary, lower: Summary) -> tuple[float, float]:
    """The difference of two means, and its 95% margin downwards, from their own intervals."""
    assert upper.mean is not None and upper.low is not None
    assert lower.mean is not None and lower.high is not None
    return upper.mean - lower.mean, math.hypot(upper.mean - upper.low, lower.high - lower.mean)
