"""Reads a query log, or a case set, as redacted traffic.

One row of a log is one query. Its fields are `question`, and optionally `count` (how many queries
the row stands for), `weight`, `time`, `history`, `segment` and `role`. Rows that are not a user's
are skipped. Any other column is kept only if it holds categories.
"""

import math
import os
from array import array
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from doryang.datasets.categories import CategoryColumn
from doryang.datasets.records import TOPIC, TrafficSnapshot
from doryang.datasets.set_files import read_manifest
from doryang.files import (
    Fields,
    NumberedRecords,
    Row,
    Rows,
    TableReader,
    as_history,
    input_name,
    is_summary_label,
)
from doryang.project import Project
from doryang.records.cases import Case, Turn, misfit_weights, stated_or_usual_weights
from doryang.records.errors import InputError
from doryang.stats import Floats, effective_count

if TYPE_CHECKING:
    from doryang.text import Redactor

_ALIASES = {
    "question": ("user_input", "query", "user_query", "user_message", "user_question", "질문"),
    "history": ("chat_history",),
    "segment": (),
    "count": (),
    "weight": (),
    "time": ("timestamp", "@timestamp"),
    "role": (),
}
_LAST_RESORTS = {
    "question": "input text message utterance prompt content q query_text search_query "
    "search_term 질의 문의 문의내용 질문내용 발화 메시지 검색어",
    "count": "frequency freq occurrences 횟수 건수 빈도",
    "time": "ts date datetime created_at asked_at 일시 날짜 시각",
}
_NOT_USERS = {"assistant", "system", "tool", "bot", "ai"}
_BATCH = 4096
_TURNS = msgspec.msgpack.Decoder(tuple[Turn, ...])


@dataclass(frozen=True, kw_only=True)
class Traffic:
    """One entry for each distinct query, history and set of column values. All text is redacted."""

    source: str
    questions: list[str]
    counts: Floats
    """How many queries each entry stands for. For a weighted case set, its weight."""
    size: float
    """The effective number of independent queries.

    For a log, that is the sum of `counts`. For a sample of a log, or a weighted set, it is less.
    """
    columns: dict[str, list[str | None]] = field(default_factory=dict)
    """The categorical columns, including `segment` if there is one."""
    strata_as_segments: bool = False
    """Whether `segment` holds a set's own names of strata, which no log need share."""
    first: datetime | None = None
    last: datetime | None = None
    times: Floats | None = None
    """When each entry was last asked, in Unix seconds; NaN where the log does not say."""
    histories: dict[int, bytes] = field(default_factory=dict)
    """By entry, packed: as objects, a million conversations would not fit in memory."""
    blank: int = 0
    """Rows without a query."""
    earlier: int = 0
    """Rows before `since`."""
    replies: int = 0
    """Rows whose `role` is not the user's."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The columns that are not categorical, each with the reason."""

    def history(self, entry: int) -> tuple[Turn, ...]:
        return _TURNS.decode(self.histories[entry]) if entry in self.histories else ()

    def time(self, entry: int) -> datetime | None:
        return None if self.times is None else _moment(self.times[entry])


def read_traffic(
    rows: Rows,
    redactor: "Redactor",
    columns: Mapping[str, str] | None = None,
    *,
    since: datetime | None = None,
    text_optional: bool = False,
) -> Traffic:
    """A log's queries from `since` on. A case set that has a snapshot reads as that snapshot.

    With `text_optional`, a log with a `topic` column needs no text, and its queries are empty.
    """
    manifest = read_manifest(Path(rows)) if isinstance(rows, str | os.PathLike) else None
    if manifest and manifest.snapshot:
        log, summary = snapshot_as_traffic(manifest.snapshot, redactor), manifest.traffic
        stated = "segment" in log.columns
        log.columns.setdefault("segment", [*snapshot_segments(manifest.snapshot, redactor)])
        return replace(
            log,
            source=input_name(rows),
            strata_as_segments=not stated,
            first=summary.first if summary else None,
            last=summary.last if summary else None,
        )
    resorts = {header: name for name, line in _LAST_RESORTS.items() for header in line.split()}
    table = TableReader(rows, Fields(_ALIASES, columns, resorts, never_dropped=("question",)))
    return _LogReader(table, redactor, since).read(text_optional)


