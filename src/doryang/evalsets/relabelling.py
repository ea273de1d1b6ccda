"""Labels that the corpus no longer bears out."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from doryang.records.cases import Case, Chunk
from doryang.records.errors import InputError
from doryang.records.hashes import short_hash

HASHES = "gold_hashes"
STALE = "stale_labels"

T = TypeVar("T")


def chunk_hash(text: str) -> str:
    """The same however the text is wrapped or indented."""
    return short_hash(" ".join(text.split()).encode())


def check_labels(
    cases: Sequence[Case], corpus: Iterable[Chunk], today: date
) -> tuple[list[Case], dict[str, str], list[str]]:
    """The cases with their gold chunks' hashes, why some need new labels, and notes.

    Such a case's gold ids and reference move to `stale_labels`, where no metric reads them.
    """
    wanted = {id for case in cases for id in _gold(case)}
    current = {chunk.id: chunk_hash(chunk.text) for chunk in corpus if chunk.id in wanted}
    checked, stale, first_seen = [], {}, 0
    for case in cases:
        gold, recorded = _gold(case), _column(case, HASHES, dict[str, str]) or {}
        vanished = [id for id in gold if id not in current]
        changed = [
            id for id in gold if id in current and recorded.get(id, current[id]) != current[id]
        ]
        if vanished or changed:
            kinds = (("vanished", vanished), ("changed", changed))
            stale[case.id] = "; ".join(f"{how}: {', '.join(ids)}" for how, ids in kinds if ids)
            checked.append(_set_aside(case, stale[case.id], today))
        elif gold:
            first_seen += any(id not in recorded for id in gold)
            hashes = {id: current[id] for id in gold}
            same = hashes == recorded
            checked.append(
                case if same else replace(case, metadata=case.metadata | {HASHES: hashes})
            )
        else:
            checked.append(case)
    notes = []
    if wanted and not current:
        notes.append("The corpus has none of the gold chunks. Is it the one that the ids refer to?")
    if first_seen:
        notes.append(
            f"Cases whose gold chunks get their first hashes: {first_seen:,}. "
            "Only changes from now on can be seen."
        )
    if unseen := sum(bool(case.reference) and not _gold(case) for case in cases):
        notes.append(f"References without gold chunks, which cannot be checked: {unseen:,}.")
    return checked, stale, notes


def _gold(case: Case) -> list[str]:
    return [id for id, grade in (case.relevant_ids or {}).items() if grade > 0]


def _set_aside(case: Case, reason: str, today: date) -> Case:
    labels = {"relevant_ids": case.relevant_ids, "reference": case.reference}
    record = {"date": today.isoformat(), "reason": reason} | {k: v for k, v in labels.items() if v}
    metadata = {name: value for name, value in case.metadata.items() if name != HASHES}
    metadata[STALE] = [*(_column(case, STALE, list[dict[str, Any]]) or ()), record]
    return replace(case, relevant_ids=None, reference=None, metadata=metadata)


def _column(case: Case, name: str, kind: type[T]) -> T | None:
    """In a CSV file, the cell holds JSON."""
    if (value := case.metadata.get(name)) is None:
        return None
    try:
        if isinstance(value, str):
            return msgspec.json.decode(value, type=kind)
        return msgspec.convert(value, kind)
    except msgspec.DecodeError as error:
        raise InputError(
            f"Case '{case.id}', column '{name}' is damaged: {error}. Restore or empty the cell."
        ) from None
