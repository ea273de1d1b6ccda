"""Sets aside a case's gold when its chunks change or vanish, and restores it when they return.

A case records the hashes of its gold chunks in `gold_hashes`. Gold that is out of date moves to
`stale_labels`, where no metric reads it. Before a case has hashes, only vanished chunks are seen.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from doryang.datasets.corpus import chunk_hash
from doryang.records.cases import Case, Chunk
from doryang.records.errors import InputError

HASHES = "gold_hashes"
STALE = "stale_labels"

T = TypeVar("T")


class _StaleLabels(msgspec.Struct):
    """The part of an entry in `stale_labels` that can be restored."""

    relevant_ids: dict[str, float] = {}
    reference: str | None = None
    gold_hashes: dict[str, str] = {}


def check_labels(
    cases: Sequence[Case], corpus: Iterable[Chunk], today: date
) -> tuple[list[Case], dict[str, str], list[str], list[str]]:
    """The updated cases, why each stale one is stale, the ids of restored ones, and notes."""
    in_use = {id for case in cases for id in _gold_ids(case.relevant_ids)}
    wanted = in_use | {
        id for case in cases for old in _stale_labels(case) for id in old.relevant_ids
    }
    current = {chunk.id: chunk_hash(chunk.text) for chunk in corpus if chunk.id in wanted}
    if in_use and not current:
        raise InputError(
            f"--corpus has none of the set's {len(in_use):,} gold chunks, such as '{min(in_use)}', "
            "so nothing was changed. Name the corpus that these ids refer to. If every id has "
            "changed, empty the cases' relevant_ids and label them again."
        )
    checked, stale, restored, first_seen = [], {}, [], 0
    for earlier in cases:
        if (case := _restored(earlier, current)) is not earlier:
            restored.append(case.id)
        gold, recorded = _gold_ids(case.relevant_ids), _hashes(case)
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
    if first_seen:
        notes.append(
            f"Cases whose gold chunks get their first hashes: {first_seen:,}. "
            "Only changes from now on can be seen."
        )
    if unseen := sum(bool(case.reference) and not _gold_ids(case.relevant_ids) for case in cases):
        notes.append(f"References without gold chunks, which cannot be checked: {unseen:,}.")
    return checked, stale, restored, notes


def _gold_ids(grades: Mapping[str, float] | None) -> list[str]:
    return [id for id, grade in (grades or {}).items() if grade > 0]


def _hashes(case: Case) -> dict[str, str]:
    return _column(case, HASHES, dict[str, str]) or {}


def _stale_labels(case: Case) -> list[_StaleLabels]:
    return _column(case, STALE, list[_StaleLabels]) or []


def _restored(case: Case, current: Mapping[str, str]) -> Case:
    """The case with its latest stale gold whose chunks match again, unless it has new gold."""
    if case.relevant_ids or case.reference:
        return case
    for at, old in reversed(list(enumerate(_stale_labels(case)))):
        gold, hashes = _gold_ids(old.relevant_ids), old.gold_hashes
        if gold and all(id in current and hashes.get(id) in (None, current[id]) for id in gold):
            entries = _column(case, STALE, list[dict[str, Any]]) or []
            metadata = {name: value for name, value in case.metadata.items() if name != STALE}
            if others := entries[:at] + entries[at + 1 :]:
                metadata[STALE] = others
            if hashes:
                metadata[HASHES] = hashes
            return replace(
                case, relevant_ids=old.relevant_ids, reference=old.reference, metadata=metadata
            )
    return case


def _set_aside(case: Case, reason: str, today: date) -> Case:
    labels = {"relevant_ids": case.relevant_ids, "reference": case.reference, HASHES: _hashes(case)}
    record = {"date": today.isoformat(), "reason": reason} | {k: v for k, v in labels.items() if v}
    metadata = {name: value for name, value in case.metadata.items() if name != HASHES}
    metadata[STALE] = [*(_column(case, STALE, list[dict[str, Any]]) or ()), record]
    return replace(case, relevant_ids=None, reference=None, metadata=metadata)


def _column(case: Case, name: str, kind: type[T]) -> T | None:
    """One of the case's own columns. In a CSV file, the cell holds JSON."""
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
