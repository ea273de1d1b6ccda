"""Whether a judge agrees with people well enough to be trusted."""

import math
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from doryang.records.calibrations import MOST_LABELS_ASKED, Agreement, Estimate, Trust
from doryang.stats import (
    Flags,
    Floats,
    auroc,
    balanced_interval,
    best_threshold,
    effective_count,
    held_out_calls,
    kappa,
    spearman,
    spearman_interval,
    weighted_mean,
)

SPEARMAN_BAR = 0.7
ACCURACY_BAR = 0.8

# Below these effective counts the intervals are too rough to carry a verdict.
_FEWEST_RANKED = 20
_FEWEST_IN_CLASS = 5
_FIRST_BATCH = 30

_Interval = Callable[[float], tuple[float, float]]
"""The interval that the same figures would have with so many times the labels."""


def assess(
    people: Floats, judge: Floats, *, binary: bool, probabilities: Floats | None = None
) -> Agreement:
    """One judge against people. Both run from 0 to 1, higher being better, one entry an item.

    `people` may be a mean of several reviewers. `probabilities` are those of being drawn.
    """
    count = len(people)
    weights = np.ones(count)
    if probabilities is not None and count:
        weights = probabilities.min() / probabilities
    # One order for any order of the rows, so that even the rounding is the same.
    order = np.lexsort((weights, judge, people))
    people, judge, weights = people[order], judge[order], weights[order]

    rho = spearman(people, judge, weights)
    size = effective_count(weights)
    base = Agreement(
        verdict="need_labels",
        reason="No item has both a label and a score.",
        labels=count,
        basis="balanced_accuracy" if binary else "spearman",
        bar=ACCURACY_BAR if binary else SPEARMAN_BAR,
        spearman=rho,
        spearman_interval=None if rho is None else spearman_interval(rho, size),
    )
    if not count:
        return replace(base, more_labels=_FIRST_BATCH)
    if binary:
        # An item on which reviewers split evenly has no right answer to hold the judge to.
        settled = people != 0.5
        return _by_classes(base, people[settled] > 0.5, judge[settled], weights[settled])
    good = classes_of_tied(people, weights)
    if good is None:
        return _by_ranks(base, size)
    return _by_classes(base, good, judge, weights)


def classes_of_tied(people: Floats, weights: Floats) -> Flags | None:
    """Which items are good, where grades tie so often that ranks would fail a perfect judge.

    With a share p on one grade, a judge that breaks the tie reaches at most sqrt(1 - p³).
    """
    grades, grade_of = np.unique(people, return_inverse=True)
    shares = np.bincount(grade_of, weights) / weights.sum()
    commonest = int(shares.argmax())
    below, above = shares[:commonest].sum(), shares[commonest + 1 :].sum()
    # Two classes hide the grades on one side of a middle grade, so that takes a heavier tie.
    if shares[commonest] <= (0.75 if below and above else 0.5):
        return None
    grade = float(grades[commonest])
    tied_are_good = below > above if below != above else grade >= 0.5
    return people >= grade if tied_are_good else people > grade


def _by_ranks(base: Agreement, size: float) -> Agreement:
    rho, growth = base.spearman, _FEWEST_RANKED / size
    if rho is None:
        grounds = f"The judge gave one score to all {base.labels:,} items, which people told apart"
        if growth <= 1:
            return replace(base, verdict="untrusted", reason=f"{grounds}.")
        return _ask(base, f"{grounds}, but they are too few to decide", growth)
    return _decide(
        base,
        f"Spearman is {rho:.2f}",
        rho,
        lambda times: spearman_interval(rho, size * times),
        growth,
    )


def _by_classes(base: Agreement, good: Flags, judge: Floats, weights: Floats) -> Agreement:
    base = replace(base, basis="balanced_accuracy", bar=ACCURACY_BAR)
    bad = ~good
    goods, bads = int(good.sum()), int(bad.sum())
    split = base.labels - goods - bads
    tally = f"{bads:,} bad and {goods:,} good items"
    if split:
        tally += f" ({split:,} more split the reviewers evenly)"
    base = replace(base, auroc=auroc(good, judge, weights))
    sizes = effective_count(weights[bad]), effective_count(weights[good])
    # A class that has not been seen is taken to turn up once in as many labels again.
    growth = _FEWEST_IN_CLASS / max(min(sizes), 1)
    called = _calls(good, judge, weights) if goods and bads else None
    if called is None:
        return _ask(base, f"People marked {tally}, and a verdict needs several of each", growth)

    calls, threshold = called
    sensitivity = weighted_mean(1 - calls[bad], weights[bad])
    specificity = weighted_mean(calls[good], weights[good])
    accuracy = (sensitivity + specificity) / 2
    bad_share = float(weights[bad].sum() / weights.sum())
    return _decide(
        replace(
            base,
            sensitivity=sensitivity,
            specificity=specificity,
            kappa=kappa(sensitivity, specificity, bad_share),
            threshold=threshold,
        ),
        f"On {tally}, sensitivity is {sensitivity:.2f} and specificity {specificity:.2f}, "
        f"so balanced accuracy is {accuracy:.2f}",
        accuracy,
        lambda times: balanced_interval(
            (sensitivity, specificity), (sizes[0] * times, sizes[1] * times)
        ),
        growth,
    )


def _calls(good: Flags, judge: Floats, weights: Floats) -> tuple[Floats, float | None] | None:
    """How far the judge calls each item good, with the threshold if its scores need one.

    `None` where a threshold must be fitted and a class has no item to spare for testing it.
    """
    levels = np.unique(judge)
    if len(levels) == 1 or levels.tolist() == [0, 1]:
        return (judge >= 0.5).astype(np.float64), None
    if len(levels) == 2:
        return (judge == levels[1]).astype(np.float64), float(levels.mean())
    if min(good.sum(), (~good).sum()) < 2:
        return None
    return (
        held_out_calls(good, judge, weights),
        best_threshold(good, judge, weights),
    )


def _decide(
    base: Agreement, grounds: str, value: float, interval: _Interval, least_growth: float
) -> Agreement:
    """`least_growth` is how many times the labels any verdict needs, whatever the interval."""
    low, high = interval(1)
    base = replace(base, statistic=Estimate(value, low, high))
    grounds += f" (90% interval {low:.2f} to {high:.2f})"
    verdict = _place(low, high, base.bar)
    if verdict != "need_labels" and least_growth <= 1:
        side = "above" if verdict == "trusted" else "below"
        return replace(base, verdict=verdict, reason=f"{grounds}, {side} the bar of {base.bar}.")

    for more in range(10, MOST_LABELS_ASKED + 1, 10):
        growth = 1 + more / base.labels
        if growth >= least_growth and _place(*interval(growth), base.bar) != "need_labels":
            break
    if least_growth > 1:
        return _ask(base, f"{grounds}, on too few labels to decide", growth)
    return _ask(base, f"{grounds}, which may lie on either side of the bar of {base.bar}", growth)


def _place(low: float, high: float, bar: float) -> Trust:
    if low > bar:
        return "trusted"
    return "untrusted" if high < bar else "need_labels"


def _ask(base: Agreement, grounds: str, growth: float) -> Agreement:
    wanted = round(max(base.labels * growth, _FIRST_BATCH)) - base.labels
    more = min(max(math.ceil(wanted / 10), 1) * 10, MOST_LABELS_ASKED)
    if more == MOST_LABELS_ASKED:
        grounds += f"; even {more:,} more labels may not decide"
    return replace(base, reason=f"{grounds}.", more_labels=more)
