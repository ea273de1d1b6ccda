"""Measures a rule on healthy runs: its values, and the chance that another such run trips it."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import asdict

from doryang.experiments import ScoreMatrix
from doryang.gate.records import MeasuredRule, Rule
from doryang.gate.rules.noise import TINY, Noise, measure_noise, run_means
from doryang.records.runs import MetricInfo
from doryang.stats import Flags, Floats, weighted_mean

_TOO_OFTEN_RED = 0.1
_ENOUGH_REPEATS = 9


def trips(rule: Rule, value: float, baseline_mean: float, info: MetricInfo) -> bool:
    """Whether `value` breaks the rule. Exactly at the limit it does not."""
    return bool(tripping(rule, np.array(value), baseline_mean, info))


def tripping(rule: Rule, values: Floats, baseline_mean: float, info: MetricInfo) -> Flags:
    """`trips` for many values at once."""
    return _room(rule, values, baseline_mean, info) < -_rounding(info)


def bare(rule: Rule) -> Rule:
    """The rule without its measurements."""
    return Rule(**{field: getattr(rule, field) for field in Rule.__struct_fields__})


def healthy_mean(rule: Rule, healthy: ScoreMatrix) -> float | None:
    values = run_means(healthy, rule.metric, rule.segments)
    return weighted_mean(values, np.ones(len(values))) if len(values) else None


def awaits_labels(rule: Rule, healthy: ScoreMatrix) -> bool:
    """Whether only cases with weight 0 have a score, as after a refresh that drew a new sample."""
    scored = ~np.isnan(healthy.values[:, healthy.rows[rule.metric]]).all(axis=0)
    weights = healthy.weights[scored & healthy.within(rule.segments)]
    return len(weights) > 0 and not weights.any()


def measure_rule(
    rule: Rule, healthy: ScoreMatrix, earlier: Sequence[ScoreMatrix] = ()
) -> MeasuredRule:
    """Measure exactly the quantity that the rule gates, on its own segments.

    `earlier` holds runs of older versions on the same cases, one `ScoreMatrix` for each version.
    They count as evidence of noise, but not of the level.
    """
    stated, mean = asdict(bare(rule)), healthy_mean(rule, healthy)
    values = run_means(healthy, rule.metric, rule.segments)
    if mean is None:
        return MeasuredRule(
            **stated,
            values=(),
            mean=None,
            spread=None,
            worst=None,
            red_chance=None,
            more_runs="No: no healthy run scored a case with a weight that this rule covers.",
        )
    info = healthy.info(rule.metric)
    noise = measure_noise(rule.metric, rule.segments, healthy, earlier)
    red_chance = None
    if noise:
        simulated = np.clip(mean + noise.simulate(), *info.bounds)
        red_chance = float(tripping(rule, simulated, mean, info).mean())
    tripped = tripping(rule, values, mean, info).any()
    return MeasuredRule(
        **stated,
        values=tuple(values.tolist()),
        mean=mean,
        spread=float(np.ptp(values)),
        worst=float(values[_room(rule, values, mean, info).argmin()]),
        red_chance=red_chance,
        more_runs=_more_runs(rule, values, mean, info, noise),
        verdict="too_tight" if tripped or (red_chance or 0) > _TOO_OFTEN_RED else "unproven",
    )


def _room(rule: Rule, values: Floats, baseline_mean: float, info: MetricInfo) -> Floats:
    """How far each value is from tripping the rule; negative where it does."""
    if rule.kind == "floor":
        return values - rule.limit
    if rule.kind == "ceiling":
        return rule.limit - values
    return rule.limit + (values - baseline_mean) * (1 if info.higher_is_better else -1)


def _rounding(info: MetricInfo) -> float:
    return TINY if info.percentile else TINY * (info.bounds[1] - info.bounds[0])


def _more_runs(
    rule: Rule, values: Floats, mean: float, info: MetricInfo, noise: Noise | None
) -> str:
    rooms = _room(rule, values, mean, info)
    if rooms.min() < -_rounding(info):
        return "No: a healthy run has already tripped it."
    if noise is None:
        return "Yes: one run shows no noise, so the chance of a false alarm is unknown."
    if rooms.min() <= _rounding(info):
        return "Yes: the worst healthy run sits on the edge, and any worse one trips the rule."
    if rooms.mean() >= noise.safe_margin(len(values)):
        if noise.movers:
            return "No: the limit is well outside the noise, even allowing for the few runs."
        if info.by_model:
            return "Possibly: no score moved, but a model's noise can hide in a few runs."
        return "Unlikely: no case's score moved between runs."
    if noise.repeats >= _ENOUGH_REPEATS:
        return "Unlikely: the noise is well measured, and the limit is within its reach."
    return "Yes: the limit is within reach of the noise, which so few runs measure only roughly."
