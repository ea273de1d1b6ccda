"""The review queue: what is in it, and how far reviewers have got."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, case, func, select

from doryang.calibration import ENTRY_COLUMNS, Entry, StoredEntry, entry_from
from doryang.records.cases import Case
from doryang.review.records import Progress, QueueProgress, SetEdit
from doryang.store import Database, to_json, upsert
from doryang.store.schema import review_edits as edits, review_items as items, reviews


class _Change(Struct):
    before: Case | None
    after: Case


_FLAGGED = reviews.c.state == "labelled", reviews.c.flagged


def add_entries(connection: Connection, entries: Sequence[Entry]) -> None:
    """An item that is queued already changes only if it now has a greater chance."""
    if not entries:
        return
    insert = upsert(connection, items)
    new = insert.excluded
    statement = insert.on_conflict_do_update(
        index_elements=["run", "place"],
        set_={name: new[name] for name in ("probability", "draw", "population")},
        where=new.probability > func.coalesce(items.c.probability, 0),
    )
    connection.execute(statement, [asdict(each) | {"waiting": each.rank} for each in entries])


def bring_forward(connection: Connection, entries: Sequence[Entry]) -> None:
    """Move items that nobody has been handed to the tier in which they were now chosen."""
    untouched = ~select(reviews.c.key).where(reviews.c.item == items.c.key).exists()
    for each in entries:
        same = (items.c.run == each.run, items.c.place == each.place, items.c.rank > each.rank)
        values = asdict(each) | {"waiting": each.rank}
        connection.execute(items.update().where(*same, untouched).values(values))


def find_entry(connection: Connection, key: int) -> StoredEntry | None:
    row = connection.execute(select(*ENTRY_COLUMNS).where(items.c.key == key)).first()
    return entry_from(row) if row else None


def add_edit(
    connection: Connection, item: int, reviewer: str, before: Case | None, after: Case
) -> None:
    body = to_json(_Change(before, after))
    row = {"item": item, "reviewer": reviewer, "case_id": after.id, "body": body}
    connection.execute(edits.insert().values(row))


def delete_edit(connection: Connection, key: int) -> None:
    connection.execute(edits.delete().where(edits.c.key == key))


def last_own_edit(database: Database, item: int, reviewer: str) -> SetEdit | None:
    return _last_edit(database, edits.c.item == item, edits.c.reviewer == reviewer)


def last_edit_of_case(database: Database, id: str) -> SetEdit | None:
    """By any reviewer, from any item."""
    return _last_edit(database, edits.c.case_id == id)


def _last_edit(database: Database, *conditions: Any) -> SetEdit | None:
    query = select(edits).where(*conditions).order_by(edits.c.key.desc()).limit(1)
    with database.transaction() as connection:
        row = connection.execute(query).first()
    if row is None:
        return None
    change = msgspec.json.decode(row.body, type=_Change)
    return SetEdit(key=row.key, item=row.item, reviewer=row.reviewer, **asdict(change))


def flagged_reviews(
    database: Database, limit: int | None, viewer: str | None = None
) -> list[tuple[StoredEntry, str, float, str, bool]]:
    """Each with its reviewer, time, note and whether the item was sent to the evaluation set.

    Newest first, without those that `viewer` may yet be asked to label.
    """
    edited = select(edits.c.key).where(edits.c.item == items.c.key).exists().label("edited")
    query = (
        select(*ENTRY_COLUMNS, *reviews.c["reviewer", "time", "note"], edited)
        .join_from(reviews, items)
        .where(*_FLAGGED)
        .order_by(reviews.c.time.desc())
        .limit(limit)
    )
    if viewer is not None:
        query = query.where(~_awaits(viewer))
    with database.transaction() as connection:
        rows = connection.execute(query)
        return [(entry_from(r), r.reviewer, r.time, r.note or "", r.edited) for r in rows]


def count_hidden_flags(database: Database, viewer: str) -> int:
    """How many `flagged_reviews` leaves out for this viewer."""
    query = select(func.count()).select_from(reviews.join(items))
    with database.transaction() as connection:
        return connection.scalar(query.where(*_FLAGGED, _awaits(viewer))) or 0


def _awaits(reviewer: str) -> ColumnElement[bool]:
    """Whether the item lacks a label that this reviewer may be asked to give."""
    other = reviews.alias()
    of_item = select(func.count()).select_from(other).where(other.c.item == items.c.key)
    given = of_item.where(other.c.state == "labelled")
    own = of_item.where(other.c.reviewer == reviewer, other.c.state.in_(("labelled", "skipped")))
    return (given.scalar_subquery() < items.c.seats) & (own.scalar_subquery() == 0)


def queue_progress(database: Database, reviewer: str | None = None) -> Progress:
    labelled, count = reviews.c.state == "labelled", func.count()
    passed = reviews.c.state.in_(("labelled", "skipped")) & (reviews.c.reviewer == reviewer)
    touched = (
        select(
            items.c.run,
            items.c.seats,
            func.count(case((labelled, 1))).label("labels"),
            func.count(case((labelled & reviews.c.flagged, 1))).label("flags"),
            func.count(case((passed, 1))).label("passed"),
        )
        .join_from(reviews, items)
        .group_by(reviews.c.item, items.c.run, items.c.seats)
    )
    by_reviewer = select(reviews.c.reviewer, count).where(labelled).group_by(reviews.c.reviewer)
    with database.transaction() as connection:
        sizes = sorted(connection.execute(select(items.c.run, count).group_by(items.c.run)))
        rows = connection.execute(touched).all()
        reviewers = dict(connection.execute(by_reviewer.order_by(reviews.c.reviewer)).all())
        promoted = connection.scalar(select(func.count(edits.c.item.distinct())))
    runs = tuple(
        QueueProgress(run=run, queued=size, labelled=sum(r.run == run for r in rows if r.labels))
        for run, size in sizes
    )
    queued = sum(each.queued for each in runs)
    return Progress(
        queued=queued,
        labelled=sum(each.labelled for each in runs),
        waiting=queued - sum(1 for row in rows if row.passed or row.labels >= row.seats),
        mine=reviewers.get(reviewer, 0),
        flagged=sum(1 for row in rows if row.flags),
        promoted=promoted or 0,
        runs=runs,
        reviewers=reviewers,
    )


def flag_counts(database: Database, since: float, most: int) -> tuple[int, int]:
    """Of the newest labelled reviews, how many are flagged, and how many there are."""
    query = (
        select(reviews.c.flagged)
        .where(reviews.c.state == "labelled", reviews.c.time >= since)
        .order_by(reviews.c.time.desc())
        .limit(most)
    )
    with database.transaction() as connection:
        flags = connection.scalars(query).all()
    return sum(flags), len(flags)
