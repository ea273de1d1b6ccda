"""Deletes runs, and erases what remains of deleted samples.

A run that was made from production holds copies of samples, which `sample_copies` lists. A copy
lasts only as long as its sample. Erasing looks for copies without a sample, so it needs no list of
what was just deleted, and the next pass completes an interrupted one.

An erased copy keeps its row in `sample_copies`, with no sample and with a hash of the case. The
row keeps an unfinished run from saving the case again, and the hash finds its cached replies.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, Table, exists, func, select, tuple_

from doryang.records.batches import batches_of
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.labels import item_hash
from doryang.records.runs import PRODUCTION, Note, RunRecord
from doryang.runs.fingerprints import case_set_hash
from doryang.runs.preparation import case_notes
from doryang.runs.store import LARGE_BATCH, StoredRun, decode_case, with_passages
from doryang.samples import HOUR, ScoringFailure, samples_by_id
from doryang.store import (
    Database,
    cache_source,
    delete_review_items,
    detach_labels,
    extend_lock,
    forget_labels,
    forget_replies,
    forget_unknown_replies,
    insert_rows,
    queued_positions,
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

_NO_SAMPLE = ""
"""No sample has this id, so a case that is marked as its copy is erased by the next pass."""
_ERASED_NOTE = "Cases that were erased with their samples"
_ERROR_WITH_CAUSE = re.compile(r"(Samples are not being scored): .*", re.S)
_STATUS_OR_FIRST_LINE = re.compile(r"HTTP \d+|.*")


def delete_run(run: StoredRun, *, with_labels: bool) -> int:
    """Delete a run with its cases, scores and review items. Returns how many labels were deleted.

    Chunks, cached replies and labels stay if another run or a sample shares them. Without
    `with_labels`, a run that holds any other label is refused.
    """
    key, id = run.key, run.record.id
    with run.database.exclusive("runs") as connection:
        extend_lock(connection, "review")
        run.require_stored(connection)
        digests, sources, items = _held_only_by(connection, run)
        count = sum(
            connection.execute(select(func.count()).where(labels.c.item.in_(page))).scalar_one()
            for page in batches_of(items)
        )
        if count and not with_labels:
            raise InputError(
                f"People gave {count:,} labels to answers that only run {id} holds, so nothing "
                f"was deleted. To delete them too: doryang delete {id} --labels"
            )
        detach_labels(connection, id)
        _delete_run_rows(connection, key, id)
        for page in batches_of(items):
            forget_labels(connection, page)
        _delete_passages(connection, digests)
        for page in batches_of(sources):
            forget_replies(connection, page)
        _empty_gate_results(connection, id)
    return count


def erase_copies(
    database: Database, erased: Callable[[Case], object] = lambda case: None
) -> list[tuple[StoredRun, int]]:
    """Delete the cases whose samples were deleted, and pass each one to `erased`.

    Returns each changed run with the number of cases that it lost, for `update_erased_runs`. The
    other cases keep their keys, so a process that is reading or scoring the run is not misled.
    """
    copies = sample_copies.c
    orphans = select(copies.run, copies.position).where(
        copies.sample.is_not(None), ~exists().where(samples.c.id == copies.sample)
    )
    changed, digests = [], set[str]()
    with database.exclusive("runs") as connection:
        by_run: dict[int, list[int]] = {}
        for key, case_key in connection.execute(orphans):
            by_run.setdefault(key, []).append(case_key)
        if not by_run:
            return []
        extend_lock(connection, "review")
        for key, case_keys in by_run.items():
            body = connection.execute(select(runs.c.record).filter_by(key=key)).scalar_one()
            record = msgspec.json.decode(body, type=RunRecord)
            for page in batches_of(case_keys):
                for case in _delete_cases(connection, key, record.id, page, digests):
                    erased(case)
            size = connection.execute(select(func.count()).where(cases.c.run == key)).scalar_one()
            record = replace(record, size=size)
            if record.finished and not size:
                _delete_run_rows(connection, key, record.id)
            elif record.finished:
                connection.execute(runs.update().filter_by(key=key).values(record=to_json(record)))
            _empty_gate_results(connection, record.id)
            changed.append((StoredRun(database, key, record), len(case_keys)))
        _delete_passages(connection, _unused_passages(connection, digests))
    return changed


def update_erased_runs(changed: Iterable[tuple[StoredRun, int]]) -> None:
    """Update the records of the runs that lost cases. An unfinished run waits until it finishes."""
    for run, _ in changed:
        if run.record.finished and run.record.size:
            _update_record(run)


def erase_after_scoring(run: StoredRun) -> None:
    """For a run that has just finished: erase the samples that were deleted while it was scored."""
    update_erased_runs(each for each in erase_copies(run.database) if each[0].key != run.key)
    if not run.case_keys:
        delete_run(run, with_labels=True)
        raise InputError("All samples of this run were erased while it was being scored.")
    if run.erased_keys():
        erase_replies(run.database)
        _update_record(run)
        run.database.empty_log()


def unlink_user(database: Database, pseudonym: str) -> None:
    """Mark the user's cases for `erase_copies`, even those whose samples expired long ago."""
    query = select(*cases.c["run", "position", "body"]).where(cases.c.body.contains(pseudonym))
    with database.transaction() as connection:
        found = connection.execute(query).all()
    theirs = [row for row in found if decode_case(row.body).metadata.get("user") == pseudonym]
    with database.exclusive("runs") as connection:
        rows = [(row.run, row.position, _NO_SAMPLE, None) for row in theirs]
        insert_rows(connection, sample_copies, rows)


