"""Fit a panel's weights to labels, and measure them on labels that were held out."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import nnls

from doryang.calibration.improve_records import HeldOut
from doryang.calibration.resampling import Block, Bootstrap, LabelledItems, Rows, centred_ranks
from doryang.metrics import most_for_family
from doryang.stats import Floats

# The ridge penalty counts as this many labels. Chosen on simulated panels and RAGTruth.
_PRIOR_LABELS = 30
_FOLDS, _REPEATS = 5, 5
_FITTED, _EQUAL, _SINGLE = range(3)


def fit_weights(sample: LabelledItems, scores: Floats, kin: Sequence[int] = ()) -> Floats:
    """Non-negative ridge regression of the labels' ranks on the members' scores, summing to 1.

    `kin` are the columns of the application's own family, whose share is limited.
    """
    members = scores.shape[1]
    equal = np.full(members, 1 / members)
    # Unequal weights carry less evidence, so they sum to the effective number of labels.
    evidence = sample.weights * sample.weights.sum() / (sample.weights**2).sum()
    centred = scores - np.average(scores, axis=0, weights=evidence)
    spread = np.average(centred**2, axis=0, weights=evidence).mean()
    ranks = centred_ranks(sample.people, evidence[None])[0]
    root = np.sqrt(evidence)
    slopes, _ = nnls(
        np.vstack([centred * root[:, None], np.sqrt(_PRIOR_LABELS * spread) * np.eye(members)]),
        np.concatenate([ranks * root, np.zeros(members)]),
    )
    weights: Floats = slopes / slopes.sum() if slopes.sum() > 1e-9 and spread > 1e-18 else equal
    share, most = weights[list(kin)].sum(), most_for_family(len(kin), members)
    if share > most + 1e-9:
        weights += (equal - weights) * (share - most) / (share - len(kin) / members)
    return weights


def best_judge(sample: LabelledItems, scores: Floats, kin: Sequence[int] = ()) -> int:
    """One of `kin` may not judge alone, so it is chosen only where there is no other."""
    agreement = sample.agreement(scores)
    if len(kin) < len(agreement):
        agreement[list(kin)] = -np.inf
    return int(agreement.argmax())


def held_out(sample: LabelledItems, scores: Floats, kin: Sequence[int] = ()) -> HeldOut:
    """Each fold is ranked apart, since two folds' weights make two different scales."""
    blocks: list[Block] = []
    for training, testing in _folds(sample.clusters):
        seen = sample.take(training), scores[training], kin
        unseen = scores[testing]
        tried = unseen @ fit_weights(*seen), unseen.mean(axis=1), unseen[:, best_judge(*seen)]
        blocks.append((testing, np.column_stack(tried)))
    bootstrap = Bootstrap(sample, blocks)
    return HeldOut(
        measure=sample.measure,
        fitted=bootstrap.level(_FITTED),
        equal=bootstrap.level(_EQUAL),
        best_single=bootstrap.level(_SINGLE),
        over_equal=bootstrap.gain(_FITTED, _EQUAL),
        over_best_single=bootstrap.gain(_FITTED, _SINGLE),
    )


def _folds(clusters: Rows) -> Iterator[tuple[Rows, Rows]]:
    names, cluster_of = np.unique(clusters, return_inverse=True)
    random = np.random.default_rng(0)
    for _ in range(_REPEATS):
        fold_of = random.permutation(len(names))[cluster_of] % _FOLDS
        for fold in range(_FOLDS):
            yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
