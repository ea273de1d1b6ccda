"""Who holds which item of the review queue. Every function needs an exclusive transaction."""

import math
import time
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, case, func, select

from doryang.records.labels import Label
from doryang.review.records import Answers
from doryang.store import delete_labels, label_row, to_json
from doryang.store.schema import labels, review_items as items, review_labels, reviews

State = Literal["held", "lapsed", "labelled", "skipped", "undone"]


class Review(msgspec.Struct, frozen=True):
    """One reviewer's turn at one item."""

    key: int
    item: int
    state: State
    answers: Answers


def hand_out(connection: Connection, reviewer: str, lease: float) -> int | None:
    """The item that the reviewer holds, or else the first with a free seat that is new to them."""
    _release(connection, reviews.c.time < time.time() - lease, reviews.c.reviewer != reviewer)
    if held := _latest(connection, reviewer, reviews.c.state == "held"):
        move(connection, held, "held")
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
    frontier = min(line[1].rank - math.floor(line[0].rank), 1.0) if line[1:] else 1.0
    horizon = connection.scalar(select(func.max(items.c.key)))
    _hold(connection, key, reviewer, horizon=horizon, frontier=frontier)
    return key


def latest_review(connection: Connection, reviewer: str, item: int) -> Review | None:
    return _latest(connection, reviewer, reviews.c.item == item)


def last_finished(connection: Connection, reviewer: str) -> Review | None:
    return _latest(connection, reviewer, reviews.c.state.in_(("labelled", "skipped")))


def taken_back(connection: Connection, reviewer: str, item: int) -> Answers | None:
    """The last label of the item that this reviewer undid. They have seen the judge's scores."""
    undone = reviews.c.item == item, reviews.c.state == "undone", reviews.c.levels.is_not(None)
    review = _latest(connection, reviewer, *undone)
    return review.answers if review else None


def move(connection: Connection, review: Review, state: State, **values: Any) -> None:
    row = reviews.update().where(reviews.c.key == review.key)
    connection.execute(row.values(state=state, time=time.time(), **values))
    _count_seats(connection, review.item)


def save_labels(
    connection: Connection, review: Review, added: Sequence[Label], answers: Answers
) -> None:
    """Labels that the review has already stay, and get the new note."""
    levels, note = to_json(answers.values), answers.note or None
    move(connection, review, "labelled", levels=levels, note=note, flagged=answers.flagged)
    earlier = select(labels.c.key, labels.c.body).join_from(review_labels, labels)
    for row in connection.execute(earlier.where(review_labels.c.review == review.key)).all():
        noted = replace(msgspec.json.decode(row.body, type=Label), note=note)
        connection.execute(labels.update().where(labels.c.key == row.key).values(label_row(noted)))
    for label in added:
        key = connection.scalar(labels.insert().values(label_row(label)).returning(labels.c.key))
        connection.execute(review_labels.insert().values(review=review.key, label=key))


def take_back(connection: Connection, review: Review, reviewer: str) -> bool:
    """The review stays on record without its labels. Whether the item is the reviewer's again."""
    if review.state == "skipped" and not connection.scalar(
        select(items.c.waiting.is_not(None)).where(items.c.key == review.item)
    ):
        move(connection, review, "undone")
        return False
    _release(connection, reviews.c.reviewer == reviewer)
    delete_labels(connection, [review.key])
    move(connection, review, "undone")
    reach = select(reviews.c.horizon, reviews.c.frontier).where(reviews.c.key == review.key)
    _hold(connection, review.item, reviewer, **connection.execute(reach).mappings().one())
    return True


def _hold(connection: Connection, item: int, reviewer: str, **reach: Any) -> None:
    values = {"item": item, "reviewer": reviewer, "state": "held", "time": time.time()}
    connection.execute(reviews.insert().values(values | reach))
    _count_seats(connection, item)


def _release(connection: Connection, *conditions: Any) -> None:
    lapsing = reviews.update().where(reviews.c.state == "held", *conditions).values(state="lapsed")
    for item in connection.scalars(lapsing.returning(reviews.c.item)).all():
        _count_seats(connection, item)


def _count_seats(connection: Connection, item: int) -> None:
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
