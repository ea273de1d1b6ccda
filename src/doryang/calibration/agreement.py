"""The statistics of calibration: whether a judge can be trusted, and the corrected mean.

Labels and scores run from 0 to 1 here. Several reviewers' labels of one item are averaged first.

The status compares a 90% interval with a bar. Wholly above is `trusted`, wholly below is
`untrusted`, and across is `need_labels`. So a judge that lies exactly at the bar is trusted about
one time in twenty. Checking again after every few labels, or in many segments, raises that chance.

Graded labels are measured by Spearman's correlation. Binary labels, and grades that mostly tie,
are measured by balanced accuracy: the mean of sensitivity and specificity. Kappa and AUROC are
shown beside them, and decide nothing.

Each label is weighted by the inverse of its probability, and intervals use the effective count
(Σw)²/Σw². Traffic weights play no part in the status.

The status takes items to be independent. Its interval is too narrow if many are turns of one
conversation, or answers to one question.
"""

import math
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from doryang.calibration.records import MOST_LABELS_ASKED, Agreement, Estimate
from doryang.records.calibrations import Trust
from doryang.records.runs import MetricInfo
from doryang.stats import (
    FEWEST_LABELS,
    Clusters,
    Flags,
    Floats,
    auroc,
    balanced_interval,
    best_threshold,
    effective_count,
    held_out_predictions,
    kappa,
    mean_interval,
    ppi_interval,
    spearman,
    spearman_interval,
    weighted_mean,
)

SPEARMAN_BAR = 0.7
ACCURACY_BAR = 0.8

# Below these effective counts, the intervals are too rough to decide on.
_FEWEST_RANKED = 20
_FEWEST_IN_CLASS = 5

_FIRST_BATCH = 30
"""`more_labels` brings the total to at least this."""


def assess(
    people: Floats, judge: Floats, *, binary: bool, probabilities: Floats | None = None
) -> Agreement:
    """One judge's agreement with people. Each array has an entry an item, and higher is better.

    `binary` says that the labels had two values. `probabilities` are those of being drawn.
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
        # An item on which reviewers split evenly has no right answer, so it is left out.
        settled = people != 0.5
        return _by_balanced_accuracy(base, people[settled] > 0.5, judge[settled], weights[settled])
    good = classes_if_tied(people, weights)
    if good is None:
        return _by_spearman(base, size)
    return _by_balanced_accuracy(base, good, judge, weights)


def oriented(metric: MetricInfo, values: Floats) -> Floats:
    """A metric's values, turned if need be so that higher is better."""
    return values if metric.higher_is_better else 1 - values


