"""Read and write runs."""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Select, bindparam, exists, select

from doryang.records.cases import Case, Chunk
from doryang.records.errors import InputError
from doryang.records.runs import PRODUCTION, RunRecord
from doryang.records.scores import PanelScore, Score, not_applicable
from doryang.records.verdicts import Verdicts
from doryang.samples import Sample
from doryang.store import (
    PAGE,
    Database,
    insert_rows,
    pages,
    score_from,
    source_of,
    to_json,
    verdicts_from,
)
from doryang.store.schema import cases, passages, runs, sample_copies, samples, scores, verdicts

_TOUCH = runs.update().where(runs.c.key == bindparam("run")).values(last_saved=bindparam("now"))
_ERASED_BETWEEN = (
    select(sample_copies.c.position)
    .filter_by(run=bindparam("run"), sample=None)
    .where(sample_copies.c.position.between(bindparam("first"), bindparam("last")))
)
_ERASED = not_applicable("erased")
_RESCORED = "run "

_decode_case = msgspec.json.Decoder(Case).decode
_decode_sample = msgspec.json.Decoder(Sample).decode
_decode_record = msgspec.json.Decoder(RunRecord).decode


class IndexEntry(msgspec.Struct, frozen=True, gc=False):
    position: int
    id: str
    segment: str | None
    weight: float | None
    conversation: str | None = None


