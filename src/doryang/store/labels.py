"""People's labels and the calibrations made from them. Only a review takes a label back."""

from collections.abc import Collection, Sequence

import msgspec
from sqlalchemy import func, select

from doryang.records.calibrations import Certificate
from doryang.records.labels import Label
from doryang.store.database import Database, to_json
from doryang.store.schema import calibrations, labels, reviews


def add_labels(database: Database, added: Sequence[Label]) -> None:
    """All or none."""
    rows = list(map(label_row, added))
    if rows:
        with database.transaction() as connection:
            connection.execute(labels.insert(), rows)


def label_row(label: Label) -> dict[str, str]:
    return {"metric": label.metric, "item": label.item, "body": to_json(label)}


def stored_labels(database: Database, metric: str | None = None) -> list[Label]:
    """In the order in which they were added."""
    query = select(labels.c.body).order_by(labels.c.key)
    if metric:
        query = query.where(labels.c.metric == metric)
    with database.transaction() as connection:
        return list(map(msgspec.json.Decoder(Label).decode, connection.scalars(query)))


def finished_reviews(database: Database) -> list[tuple[int, bool, list[str]]]:
    """Oldest first: each one's item in the queue, whether it is flagged, and the metrics rated."""
    query = select(*reviews.c["item", "flagged", "levels"]).where(reviews.c.state == "labelled")
    with database.transaction() as connection:
        rows = connection.execute(query.order_by(reviews.c.time, reviews.c.key))
        return [(row.item, row.flagged, list(msgspec.json.decode(row.levels))) for row in rows]


def labels_mark(database: Database) -> tuple[object, ...]:
    """Changes whenever a label is added or taken back."""
    touched = select(func.max(reviews.c.time)).where(reviews.c.state == "labelled")
    query = select(func.count(), func.max(labels.c.key), touched.scalar_subquery())
    with database.transaction() as connection:
        return tuple(connection.execute(query.select_from(labels)).one())


def add_certificates(database: Database, added: Sequence[Certificate]) -> None:
    if added:
        with database.transaction() as connection:
            connection.execute(calibrations.insert(), [{"body": to_json(each)} for each in added])


def withdraw_certificates(database: Database, run: str, keep: Collection[str]) -> None:
    """Delete a run's certificates of the other metrics, whose labels were all taken back."""
    with database.transaction() as connection:
        rows = connection.execute(select(calibrations.c.key, calibrations.c.body)).all()
        issued = ((key, msgspec.json.decode(body, type=Certificate)) for key, body in rows)
        if keys := [key for key, each in issued if each.run == run and each.metric not in keep]:
            connection.execute(calibrations.delete().where(calibrations.c.key.in_(keys)))


def stored_certificates(database: Database) -> list[Certificate]:
    with database.transaction() as connection:
        bodies = connection.scalars(select(calibrations.c.body).order_by(calibrations.c.key))
        return list(map(msgspec.json.Decoder(Certificate).decode, bodies))