def erase_replies(database: Database) -> None:
    """Delete the cached replies about erased cases, and those whose cases are not known."""
    with database.transaction() as connection:
        forget_replies(connection, select(sample_copies.c.erased))
        forget_unknown_replies(connection)


def erase_mentions(database: Database, before: float) -> None:
    """Take deleted samples out of alerts, events and messages.

    Errors older than `before` lose their cause, because a judge's error can quote any sample.
    """
    with database.exclusive("alerts") as connection:
        for table, old in (
            (alerts, alerts.c.at < before),
            (events, events.c.time < before),
            (outbox, exists().where(events.c.subject == outbox.c.subject, events.c.time < before)),
        ):
            _erase_mentions_in(connection, table, old)
        # A worker's refusal lasts a minute. The hour allows for that machine's clock.
        connection.execute(refusals.delete().where(refusals.c.until < before + HOUR))
        is_failure = scoring_state.c.name == "trouble"
        body = connection.scalar(select(scoring_state.c.body).where(is_failure))
        known = msgspec.json.decode(body, type=ScoringFailure) if body else None
        if known and not known.budget_spent and known.last.timestamp() < before:
            new = to_json(replace(known, message="The cause was erased with a sample."))
            connection.execute(scoring_state.update().where(is_failure).values(body=new))


def runs_that_ask(database: Database, asked: Collection[Case]) -> list[str]:
    """The ids of the runs that hold one of these cases' questions under the same id."""
    sources, keys = set(map(cache_source, asked)), set[int]()
    with database.transaction() as connection:
        for ids in batches_of([case.id for case in asked]):
            for page in _case_pages(connection, cases.c.id.in_(ids)):
                keys.update(key for key, case in page if cache_source(case) in sources)
        every = connection.execute(select(runs.c.key, runs.c.id).order_by(runs.c.key))
        return [id for key, id in every if key in keys]


def _held_only_by(connection: Connection, run: StoredRun) -> tuple[set[str], set[str], set[str]]:
    """The hashes of the passages, cases and labelled answers that nothing but this run holds."""
    digests, sources, case_of_item = set[str](), set[str](), dict[str, str]()
    labelled = set(connection.scalars(select(labels.c.item)))
    for page in _case_pages(connection, cases.c.run == run.key):
        stored = [case for _, case in page]
        digests.update(chunk.text for case in stored for chunk in case.contexts or ())
        sources.update(map(cache_source, stored))
        for case in with_passages(connection, stored) if labelled else ():
            if (item := item_hash(run.record.id, case)) in labelled:
                case_of_item[item] = case.id
    ids, items = set(case_of_item.values()), set(case_of_item)
    for page in _case_pages(connection, cases.c.run != run.key):
        digests.difference_update(chunk.text for _, case in page for chunk in case.contexts or ())
        sources.difference_update(cache_source(case) for _, case in page)
        with_same_id = [case for _, case in page if case.id in ids and case.has_output]
        items -= {item_hash("", case) for case in with_passages(connection, with_same_id)}
    for some in batches_of(ids):
        items -= {item_hash(PRODUCTION, s.case) for s in samples_by_id(connection, some).values()}
    return digests, sources, items


def _update_record(run: StoredRun) -> None:
    """Recompute a finished run's size, fingerprint and notes from the cases that remain."""
    remaining = list(run.cases(range(len(run.case_keys))))
    ids = {case.id for case in remaining}
    fresh = tuple(case_notes(remaining)) if run.record.kind in ("score", "run") else ()
    renewed = {note.cases for note in fresh if note.cases}
    kept = (
        note
        for note in run.record.notes
        if ids.issuperset(note.cases)
        and note.cases not in renewed
        and not note.message.startswith(_ERASED_NOTE)
    )
    erased = Note(f"{_ERASED_NOTE}: {len(run.erased_keys()):,}. All figures are of the rest.")
    run.update(
        size=len(remaining),
        fingerprint=replace(run.record.fingerprint, cases=case_set_hash(remaining)),
        notes=tuple(dict.fromkeys((*kept, *fresh, erased))),
    )


