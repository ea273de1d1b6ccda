"""Plants defects in healthy answers, and finds which rules they trip.

The judges score one sample undamaged, and once more for each defect that some rule should see. The
sample is stratified by segment: 40 cases if a model judges any metric, and otherwise 300, topped up
so that each rule has five. Damaged scores are paired with undamaged ones, and the relative loss is
applied to the healthy mean.

If the judge fails on some cases, a defect counts as caught or missed only if the best and the worst
possible scores for those cases agree on that.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from doryang.experiments import JUDGE_FAILED, SCORED, ScoreMatrix
from doryang.gate.records import Defect, MeasuredRule, RuleVerdict
from doryang.gate.rules.defects import DEFECTS, DefectKind
from doryang.gate.rules.defects.donors import Donors
from doryang.gate.rules.defects.occasional import OCCASIONAL_DEFECTS
from doryang.gate.rules.measuring import tripping, trips
from doryang.metrics import COMPLETED_CASES, quantity_of
from doryang.records.cases import Case
from doryang.records.runs import MetricInfo
from doryang.records.scores import Score
from doryang.stats import Flags, Floats, Indices, weighted_percentile

Scores = dict[str, list[Score]]

_SAMPLE_FOR_MODELS = 40
_SAMPLE = 300
_LEAST_FOR_A_RULE = 5
_FINEST_SHARES = 1000


@dataclass(frozen=True)
class _Effect:
    """What one defect does to one rule."""

    value: float | None = None
    """`None` where failures of the judge leave the outcome open."""
    smallest_share: float | None = None
    """`None` where the rule is not tripped."""


async def try_defects(
    rules: Sequence[MeasuredRule],
    healthy: ScoreMatrix,
    answered: Sequence[Case],
    score: Callable[[Sequence[Case]], Awaitable[Scores]],
    own: Sequence[DefectKind] = (),
) -> tuple[list[MeasuredRule], list[Defect]]:
    """Each rule with the result of its proof, and each defect with the rules that catch it.

    `answered` is one healthy run, in the order of `healthy.ids`. A defect that no rule should see
    is not sent to the judges, and is reported as caught by nothing.
    """
    measured = [rule for rule in rules if rule.mean is not None]
    positions = _draw_sample(measured, healthy)
    cases = [answered[position] for position in positions]
    donors = Donors(answered)
    due = {rule.metric: _due(rule.metric, own) for rule in rules}
    needed = dict.fromkeys(kind for rule in measured for kind in due[rule.metric])
    planted = {kind: kind.plant(cases, donors) for kind in dict.fromkeys((*DEFECTS, *needed))}
    tried = {kind: damaged for kind, damaged in planted.items() if damaged and kind in needed}
    effects: list[dict[str, _Effect]] = [{} for _ in rules]
    if tried:
        sample = healthy.take(positions)
        runs = sample.with_scores(await _score_runs(cases, list(tried.values()), score))
        runs = runs.with_completion(sample)
        weights = _expanded_weights(healthy, positions)
        for rule, found in zip(rules, effects, strict=True):
            size = int(_covered(rule, healthy).sum())
            for run, (kind, damaged) in enumerate(tried.items(), 1):
                changed = np.isin(np.arange(len(cases)), list(damaged))
                if size and (effect := _effect(rule, runs, run, changed, weights, size)):
                    found[kind.name] = effect
    proved = [
        _with_verdict(rule, found, due[rule.metric])
        for rule, found in zip(rules, effects, strict=True)
    ]
    defects = []
    for kind, damaged in planted.items():
        shares = {
            rule.name: share
            for rule, found in zip(proved, effects, strict=True)
            if kind.name in rule.caught and (share := found[kind.name].smallest_share)
        }
        defects.append(
            Defect(
                name=kind.name,
                description=kind.description,
                damaged=len(damaged),
                caught_by=tuple(shares),
                smallest_share=min(shares.values(), default=None),
            )
        )
    return proved, defects


def _due(metric: str, own: Sequence[DefectKind]) -> list[DefectKind]:
    """The defects that the metric should see: those made for it alone, if there are any."""
    subject = quantity_of(metric) or metric
    made = [kind for kind in OCCASIONAL_DEFECTS if subject in kind.seen_by]
    made += [kind for kind in own if metric in kind.seen_by]
    return made or [kind for kind in DEFECTS if kind.should_move(metric)]


def _covered(rule: MeasuredRule, healthy: ScoreMatrix) -> Flags:
    """The cases that make up the rule's healthy values."""
    if rule.mean is None:
        return np.zeros(len(healthy.ids), dtype=bool)
    scored = (healthy.statuses[:, healthy.rows[rule.metric]] == SCORED).any(axis=0)
    return np.asarray(healthy.within(rule.segments) & (healthy.weights > 0) & scored)


def _strata(matrix: ScoreMatrix) -> Indices:
    numbers: dict[str | None, int] = {}
    return np.array([numbers.setdefault(s, len(numbers)) for s in matrix.segments], dtype=np.intp)


def _draw_sample(rules: Sequence[MeasuredRule], healthy: ScoreMatrix) -> Indices:
    """Segments in proportion to their sizes, and a few more cases for a rule that got too few."""
    size = _SAMPLE_FOR_MODELS if any(metric.by_model for metric in healthy.metrics) else _SAMPLE
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(healthy.weights > 0))
    by_segment = shuffled[np.argsort(_strata(healthy)[shuffled], kind="stable")]
    size = min(size, len(shuffled))
    chosen = np.zeros(len(healthy.ids), dtype=bool)
    chosen[by_segment[((np.arange(size) + 0.5) * len(shuffled) / max(size, 1)).astype(int)]] = True
    for rule in rules:
        covered = _covered(rule, healthy)
        lacking = max(_LEAST_FOR_A_RULE - int((covered & chosen).sum()), 0)
        chosen[shuffled[(covered & ~chosen)[shuffled]][:lacking]] = True
    return np.flatnonzero(chosen)


