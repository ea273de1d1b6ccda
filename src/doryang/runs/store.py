"""Reads and writes runs in the store.

A case of a run has two numbers:

- Its *position* is its index among the run's cases as they are now, without gaps. Callers use this.
- Its *case key* is the number under which its rows are stored, and never changes. The tables hold
  it in their column `position`.

They are equal until a finished run loses cases (see `erasing.py`): then the positions close up, and
the keys have gaps. An unfinished run keeps its positions, so that its scoring can go on.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Select, Table, bindparam, exists, select

from doryang.records.batches import BATCH_SIZE, batches_of
from doryang.records.cases import Case, Chunk
from doryang.records.errors import InputError
from doryang.records.runs import PRODUCTION, RunRecord
from doryang.records.scores import PanelScore, Score, not_applicable
from doryang.records.verdicts import Verdicts
from doryang.samples import Sample
from doryang.store import Database, cache_source, insert_rows, score_from, to_json, verdicts_from
from doryang.store.schema import cases, passages, runs, sample_copies, samples, scores, verdicts

LARGE_BATCH = 10 * BATCH_SIZE

_TOUCH = runs.update().where(runs.c.key == bindparam("run")).values(last_saved=bindparam("now"))
_ERASED_BETWEEN = (
    select(sample_copies.c.position)
    .filter_by(run=bindparam("run"), sample=None)
    .where(sample_copies.c.position.between(bindparam("first"), bindparam("last")))
)
_ERASED = not_applicable("erased")
_RESCORED = "run "
"""The source of a run that scores another again is this, followed by the other's id."""

decode_case = msgspec.json.Decoder(Case).decode
_decode_sample = msgspec.json.Decoder(Sample).decode
_decode_record = msgspec.json.Decoder(RunRecord).decode


class IndexEntry(msgspec.Struct, frozen=True, gc=False):
    """What summaries need of a case. It is read without the case's text."""

    position: int
    id: str
    segment: str | None
    weight: float | None
    conversation: str | None = None