def _delete_cases(
    connection: Connection, key: int, id: str, case_keys: Sequence[int], digests: set[str]
) -> list[Case]:
    """Delete some cases of a run and return them. Their passages' hashes are added to `digests`."""
    query = select(cases.c.position, cases.c.body).filter_by(run=key)
    rows = connection.execute(query.where(cases.c.position.in_(case_keys)))
    stored = {case_key: decode_case(body) for case_key, body in rows}
    digests.update(chunk.text for case in stored.values() for chunk in case.contexts or ())
    deleted = with_passages(connection, list(stored.values()))
    delete_review_items(connection, id, case_keys)
    forget_labels(connection, [item_hash(id, case) for case in deleted])
    hashes = {case_key: cache_source(case) for case_key, case in stored.items()}
    insert_rows(connection, sample_copies, [(key, k, None, hashes.get(k)) for k in case_keys])
    for table in (scores, verdicts, cases):
        connection.execute(table.delete().filter_by(run=key).where(table.c.position.in_(case_keys)))
    return deleted


def _delete_run_rows(connection: Connection, key: int, id: str) -> None:
    delete_review_items(connection, id, list(queued_positions(connection, id)))
    forget_replies(connection, select(sample_copies.c.erased).filter_by(run=key))
    for table in (scores, verdicts, cases, sample_copies):
        connection.execute(table.delete().filter_by(run=key))
    connection.execute(jobs.delete().filter_by(run=id))
    connection.execute(runs.delete().filter_by(key=key))


def _unused_passages(connection: Connection, digests: set[str]) -> set[str]:
    unused = set(digests)
    for page in _case_pages(connection):
        unused.difference_update(chunk.text for _, case in page for chunk in case.contexts or ())
        if not unused:
            break
    return unused


def _delete_passages(connection: Connection, digests: set[str]) -> None:
    for page in batches_of(digests):
        connection.execute(passages.delete().where(passages.c.hash.in_(page)))


def _case_pages(
    connection: Connection, *conditions: ColumnElement[bool]
) -> Iterator[list[tuple[int, Case]]]:
    """Each case with its run's key, and with hashes in place of its passages."""
    order = cases.c["run", "position"]
    query = select(*order, cases.c.body).where(*conditions).order_by(*order).limit(LARGE_BATCH)
    last = (-1, -1)
    while rows := connection.execute(query.where(tuple_(*order) > last)).all():
        yield [(row.run, decode_case(row.body)) for row in rows]
        last = rows[-1].run, rows[-1].position


def _empty_gate_results(connection: Connection, run: str) -> None:
    """Keep only the gate's decision. Without the row, an older result would seem the latest."""
    for key, body in connection.execute(select(gates).where(gates.c.result.contains(run))).all():
        if (result := msgspec.json.decode(body))["run"] == run:
            empty: dict[str, Any] = dict(
                result, findings=[], checks=[], changes={}, notes=[], causes={}
            )
            connection.execute(gates.update().filter_by(key=key).values(result=to_json(empty)))


def _erase_mentions_in(connection: Connection, table: Table, old: ColumnElement[bool]) -> None:
    for row in connection.execute(select(table, old.label("is_old"))).all():
        body, lost, changed = msgspec.json.decode(row.body), False, False
        for part in _nested_parts(body):
            if ids := part.get("cases"):
                left = set(connection.scalars(select(samples.c.id).where(samples.c.id.in_(ids))))
                part["cases"] = [id for id in ids if id in left]
                lost |= part["cases"] != ids
            if row.is_old and part.get("kind") == "judge_failing":
                part["message"], cuts = _ERROR_WITH_CAUSE.subn(r"\1.", part["message"])
                changed |= bool(cuts)
        if lost or changed:
            values = {"body": to_json(body)}
            if table is outbox:  # A receiver's reply, or a command's output, can quote a sample.
                values["detail"] = _STATUS_OR_FIRST_LINE.findall(row.detail)[0]
            same = (column == row._mapping[column] for column in table.primary_key)
            connection.execute(table.update().where(*same).values(values))


def _nested_parts(body: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A message holds an event, and an event may hold an alert."""
    yield body
    if inner := body.get("event") or body.get("alert"):
        yield from _nested_parts(inner)
