"""Rank causes by the score that they lose."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from doryang.runs.diagnosis.causes import CAUSES
from doryang.runs.diagnosis.findings import Findings
from doryang.runs.diagnosis.records import CauseCost, Diagnosis
from doryang.runs.diagnosis.rules import FINE, RULES
from doryang.stats import Floats

_EXAMPLES = 3
_NAMES = list(CAUSES)
_CAUSE_OF_RULE = np.array([_NAMES.index(rule.cause) for rule in RULES])


def rank_causes(
    findings: Findings, shortfalls: Floats, weights: Floats, groups: Mapping[str, NDArray[np.intp]]
) -> Diagnosis:
    losses = shortfalls * weights

    def ranked(positions: NDArray[np.intp]) -> tuple[CauseCost, ...]:
        bad = positions[findings.rules[positions] != FINE]
        bad = bad[np.argsort(-losses[bad], kind="stable")]
        causes = _CAUSE_OF_RULE[findings.rules[bad]]
        # Cases of no weight are counted, and cost nothing.
        weight, all_lost = weights[positions].sum() or 1.0, losses[bad].sum() or 1.0
        costs = []
        for cause in np.flatnonzero(np.bincount(causes)).tolist():
            own = bad[causes == cause]
            lost = losses[own].sum()
            examples = tuple(map(findings.at, own[:_EXAMPLES].tolist()))
            shares = float(lost / weight), float(lost / all_lost)
            costs.append(CauseCost(_NAMES[cause], len(own), *shares, examples))
        return tuple(sorted(costs, key=lambda cost: -cost.lost))

    overall = ranked(np.arange(len(weights)))
    segments = [(label, costs) for label, at in groups.items() if (costs := ranked(at))]
    segments.sort(key=lambda pair: -sum(cost.lost for cost in pair[1]))
    return Diagnosis(
        bad=sum(cost.cases for cost in overall),
        total=len(weights),
        causes=overall,
        segments=dict(segments),
        advice={cost.cause: CAUSES[cost.cause].advice for cost in overall},
    )