def snapshot_as_traffic(snapshot: TrafficSnapshot, redactor: "Redactor") -> Traffic:
    """It is redacted again, since a redaction pattern may have been added after it was taken."""
    queries, columns = snapshot.queries, {}
    for name in dict.fromkeys(name for query in queries for name in query.columns):
        if redactor.redact(name) == name:
            values = redactor.redact_all([query.columns.get(name, "") for query in queries])
            columns[name] = [value or None for value in values]
    return Traffic(
        source="",
        questions=redactor.redact_all([query.question for query in queries]),
        counts=np.array([query.count for query in queries], float),
        size=snapshot.size,
        columns=columns,
    )


def snapshot_segments(snapshot: TrafficSnapshot, redactor: "Redactor") -> list[str]:
    return redactor.redact_all([query.segment for query in snapshot.queries])


def cases_as_traffic(cases: Sequence[Case], redactor: "Redactor") -> Traffic:
    """The cases by their weights. They are redacted, since hand-written ones may not be."""
    weights = case_weights(cases)
    questions = redactor.redact_all([case.question or "" for case in cases])
    return Traffic(source="", questions=questions, counts=weights, size=effective_count(weights))


def case_weights(cases: Sequence[Case]) -> Floats:
    return np.array(stated_or_usual_weights(cases))


def set_columns(project: Project) -> dict[str, str]:
    """The headers from the settings that apply when the project's case set is read as traffic."""
    fields = ("question", "history", "segment", "weight", "time")
    return {name: header for name, header in project.columns().items() if name in fields}


