"""Drift of the project's case set from recent samples of production.

Measuring takes seconds, so the result is stored, and pages and health checks read it.
"""

import asyncio
import logging
import random
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import msgspec
import numpy as np
from msgspec.structs import replace

from doryang.datasets.records import Drift
from doryang.datasets.traffic import Traffic, read_traffic, set_columns
from doryang.project import Project
from doryang.providers import Embedder, Meter
from doryang.records.errors import DoryangError, InputError
from doryang.runs import open_redactor, project_embedder
from doryang.samples import (
    ScoredSample,
    Spending,
    add_spending,
    read_samples,
    sample_keys_since,
    segments_of,
    spending_on,
)
from doryang.stats import effective_count
from doryang.store import Database, StoredCache

DRIFT_WINDOW_DAYS = 7
MOST_SAMPLES = 5_000
"""Drawn at random from the window."""
_FRESH = timedelta(hours=1)
_FRESH_IF_UNDECIDED = timedelta(minutes=1)
_PAUSE_SECONDS = 0.1
_KEY = "production drift"

_log = logging.getLogger(__name__)


class DriftMeasurement(msgspec.Struct, frozen=True):
    time: datetime
    drift: Drift | None = None
    problem: str | None = None
    """Why there is no `drift`."""

    @property
    def stale(self) -> bool:
        decided = self.drift is not None and self.drift.verdict != "too_few"
        return datetime.now(UTC) - self.time > (_FRESH if decided else _FRESH_IF_UNDECIDED)


def measure_production_drift(project: Project) -> None:
    """Measure and store the result, unless another process is already measuring."""
    with project.database.try_lock("drift") as locked:
        if not locked:
            return
        try:
            drift, problem = asyncio.run(_measure(project)), None
        except DoryangError as error:
            drift, problem = None, str(error)
        except Exception:
            _log.exception("A fault in Doryang stopped the measuring of drift.")
            drift, problem = None, "A fault in Doryang stopped it. The server's log has the cause."
        measurement = DriftMeasurement(datetime.now(UTC), drift, problem)
        StoredCache(project.database).put({_KEY: msgspec.json.encode(measurement)})


def delete_stored_drift(database: Database) -> None:
    """Delete the stored result, whose topics are named after words in the samples.

    This waits for a running measurement, which may have read those samples.
    """
    while True:
        with database.try_lock("drift") as locked:
            if locked:
                StoredCache(database).delete(_KEY)
                return
        time.sleep(_PAUSE_SECONDS)


def stored_drift(database: Database) -> DriftMeasurement | None:
    """The last result, without the questions of samples that have since been deleted."""
    stored = StoredCache(database).get([_KEY]).get(_KEY)
    measurement = msgspec.json.decode(stored, type=DriftMeasurement) if stored else None
    if measurement is None or measurement.drift is None:
        return measurement

    def questions(keys: list[str]) -> list[str]:
        return [_question(found) for found in read_samples(database, [int(key) for key in keys])]

    return replace(measurement, drift=_with_examples(measurement.drift, questions))


async def _measure(project: Project) -> Drift:
    from doryang.datasets.drift import measure_drift  # Late: reading a result needs no scipy.

    reference = read_traffic(project.cases_file, open_redactor(project), set_columns(project))
    recent = _recent_samples(project.database)
    async with _embedder(project) as embedder:
        drift = await measure_drift(reference, _as_traffic(recent, reference), embedder)
    # Stored as keys, so that deleting a sample leaves no copy of its question.
    keys = {_question(found): str(found.key) for found in recent}
    drift = _with_examples(drift, lambda asked: [keys[each] for each in asked if each in keys])
    return replace(drift, reference=replace(drift.reference, source=project.cases_file.name))


@asynccontextmanager
async def _embedder(project: Project) -> AsyncIterator[Embedder | None]:
    """Within the daily budget, and without the cache, where a vector would outlive its sample."""
    meter, spent = Meter(None), spending_on(project.database, datetime.now(UTC))
    try:
        async with project_embedder(project.with_settings(cache=False), meter) as embedder:
            if any(meter.priced):
                meter.budget = max(project.settings.production.daily_budget - spent.dollars, 0)
            yield embedder
    finally:
        if meter.spent:
            with project.database.transaction() as connection:
                add_spending(connection, time.time(), Spending(dollars=meter.spent))


def _recent_samples(database: Database) -> list[ScoredSample]:
    keys = sample_keys_since(
        database, (datetime.now(UTC) - timedelta(DRIFT_WINDOW_DAYS)).timestamp()
    )
    drawn = sorted(random.Random(0).sample(keys, min(len(keys), MOST_SAMPLES)))
    if recent := [found for found in read_samples(database, drawn) if _question(found)]:
        return recent
    raise InputError(f"No question was sampled in the last {DRIFT_WINDOW_DAYS} days.")


def _as_traffic(recent: Sequence[ScoredSample], reference: Traffic) -> Traffic:

    weights = np.array([1 / found.sample.probability for found in recent])
    segments = [segments_of(found.sample) for found in recent]
    columns = {name: [own.get(name) for own in segments] for name in reference.columns}
    # The set may be split by subject and traffic by customer: that is no drift.
    columns = {
        name: values
        for name, values in columns.items()
        if (set(values) - {None}).intersection(reference.columns[name])
    }
    times = [asked for found in recent if (asked := found.sample.case.time)]
    return Traffic(
        source="sampled traffic",
        questions=[_question(found) for found in recent],
        counts=weights,
        size=effective_count(weights),
        columns=columns,
        first=min(times),
        last=max(times),
    )


def _question(found: ScoredSample) -> str:
    return (found.sample.case.question or "").strip()


def _with_examples(drift: Drift, convert: Callable[[list[str]], list[str]]) -> Drift:
    """Convert the examples that come from samples, which are those of growing topics."""
    growing = [replace(change, examples=convert(change.examples)) for change in drift.growing]
    return replace(drift, growing=growing)