class StoredRun:
    """One run's rows. `key` is the run's own number in the store."""

    def __init__(self, database: Database, key: int, record: RunRecord) -> None:
        self.database = database
        self.key = key
        self.record = record

    @property
    def case_keys(self) -> Sequence[int]:
        """The key of the case at each position."""
        return self._remaining_keys if self.record.finished else range(self.record.size)

    def index(self) -> list[IndexEntry]:
        """The saved cases, in order."""
        query = select(*cases.c["position", "id", "segment", "weight", "conversation"])
        rows = self._rows(query.where(cases.c.run == self.key).order_by(cases.c.position))
        entries = [IndexEntry(*row) for row in rows]
        if self._keys_are_positions(len(entries)):
            return entries
        by_key = {entry.position: entry for entry in entries}
        return [
            replace(by_key[key], position=at) if key in by_key else IndexEntry(at, "", None, None)
            for at, key in enumerate(self.case_keys)
        ]

    def scores(self, metric: str) -> dict[int, Score]:
        """By position."""
        query = select(*scores.c["position", "status", "value", "reason", "panel"])
        rows = self._rows(query.where(scores.c.run == self.key, scores.c.metric == metric))
        by_key = {
            key: score_from(status, value, reason, panel)
            for key, status, value, reason, panel in rows
        }
        if self._keys_are_positions(len(by_key)):
            return by_key
        return {at: by_key.get(key, _ERASED) for at, key in enumerate(self.case_keys)}

    def cases(self, positions: Sequence[int]) -> Iterator[Case]:
        for bodies in self._bodies(cases, positions):
            page = [decode_case(body) if body else deleted_case("") for body in bodies]
            with self.database.transaction() as connection:
                page = with_passages(connection, page)
            yield from page

    def verdicts(self, positions: Sequence[int]) -> Iterator[dict[str, Verdicts]]:
        for bodies in self._bodies(verdicts, positions):
            yield from map(verdicts_from, bodies)

    def settled_positions(self, among: Sequence[int] | None = None) -> set[int]:
        """The cases that have scores, none of which is `judge_failed`."""
        query = select(scores.c.position).where(scores.c.run == self.key)
        if among is not None:  # Naming the metrics lets the primary key find the rows.
            metrics = list(self.record.fingerprint.metrics)
            query = query.where(scores.c.metric.in_(metrics), scores.c.position.in_(among))
        failed = query.where(scores.c.status == "judge_failed")
        keys = {key for (key,) in self._rows(query.except_(failed))}
        if self.record.finished:
            return {at for at, key in enumerate(self.case_keys) if key in keys}
        return keys

    def last_saved(self) -> float:
        """When a case was last saved, in seconds since the epoch."""
        return float(self._rows(select(runs.c.last_saved).where(runs.c.key == self.key))[0][0] or 0)

    def update(self, **changes: Any) -> None:
        """Change fields of the run's record."""
        self.record = replace(self.record, **changes)
        values = {"record": to_json(self.record), "finished": self.record.finished is not None}
        with self.database.transaction() as connection:
            connection.execute(runs.update().filter_by(id=self.record.id).values(values))

    def save_cases(self, by_position: Mapping[int, Case]) -> None:
        """Only for an unfinished run, whose positions are its case keys."""
        for page in batches_of(by_position.items(), LARGE_BATCH):
            texts: dict[str, str] = {}
            with self.database.exclusive("runs") as connection:
                erased = self._erased_among(connection, [at for at, _ in page])
                # An erased case is still judged. Its hash lets the cached replies be deleted later.
                hashes = [(self.key, at, None, cache_source(c)) for at, c in page if at in erased]
                insert_rows(connection, sample_copies, hashes)
                kept = [(at, case) for at, case in page if at not in erased]
                rows = [
                    (self.key, at, c.id, c.segment, c.weight, _body(c, texts), c.conversation)
                    for at, c in kept
                ]
                insert_rows(connection, passages, sorted(texts.items()), replace=False)
                insert_rows(connection, cases, rows)
                self._mark_copies(connection, kept)
                connection.execute(_TOUCH, {"run": self.key, "now": time.time()})

    def save_scores(
        self,
        positions: Sequence[int],
        by_metric: Mapping[str, Sequence[Score]],
        by_judge: Sequence[Mapping[str, Verdicts]] = (),
    ) -> None:
        """Save all scores of some cases in one transaction, so that none is ever half scored."""
        keys = self._keys_at(positions)
        score_rows = [
            (self.key, metric, key, score.status, score.value, score.reason, _panel_json(score))
            for metric, column in by_metric.items()
            for key, score in zip(keys, column, strict=True)
        ]
        verdict_rows = [
            (self.key, key, to_json(given))
            for key, given in zip(keys, by_judge, strict=False)
            if given
        ]
        with self.database.exclusive("runs") as connection:
            if erased := self._erased_among(connection, keys):
                score_rows = [row for row in score_rows if row[2] not in erased]
                verdict_rows = [row for row in verdict_rows if row[1] not in erased]
            insert_rows(connection, scores, score_rows)
            insert_rows(connection, verdicts, verdict_rows)

    def mark_copies(self, asked: Sequence[Case]) -> None:
        """Record which cases are copies of samples, so that they are erased with them.

        Call it before the application answers, since a deleted sample cannot be recognised.
        """
        with self.database.exclusive("runs") as connection:
            self.require_stored(connection)
            self._mark_copies(connection, list(enumerate(asked)))

    def has_copies(self) -> bool:
        """Whether some of its cases are, or were, copies of samples."""
        return bool(self._rows(select(exists().where(sample_copies.c.run == self.key)))[0][0])

    def erased_keys(self) -> set[int]:
        query = select(sample_copies.c.position).filter_by(run=self.key, sample=None)
        return {key for (key,) in self._rows(query)}

    def require_stored(self, connection: Connection) -> None:
        """Refuse to go on with a deleted run, whose key may now belong to a later run."""
        if connection.scalar(select(runs.c.id).filter_by(key=self.key)) != self.record.id:
            raise InputError(f"Run {self.record.id} has been deleted.")

    def _mark_copies(self, connection: Connection, page: Sequence[tuple[int, Case]]) -> None:
        copies = _copies_of_samples(connection, self.record.source, page)
        rows = [(self.key, key, sample, None) for key, sample in copies]
        insert_rows(connection, sample_copies, rows, replace=False)

    def _erased_among(self, connection: Connection, keys: Sequence[int]) -> set[int]:
        """The cases that were erased while the run was unfinished. They must not be saved again."""
        self.require_stored(connection)
        span = {"run": self.key, "first": min(keys, default=0), "last": max(keys, default=0)}
        return set(connection.scalars(_ERASED_BETWEEN, span))

    def _keys_at(self, positions: Sequence[int]) -> list[int]:
        keys = self.case_keys
        return [keys[at] for at in positions]

    def _keys_are_positions(self, rows_read: int) -> bool:
        """False if cases were erased, before the run was opened or since."""
        return not self.record.finished or self.case_keys == range(rows_read)

    @cached_property
    def _remaining_keys(self) -> Sequence[int]:
        with self.database.transaction() as connection:
            self.require_stored(connection)
        if not self.erased_keys():
            return range(self.record.size)
        query = select(cases.c.position).filter_by(run=self.key).order_by(cases.c.position)
        return [key for (key,) in self._rows(query)]

    def _bodies(self, table: Table, positions: Sequence[int]) -> Iterator[list[Any]]:
        """The column `body`, a page at a time, with `None` for a row that is missing."""
        query = select(table.c.position, table.c.body).where(table.c.run == self.key)
        for keys in batches_of(self._keys_at(positions)):
            found = dict(self._rows(query.where(table.c.position.in_(keys))))
            yield [found.get(key) for key in keys]

    def _rows(self, query: Any) -> Sequence[Any]:
        with self.database.transaction() as connection:
            return connection.execute(query).all()