def classes_if_tied(people: Floats, weights: Floats) -> Flags | None:
    """Which items are good, if grades tie so often that Spearman would fail a perfect judge.

    With a share p on one grade, a judge that breaks the tie reaches at most sqrt(1 - p³), which is
    0.52 when nine answers in ten get top marks. `None` where Spearman will do.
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


def _by_spearman(base: Agreement, size: float) -> Agreement:
    rho, growth = base.spearman, _FEWEST_RANKED / size
    if rho is None:
        reason = f"The judge gave one score to all {base.labels:,} items, which people told apart"
        if growth <= 1:
            return replace(base, verdict="untrusted", reason=f"{reason}.")
        return _ask_for_labels(base, f"{reason}, but they are too few to decide", growth)
    return _decide(
        base,
        f"Spearman is {rho:.2f}",
        rho,
        lambda times: spearman_interval(rho, size * times),
        growth,
    )


def _by_balanced_accuracy(
    base: Agreement, good: Flags, judge: Floats, weights: Floats
) -> Agreement:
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
    called = _judge_calls(good, judge, weights) if goods and bads else None
    if called is None:
        return _ask_for_labels(
            base, f"People marked {tally}, and several of each are needed", growth
        )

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


def _judge_calls(good: Flags, judge: Floats, weights: Floats) -> tuple[Floats, float | None] | None:
    """How far the judge calls each item good, and the threshold if its scores need one.

    A threshold that is tested on the labels that chose it would flatter the judge, so the calls are
    cross-validated. `None` where a class has too few items for that.
    """
    levels = np.unique(judge)
    if len(levels) == 1 or levels.tolist() == [0, 1]:
        return (judge >= 0.5).astype(np.float64), None
    if len(levels) == 2:
        return (judge == levels[1]).astype(np.float64), float(levels.mean())
    if min(good.sum(), (~good).sum()) < 2:
        return None
    return held_out_predictions(good, judge, weights), best_threshold(good, judge, weights)


def _decide(
    base: Agreement,
    reason: str,
    value: float,
    interval: Callable[[float], tuple[float, float]],
    least_growth: float,
) -> Agreement:
    """Compare the statistic `value` with the bar, or say how many more labels would decide.

    `interval(n)` is the interval that the same figures would have with n times the labels. The
    figures may change, so a further round can be needed. `least_growth` is the n below which
    nothing is decided.
    """
    low, high = interval(1)
    base = replace(base, statistic=Estimate(value, low, high))
    reason += f" (90% interval {low:.2f} to {high:.2f})"
    verdict = _trust(low, high, base.bar)
    if verdict != "need_labels" and least_growth <= 1:
        side = "above" if verdict == "trusted" else "below"
        return replace(base, verdict=verdict, reason=f"{reason}, {side} the bar of {base.bar}.")

    for more in range(10, MOST_LABELS_ASKED + 1, 10):
        growth = 1 + more / base.labels
        if growth >= least_growth and _trust(*interval(growth), base.bar) != "need_labels":
            break
    if least_growth > 1:
        return _ask_for_labels(base, f"{reason}, on too few labels to decide", growth)
    return _ask_for_labels(
        base, f"{reason}, which may lie on either side of the bar of {base.bar}", growth
    )


def _trust(low: float, high: float, bar: float) -> Trust:
    if low > bar:
        return "trusted"
    return "untrusted" if high < bar else "need_labels"


def _ask_for_labels(base: Agreement, reason: str, growth: float) -> Agreement:
    wanted = round(max(base.labels * growth, _FIRST_BATCH)) - base.labels
    more = min(max(math.ceil(wanted / 10), 1) * 10, MOST_LABELS_ASKED)
    if more == MOST_LABELS_ASKED:
        reason += f"; even {more:,} more labels may not decide"
    return replace(base, reason=f"{reason}.", more_labels=more)


def estimate_means(
    people: Floats,
    judge: Floats,
    probabilities: Floats,
    weights: Floats,
    other_judge: Floats,
    other_weights: Floats,
    clusters: Clusters | None = None,
) -> tuple[Estimate | None, Estimate | None]:
    """What people would score on all cases: from the labels alone, and corrected with the judge.

    The judge's own mean is precise but biased, and the labels' mean is unbiased but rough.
    `ppi_interval` combines them. Both estimates have a 95% interval for the population that
    the cases come from, so it keeps a width even when every case is labelled. The labels must be
    drawn at random, and skipped items are taken to be missing at random.

    The first four arrays describe the labelled cases, the next two the rest, and `clusters` both.
    The first estimate needs one label, and the second three.
    """
    counted = weights > 0
    people, judge, weights = people[counted], judge[counted], weights[counted]
    if not len(people):
        return None, None
    # Once every case has a label, how each came to be drawn no longer matters.
    complete = not other_weights.any()
    label_weights = weights if complete else weights / probabilities[counted]
    own = None
    if clusters is not None:
        clusters = np.delete(clusters, np.flatnonzero(~counted))
        own = clusters[: len(people)]
    labels_only = Estimate(*mean_interval(people, label_weights, clusters=own))
    if len(people if own is None else np.unique(own)) < FEWEST_LABELS:
        return labels_only, None
    if complete:
        return labels_only, labels_only
    scores = np.concatenate([judge, other_judge])
    all_weights = np.concatenate([weights, other_weights])
    return labels_only, Estimate(
        *ppi_interval(people, label_weights, scores, all_weights, clusters)
    )
