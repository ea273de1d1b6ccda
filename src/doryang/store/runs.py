"""Read and write runs."""

import time
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Select, bindparam, select

from doryang.records.cases import Case, Chunk
from doryang.records.errors import InputError
from doryang.records.runs import RunRecord
from doryang.records.samples import PRODUCTION
from doryang.records.scores import PanelScore, Score
from doryang.records.verdicts import Verdicts
from doryang.store.database import PAGE, Database, insert_rows, pages, to_json
from doryang.store.decoding import score_from, verdicts_from
from doryang.store.schema.runs import cases, passages, runs, scores, verdicts

_TOUCH = runs.update().where(runs.c.key == bindparam("run")).values(last_saved=bindparam("now"))

_decode_case = msgspec.json.Decoder(Case).decode
_decode_record = msgspec.json.Decoder(RunRecord).decode


class IndexEntry(msgspec.Struct, frozen=True, gc=False):
    position: int
    id: str
    segment: str | None
    weight: float | None
    conversation: str | None = None


class StoredRun:
    """One run's rows. A case is addressed by its position in the case set."""

    def __init__(self, database: Database, key: int, record: RunRecord) -> None:
        self.database = database
        self._key = key
        self.record = record

    def update(self, **changes: Any) -> None:
        self.record = replace(self.record, **changes)
        values = {"record": to_json(self.record), "finished": self.record.finished is not None}
        with self.database.transaction() as connection:
            connection.execute(runs.update().where(runs.c.key == self._key).values(values))

    def save_cases(self, by_position: Mapping[int, Case]) -> None:
        items = list(by_position.items())
        for start in range(0, len(items), 10 * PAGE):
            texts: dict[str, str] = {}
            rows = [
                (self._key, at, c.id, c.segment, c.weight, _body(c, texts), c.conversation)
                for at, c in items[start : start + 10 * PAGE]
            ]
            with self.database.transaction() as connection:
                insert_rows(connection, passages, sorted(texts.items()), replace=False)
                insert_rows(connection, cases, rows)
                connection.execute(_TOUCH, {"run": self._key, "now": time.time()})

    def save_scores(
        self,
        positions: Sequence[int],
        by_metric: Mapping[str, Sequence[Score]],
        by_judge: Sequence[Mapping[str, Verdicts]] = (),
    ) -> None:
        """Save all scores of some cases at once, so that none is ever half scored."""
        score_rows = [
            (self._key, metric, position, score.status, score.value, score.reason, _panel(score))
            for metric, column in by_metric.items()
            for position, score in zip(positions, column, strict=True)
        ]
        verdict_rows = [
            (self._key, position, to_json(given))
            for position, given in zip(positions, by_judge, strict=False)
            if given
        ]
        with self.database.transaction() as connection:
            insert_rows(connection, scores, score_rows)
            insert_rows(connection, verdicts, verdict_rows)

    def last_saved(self) -> float:
        """When a case was last saved, in seconds since the epoch."""
        return float(
            self._rows(select(runs.c.last_saved).where(runs.c.key == self._key))[0][0] or 0
        )

    def settled_positions(self, among: Sequence[int] | None = None) -> set[int]:
        """The cases that are scored, with no judgement missing."""
        query = select(scores.c.position).where(scores.c.run == self._key)
        if among is not None:  # With the metrics named, the key finds them without a scan.
            metrics = list(self.record.fingerprint.metrics)
            query = query.where(scores.c.metric.in_(metrics), scores.c.position.in_(among))
        failed = query.where(scores.c.status == "judge_failed")
        return {position for (position,) in self._rows(query.except_(failed))}

    def index(self) -> list[IndexEntry]:
        """The saved cases, in order."""
        query = select(*cases.c["position", "id", "segment", "weight", "conversation"])
        rows = self._rows(query.where(cases.c.run == self._key).order_by(cases.c.position))
        return [IndexEntry(*row) for row in rows]

    def scores(self, metric: str) -> dict[int, Score]:
        query = select(*scores.c["position", "status", "value", "reason", "panel"])
        rows = self._rows(query.where(scores.c.run == self._key, scores.c.metric == metric))
        return {
            position: score_from(status, value, reason, panel)
            for position, status, value, reason, panel in rows
        }

    def cases(self, positions: Sequence[int]) -> Iterator[Case]:
        for bodies in self._pages(cases, positions):
            page = [_decode_case(body) for body in bodies]
            with self.database.transaction() as connection:
                texts = _passages(connection, page)
            for case in page:
                if case.contexts:
                    chunks = tuple(Chunk(texts[chunk.text], chunk.id) for chunk in case.contexts)
                    case = replace(case, contexts=chunks)
                yield case

    def verdicts(self, positions: Sequence[int]) -> Iterator[dict[str, Verdicts]]:
        for bodies in self._pages(verdicts, positions):
            yield from map(verdicts_from, bodies)

    def _pages(self, table: Any, positions: Sequence[int]) -> Iterator[list[Any]]:
        query = select(table.c.position, table.c.body).where(table.c.run == self._key)
        for page in pages(positions):
            found = dict(self._rows(query.where(table.c.position.in_(page))))
            yield [found.get(position) for position in page]

    def _rows(self, query: Any) -> Sequence[Any]:
        with self.database.transaction() as connection:
            return connection.execute(query).all()


def create_run(database: Database, record: RunRecord, resume_key: str | None = None) -> StoredRun:
    values = {"id": record.id, "finished": False, "resume_key": resume_key}
    with database.transaction() as connection:
        inserted = runs.insert().values(**values, record=to_json(record)).returning(runs.c.key)
        return StoredRun(database, connection.execute(inserted).scalar_one(), record)


def list_runs(database: Database, limit: int | None = None) -> list[StoredRun]:
    """Newest first."""
    return _find(database, _newest_first().limit(limit))


def find_unfinished(database: Database, resume_key: str) -> StoredRun | None:
    """The last run under this key, if it was interrupted."""
    found = _find(database, _newest_first().where(runs.c.resume_key == resume_key).limit(1))
    return found[0] if found and found[0].record.finished is None else None


def find_run(database: Database, name: str) -> StoredRun:
    """The finished run that `name` stands for: an id, the start of one, or `latest`.

    `production` is the sampled traffic, which `latest` never means.
    """
    if name == PRODUCTION:
        from doryang.store.samples import production_run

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
    if found[0].record.finished is None:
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


def _passages(connection: Connection, page: Sequence[Case]) -> dict[str, str]:
    digests = list({chunk.text for case in page for chunk in case.contexts or ()})
    texts: dict[str, str] = {}
    for start in range(0, len(digests), 10 * PAGE):
        query = select(passages).where(passages.c.hash.in_(digests[start : start + 10 * PAGE]))
        texts.update((digest, text) for digest, text in connection.execute(query))
    return texts