class _LogReader:
    """Keeps a few numbers for each row, and each redacted text once."""

    def __init__(self, table: TableReader, redactor: "Redactor", since: datetime | None) -> None:
        self._table, self._redactor = table, redactor
        self._since = _seconds(since) if since else None
        self._unredacted: list[tuple[str, tuple[Turn, ...]]] = []
        self._texts: dict[str | tuple[str, bytes], int] = {}
        self._text_of, self._amounts, self._times = array("i"), array("d"), array("d")
        self._squares = 0.0
        self._weights, self._weighted_rows = array("d"), array("q")
        self._first_without_weight: int | None = None
        self._segment = CategoryColumn("segment", redactor.redact, stated=True)
        self._categories: dict[str, CategoryColumn] = {}
        self._records = self._with_query = self._earlier = self._replies = 0
        self._has_question_column = False

    def read(self, text_optional: bool) -> Traffic:
        self._table.source.records = self._counted(self._table.source.records)
        for row in self._table:
            self._has_question_column = self._has_question_column or "question" in row
            question = row.text("question")
            only_topic = text_optional and not self._has_question_column and TOPIC in row.others
            if question is not None or only_topic:
                self._with_query += 1
                self._add_row(row, (question or "").strip())
        self._redact_batch()
        if not self._amounts:
            raise InputError(f"{self._table.label}: {self._why_empty()}")
        self._check_weights()
        return self._traffic()

    def _check_weights(self) -> None:
        weights: list[float | None] = [*self._weights]
        rows = [*self._weighted_rows]
        if self._first_without_weight is not None:
            weights.append(None)
            rows.append(self._first_without_weight)
        if misfits := misfit_weights(weights):
            weight = weights[misfits[0]]
            raise InputError(
                f"{self._table.label}, row {rows[misfits[0]]}: it has "
                f"{'no weight' if weight is None else f'weight {weight:g}'}, while other rows have "
                "shares of traffic, so it would outweigh them. Give every row a weight that is "
                "its share of traffic, or 0 to leave it out."
            )

    def _counted(self, records: NumberedRecords) -> NumberedRecords:
        """Count the records here, because the table skips those that are entirely blank."""
        try:
            for record in records:
                self._records += 1
                yield record
        finally:
            records.close()

    def _add_row(self, row: Row, question: str) -> None:
        if "role" in row and str(row.value("role")).strip().lower() in _NOT_USERS:
            self._replies += 1
            return
        if ("count" in row or "weight" in row) and _is_total(row, question):
            raise row.error("it sums up the table and is no query. Remove the row.")
        time = _time(row) if "time" in row else math.nan
        if self._since is not None and not time >= self._since:
            if math.isnan(time):
                raise row.error("--since needs a time in every row. Try --column time=HEADER.")
            self._earlier += 1
            return
        count = _amount(row, "count") if "count" in row else 1.0
        weight = _amount(row, "weight") if "weight" in row else 1.0
        if "weight" in row and row.value("weight") is not None:
            self._weights.append(weight)
            self._weighted_rows.append(row.position)
        elif self._first_without_weight is None:
            self._first_without_weight = row.position
        if not count * weight:
            return
        position = len(self._amounts)
        self._amounts.append(count * weight)
        self._squares += count * weight * weight
        self._times.append(time)
        if "segment" in row and (segment := row.text("segment")):
            self._segment.add(position, segment)
        for header in (*row.others, "role") if "role" in row else row.others:
            if (category := self._categories.get(header)) is None:
                category = self._categories[header] = CategoryColumn(header, self._redactor.redact)
            if not category.why_left_out and (value := row.value(header)) is not None:
                category.add(position, value)
        history = row.read("history", as_history) if "history" in row else None
        self._unredacted.append((question, history or ()))
        if len(self._unredacted) == _BATCH:
            self._redact_batch()

    def _redact_batch(self) -> None:
        raw = dict.fromkeys(question for question, _ in self._unredacted)
        raw |= dict.fromkeys(turn.content for _, turns in self._unredacted for turn in turns)
        clean = dict(zip(raw, self._redactor.redact_all(list(raw)), strict=True))
        for question, turns in self._unredacted:
            text: str | tuple[str, bytes] = clean[question]
            if turns:
                history = [Turn(turn.role, clean[turn.content]) for turn in turns]
                text = clean[question], msgspec.msgpack.encode(history)
            self._text_of.append(self._texts.setdefault(text, len(self._texts)))
        self._unredacted.clear()

    def _why_empty(self) -> str:
        if self._earlier:
            return f"all {self._earlier:,} queries are earlier than --since. Give an earlier date."
        if self._table.headers and not self._has_question_column:
            return (
                "no column is named question, query, text or the like. The columns are "
                f"{self._table.headers}. Say which holds the query: --column question=HEADER."
            )
        return "there are no queries. Each query is one row, with a count or weight above 0."

    def _traffic(self) -> Traffic:
        amounts, times = np.asarray(self._amounts), np.asarray(self._times)
        text_of = np.asarray(self._text_of, np.int64)
        categories = {"segment": self._segment} | {
            name: category for name, category in self._categories.items() if name != "segment"
        }
        coded = {
            name: category.finish(len(amounts))
            for name, category in categories.items()
            if not category.why_left_out
        }
        kept = {n: c for n, c in coded.items() if c[0].any() and not categories[n].why_left_out}
        # Rows with the same text and the same categories become one entry.
        entry_of = text_of
        for codes, values in kept.values():
            entry_of = np.unique(entry_of * len(values) + codes, return_inverse=True)[1]
        rows = np.unique(entry_of, return_index=True)[1]
        latest = np.full(len(rows), np.nan)
        np.fmax.at(latest, entry_of, times)
        distinct = list(self._texts)
        texts = [distinct[index] for index in text_of[rows].tolist()]
        return Traffic(
            source=self._table.label,
            questions=[text if isinstance(text, str) else text[0] for text in texts],
            counts=np.bincount(entry_of, amounts).astype(np.float64),
            size=float(amounts.sum() ** 2 / self._squares),
            columns={
                name: np.array(values, object)[codes[rows]].tolist()
                for name, (codes, values) in kept.items()
            },
            first=_moment(np.fmin.reduce(times)),
            last=_moment(np.fmax.reduce(times)),
            times=latest,
            histories={at: text[1] for at, text in enumerate(texts) if isinstance(text, tuple)},
            blank=self._records - self._with_query,
            earlier=self._earlier,
            replies=self._replies,
            left_out={c.name: c.why_left_out for c in categories.values() if c.why_left_out},
        )


def _is_total(row: Row, question: str) -> bool:
    """Whether the row is a table's "Total", which would outweigh the queries."""
    label = question or row.text(TOPIC) or ""
    return is_summary_label(label) and row.value("time") is None and row.value("segment") is None


def _amount(row: Row, name: str) -> float:
    amount = row.number(name)
    if amount is not None and not (amount == 0 or 1e-100 < amount < 1e15):
        raise row.error(f"a {name} lies between 0 and 1e15, and this is {amount:g}.", name)
    return 1.0 if amount is None else amount


def _time(row: Row) -> float:
    value = row.value("time")
    # Most logs write ISO 8601, which needs none of the reader's slower search for a spelling.
    if type(value) is str and value[4:5] == "-":
        with suppress(ValueError):
            return _seconds(datetime.fromisoformat(value))
    try:
        moment = row.time("time")
    except InputError as error:
        raise InputError(f"{error} To leave the column unread, add --column time=") from None
    return moment.timestamp() if moment else math.nan


def _seconds(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _moment(seconds: float) -> datetime | None:
    return None if math.isnan(seconds) else datetime.fromtimestamp(seconds, UTC)
