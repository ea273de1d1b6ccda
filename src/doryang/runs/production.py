"""Reads the samples of production traffic as a run, which is named `production`."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Select, func, select

from doryang.records.batches import BATCH_SIZE, batches_of
from doryang.records.cases import Case
from doryang.records.runs import PRODUCTION, Fingerprint, RunRecord
from doryang.records.scores import Score, not_applicable
from doryang.records.verdicts import Verdicts
from doryang.runs.records import CaseResult
from doryang.runs.store import IndexEntry, StoredRun, deleted_case
from doryang.samples import (
    SCORE_COLUMNS,
    ScoredSample,
    ScoringSetup,
    count_samples,
    current_setup,
    decode_sample,
    read_samples,
    sample_weight,
    samples_by_key,
    stored_scorers,
)
from doryang.store import Database, score_from
from doryang.store.schema import sample_scores, samples

_NOT_YET = not_applicable("not scored yet")
_OVER_BUDGET = not_applicable("beyond the daily budget")
_SCORES = select(sample_scores.c.sample, sample_scores.c.ruler, *SCORE_COLUMNS)
_NOTHING_SCORED = ScoringSetup(fingerprint=Fingerprint("", {}), metrics=(), scorers={})


def production_run(
    database: Database, keys: Sequence[int] | None = None, weights: Sequence[float] | None = None
) -> "ProductionRun":
    """All samples, or those with these keys, in that order. `weights` replace their own."""
    return ProductionRun(database, keys, None if weights is None else list(weights))


class ProductionRun(StoredRun):
    """The samples that existed when they were first listed. A case's key is its sample's key.

    A score from an earlier scorer reads as `not_applicable`, so that no mean mixes two scorers.
    """

    def __init__(
        self, database: Database, keys: Sequence[int] | None, weights: Sequence[float] | None
    ) -> None:
        self._setup = setup = current_setup(database) or _NOTHING_SCORED
        self._chosen = keys
        self._scorers: dict[int, Fingerprint] = {}
        self._weights = dict(zip(keys, weights, strict=True)) if keys and weights else {}
        with database.transaction() as connection:
            first, last = (
                datetime.fromtimestamp(connection.scalar(select(end(samples.c.time))) or 0, UTC)
                for end in (func.min, func.max)
            )
        record = RunRecord(
            id=PRODUCTION,
            kind="production",
            source="sampled traffic",
            started=first,
            finished=last,
            size=count_samples(database) if keys is None else len(keys),
            fingerprint=setup.fingerprint,
            metrics=setup.metrics,
            caveats=setup.caveats,
            unchecked=setup.unchecked,
        )
        super().__init__(database, 0, record)

    @cached_property
    def keys(self) -> list[int]:
        """The key of the sample at each position."""
        return [row.key for row in self._listed]

    @property
    def case_keys(self) -> Sequence[int]:
        return self.keys

    def index(self) -> list[IndexEntry]:
        return [
            IndexEntry(at, id, segment, self._weights.get(key, sample_weight(probability, chance)))
            for at, (key, id, segment, probability, chance) in enumerate(self._listed)
        ]

    def scores(self, metric: str) -> dict[int, Score]:
        if self._chosen is None:
            rows = self._rows(_SCORES.filter_by(metric=metric))
        else:
            rows = self._chosen_scores.get(metric, [])
        found = {
            key: self._if_current(metric, scorer, score_from(*rest)) for key, scorer, *rest in rows
        }
        return {
            at: found.get(row.key) or _unscored(row.chance) for at, row in enumerate(self._listed)
        }

    def cases(self, positions: Sequence[int]) -> Iterator[Case]:
        for page in batches_of(positions):
            listed = [self._listed[at] for at in page]
            query = select(*samples.c["key", "body"])
            rows = self._rows(query.where(samples.c.key.in_([row.key for row in listed])))
            bodies = {row.key: row.body for row in rows}
            for key, id, _, _, chance in listed:
                if body := bodies.get(key):
                    yield self._case_of(ScoredSample(key, decode_sample(body), {}, {}, {}, chance))
                else:
                    yield deleted_case(id)

    def verdicts(self, positions: Sequence[int]) -> Iterator[dict[str, Verdicts]]:
        for keys in batches_of(self._keys_at(positions)):
            with self.database.transaction() as connection:
                found = samples_by_key(connection, keys)
            yield from (self._verdicts_of(found[key]) if key in found else {} for key in keys)

    def stream(self, *, earlier: bool) -> Iterator[tuple[CaseResult, str]]:
        """Every sample in full, with the names of its judges. One page is in memory at a time.

        `earlier` keeps the scores that earlier judges gave.
        """
        for found in self._samples():
            scores = self._scores_of(found, earlier)
            result = CaseResult(self._case_of(found), scores, self._verdicts_of(found))
            yield result, self._judges_of(found)

    def _samples(self) -> Iterator[ScoredSample]:
        if self._chosen is not None:
            for page in batches_of(self._chosen):
                yield from read_samples(self.database, page)
            return
        [(newest,)] = self._rows(select(func.coalesce(func.max(samples.c.key), 0)))
        query = select(samples.c.key).where(samples.c.key <= newest).order_by(samples.c.key)
        keys = [0]
        while keys := [
            k for (k,) in self._rows(query.where(samples.c.key > keys[-1]).limit(BATCH_SIZE))
        ]:
            yield from read_samples(self.database, keys)

    def _case_of(self, found: ScoredSample) -> Case:
        """The case with its weight, and with the rest of the sample among its metadata."""
        sample = found.sample
        own = {"user": sample.user, "version": sample.version, "probability": sample.probability}
        return replace(
            sample.case,
            weight=self._weights.get(found.key, found.weight),
            metadata={**sample.case.metadata, **sample.segments, **own},
        )

    def _scores_of(self, found: ScoredSample, earlier: bool) -> dict[str, Score]:
        scores = {}
        for info in self._setup.metrics:
            score = found.scores.get(info.name)
            if score and not (info.judged and earlier):
                score = self._if_current(info.name, found.scorers[info.name], score)
            scores[info.name] = score or _unscored(found.chance)
        return scores

    def _judges_of(self, found: ScoredSample) -> str:
        """A judge may change and keep its name, so an earlier scorer is given with its number."""
        judged = [info.name for info in self._setup.metrics if info.judged]
        keys = [found.scorers[name] for name in judged if name in found.scorers]
        if not self._scorers.keys() >= {*keys}:
            self._scorers = stored_scorers(self.database)
        names = ", ".join(dict.fromkeys(j.name for key in keys for j in self._scorers[key].judges))
        earlier = sorted({*keys} - {*self._setup.scorers.values()})
        return f"{names} (earlier scorer {earlier[-1]})" if earlier else names

    def _verdicts_of(self, found: ScoredSample) -> dict[str, Verdicts]:
        return found.verdicts if found.scorers.items() & self._setup.scorers.items() else {}

    def _if_current(self, metric: str, scorer: int, score: Score) -> Score:
        if scorer == self._setup.scorers.get(metric) or score.value is None:
            return score
        return not_applicable(f"scored {score.value:.3g} with an earlier scorer")

    @cached_property
    def _listed(self) -> Sequence[Any]:
        query = select(*samples.c["key", "id", "segment", "probability", "chance"])
        rows = self._of_chosen(query.order_by(samples.c.key), samples.c.key)
        if self._chosen is None:
            return rows
        found = {row.key: row for row in rows}
        return [found[key] for key in self._chosen if key in found]

    @cached_property
    def _chosen_scores(self) -> dict[str, list[Any]]:
        """By metric. A sample's scores lie together, so all are read in one pass."""
        by_metric: dict[str, list[Any]] = {}
        query = _SCORES.add_columns(sample_scores.c.metric)
        for *row, metric in self._of_chosen(query, sample_scores.c.sample):
            by_metric.setdefault(metric, []).append(row)
        return by_metric

    def _of_chosen(self, query: "Select[*tuple[Any, ...]]", key: Any) -> Sequence[Any]:
        """The query's rows for the chosen samples. `key` is the column with the sample's key."""
        if self._chosen is None:
            return self._rows(query)
        pages = batches_of(self._chosen)
        return [row for page in pages for row in self._rows(query.where(key.in_(page)))]


def _unscored(chance: float) -> Score:
    """`chance` is the sample's chance of being scored."""
    return _NOT_YET if chance else _OVER_BUDGET