class StoredRun:
    """One run's rows. A case is addressed by its position in the case set.

    A finished run that has lost cases counts its positions without them.
    """

    def __init__(self, database: Database, key: int, record: RunRecord) -> None:
        self.database = database
        self.key = key
        self.record = record

    @property
    def places(self) -> Sequence[int]:
        """Where the case at each position is stored. Erasing other cases does not change that."""
        return self._remaining if self.record.finished else range(self.record.size)

    def require_stored(self, connection: Connection) -> None:
        """A later run may have been given the key of one that was deleted."""
        if connection.scalar(select(runs.c.id).filter_by(key=self.key)) != self.record.id:
            raise InputError(f"Run {self.record.id} has been deleted.")

    def erased_places(self) -> set[int]:
        query = select(sample_copies.c.position).filter_by(run=self.key, sample=None)
        return {place for (place,) in self._rows(query)}

    def has_copies(self) -> bool:
        """Whether some of its cases are, or were, samples."""
        return bool(self._rows(select(exists().where(sample_copies.c.run == self.key)))[0][0])

    def update(self, **changes: Any) -> None:
        self.record = replace(self.record, **changes)
        values = {"record": to_json(self.record), "finished": self.record.finished is not None}
        with self.database.transaction() as connection:
            connection.execute(runs.update().filter_by(id=self.record.id).values(values))

    def mark_copies(self, asked: Sequence[Case]) -> None:
        """Before the application answers: a sample that is gone cannot be recognised later."""
        with self.database.exclusive("runs") as connection:
            self.require_stored(connection)
            self._mark_copies(connection, list(enumerate(asked)))

    def save_cases(self, by_position: Mapping[int, Case]) -> None:
        items = list(by_position.items())
        for start in range(0, len(items), 10 * PAGE):
            texts: dict[str, str] = {}
            page = items[start : start + 10 * PAGE]
            with self.database.exclusive("runs") as connection:
                gone = self._erased_among(connection, [at for at, _ in page])
                # Their replies are still to be cached, and go when the run finishes.
                marks = [(self.key, at, None, source_of(c)) for at, c in page if at in gone]
                insert_rows(connection, sample_copies, marks)
                page = [(at, case) for at, case in page if at not in gone]
                rows = [
                    (self.key, at, c.id, c.segment, c.weight, _body(c, texts), c.conversation)
                    for at, c in page
                ]
                insert_rows(connection, passages, sorted(texts.items()), replace=False)
                insert_rows(connection, cases, rows)
                self._mark_copies(connection, page)
                connection.execute(_TOUCH, {"run": self.key, "now": time.time()})

    def save_scores(
        self,
        positions: Sequence[int],
        by_metric: Mapping[str, Sequence[Score]],
        by_judge: Sequence[Mapping[str, Verdicts]] = (),
    ) -> None:
        """Save all scores of some cases at once, so that none is ever half scored."""
        places = self.places
        positions = [places[at] for at in positions]
        score_rows = [
            (self.key, metric, position, score.status, score.value, score.reason, _panel(score))
            for metric, column in by_metric.items()
            for position, score in zip(positions, column, strict=True)
        ]
        verdict_rows = [
            (self.key, position, to_json(given))
            for position, given in zip(positions, by_judge, strict=False)
            if given
        ]
        with self.database.exclusive("runs") as connection:
            if gone := self._erased_among(connection, positions):
                score_rows = [row for row in score_rows if row[2] not in gone]
                verdict_rows = [row for row in verdict_rows if row[1] not in gone]
            insert_rows(connection, scores, score_rows)
            insert_rows(connection, verdicts, verdict_rows)

    def last_saved(self) -> float:
        """When a case was last saved, in seconds since the epoch."""
        return float(self._rows(select(runs.c.last_saved).where(runs.c.key == self.key))[0][0] or 0)

    def settled_positions(self, among: Sequence[int] | None = None) -> set[int]:
        """The cases that are scored, with no judgement missing."""
        query = select(scores.c.position).where(scores.c.run == self.key)
        if among is not None:  # With the metrics named, the key finds them without a scan.
            metrics = list(self.record.fingerprint.metrics)
            query = query.where(scores.c.metric.in_(metrics), scores.c.position.in_(among))
        failed = query.where(scores.c.status == "judge_failed")
        settled = {place for (place,) in self._rows(query.except_(failed))}
        if self.record.finished:
            return {at for at, place in enumerate(self.places) if place in settled}
        return settled

    def index(self) -> list[IndexEntry]:
        """The saved cases, in order."""
        query = select(*cases.c["position", "id", "segment", "weight", "conversation"])
        rows = self._rows(query.where(cases.c.run == self.key).order_by(cases.c.position))
        entries = [IndexEntry(*row) for row in rows]
        if self._as_stored(len(entries)):
            return entries
        found = {entry.position: entry for entry in entries}
        return [
            replace(found[place], position=at) if place in found else IndexEntry(at, "", None, None)
            for at, place in enumerate(self.places)
        ]

    def scores(self, metric: str) -> dict[int, Score]:
        query = select(*scores.c["position", "status", "value", "reason", "panel"])
        rows = self._rows(query.where(scores.c.run == self.key, scores.c.metric == metric))
        found = {
            place: score_from(status, value, reason, panel)
            for place, status, value, reason, panel in rows
        }
        if self._as_stored(len(found)):
            return found
        return {at: found.get(place, _ERASED) for at, place in enumerate(self.places)}

    def cases(self, positions: Sequence[int]) -> Iterator[Case]:
        for bodies in self._pages(cases, positions):
            page = [_decode_case(body) if body else deleted_case("") for body in bodies]
            with self.database.transaction() as connection:
                page = with_passages(connection, page)
            yield from page

    def verdicts(self, positions: Sequence[int]) -> Iterator[dict[str, Verdicts]]:
        for bodies in self._pages(verdicts, positions):
            yield from map(verdicts_from, bodies)

    def _pages(self, table: Any, positions: Sequence[int]) -> Iterator[list[Any]]:
        query = select(table.c.position, table.c.body).where(table.c.run == self.key)
        places = self.places
        for page in pages([places[at] for at in positions]):
            found = dict(self._rows(query.where(table.c.position.in_(page))))
            yield [found.get(place) for place in page]

    def _mark_copies(self, connection: Connection, page: Sequence[tuple[int, Case]]) -> None:
        rows = [(self.key, *each, None) for each in _copies(connection, self.record.source, page)]
        insert_rows(connection, sample_copies, rows, replace=False)

    def _erased_among(self, connection: Connection, places: Sequence[int]) -> set[int]:
        """What was erased while the run was at work, or interrupted, must not be saved again."""
        self.require_stored(connection)
        span = {"run": self.key, "first": min(places, default=0), "last": max(places, default=0)}
        return set(connection.scalars(_ERASED_BETWEEN, span))

    def _as_stored(self, rows: int) -> bool:
        """Whether so many rows need no new positions."""
        return not self.record.finished or self.places == range(rows)

    @cached_property
    def _remaining(self) -> Sequence[int]:
        with self.database.transaction() as connection:
            self.require_stored(connection)
        if not self.erased_places():
            return range(self.record.size)
        query = select(cases.c.position).filter_by(run=self.key).order_by(cases.c.position)
        return [place for (place,) in self._rows(query)]

    def _rows(self, query: Any) -> Sequence[Any]:
        with self.database.transaction() as connection:
            return connection.execute(query).all()


def create_run(database: Database, record: RunRecord, resume_key: str | None = None) -> StoredRun:
    values = {"id": record.id, "finished": False, "resume_key": resume_key}
    with database.transaction() as connection:
        inserted = runs.insert().values(**values, record=to_json(record)).returning(runs.c.key)
        return StoredRun(database, connection.execute(inserted).scalar_one(), record)


def deleted_case(id: str) -> Case:
    """What is read in place of a case that was deleted after its run was opened."""
    return Case(id=id, error="deleted")


