"""How many queries it takes to make one independent observation.

People retry and rephrase, so queries come in clumps that fall on one side together. Counted as
independent, every clump would look like a small new topic.
"""

import numpy as np

from doryang.stats.clustering import Indices, Vectors, nearest
from doryang.stats.intervals import Floats

_CLUMP = 20
"""The most queries that one visit is taken to produce. What is larger is traffic."""
_LEAST_DISTINCT = 500
"""Among fewer queries, a clump cannot be told from a topic."""
_PROBES = 600
_LEAST_LEFT = 100


def clump_size(
    reference: Floats, window: Floats, vectors: Vectors, rng: np.random.Generator
) -> float:
    """The factor by which repeats and paraphrases inflate the variance of a topic's share."""
    pooled = reference + window
    light = pooled <= _CLUMP
    if light.sum() < _LEAST_DISTINCT or not (reference[light].any() and window[light].any()):
        return 1.0
    # Of the light queries alone, or a burst on one side would make all of them lean.
    share = window[light].sum() / pooled[light].sum()
    lean = np.where(light, window - share * pooled, 0)
    repeats = np.square(lean).sum() / (pooled[light].sum() * share * (1 - share))
    smaller_side = np.flatnonzero(lean > 0 if share < 0.5 else lean < 0)
    factor = max(repeats, 1) * _paraphrases(lean, rng.permutation(smaller_side)[:_PROBES], vectors)
    most = max(min(reference.sum(), window.sum()) / _LEAST_LEFT, 1)
    return float(min(factor, most)) if factor > 1.2 else 1.0


def _paraphrases(lean: Floats, probes: Indices, vectors: Vectors) -> float:
    """How many more of a query's closest neighbours are on its side than of the next closest.

    A topic that moved tilts both rings alike; a clump tilts only the inner one.
    """
    if len(probes) < 50:
        return 1.0
    rows, _ = nearest(vectors, vectors[probes], 2 * _CLUMP + 1)
    # Among equal vectors, the probe itself can turn up at any rank.
    around = np.where(rows == probes[:, None], 0, lean[rows])
    excess = around[:, : _CLUMP + 1].sum(axis=1) - around[:, _CLUMP + 1 :].sum(axis=1)
    excess *= np.sign(lean[probes]) / np.abs(lean[probes]).mean()
    typical = float(np.clip(excess, *np.quantile(excess, [0.1, 0.9])).mean())
    return 1 + typical if typical > 4 * excess.std() / np.sqrt(len(probes)) else 1.0
