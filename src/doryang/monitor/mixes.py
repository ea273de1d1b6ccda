"""How much of a segment's drop comes from a new mix of the other dimensions within it.

Each case of the drop is given the score that its other segments had earlier in the same series. If
the cases are clearly of harder kinds, the usual level moves by what that costs, and the alarm opens
only if a clear drop remains. A kind of case that the series has never had is not allowed for. When
the mix gets easier again, the usual level takes weeks to follow, and a drop can hide meanwhile.
"""

from collections.abc import Callable
from math import sqrt

import numpy as np
import polars as pl
from msgspec import Struct

from doryang.monitor.records import Span
from doryang.samples import DAY
from doryang.stats import Array

SCORE = "score"

_EARLIER_DAYS = 56
_LEAST_EARLIER = 20
_LEAST_EFFECT = 0.02
_FIRST_SHIFT, _FURTHER_SHIFT = 3.0, 1.5
"""In standard errors. A mix that has begun to move is likely to go on."""
_CAUTION = 2.0
_LEAST_REST = 0.1
_CLEAR_REST = 4.0
_FITTING_ROUNDS = 5


class Shift(Struct, frozen=True):
    period: Span
    effect: float
    """What the new mix alone adds to the mean, in the metric's units."""
    withheld: float
    """A part left out of `effect` while cases are few, as too low a level would hide drops."""
    explains: bool
    """Whether the rest of the drop is too small, as yet, to tell from chance."""


def find_shift(
    cases: Callable[[Span], pl.DataFrame], drop: Span, last_shift: Shift | None, span: float
) -> Shift | None:
    """None unless the cases of the drop are clearly of harder kinds than the earlier ones.

    `cases` gives one series' `SCORE`, and a column of segments for each dimension. After a shift,
    the usual level is that of the mix of `last_shift`. `span` is the best score less the worst.
    """
    start = drop[0] - _EARLIER_DAYS * DAY
    earlier, recent = cases((start, drop[0])), cases(drop)
    if earlier.height < _LEAST_EARLIER or recent.is_empty():
        return None
    shifted, withheld = earlier.clear(), 0.0
    if last_shift and last_shift.period[0] >= start:
        shifted, withheld = cases(last_shift.period), last_shift.withheld / span
    every = pl.concat([earlier, shifted, recent], how="diagonal")
    scores, first, last = every[SCORE].to_numpy() / span, earlier.height, -recent.height
    expected = _expected(every.drop(SCORE), scores[:first])
    usual = expected[first:last] if shifted.height else expected[:first]
    effect = float(expected[last:].mean() - usual.mean()) + withheld
    needed = _FURTHER_SHIFT if shifted.height else _FIRST_SHIFT
    if -effect < max(_LEAST_EFFECT, needed * usual.std() / sqrt(recent.height)):
        return None
    rest = (expected - scores)[last:]
    error = max(rest.std(), scores[:first].std()) * sqrt(1 / recent.height + 1 / first)
    # A shift that is small beside the rest must not cost the evidence gathered so far.
    explains = bool(rest.mean() < max(_LEAST_REST, min(_CLEAR_REST * error, -2 * effect)))
    # An alarm picks out unlucky draws, and a handful of cases may all be of one kind.
    spread = max(float(expected[last:].std()), -effect / 2)
    withheld = max(-_CAUTION * spread / sqrt(recent.height), effect / 2)
    return Shift(drop, (effect - withheld) * span, withheld * span, explains)


def _expected(segments: pl.DataFrame, known: Array) -> Array:
    """What each case would have scored earlier: a mean, and an effect for each of its segments.

    `known` are the scores of the first cases. A segment that they lack has no effect.
    """
    codes = [column.rank("dense").fill_null(0).to_numpy().astype(int) for column in segments]
    effects = np.zeros((len(codes), segments.height))
    for _ in range(_FITTING_ROUNDS):
        for place, code in enumerate(codes):
            own, size = code[: len(known)], code.max() + 1
            left = known - known.mean() - (effects.sum(0) - effects[place])[: len(known)]
            sums, counts = np.bincount(own, left, size), np.bincount(own, None, size)
            effects[place] = (sums / (counts + 1))[code]
    expected: Array = known.mean() + effects.sum(0)
    return expected
