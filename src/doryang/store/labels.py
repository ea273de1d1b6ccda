"""People's labels, the review items that they were given on, and calibration records.

Review and calibration write them, and deleting a run or a sample deletes them. So the queries
are here, below all four features.
"""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, Select, func, select

from doryang.records.batches import batches_of
from doryang.records.calibrations import CalibrationRecord
from doryang.records.labels import Label
from doryang.store.database import Database
from doryang.store.rows import to_json
from doryang.store.schema import (
    calibrations,
    labels,
    review_edits as edits,
    review_items as items,
    review_labels,
    reviews,
)


def add_labels(database: Database, added: Sequence[Label]) -> None:
    """Add them all in one transaction."""
    rows = list(map(label_row, added))
    if rows:
        with database.transaction() as connection:
            connection.execute(labels.insert(), rows)


def label_row(label: Label) -> dict[str, str]:
    return {"metric": label.metric, "item": label.item, "body": to_json(label)}


def stored_labels(database: Database, metric: str | None = None) -> list[Label]:
    """The labels, in the order in which they were added."""
    query = select(labels.c.body).order_by(labels.c.key)
    if metric:
        query = query.where(labels.c.metric == metric)
    with database.transaction() as connection:
        return list(map(msgspec.json.Decoder(Label).decode, connection.scalars(query)))


def finished_reviews(database: Database) -> list[tuple[int, bool, list[str]]]:
    """Each finished review's item, flag and rated metrics, oldest first."""
    query = select(*reviews.c["item", "flagged", "levels"]).where(reviews.c.state == "labelled")
    with database.transaction() as connection:
        rows = connection.execute(query.order_by(reviews.c.time, reviews.c.key))
        return [(row.item, row.flagged, list(msgspec.json.decode(row.levels))) for row in rows]


def labels_version(database: Database) -> tuple[object, ...]:
    """A value that changes whenever a label is added or taken back."""
    touched = select(func.max(reviews.c.time)).where(reviews.c.state == "labelled")
    query = select(func.count(), func.max(labels.c.key), touched.scalar_subquery())
    with database.transaction() as connection:
        return tuple(connection.execute(query.select_from(labels)).one())


def add_calibrations(database: Database, added: Sequence[CalibrationRecord]) -> None:
    if added:
        with database.transaction() as connection:
            connection.execute(calibrations.insert(), [{"body": to_json(each)} for each in added])


def withdraw_calibrations(database: Database, run: str, keep: Collection[str]) -> None:
    """Delete a run's calibration records, except those of the metrics in `keep`."""
    with database.transaction() as connection:
        rows = connection.execute(select(calibrations.c.key, calibrations.c.body)).all()
        issued = ((key, msgspec.json.decode(body, type=CalibrationRecord)) for key, body in rows)
        if keys := [key for key, each in issued if each.run == run and each.metric not in keep]:
            connection.execute(calibrations.delete().where(calibrations.c.key.in_(keys)))


def stored_calibrations(database: Database) -> list[CalibrationRecord]:
    with database.transaction() as connection:
        bodies = connection.scalars(select(calibrations.c.body).order_by(calibrations.c.key))
        return list(map(msgspec.json.Decoder(CalibrationRecord).decode, bodies))


def queued_positions(connection: Connection, run: str) -> dict[int, str | None]:
    """The places of a run's review items, each with the random draw that picked it, if any."""
    query = select(items.c.place, items.c.draw).where(items.c.run == run)
    return dict(connection.execute(query).all())


def delete_review_items(connection: Connection, run: str, places: Sequence[int]) -> None:
    """Delete these review items, with every review, label, note and record of an edit."""
    for page in batches_of(places):
        own = items.c.run == run, items.c.place.in_(page)
        of_them = reviews.c.item.in_(select(items.c.key).where(*own))
        delete_labels(connection, select(reviews.c.key).where(of_them))
        connection.execute(reviews.delete().where(of_them))
        connection.execute(edits.delete().where(edits.c.item.in_(select(items.c.key).where(*own))))
        connection.execute(items.delete().where(*own))


def detach_labels(connection: Connection, run: str) -> None:
    """Unlink labels from this run's reviews, so that they stay when its items are deleted."""
    of_run = select(reviews.c.key).join_from(reviews, items).where(items.c.run == run)
    connection.execute(review_labels.delete().where(review_labels.c.review.in_(of_run)))


def forget_labels(connection: Connection, of_items: Sequence[str]) -> None:
    """Delete the labels of these answers that came from sheets and files, not from review."""
    reviewed = labels.c.key.in_(select(review_labels.c.label))
    connection.execute(labels.delete().where(labels.c.item.in_(of_items), ~reviewed))


def delete_labels(connection: Connection, of_reviews: "Select[Any] | Sequence[int]") -> None:
    links = review_labels.delete().where(review_labels.c.review.in_(of_reviews))
    if keys := connection.scalars(links.returning(review_labels.c.label)).all():
        connection.execute(labels.delete().where(labels.c.key.in_(keys)))
