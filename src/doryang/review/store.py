"""The queries of the review queue: its items, who holds which, edits of the case set, and counts.

An item has `seats`: how many people are to label it. A reviewer takes a seat by holding the item,
and keeps it by labelling it. A hold lapses when its lease runs out. Functions that change a review
need an exclusive transaction.
"""

import math
import time
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import ColumnElement, Connection, case, func, select

from doryang.calibration import ENTRY_COLUMNS, QueueEntry, StoredEntry, entry_from
from doryang.records.cases import Case
from doryang.records.labels import Label
from doryang.review.records import Answers, Progress, QueueProgress, SetEdit
from doryang.store import Database, delete_labels, label_row, to_json, upsert
from doryang.store.schema import (
    labels,
    review_edits as edits,
    review_items as items,
    review_labels,
    reviews,
)

ReviewState = Literal["held", "lapsed", "labelled", "skipped", "undone"]

_FLAGGED = reviews.c.state == "labelled", reviews.c.flagged


class Review(Struct, frozen=True):
    """One reviewer's turn at one item."""

    key: int
    item: int
    state: ReviewState
    answers: Answers


class _EditBody(Struct):
    """The stored body of a `SetEdit`."""

    before: Case | None
    after: Case


def add_entries(connection: Connection, entries: Sequence[QueueEntry]) -> None:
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


def bring_forward(connection: Connection, entries: Sequence[QueueEntry]) -> None:
    """Move items that nobody has been handed to the tier in which they were now chosen."""
    untouched = ~select(reviews.c.key).where(reviews.c.item == items.c.key).exists()
    for each in entries:
        same = (items.c.run == each.run, items.c.place == each.place, items.c.rank > each.rank)
        values = asdict(each) | {"waiting": each.rank}
        connection.execute(items.update().where(*same, untouched).values(values))


def find_entry(connection: Connection, key: int) -> StoredEntry | None:
    row = connection.execute(select(*ENTRY_COLUMNS).where(items.c.key == key)).first()
    return entry_from(row) if row else None


def hand_out(connection: Connection, reviewer: str, lease: float) -> int | None:
    """The item that the reviewer holds, or else the first with a free seat that is new to them."""
    _lapse(connection, reviews.c.time < time.time() - lease, reviews.c.reviewer != reviewer)
    if held := _latest(connection, reviewer, reviews.c.state == "held"):
        set_state(connection, held, "held")
        return held.item
    done = select(reviews.c.key).where(
        reviews.c.item == items.c.key,
        reviews.c.reviewer == reviewer,
        reviews.c.state.in_(("labelled", "skipped")),
    )
    free = select(items.c.key, items.c.rank).where(items.c.waiting.is_not(None), ~done.exists())
    line = connection.execute(free.order_by(items.c.waiting).limit(2)).all()
    if not line:
        return None
    key: int = line[0].key
    # Calibration works out each label's probability from these two: see `Reach`.
    frontier = min(line[1].rank - math.floor(line[0].rank), 1.0) if line[1:] else 1.0
    horizon = connection.scalar(select(func.max(items.c.key)))
    _hold(connection, key, reviewer, horizon=horizon, frontier=frontier)
    return key


def latest_review(connection: Connection, reviewer: str, item: int) -> Review | None:
    return _latest(connection, reviewer, reviews.c.item == item)


def last_finished(connection: Connection, reviewer: str) -> Review | None:
    return _latest(connection, reviewer, reviews.c.state.in_(("labelled", "skipped")))


def undone_answers(connection: Connection, reviewer: str, item: int) -> Answers | None:
    """The last label of the item that this reviewer undid, after seeing the judge's scores."""
    undone = reviews.c.item == item, reviews.c.state == "undone", reviews.c.levels.is_not(None)
    review = _latest(connection, reviewer, *undone)
    return review.answers if review else None


