"""Proposes rules that healthy runs pass with room to spare, but no more than their noise needs.

A limit's least distance from the healthy mean is a share of the metric's range, and a number of
cases, where "a case" is the heaviest one:

- A stable metric that no model judges gets a narrow limit: 0.05, and 1.25 cases.
- One that is noisy, judged by a model or run once gets a catastrophe limit: 0.15, and two cases.
- The rates in `ALWAYS_GATED` get 0.02 and two cases, or four cases after a single run. If a model
  judges the rate, it gets a catastrophe limit.

The fixed shares shrink to half of what is left when the mean is near the worst possible score. Each
limit also lies one case beyond the worst healthy run and outside the noise, and is rounded
outwards. If that leaves the scale, the limit only catches a run in which nearly every case goes
wrong. A metric without room even for that gets no rule.

Rules on segments are never proposed, because among many small segments some look steady by chance.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from doryang.experiments import ScoreMatrix
from doryang.gate.records import Rule
from doryang.gate.rules.noise import TINY, Noise, measure_noise, run_means, scored_cases
from doryang.metrics import COMPLETED_CASES, SECONDS, format_value
from doryang.records.runs import MetricInfo

ALWAYS_GATED = ("answer_failure_rate", "abstention_rate", COMPLETED_CASES)

# Distances from the healthy mean, as shares of the metric's range.
_SMALLEST_DROP = 0.01
_RATE_MARGIN = 0.02
_NARROW_MARGIN = 0.05
_STABLE_UP_TO = 0.1
_CATASTROPHE_MARGIN = 0.15

_LEAST_SECONDS = 0.5
"""A pause of the machine multiplies the latency of a very quick application."""

_RATE_CAUTION = 0.85
"""A tripped failure rate is confirmed by fresh runs, so it needs less of the noise margin."""


@dataclass(frozen=True)
class _Evidence:
    """One metric in the healthy runs."""

    info: MetricInfo
    runs: int
    mean: float
    worst: float
    spread: float
    one_case: float
    """The most that one case can move the mean."""
    noise: Noise | None
    noise_margin: float

    @property
    def span(self) -> float:
        return self.info.bounds[1] - self.info.bounds[0]

    @property
    def worse(self) -> int:
        """The sign of a change for the worse."""
        return -1 if self.info.higher_is_better else 1

    @property
    def far_end(self) -> float:
        """The worst possible value."""
        return self.info.bounds[not self.info.higher_is_better]

    @property
    def stable(self) -> bool:
        """Whether no model judges it, and its scores did not move or moved little."""
        if self.info.by_model or self.noise is None:
            return False
        quiet = max(self.noise_margin, 2 * self.spread) <= _STABLE_UP_TO * self.span
        return quiet or not self.noise.movers


def propose_rules(healthy: ScoreMatrix, earlier: Sequence[ScoreMatrix] = ()) -> list[Rule]:
    """A floor or ceiling for each metric that has room for one, and drop rules where they help."""
    noises = {name: measure_noise(name, (), healthy, earlier) for name in healthy.rows}
    restless = any(
        noise.movers
        for name, noise in noises.items()
        if noise
        and name not in ALWAYS_GATED
        and not healthy.info(name).by_model
        and not healthy.info(name).percentile
    )
    rules = []
    for name, noise in noises.items():
        if healthy.info(name).percentile:
            rules += _percentile_ceiling(healthy, name, noise)
        elif (seen := _gather(healthy, name, noise, restless)) and (bound := _bound(seen)):
            rules.append(bound)
            if drop := _drop(seen, bound):
                rules.append(drop)
    return rules


def _percentile_ceiling(healthy: ScoreMatrix, metric: str, noise: Noise | None) -> list[Rule]:
    """A wide ceiling, since the next run may be on a busier machine than any that was measured."""
    values = run_means(healthy, metric, ())
    if not values.any() or noise is None:
        return []
    mean, worst = float(values.mean()), float(values.max())
    least = _LEAST_SECONDS if healthy.info(metric).unit == SECONDS else 0.0
    margin = max(2 * worst - mean, noise.safe_margin(len(values)), least)
    reason = (
        "A percentile, so only a catastrophe ceiling: twice the worst run, and beyond the noise. "
        f"{len(values)} runs: mean {format_value(metric, mean, 4)}, "
        f"worst {format_value(metric, worst, 4)}."
    )
    limit = _rounded(mean + margin, margin, 1)
    return [Rule(metric=metric, kind="ceiling", limit=limit, reason=reason)]


def _gather(
    healthy: ScoreMatrix, metric: str, noise: Noise | None, restless: bool
) -> _Evidence | None:
    means = run_means(healthy, metric, ())
    if not len(means):
        return None
    info = healthy.info(metric)
    values, weights = scored_cases(healthy, metric, ())
    totals = (~np.isnan(values) * weights).sum(axis=1)
    low, high = info.bounds
    one_case = (high - low) * min(float(weights.max() / np.median(totals[totals > 0])), 1.0)
    worst = float(means.min() if info.higher_is_better else means.max())
    if noise is None:
        # With one run, assume the worst: that all variation between cases is noise.
        error = float(np.nanstd(values)) * math.sqrt(((weights / weights.sum()) ** 2).sum())
        margin = max(4 * error, 2 * one_case)
    elif restless and not noise.movers and worst != info.bounds[info.higher_is_better]:
        # Other metrics show that the application varies, so this one may have held still by luck.
        margin = 3 * one_case
    else:
        # Uncertainty about the noise never puts the limit below half of the worst run's score.
        halfway = abs(float(means.mean()) - (worst + info.bounds[not info.higher_is_better]) / 2)
        margin = min(noise.safe_margin(len(means)), max(halfway, noise.plain_margin(len(means))))
    spread = float(np.ptp(means))
    return _Evidence(info, len(means), float(means.mean()), worst, spread, one_case, noise, margin)


def _bound(seen: _Evidence) -> Rule | None:
    info = seen.info
    kind = "floor" if info.higher_is_better else "ceiling"
    is_rate = info.name in ALWAYS_GATED
    noise_margin = seen.noise_margin
    if info.name == "answer_failure_rate":
        noise_margin *= _RATE_CAUTION
    if is_rate and not info.by_model:
        # Failures are rare events: a few runs without one do not rule out two in the next,
        # and a single run does not rule out four.
        usual, cases = _RATE_MARGIN, 2.0 if seen.noise else 4.0
        basis = f"Gated by default: a {kind} at least one case beyond the worst run and the noise"
    elif seen.stable:
        usual, cases = _NARROW_MARGIN, 1.25
        basis = f"Stable without a model's judgement, so a narrow {kind}"
    else:
        usual, cases = _CATASTROPHE_MARGIN, 2.0
        cause = "Noisy" if seen.noise else "Of unknown noise"
        basis = f"{'Judged by a model' if info.by_model else cause}, so only a catastrophe {kind}"

    reach = abs(seen.far_end - seen.mean)
    least = abs(seen.worst - seen.mean) + seen.one_case
    margin = max(min(usual * seen.span, reach / 2), cases * seen.one_case, noise_margin, least)
    limit = _rounded(seen.mean + seen.worse * margin, margin / (3 if is_rate else 1), seen.worse)
    if seen.worse * (seen.far_end - limit) <= TINY * seen.span:
        # No value could trip that. What is left is to notice that every case has gone wrong.
        last, room = seen.one_case / 2, reach - (least if is_rate else max(least, noise_margin))
        if room > TINY * seen.span:
            last = last if room >= last else room / 2
            limit = _rounded(seen.far_end - seen.worse * last, last, seen.worse)
        elif is_rate:
            limit = seen.far_end
        else:
            return None
    return Rule(
        metric=info.name,
        kind="floor" if info.higher_is_better else "ceiling",
        limit=limit,
        reason=f"{basis}. {_figures(seen)}",
    )


def _drop(seen: _Evidence, bound: Rule) -> Rule | None:
    """A `max_drop` for a stable metric with three runs or more, or `None`.

    It must be at most a third of the distance to `bound`, which usually takes over 100 cases.
    """
    if not seen.stable or not seen.noise or seen.noise.repeats < 2 or bound.metric in ALWAYS_GATED:
        return None
    margin = max(_SMALLEST_DROP * seen.span, 2 * seen.one_case, seen.noise_margin, 2 * seen.spread)
    limit = _rounded(margin, margin, 1)
    if limit > abs(bound.limit - seen.mean) / 3:
        return None
    basis = f"Steady enough to notice a much smaller change than the {bound.kind} does"
    return Rule(
        metric=bound.metric, kind="max_drop", limit=limit, reason=f"{basis}. {_figures(seen)}"
    )


def _rounded(value: float, margin: float, direction: int) -> float:
    """The next round number in `direction`, less than a third of `margin` away."""
    exponent = math.floor(math.log10(margin / 3) + TINY)
    step = 10.0**exponent * (5 if margin / 3 >= (5 - TINY) * 10.0**exponent else 1)
    return round(direction * math.ceil(direction * value / step - TINY) * step, -exponent) + 0.0


def _figures(seen: _Evidence) -> str:
    if seen.runs == 1:
        return f"One run gave {seen.mean:.4g}."
    if seen.spread <= TINY * seen.span:
        return f"All {seen.runs} runs gave {seen.mean:.4g}."
    return (
        f"{seen.runs} runs: mean {seen.mean:.4g}, worst {seen.worst:.4g}, spread {seen.spread:.2g}."
    )