def _expanded_weights(healthy: ScoreMatrix, positions: Indices) -> Floats:
    """Weights with which the sampled cases stand for their whole segments."""
    strata = _strata(healthy)
    own, weights = strata[positions], healthy.weights[positions]
    return weights * np.bincount(strata, healthy.weights)[own] / np.bincount(own, weights)[own]


async def _score_runs(
    cases: Sequence[Case],
    planted: Sequence[dict[int, Case]],
    score: Callable[[Sequence[Case]], Awaitable[Scores]],
) -> list[Scores]:
    """The scores of the undamaged cases, then of the same cases under each defect."""
    scores = await score([*cases, *(case for damaged in planted for case in damaged.values())])
    runs: list[Scores] = [{} for _ in range(len(planted) + 1)]
    for metric, every in scores.items():
        runs[0][metric], rest = every[: len(cases)], iter(every[len(cases) :])
        for run, damaged in zip(runs[1:], planted, strict=True):
            run[metric] = [next(rest) if at in damaged else every[at] for at in range(len(cases))]
    return runs


def _effect(
    rule: MeasuredRule, runs: ScoreMatrix, run: int, changed: Flags, weights: Floats, size: int
) -> _Effect | None:
    """`None` where the defect touches nothing that the rule measures."""
    row, info = runs.rows[rule.metric], runs.info(rule.metric)
    before, after = runs.values[0, row], runs.values[run, row]
    failed = (runs.statuses[[0, run]] == JUDGE_FAILED).any(axis=0)
    # A case that a judge failed on counts as completed, though its verdict might have lost it.
    unknown = failed.any(axis=0) & (after == 1) if rule.metric == COMPLETED_CASES else failed[row]
    weights = weights * runs.within(rule.segments)
    counted = (weights > 0) & (~np.isnan(before) | ~np.isnan(after) | unknown)
    open_pairs = counted & changed & unknown
    if rule.mean is None or not (counted & changed).any():
        return None
    if not (counted & changed & ~unknown).any():
        return _Effect()

    mean = rule.mean
    # Whole cases are damaged, so with few of them the shares come in steps.
    damageable = size * (counted & changed).sum() / counted.sum()
    counts = np.unique(np.ceil(np.linspace(0, damageable, _FINEST_SHARES + 1) - 1e-9))
    parts = np.minimum(counts / damageable, 1.0)
    values = _extrapolated(mean, info, before, after, weights * ~open_pairs, parts)
    if np.isnan(values[-1]):
        return _Effect() if open_pairs.any() else None
    tripped = tripping(rule, values, mean, info)
    for bound in info.bounds if open_pairs.any() else ():
        start = np.where(open_pairs & np.isnan(before), mean, before)
        end = np.where(open_pairs, bound, after)
        extreme = _extrapolated(mean, info, start, end, weights, parts)[-1]
        if trips(rule, extreme, mean, info) != tripped[-1]:
            return _Effect()
    # A rule that is tripped before any damage has caught nothing.
    caught = tripped[-1] and not tripped[0]
    return _Effect(float(values[-1]), float(counts[tripped.argmax()] / size) if caught else None)


def _extrapolated(
    mean: float, info: MetricInfo, before: Floats, after: Floats, weights: Floats, parts: Floats
) -> Floats:
    """The gated quantity when each of `parts` of the damage is done; NaN where it has no value.

    The healthy mean loses the same share of its distance from the worst score as the sample does.
    """
    if info.percentile:
        levels = _percentiles(info.percentile, before, after, weights, parts)
        return np.asarray(np.maximum(mean + levels - levels[0], 0))
    worst = info.bounds[not info.higher_is_better]
    pairs = np.stack([before, after]) - worst
    mix = np.stack([1 - parts, parts], axis=1)
    totals, counts = mix @ np.nansum(pairs * weights, axis=1), mix @ (~np.isnan(pairs) @ weights)
    moved = np.divide(totals, counts, out=np.full(len(parts), np.nan), where=counts > 0)
    values = worst + (mean - worst) * (moved / moved[0]) if moved[0] else mean + moved
    return np.asarray(np.clip(values, *info.bounds))


def _percentiles(
    percentile: float, before: Floats, after: Floats, weights: Floats, parts: Floats
) -> Floats:
    """Of the sample, with each of `parts` of every case's weight on its damaged value."""
    values, levels = np.concatenate([before, after]), np.full(len(parts), np.nan)
    for at, part in enumerate(parts):
        mixed = np.concatenate([weights * (1 - part), weights * part])
        if (counted := (mixed > 0) & ~np.isnan(values)).any():
            levels[at] = weighted_percentile(values[counted], mixed[counted], percentile)
    return levels


def _with_verdict(
    rule: MeasuredRule, effects: dict[str, _Effect], kinds: Sequence[DefectKind]
) -> MeasuredRule:
    due = [kind.name for kind in kinds if kind.name in effects]
    values = {name: effect.value for name, effect in effects.items() if effect.value is not None}
    shares = {name: share for name, effect in effects.items() if (share := effect.smallest_share)}
    missed = tuple(name for name in due if name in values and name not in shares)
    verdict: RuleVerdict = "sound"
    if shares.keys().isdisjoint(due):
        # Side effects of other defects do not show that the metric does its own job.
        shares = {}
        verdict = "decoration" if due and len(missed) == len(due) else "unproven"
    return replace(
        rule,
        verdict="too_tight" if rule.verdict == "too_tight" else verdict,
        caught=tuple(shares),
        missed=missed,
        under_defects=values,
        smallest_share=min(shares.values(), default=None),
    )