def set_state(connection: Connection, review: Review, state: ReviewState, **values: Any) -> None:
    row = reviews.update().where(reviews.c.key == review.key)
    connection.execute(row.values(state=state, time=time.time(), **values))
    _update_waiting(connection, review.item)


def save_labels(
    connection: Connection, review: Review, added: Sequence[Label], answers: Answers
) -> None:
    """Labels that the review has already stay, and get the new note."""
    levels, note = to_json(answers.values), answers.note or None
    set_state(connection, review, "labelled", levels=levels, note=note, flagged=answers.flagged)
    earlier = select(labels.c.key, labels.c.body).join_from(review_labels, labels)
    for row in connection.execute(earlier.where(review_labels.c.review == review.key)).all():
        noted = replace(msgspec.json.decode(row.body, type=Label), note=note)
        connection.execute(labels.update().where(labels.c.key == row.key).values(label_row(noted)))
    for label in added:
        key = connection.scalar(labels.insert().values(label_row(label)).returning(labels.c.key))
        connection.execute(review_labels.insert().values(review=review.key, label=key))


def take_back(connection: Connection, review: Review, reviewer: str) -> bool:
    """Undo a label or a skip, and return whether the reviewer holds the item again.

    The review stays on record, without its labels.
    """
    if review.state == "skipped" and not connection.scalar(
        select(items.c.waiting.is_not(None)).where(items.c.key == review.item)
    ):
        set_state(connection, review, "undone")
        return False
    _lapse(connection, reviews.c.reviewer == reviewer)
    delete_labels(connection, [review.key])
    set_state(connection, review, "undone")
    reach = select(reviews.c.horizon, reviews.c.frontier).where(reviews.c.key == review.key)
    _hold(connection, review.item, reviewer, **connection.execute(reach).mappings().one())
    return True


def _hold(connection: Connection, item: int, reviewer: str, **reach: Any) -> None:
    values = {"item": item, "reviewer": reviewer, "state": "held", "time": time.time()}
    connection.execute(reviews.insert().values(values | reach))
    _update_waiting(connection, item)


def _lapse(connection: Connection, *conditions: Any) -> None:
    lapsing = reviews.update().where(reviews.c.state == "held", *conditions).values(state="lapsed")
    for item in connection.scalars(lapsing.returning(reviews.c.item)).all():
        _update_waiting(connection, item)


def _update_waiting(connection: Connection, item: int) -> None:
    """`waiting` is the item's rank while it has a free seat, and otherwise null."""
    taken = select(func.count(case((reviews.c.state.in_(("held", "labelled")), 1))))
    free = items.c.seats > taken.where(reviews.c.item == item).scalar_subquery()
    connection.execute(
        items.update().where(items.c.key == item).values(waiting=case((free, items.c.rank)))
    )


def _latest(connection: Connection, reviewer: str, *conditions: Any) -> Review | None:
    query = select(*reviews.c["key", "item", "state", "levels", "note", "flagged"])
    newest = query.order_by(reviews.c.time.desc(), reviews.c.key.desc()).limit(1)
    row = connection.execute(newest.where(reviews.c.reviewer == reviewer, *conditions)).first()
    if row is None:
        return None
    values = msgspec.json.decode(row.levels or "{}")
    answers = Answers(values=values, note=row.note or "", flagged=row.flagged)
    return Review(row.key, row.item, row.state, answers)


def add_edit(
    connection: Connection, item: int, reviewer: str, before: Case | None, after: Case
) -> None:
    body = to_json(_EditBody(before, after))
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
    change = msgspec.json.decode(row.body, type=_EditBody)
    return SetEdit(key=row.key, item=row.item, reviewer=row.reviewer, **asdict(change))


def flags(
    database: Database, limit: int | None, viewer: str | None = None
) -> list[tuple[StoredEntry, str, float, str, bool]]:
    """Flagged items, each with its reviewer, time, note and whether it was saved in the case set.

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
    """How many `flags` leaves out for this viewer."""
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
