"""Delete a run, and delete what is left of samples that have gone.

A copy of a sample lasts only as long as the sample. So erasing needs no list of what was just
deleted, and the next pass completes one that was interrupted.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, Table, exists, func, select, tuple_

from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.labels import item_hash
from doryang.records.runs import PRODUCTION, RunRecord
from doryang.runs.store import StoredRun, with_passages
from doryang.samples import HOUR, Trouble, samples_by_id
from doryang.store import (
    PAGE,
    Database,
    detach_labels,
    extend_lock,
    forget_items,
    forget_labels,
    forget_replies,
    forget_unknown_replies,
    insert_rows,
    pages,
    queued_places,
    source_of,
    to_json,
)
from doryang.store.schema import (
    alerts,
    cases,
    events,
    gates,
    jobs,
    labels,
    outbox,
    passages,
    refusals,
    runs,
    sample_copies,
    samples,
    scores,
    scoring_state,
    verdicts,
)

_decode_case = msgspec.json.Decoder(Case).decode
_NO_SAMPLE = ""
_CAUSE = re.compile(r"(Samples are not being scored): .*", re.S)
_FIRST_WORDS = re.compile(r"HTTP \d+|.*")


def unlink_user(database: Database, pseudonym: str) -> None:
    """Mark the user's cases for erasure, also those of an export whose samples have expired."""
    query = select(*cases.c["run", "position", "body"]).where(cases.c.body.contains(pseudonym))
    with database.transaction() as connection:
        found = connection.execute(query).all()
    theirs = [row for row in found if _decode_case(row.body).metadata.get("user") == pseudonym]
    with database.exclusive("runs") as connection:
        rows = [(row.run, row.position, _NO_SAMPLE, None) for row in theirs]
        insert_rows(connection, sample_copies, rows)


def erase_copies(
    database: Database, erased: Callable[[Case], object] = lambda case: None
) -> list[tuple[StoredRun, int]]:
    """Delete the cases whose samples have gone. Returns each run with how many it lost.

    The other cases keep their positions, so whoever is reading or scoring the run is not misled.
    """
    copies = sample_copies.c
    orphans = select(copies.run, copies.position).where(
        copies.sample.is_not(None), ~exists().where(samples.c.id == copies.sample)
    )
    changed, digests = [], set[str]()
    with database.exclusive("runs") as connection:
        places: dict[int, list[int]] = {}
        for key, position in connection.execute(orphans):
            places.setdefault(key, []).append(position)
        if not places:
            return []
        extend_lock(connection, "review")
        for key, positions in places.items():
            body = connection.execute(select(runs.c.record).filter_by(key=key)).scalar_one()
            record = msgspec.json.decode(body, type=RunRecord)
            for page in pages(positions):
                for case in _delete_cases(connection, key, record, page, digests):
                    erased(case)
            size = connection.execute(select(func.count()).where(cases.c.run == key)).scalar_one()
            if record.finished and not size:
                _delete_rows(connection, key, record.id)
            elif record.finished:
                body = to_json(replace(record, size=size))
                connection.execute(runs.update().filter_by(key=key).values(record=body))
            _empty_gate_results(connection, record.id)
            changed.append((StoredRun(database, key, replace(record, size=size)), len(positions)))
        _delete_passages(connection, digests)
    return changed


def erase_replies(database: Database) -> None:
    """Delete the cached replies about erased cases, and those whose cases are not known."""
    with database.transaction() as connection:
        forget_replies(connection, select(sample_copies.c.erased))
        forget_unknown_replies(connection)


def erase_mentions(database: Database, before: float) -> None:
    """Take deleted samples out of alerts, events and messages.

    An error from before `before` loses its cause, as a judge's error can quote any sample.
    """
    with database.exclusive("alerts") as connection:
        for table, old in (
            (alerts, alerts.c.at < before),
            (events, events.c.time < before),
            (outbox, exists().where(events.c.subject == outbox.c.subject, events.c.time < before)),
        ):
            _rewrite_findings(connection, table, old)
        # A refusal lasts for a minute, by another machine's clock.
        connection.execute(refusals.delete().where(refusals.c.until < before + HOUR))
        trouble = scoring_state.c.name == "trouble"
        body = connection.scalar(select(scoring_state.c.body).where(trouble))
        known = msgspec.json.decode(body, type=Trouble) if body else None
        if known and not known.budget_spent and known.last.timestamp() < before:
            new = to_json(replace(known, message="The cause was erased with a sample."))
            connection.execute(scoring_state.update().where(trouble).values(body=new))


