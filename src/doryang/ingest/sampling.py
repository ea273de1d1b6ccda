"""Which exchanges are kept as samples, in which segments, and with what probability.

A hash of the id decides, so every server and every resend decides alike. Rare segments are kept at
a higher rate. Each sample holds its probability, and means are weighted by its inverse.

A trace is decided once it has its root span, a question, a retrieval and an answer or error. Until
then its parts are stored, redacted. After `trace_wait` it is taken as it is.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from math import sqrt
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from doryang.files import read_cases
from doryang.ingest.masking import Mask
from doryang.ingest.store import Arrival
from doryang.ingest.traces.parts import TraceParts, merge
from doryang.project import Project
from doryang.records.errors import InputError
from doryang.records.hashes import random_for_id
from doryang.runs import NO_SEGMENT
from doryang.samples import ALL_TRAFFIC, HOUR, SEGMENT, Exchange, Sample

if TYPE_CHECKING:
    from doryang.datasets import Topics

OTHER = "(other)"
"""The segment that pools all values beyond `max_segments`. It is kept at the plain rate."""
_PRIOR_COUNT = 20
"""Added to each count, so that the first few exchanges make no segment look rare."""
_CLOCK_SKEW = timedelta(days=1)
"""A time further ahead is replaced by the time of arrival, or retention would not reach it."""
_FEWEST_TO_CLUSTER = 20
"""Fewer cases than this, if they have no segments, give no topics."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Incoming:
    """A posted case, or some spans of a trace. Neither is redacted yet."""

    id: str
    content: Exchange | TraceParts
    mask: Mask
    overdue: bool = False
    """Whether the trace has waited long enough for its root, or for a retrieval."""


@dataclass
class StoreChanges:
    """What one group of requests writes to the store."""

    arrivals: list[Arrival] = field(default_factory=list)
    cases: list[Sample] = field(default_factory=list)
    traces: list[Sample] = field(default_factory=list)
    replaced: list[Sample] = field(default_factory=list)
    """Samples that late spans have changed."""
    counts: Counter[tuple[float, str, str]] = field(default_factory=Counter)
    """Of all traffic, by hour, dimension and segment."""


@dataclass(frozen=True, slots=True)
class _CompleteExchange:
    """An exchange that can be decided. Only its segments are sure to be redacted."""

    incoming: Incoming
    exchange: Exchange
    earlier: TraceParts | None = None
    """The parts of its trace that were stored before."""
    probability: float | None = None
    """Set if it is a sample already."""


class Sampler:
    """Decides on one group. It redacts only what will be stored, as redaction is the slow part."""

    def __init__(
        self, dimensions: Sequence[str], rates: "Rates", topics: "CaseTopics", now: float
    ) -> None:
        self._dimensions, self._rates, self._topics, self._now = dimensions, rates, topics, now
        self._changes = StoreChanges()

    def decide(self, group: Sequence[Incoming], known: Mapping[str, Arrival]) -> StoreChanges:
        """`known` holds what the store remembers under the same ids."""
        complete = [each for one in group if (each := self._if_complete(one, known.get(one.id)))]
        unsegmented = [each.exchange.case for each in complete if not each.exchange.segments]
        questions = {case.id: case.question for case in unsegmented if case.question}
        topics = dict(zip(questions, self._topics.of(list(questions.values())), strict=True))
        placed = [self._assign_segments(each, topics.get(each.incoming.id)) for each in complete]
        for each, segments in zip(complete, placed, strict=True):
            self._keep_or_drop(each, segments)
        return self._changes

    def _if_complete(self, incoming: Incoming, known: Arrival | None) -> _CompleteExchange | None:
        """`None` for a resend, and for an incomplete trace, whose parts are saved for later."""
        content, mask = incoming.content, incoming.mask
        if known and known.parts is None:  # A resend of something that is already decided.
            return None
        if isinstance(content, Exchange):
            if known and known.probability is not None:
                return None
            return _CompleteExchange(
                incoming, replace(content, segments=mask.segments(content.segments))
            )
        if known and known.user and known.user_length:
            mask.seek_user(known.user, known.user_length)
        earlier = None
        seen = replace(content, segments=mask.ranked_segments(content))
        if known and known.parts:
            earlier = msgspec.json.decode(known.parts, type=TraceParts)
            seen = merge(earlier, seen)
        exchange, probability = seen.exchange(incoming.id), known.probability if known else None
        is_whole = seen.root_seen and seen.retrievals
        if exchange and (is_whole or incoming.overdue or probability is not None):
            return _CompleteExchange(incoming, exchange, earlier, probability)
        waiting = exchange is not None
        self._save_parts(incoming, mask.parts(content, earlier), probability, waiting=waiting)
        return None

    def _assign_segments(self, complete: _CompleteExchange, topic: str | None) -> dict[str, str]:
        """Its segment in each dimension, in which it is also counted as traffic.

        The first configured dimension also gives the case's `segment`.
        """
        segments = dict.fromkeys(self._dimensions, NO_SEGMENT) | complete.exchange.segments
        if topic:
            segments |= complete.incoming.mask.segments({SEGMENT: topic})
        elif self._dimensions and self._dimensions[0] in complete.exchange.segments:
            segments[SEGMENT] = segments[self._dimensions[0]]
        placed = self._rates.placed(segments)
        if complete.probability is None:
            self._rates.count(placed)
            hour = self._time(complete.exchange).timestamp() // HOUR * HOUR
            self._changes.counts.update([(hour, *each) for each in [ALL_TRAFFIC, *placed.items()]])
        return placed

    def _keep_or_drop(self, complete: _CompleteExchange, placed: dict[str, str]) -> None:
        incoming, changes = complete.incoming, self._changes
        probability, is_new = complete.probability, complete.probability is None
        if probability is None:
            probability = self._rates.probability(placed)
        arrival = Arrival(incoming.id, self._now, probability)
        if is_new and not is_kept(incoming.id, probability):
            changes.arrivals.append(arrival)
        elif isinstance(incoming.content, Exchange):
            changes.arrivals.append(arrival)
            masked = incoming.mask.exchange(complete.exchange)
            changes.cases.append(self._sample(masked, placed, probability))
        else:
            parts = incoming.mask.parts(incoming.content, complete.earlier)
            is_resend = not is_new and parts == complete.earlier
            if not is_resend and (exchange := parts.exchange(incoming.id)):
                self._save_parts(incoming, parts, probability, waiting=False)
                samples = changes.traces if is_new else changes.replaced
                samples.append(self._sample(exchange, placed, probability))

    def _save_parts(
        self, trace: Incoming, parts: TraceParts, probability: float | None, *, waiting: bool
    ) -> None:
        user, encoded = parts.user.value if parts.user else None, msgspec.json.encode(parts)
        self._changes.arrivals.append(
            Arrival(
                trace.id, self._now, probability, user, encoded, waiting, trace.mask.user_length
            )
        )

    def _sample(self, exchange: Exchange, placed: dict[str, str], probability: float) -> Sample:
        pooled = {name: own for name, own in exchange.segments.items() if placed.get(name) == OTHER}
        time, posted = self._time(exchange), exchange.case.time
        replaced = {"posted_time": posted.isoformat()} if posted and posted != time else {}
        if replaced:
            _warn_of_future(replaced["posted_time"][:10])
        case = replace(
            exchange.case,
            segment=placed.get(SEGMENT),
            time=time,
            metadata=exchange.case.metadata | pooled | replaced,
        )
        return Sample(
            case=case,
            user=exchange.user,
            version=exchange.version,
            segments=placed,
            probability=probability,
        )

    def _time(self, exchange: Exchange) -> datetime:
        now, own = datetime.fromtimestamp(self._now, UTC), exchange.case.time
        return own if own and own < now + _CLOCK_SKEW else now


