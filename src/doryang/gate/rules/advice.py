"""Why a metric has no useful rule, and what to do about one that is too tight."""

import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from doryang.experiments import ScoreMatrix
from doryang.gate.records import MeasuredRule, Rule, RuleKind
from doryang.gate.rules.noise import run_means
from doryang.gate.rules.proposals import propose_rules
from doryang.records.runs import Note

_HEAVY_SHARE = 0.2


def rule_advice(
    rules: Sequence[MeasuredRule], healthy: ScoreMatrix, gated: Collection[str]
) -> Iterator[Note]:
    for rule in rules:
        if rule.stated and rule.verdict == "too_tight":
            yield Note(f"'{rule.name}' is too tight. {_alternative(rule, healthy)}")
        elif rule.stated and rule.spread and rule.worst and math.isclose(rule.worst, rule.limit):
            yield Note(f"'{rule.name}' sits on the edge. {_alternative(rule, healthy)}")
    ruled = {rule.metric for rule in rules}
    unruled = [name for name in gated if name not in ruled and len(run_means(healthy, name, ()))]
    if percentiles := [name for name in unruled if healthy.info(name).percentile]:
        yield Note(
            f"Nothing gates {', '.join(percentiles)}: a percentile has no case tests, and these "
            "runs leave no room for a ceiling that could trip. Add runs, or state a rule."
        )
    if bare := [name for name in unruled if name not in percentiles]:
        yield Note(
            f"No rule for {', '.join(bare)}: no limit clears the healthy runs by one case and is "
            "tripped by a defect. The case tests still apply. Add cases, or state a rule."
        )
    weights = healthy.weights
    if weights.max() > max(_HEAVY_SHARE * weights.sum(), 2 * float(np.median(weights))):
        yield Note(
            f"One case has {weights.max() / weights.sum():.0%} of the weight, and proposed limits "
            "leave room for it to fail, so they catch little. Spread its weight over several "
            "cases, or state rules on the other segments.",
            (healthy.ids[weights.argmax()],),
        )


def proposals_like(rule: Rule, healthy: ScoreMatrix) -> dict[RuleKind, Rule]:
    """What would be proposed for this rule's metric, on its segments."""
    own = healthy.take(np.flatnonzero(healthy.within(rule.segments)))
    return {each.kind: each for each in propose_rules(own) if each.metric == rule.metric}


def _alternative(rule: MeasuredRule, healthy: ScoreMatrix) -> str:
    if not (proposed := proposals_like(rule, healthy)):
        return "On these runs, no limit would be proposed for its cases."
    best = proposed.get(rule.kind) or next(iter(proposed.values()))
    return f"On these runs, a {best.kind} of {best.limit:g} would be proposed."