def delete_run(run: StoredRun, *, with_labels: bool) -> int:
    """Returns how many labels went with it. What another run or a sample shares stays."""
    key, name = run.key, run.record.id
    with run.database.exclusive("runs") as connection:
        extend_lock(connection, "review")
        run.require_stored(connection)
        digests, sources, items = set[str](), set[str](), dict[str, str]()
        labelled = set(connection.scalars(select(labels.c.item)))
        for page in _case_pages(connection, cases.c.run == key):
            stored = [case for _, case in page]
            digests.update(chunk.text for case in stored for chunk in case.contexts or ())
            sources.update(map(source_of, stored))
            for case in with_passages(connection, stored) if labelled else ():
                if (item := item_hash(name, case)) in labelled:
                    items[item] = case.id
        ids, own = set(items.values()), set(items)
        for page in _case_pages(connection, cases.c.run != key):
            digests.difference_update(c.text for _, case in page for c in case.contexts or ())
            sources.difference_update(source_of(case) for _, case in page)
            namesakes = [case for _, case in page if case.id in ids and case.has_output]
            own -= {item_hash("", case) for case in with_passages(connection, namesakes)}
        for some in pages(list(ids)):
            own -= {item_hash(PRODUCTION, s.case) for s in samples_by_id(connection, some).values()}

        count = sum(
            connection.execute(select(func.count()).where(labels.c.item.in_(some))).scalar_one()
            for some in pages(list(own))
        )
        if count and not with_labels:
            raise InputError(
                f"People gave {count:,} labels to answers that only run {name} holds, so nothing "
                f"was deleted. To delete them too: doryang delete {name} --labels"
            )
        detach_labels(connection, name)
        _delete_rows(connection, key, name)
        for some in pages(list(own)):
            forget_labels(connection, some)
        for some in pages(list(digests)):
            connection.execute(passages.delete().where(passages.c.hash.in_(some)))
        for some in pages(list(sources)):
            forget_replies(connection, some)
        _empty_gate_results(connection, name)
    return count


def runs_that_ask(database: Database, asked: Collection[Case]) -> list[str]:
    """The ids of the runs that hold one of these cases' questions under the same id."""
    sources, keys = set(map(source_of, asked)), set[int]()
    with database.transaction() as connection:
        for ids in pages([case.id for case in asked]):
            for page in _case_pages(connection, cases.c.id.in_(ids)):
                keys.update(key for key, case in page if source_of(case) in sources)
        every = connection.execute(select(runs.c.key, runs.c.id).order_by(runs.c.key))
        return [id for key, id in every if key in keys]


def _delete_cases(
    connection: Connection, key: int, run: RunRecord, positions: Sequence[int], digests: set[str]
) -> list[Case]:
    """Adds their passages to `digests`, and returns the cases."""
    query = select(cases.c.position, cases.c.body).filter_by(run=key)
    rows = connection.execute(query.where(cases.c.position.in_(positions)))
    stored = {at: _decode_case(body) for at, body in rows}
    digests.update(chunk.text for case in stored.values() for chunk in case.contexts or ())
    found = with_passages(connection, list(stored.values()))
    forget_items(connection, run.id, positions)
    forget_labels(connection, [item_hash(run.id, case) for case in found])
    marks = [(key, at, None, source_of(stored[at]) if at in stored else None) for at in positions]
    insert_rows(connection, sample_copies, marks)
    for table in (scores, verdicts, cases):
        connection.execute(table.delete().filter_by(run=key).where(table.c.position.in_(positions)))
    return found


def _delete_rows(connection: Connection, key: int, name: str) -> None:
    forget_items(connection, name, list(queued_places(connection, name)))
    forget_replies(connection, select(sample_copies.c.erased).filter_by(run=key))
    for table in (scores, verdicts, cases, sample_copies):
        connection.execute(table.delete().filter_by(run=key))
    connection.execute(jobs.delete().filter_by(run=name))
    connection.execute(runs.delete().filter_by(key=key))


def _delete_passages(connection: Connection, digests: set[str]) -> None:
    """Those of them that no case uses."""
    for page in _case_pages(connection):
        digests.difference_update(chunk.text for _, case in page for chunk in case.contexts or ())
        if not digests:
            return
    for some in pages(list(digests)):
        connection.execute(passages.delete().where(passages.c.hash.in_(some)))


def _case_pages(
    connection: Connection, *conditions: ColumnElement[bool]
) -> Iterator[list[tuple[int, Case]]]:
    """Each case with its run's key, and with hashes in place of its passages."""
    order = cases.c["run", "position"]
    query = select(*order, cases.c.body).where(*conditions).order_by(*order).limit(10 * PAGE)
    last = (-1, -1)
    while rows := connection.execute(query.where(tuple_(*order) > last)).all():
        yield [(row.run, _decode_case(row.body)) for row in rows]
        last = rows[-1].run, rows[-1].position


def _empty_gate_results(connection: Connection, run: str) -> None:
    """The verdict stays, or an older result would pass for the last one."""
    for key, body in connection.execute(select(gates).where(gates.c.result.contains(run))).all():
        if (result := msgspec.json.decode(body))["run"] == run:
            empty = result | {
                "findings": [],
                "checks": [],
                "changes": {},
                "notes": [],
                "causes": {},
            }
            connection.execute(gates.update().filter_by(key=key).values(result=to_json(empty)))


def _rewrite_findings(connection: Connection, table: Table, old: ColumnElement[bool]) -> None:
    for row in connection.execute(select(table, old.label("is_old"))).all():
        body, lost, changed = msgspec.json.decode(row.body), False, False
        for part in _findings_in(body):
            if ids := part.get("cases"):
                left = set(connection.scalars(select(samples.c.id).where(samples.c.id.in_(ids))))
                part["cases"] = [id for id in ids if id in left]
                lost |= part["cases"] != ids
            if row.is_old and part.get("kind") == "judge_failing":
                part["message"], cuts = _CAUSE.subn(r"\1.", part["message"])
                changed |= bool(cuts)
        if lost or changed:
            values = {"body": to_json(body)}
            if table is outbox:  # A receiver's refusal, or a command's output, can quote them.
                values["detail"] = _FIRST_WORDS.findall(row.detail)[0]
            same = (column == row._mapping[column] for column in table.primary_key)
            connection.execute(table.update().where(*same).values(values))


def _findings_in(body: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A message holds an event, and an event may hold an alert."""
    yield body
    if inner := body.get("event") or body.get("alert"):
        yield from _findings_in(inner)