def is_kept(exchange_id: str, probability: float) -> bool:
    return random_for_id("", exchange_id) < probability


class Rates:
    """The probability of keeping an exchange, by its segments.

    The busiest segment of a dimension is kept at `rate`. One that is n times rarer is kept at √n
    times that, but rare segments add at most `rate` of all traffic in each dimension. With several
    dimensions, the highest rate holds. The counts are of all traffic, never of what was kept, so
    weights of 1/probability give no bias.
    """

    def __init__(self, rate: float, max_segments: int, sizes: Mapping[str, Counter[str]]) -> None:
        self._rate, self._max_segments = rate, max_segments
        self._sizes = dict(sizes)
        self._scales: dict[str, tuple[int, float]] = {}

    def copy(self) -> "Rates":
        sizes = {dimension: each.copy() for dimension, each in self._sizes.items()}
        return Rates(self._rate, self._max_segments, sizes)

    def placed(self, segments: Mapping[str, str]) -> dict[str, str]:
        """Register these segments and return them, with `OTHER` where a dimension is full."""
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
        rarity = (busiest + _PRIOR_COUNT) / (size + _PRIOR_COUNT)
        return min(1, self._rate * sqrt(rarity)) - self._rate


class CaseTopics:
    """Finds a segment for a question that has none: that of the most similar cases in the case set.

    It compares words and uses no embedder, as it reads all traffic before redaction.
    """

    def __init__(self, project: Project) -> None:
        self._topics: Topics | None = None
        if project.settings.cases and project.cases_file.exists():
            try:
                self._topics = asyncio.run(_learn_topics(project))
            except InputError as error:
                _log.warning("Traffic is not sorted into the cases' topics. %s", error)

    def of(self, questions: Sequence[str]) -> list[str | None]:
        if self._topics is None or not questions:
            return [None] * len(questions)
        from doryang.datasets import NO_TOPIC, NO_TOPIC_NAME

        places = asyncio.run(self._topics.assign(questions))
        return [NO_TOPIC_NAME if at == NO_TOPIC else self._topics.names[at] for at in places]


async def _learn_topics(project: Project) -> "Topics | None":
    from doryang.datasets import find_topics, topics_from_examples

    cases = read_cases(project.cases_file, project.columns())
    asked = [(case.question, case.segment) for case in cases if case.question]
    if examples := [(question, segment) for question, segment in asked if segment]:
        return await topics_from_examples([q for q, _ in examples], [s for _, s in examples], None)
    if len(asked) < _FEWEST_TO_CLUSTER:
        return None
    return await find_topics([question for question, _ in asked], [1] * len(asked), None)


@lru_cache(maxsize=100)
def _warn_of_future(day: str) -> None:
    """Warns once for each day, as a wrong clock affects every query."""
    _log.warning(
        "Samples dated %s count at the time they came in. Their metadata keeps the date as "
        "posted_time. Check the sender's clock.",
        day,
    )
