"""Applies the rules to the candidate, and confirms those that one unlucky run can trip.

A stated rule fails at once. A proposed rule, or any rule on failures, latency or cost, fails only
if a fresh run of all cases trips it too. If there is no application to run, or the change fails
anyway, the first run decides. A metric that has lost every score trips its rules.

If only some of the baseline's cases can be compared, a rule sees its baseline mean plus the change
on those.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from doryang.experiments import ScoreMatrix
from doryang.gate.deciding.blame import hangs_on_judge, main_segment, movement, worst_first
from doryang.gate.deciding.context import OUTAGE_METRICS, GateContext
from doryang.gate.deciding.tallies import Tally, at_extremes, mean_drops, missing_judgements
from doryang.gate.records import Finding, MeasuredRule, RuleCheck
from doryang.gate.rules.measuring import trips
from doryang.metrics import format_value, quantity_of
from doryang.records.runs import Note
from doryang.stats import Flags, Indices

# These name no metric, so that rules which are skipped for one reason share a line.
_NOT_MEASURED = "The metric was not measured."
_NOT_SCORED = "No case with a weight was scored."


def check_rules(
    rules: Sequence[MeasuredRule], healthy: ScoreMatrix, run: ScoreMatrix
) -> list[RuleCheck]:
    extremes = at_extremes(run)
    return [_check(rule, healthy, run, extremes) for rule in rules]


def needs_no_confirmation(check: RuleCheck) -> bool:
    """A stated rule fails at once, unless an outage or a busy machine may have tripped it."""
    passing = check.rule.metric in OUTAGE_METRICS or quantity_of(check.rule.metric)
    return check.rule.stated and not passing and check.value is not None


async def confirm_rules(gate: GateContext, checks: Sequence[RuleCheck]) -> list[RuleCheck]:
    """A rule fails only if a fresh run of all cases trips it too."""
    first, fresh = gate.candidate, await gate.second_run()
    # What an outage hid in the first run is taken from the second, so that no rule misses it.
    gaps = np.isnan(first.values) & ~np.isnan(fresh.values)
    filled = dataclasses.replace(first, values=np.where(gaps, fresh.values, first.values))
    rules = [check.rule for check in checks]
    later = (check_rules(rules, gate.healthy, run) for run in (filled, fresh))
    confirmed = []
    for check, whole, again in zip(checks, *later, strict=True):
        if whole.verdict == "pass" or again.verdict == "pass":
            if check.verdict == "fail":
                message = f"{check.message} A fresh run did not confirm it."
                gate.notes.append(Note(message, rule_finding(gate, check).cases))
                check = replace(check, message=message)
            confirmed.append(replace(check, verdict="pass"))
        elif whole.verdict == "fail" and again.value is not None:
            repeated = format_value(check.rule.metric, again.value, 4)
            message = f"{whole.message} A fresh run gave {repeated}."
            confirmed.append(replace(whole, message=message))
        else:
            confirmed.append(whole)
    return confirmed


def rule_finding(gate: GateContext, check: RuleCheck) -> Finding:
    """Why a rule did not pass, with the cases that lost most."""
    rule, healthy, candidate = check.rule, gate.healthy, gate.candidate
    row, now = healthy.rows[rule.metric], Tally.of(candidate)
    counted = healthy.within(rule.segments) & (healthy.weights > 0)
    missing = missing_judgements(candidate)[row] & counted
    if check.verdict == "undecided" and missing.any():
        return hangs_on_judge(candidate, row, missing)
    message = check.message
    blamed = worst_first(mean_drops(gate.healthy_tally, now)[row] * healthy.weights, counted)
    if healthy.metrics[row].percentile and check.value is not None:
        blamed = _in_the_tail(check, candidate, counted)
    elif len(blamed):
        message += f" It went {movement(healthy, candidate, row, blamed)}."
    elif check.value is None:
        blamed = np.flatnonzero(counted & (gate.healthy_tally.count[row] > 0))
    else:
        blamed = worst_first(1 - now.mean[row], counted & (now.count[row] > 0))
    return Finding(
        rule=rule.name,
        verdict="fail" if check.verdict == "fail" else "undecided",
        metric=rule.metric,
        segment=rule.segments[0] if len(rule.segments) == 1 else main_segment(healthy, blamed),
        cases=tuple(healthy.ids[blamed]),
        message=message,
    )


def _in_the_tail(check: RuleCheck, candidate: ScoreMatrix, counted: Flags) -> Indices:
    """The cases over a percentile's ceiling, or else those from the percentile up."""
    assert check.value is not None
    values = np.fmax.reduce(candidate.values[:, candidate.rows[check.rule.metric]])
    over = values > check.rule.limit if check.rule.kind == "ceiling" else values >= check.value
    return worst_first(values, counted & over)


def _check(
    rule: MeasuredRule,
    healthy: ScoreMatrix,
    run: ScoreMatrix,
    extremes: tuple[ScoreMatrix, ScoreMatrix],
) -> RuleCheck:
    if rule.metric not in run.rows:
        return RuleCheck(rule=rule, value=None, verdict="skipped", message=_NOT_MEASURED)
    subject = rule.subject
    before, seen = _value(rule, healthy), _value(rule, run)
    worst, best = (seen if each is run else _value(rule, each) for each in extremes)
    if worst is None or best is None:
        if before is not None:
            was = format_value(rule.metric, before, 4)
            message = f"{subject} has lost all its scores; it was {was}."
            return RuleCheck(rule=rule, value=None, verdict="fail", message=message)
        if not rule.stated:
            return RuleCheck(rule=rule, value=None, verdict="skipped", message=_NOT_SCORED)
        message = (
            f"{subject} has no scored case with a weight, so its {rule.kind} cannot be checked."
        )
        return RuleCheck(rule=rule, value=None, verdict="undecided", message=message)

    # The rule may have been measured on more cases than are compared now.
    shift = 0.0 if rule.mean is None or before is None else round(rule.mean - before, 12)
    reference = before if rule.mean is None else rule.mean
    if run.info(rule.metric).percentile:
        # Cases do not add up to a percentile, so it is taken as it is on those compared.
        shift, reference = 0.0, before
    if reference is None and rule.kind == "max_drop":
        message = f"{subject} has no score in the baseline, so its drop cannot be checked."
        return RuleCheck(rule=rule, value=seen, verdict="undecided", message=message)
    info, value = run.info(rule.metric), None if seen is None else seen + shift
    tripped = [trips(rule, each + shift, reference or 0.0, info) for each in (worst, best)]
    if value is None or any(tripped) != all(tripped):
        message = f"{subject} lies between {min(worst, best):.4f} and {max(worst, best):.4f}, "
        message += "depending on scores that the judge failed to give."
        return RuleCheck(rule=rule, value=value, verdict="undecided", message=message)
    if not any(tripped):
        return RuleCheck(rule=rule, value=value, verdict="pass")
    limit = format_value(rule.metric, rule.limit, 4) if info.percentile else f"{rule.limit:g}"
    was = format_value(rule.metric, reference or 0, 4)
    breach = {
        "floor": f"below its floor of {limit}",
        "ceiling": f"above its ceiling of {limit}",
        "max_drop": f"more than {limit} worse than the baseline's {was}",
    }[rule.kind]
    message = f"{subject} is {format_value(rule.metric, value, 4)}, {breach}."
    return RuleCheck(rule=rule, value=value, verdict="fail", message=message)


def _value(rule: MeasuredRule, matrix: ScoreMatrix) -> float | None:
    means = matrix.means(rule.metric, rule.segments)
    means = means[~np.isnan(means)]
    return float(means.mean()) if len(means) else None
