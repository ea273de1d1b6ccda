"""Statements that work in both databases, and the encoding of values in columns."""

from collections.abc import Sequence
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Delete, Select, Table, Update, bindparam

from doryang.records.batches import batches_of
from doryang.records.scores import PanelScore, Score, Status
from doryang.records.verdicts import Verdicts
from doryang.store.backends import backend_class
from doryang.store.backends.base import Upsert

_decode_panel = msgspec.json.Decoder(PanelScore).decode
_decode_verdicts = msgspec.json.Decoder(dict[str, Verdicts]).decode


def insert_rows(
    connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]], *, replace: bool = True
) -> None:
    """Insert tuples in the table's column order. A row with the same key is replaced, or kept."""
    if rows:
        backend_class(connection).insert_rows(connection, table, rows, replace)


def upsert(connection: Connection, table: Table) -> Upsert:
    """An insert that offers `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return backend_class(connection).upsert(table)


def delete_rows(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Delete by primary key. Each tuple starts with the key's columns."""
    if rows:
        key = table.primary_key.columns
        statement = table.delete().where(*(column == bindparam(column.name) for column in key))
        names = key.keys()
        connection.execute(statement, [dict(zip(names, row, strict=False)) for row in rows])


def execute_where_in(
    connection: Connection,
    statement: "Select[*tuple[Any, ...]] | Update | Delete",
    column: ColumnElement[Any],
    values: Sequence[Any],
) -> list[Any]:
    """Run a statement `WHERE column IN values`, for any number of values. Returns its rows."""
    results = (connection.execute(statement.where(column.in_(page))) for page in batches_of(values))
    return [row for result in results if result.returns_rows for row in result]


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def score_from(status: Status, value: float | None, reason: str | None, panel: str | None) -> Score:
    """A score from its columns, which are the same for runs and samples."""
    return _decode_panel(panel) if panel else Score(status, value, reason)


def verdicts_from(body: str | None) -> dict[str, Verdicts]:
    return _decode_verdicts(body) if body else {}
