"""What a group of traces and cases changes in the store."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from doryang.ingest.masking import Mask
from doryang.ingest.rates import OTHER, Rates, is_kept
from doryang.ingest.store import Arrival
from doryang.ingest.topics import SetTopics
from doryang.ingest.traces.parts import TraceParts, merge
from doryang.runs import NO_SEGMENT
from doryang.samples import ALL_TRAFFIC, HOUR, SEGMENT, Exchange, Sample

_CLOCK_SKEW = timedelta(days=1)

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
class Changes:
    arrivals: list[Arrival] = field(default_factory=list)
    cases: list[Sample] = field(default_factory=list)
    traces: list[Sample] = field(default_factory=list)
    replaced: list[Sample] = field(default_factory=list)
    counts: Counter[tuple[float, str, str]] = field(default_factory=Counter)


@dataclass(frozen=True, slots=True)
class _Ready:
    """An exchange that is complete. Of its texts, only the segments are sure to be redacted."""

    incoming: Incoming
    exchange: Exchange
    earlier: TraceParts | None = None
    probability: float | None = None
    """If it is a sample already."""


class Decisions:
    """Only what will be stored is redacted, as redaction takes most of the time."""

    def __init__(
        self, dimensions: Sequence[str], rates: Rates, topics: SetTopics, now: float
    ) -> None:
        self._dimensions, self._rates, self._topics, self._now = dimensions, rates, topics, now
        self._changes = Changes()

    def on(self, group: Sequence[Incoming], known: Mapping[str, Arrival]) -> Changes:
        ready = [each for one in group if (each := self._ready(one, known.get(one.id)))]
        bare = [each.exchange.case for each in ready if not each.exchange.segments]
        questions = {case.id: case.question for case in bare if case.question}
        topics = dict(zip(questions, self._topics.of(list(questions.values())), strict=True))
        placed = [self._place(each, topics.get(each.incoming.id)) for each in ready]
        for each, segments in zip(ready, placed, strict=True):
            self._decide(each, segments)
        return self._changes

    def _ready(self, incoming: Incoming, known: Arrival | None) -> _Ready | None:
        content, mask = incoming.content, incoming.mask
        if known and known.parts is None:
            return None
        if isinstance(content, Exchange):
            if known and known.probability is not None:
                return None
            return _Ready(incoming, replace(content, segments=mask.segments(content.segments)))
        if known and known.user and known.user_length:
            mask.seek_user(known.user, known.user_length)
        earlier = None
        seen = replace(content, segments=mask.ranked_segments(content))
        if known and known.parts:
            earlier = msgspec.json.decode(known.parts, type=TraceParts)
            seen = merge(earlier, seen)
        exchange, probability = seen.exchange(incoming.id), known.probability if known else None
        complete = seen.root_seen and seen.retrievals
        if exchange and (complete or incoming.overdue or probability is not None):
            return _Ready(incoming, exchange, earlier, probability)
        waiting = exchange is not None
        self._hold(incoming, mask.parts(content, earlier), probability, waiting=waiting)
        return None

    def _place(self, ready: _Ready, topic: str | None) -> dict[str, str]:
        segments = dict.fromkeys(self._dimensions, NO_SEGMENT) | ready.exchange.segments
        if topic:
            segments |= ready.incoming.mask.segments({SEGMENT: topic})
        elif self._dimensions and self._dimensions[0] in ready.exchange.segments:
            segments[SEGMENT] = segments[self._dimensions[0]]
        placed = self._rates.placed(segments)
        if ready.probability is None:
            self._rates.count(placed)
            hour = self._time(ready.exchange).timestamp() // HOUR * HOUR
            self._changes.counts.update([(hour, *each) for each in [ALL_TRAFFIC, *placed.items()]])
        return placed

    def _decide(self, ready: _Ready, placed: dict[str, str]) -> None:
        incoming, content, probability = ready.incoming, ready.incoming.content, ready.probability
        samples = self._changes.replaced
        if probability is None:
            probability, samples = self._rates.probability(placed), self._changes.traces
            if not is_kept(incoming.id, probability):
                self._changes.arrivals.append(Arrival(incoming.id, self._now, probability))
                return
        if isinstance(content, Exchange):
            self._changes.arrivals.append(Arrival(incoming.id, self._now, probability))
            masked = incoming.mask.exchange(ready.exchange)
            self._changes.cases.append(self._sample(masked, placed, probability))
            return
        parts = incoming.mask.parts(content, ready.earlier)
        is_resend = ready.probability is not None and parts == ready.earlier
        if not is_resend and (exchange := parts.exchange(incoming.id)):
            self._hold(incoming, parts, probability, waiting=False)
            samples.append(self._sample(exchange, placed, probability))

    def _hold(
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
        """A time far in the future would put a sample beyond the reach of retention."""
        now, own = datetime.fromtimestamp(self._now, UTC), exchange.case.time
        return own if own and own < now + _CLOCK_SKEW else now


@lru_cache(maxsize=100)
def _warn_of_future(day: str) -> None:
    """Once for each day, as a wrong clock stamps every query."""
    _log.warning(
        "Samples dated %s count at the time they came in. Their metadata keeps the date as "
        "posted_time. Check the sender's clock.",
        day,
    )
