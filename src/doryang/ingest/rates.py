"""Which exchanges are kept, and with what probability."""

from collections import Counter
from collections.abc import Mapping
from math import sqrt

from doryang.records.hashes import lot

OTHER = "(other)"
"""The segment of all values for which a dimension has no room."""
_STEADYING = 20
"""Added to each count, so that the first few exchanges make no segment look rare."""


def is_kept(exchange_id: str, probability: float) -> bool:
    """Depends on nothing else, so that every server and every resend decides alike."""
    return lot("", exchange_id) < probability


class Rates:
    """`rate` for the busiest segment of a dimension; for one that is n times rarer, √n times that.

    Rare segments add at most `rate` of all traffic in each dimension. A probability rests on
    counts of all traffic, never on what was kept, so weights of 1/probability give no bias.
    """

    def __init__(self, rate: float, max_segments: int, sizes: Mapping[str, Counter[str]]) -> None:
        self._rate, self._max_segments = rate, max_segments
        self._sizes = dict(sizes)
        self._scales: dict[str, tuple[int, float]] = {}

    def copy(self) -> "Rates":
        sizes = {dimension: each.copy() for dimension, each in self._sizes.items()}
        return Rates(self._rate, self._max_segments, sizes)

    def placed(self, segments: Mapping[str, str]) -> dict[str, str]:
        """The same segments, which are known from now on, or `OTHER` where there is no room."""
        placed = {}
        for dimension, segment in segments.items():
            sizes = self._sizes.setdefault(dimension, Counter())
            has_room = segment in sizes or len(sizes) - (OTHER in sizes) < self._max_segments
            placed[dimension] = segment if has_room else OTHER
            sizes.setdefault(placed[dimension], 0)
        return placed

    def probability(self, placed: Mapping[str, str]) -> float:
        return self._rate + max((self._extra(*each) for each in placed.items()), default=0)

    def count(self, placed: Mapping[str, str]) -> None:
        for dimension, segment in placed.items():
            self._sizes[dimension][segment] += 1
        self._scales.clear()

    def _extra(self, dimension: str, segment: str) -> float:
        if segment == OTHER or self._rate in (0, 1):
            return 0
        sizes = self._sizes[dimension]
        if dimension not in self._scales:
            named = [size for name, size in sizes.items() if name != OTHER]
            busiest = max(named)
            wanted = sum([size * self._wanted(size, busiest) for size in named])
            allowed = self._rate * sizes.total()
            self._scales[dimension] = busiest, allowed / wanted if wanted > allowed else 1
        busiest, scale = self._scales[dimension]
        return scale * self._wanted(sizes[segment], busiest)

    def _wanted(self, size: int, busiest: int) -> float:
        rarity = (busiest + _STEADYING) / (size + _STEADYING)
        return min(1, self._rate * sqrt(rarity)) - self._rate