def rescored_source(run: StoredRun, database: Database) -> str:
    """The source of a run in `database` that takes its cases from `run`."""
    elsewhere = "" if run.database.name == database.name else f" in {run.database.name}"
    return f"{_RESCORED}{run.record.id}{elsewhere}"


def stored_runs(database: Database, limit: int | None = None) -> list[StoredRun]:
    """Newest first."""
    return _find(database, _newest_first().limit(limit))


def find_unfinished(database: Database, resume_key: str) -> StoredRun | None:
    """The last run under this key, if it was interrupted."""
    found = _find(database, _newest_first().where(runs.c.resume_key == resume_key).limit(1))
    return found[0] if found and found[0].record.finished is None else None


def find_run(database: Database, name: str, *, finished: bool = True) -> StoredRun:
    """The finished run that `name` stands for: an id, the start of one, or `latest`.

    `production` is the sampled traffic, which `latest` never means.
    """
    if name == PRODUCTION:
        from doryang.runs.production import production_run

        run = production_run(database)
        if not run.record.size:
            raise InputError(
                f"The store {database.name} holds no sampled traffic. `doryang serve` collects it."
            )
        return run
    if name == "latest":
        found = _find(database, _newest_first().where(runs.c.finished).limit(1))
        if not found:
            raise InputError(
                f"The store {database.name} holds no finished run. "
                "Make one with `doryang score FILE` or `doryang run`."
            )
        return found[0]
    matching = _newest_first().where(runs.c.id.startswith(name, autoescape=True))
    found = _find(database, matching.limit(2))
    if len(found) != 1:
        problem = "More than one run starts with" if found else "There is no run"
        raise InputError(f"{problem} '{name}' in {database.name}. `doryang runs` lists them.")
    if finished and found[0].record.finished is None:
        raise InputError(
            f"Run {found[0].record.id} is not finished. If it was interrupted, repeat its command."
        )
    return found[0]


def _newest_first() -> "Select[Any, Any]":
    return select(runs.c.key, runs.c.record).order_by(runs.c.key.desc())


def _find(database: Database, query: "Select[Any, Any]") -> list[StoredRun]:
    with database.transaction() as connection:
        rows = connection.execute(query).all()
    return [StoredRun(database, key, _decode_record(record)) for key, record in rows]


def _panel(score: Score) -> str | None:
    return to_json(score) if isinstance(score, PanelScore) else None


def _body(case: Case, texts: dict[str, str]) -> str:
    """The case as JSON, with each chunk's text moved to `texts` and its hash left in place."""
    if case.contexts:
        chunks = []
        for chunk in case.contexts:
            digest = sha256(chunk.text.encode()).hexdigest()[:32]
            texts[digest] = chunk.text
            chunks.append(Chunk(digest, chunk.id))
        case = replace(case, contexts=tuple(chunks))
    return to_json(case)


def _copies(
    connection: Connection, source: str, saved: Sequence[tuple[int, Case]]
) -> list[tuple[int, str]]:
    """The position and id of each case that is a sample: of `production`, or of an export of it."""
    marked = [(at, case) for at, case in saved if "probability" in case.metadata]
    if not marked:
        return []
    origin = source.removeprefix(_RESCORED) if source.startswith(_RESCORED) else None
    # A sample may have gone since it was read. Its copy is marked all the same, and soon erased.
    if origin == PRODUCTION:
        return [(at, case.id) for at, case in marked]
    if key := connection.scalar(select(runs.c.key).filter_by(id=origin)):
        copies = select(sample_copies.c.position).filter_by(run=key)
        others = select(cases.c.id).filter_by(run=key).where(cases.c.position.not_in(copies))
        own = set(connection.scalars(others))
        if copied := [(at, case.id) for at, case in marked if case.id not in own]:
            return copied
    asked = {
        id: _decode_sample(body).case.question
        for ids in pages([case.id for _, case in marked])
        for id, body in connection.execute(
            select(samples.c.id, samples.c.body).where(samples.c.id.in_(ids))
        )
    }
    return [(at, c.id) for at, c in marked if c.id in asked and asked[c.id] == c.question]


def with_passages(connection: Connection, page: Sequence[Case]) -> list[Case]:
    """Stored cases with their chunks' texts in place of the hashes."""
    digests = list({chunk.text for case in page for chunk in case.contexts or ()})
    texts: dict[str, str] = {}
    for start in range(0, len(digests), 10 * PAGE):
        query = select(passages).where(passages.c.hash.in_(digests[start : start + 10 * PAGE]))
        texts.update((digest, text) for digest, text in connection.execute(query))
    # A passage is missing only where its case has just been erased.
    return [
        replace(case, contexts=tuple(Chunk(texts.get(c.text, ""), c.id) for c in case.contexts))
        if case.contexts
        else case
        for case in page
    ]