def create_run(database: Database, record: RunRecord, resume_key: str | None = None) -> StoredRun:
    values = {"id": record.id, "finished": False, "resume_key": resume_key}
    with database.transaction() as connection:
        inserted = runs.insert().values(**values, record=to_json(record)).returning(runs.c.key)
        return StoredRun(database, connection.execute(inserted).scalar_one(), record)


def stored_runs(database: Database, limit: int | None = None) -> list[StoredRun]:
    """Newest first."""
    return _find(database, _newest_first().limit(limit))


def find_unfinished(database: Database, resume_key: str) -> StoredRun | None:
    """The last run under this key, if it was interrupted."""
    found = _find(database, _newest_first().where(runs.c.resume_key == resume_key).limit(1))
    return found[0] if found and found[0].record.finished is None else None


def find_stored_run(database: Database, name: str, *, finished: bool = True) -> StoredRun:
    """The run that `name` stands for: an id, the start of one, or `latest`."""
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


def deleted_case(id: str) -> Case:
    """What is read in place of a case that was deleted after its run was opened."""
    return Case(id=id, error="deleted")


def rescored_source(run: StoredRun, database: Database) -> str:
    """The source of a run in `database` that takes its cases from `run`."""
    elsewhere = "" if run.database.name == database.name else f" in {run.database.name}"
    return f"{_RESCORED}{run.record.id}{elsewhere}"


def with_passages(connection: Connection, page: Sequence[Case]) -> list[Case]:
    """Stored cases with their chunks' texts in place of the hashes."""
    digests = {chunk.text for case in page for chunk in case.contexts or ()}
    texts: dict[str, str] = {}
    for page_of_digests in batches_of(digests, LARGE_BATCH):
        query = select(passages).where(passages.c.hash.in_(page_of_digests))
        texts.update((digest, text) for digest, text in connection.execute(query))
    # A passage is missing only where its case has just been erased.
    return [
        replace(case, contexts=tuple(Chunk(texts.get(c.text, ""), c.id) for c in case.contexts))
        if case.contexts
        else case
        for case in page
    ]


def _body(case: Case, texts: dict[str, str]) -> str:
    """The case as JSON, with a hash for each chunk's text. The texts are added to `texts`."""
    if case.contexts:
        chunks = []
        for chunk in case.contexts:
            digest = sha256(chunk.text.encode()).hexdigest()[:32]
            texts[digest] = chunk.text
            chunks.append(Chunk(digest, chunk.id))
        case = replace(case, contexts=tuple(chunks))
    return to_json(case)


def _panel_json(score: Score) -> str | None:
    return to_json(score) if isinstance(score, PanelScore) else None


def _copies_of_samples(
    connection: Connection, source: str, saved: Sequence[tuple[int, Case]]
) -> list[tuple[int, str]]:
    """The case key and sample id of each case that is a copy of a sample.

    A copy comes from `production`, from a run that holds copies, or from an export. A case from a
    file is a copy if a stored sample has the same id and question.
    """
    candidates = [(at, case) for at, case in saved if "probability" in case.metadata]
    if not candidates:
        return []
    origin = source.removeprefix(_RESCORED) if source.startswith(_RESCORED) else None
    # A sample may have been deleted since it was read. Its copy is still marked, and soon erased.
    if origin == PRODUCTION:
        return [(at, case.id) for at, case in candidates]
    if key := connection.scalar(select(runs.c.key).filter_by(id=origin)):
        copies = select(sample_copies.c.position).filter_by(run=key)
        others = select(cases.c.id).filter_by(run=key).where(cases.c.position.not_in(copies))
        own = set(connection.scalars(others))
        if copied := [(at, case.id) for at, case in candidates if case.id not in own]:
            return copied
    asked = {
        id: _decode_sample(body).case.question
        for ids in batches_of([case.id for _, case in candidates])
        for id, body in connection.execute(
            select(samples.c.id, samples.c.body).where(samples.c.id.in_(ids))
        )
    }
    return [(at, c.id) for at, c in candidates if c.id in asked and asked[c.id] == c.question]


def _newest_first() -> "Select[Any, Any]":
    return select(runs.c.key, runs.c.record).order_by(runs.c.key.desc())


def _find(database: Database, query: "Select[Any, Any]") -> list[StoredRun]:
    with database.transaction() as connection:
        rows = connection.execute(query).all()
    return [StoredRun(database, key, _decode_record(record)) for key, record in rows]
