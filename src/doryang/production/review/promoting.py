"""Send a reviewed case to the evaluation set, and take it back."""

import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from doryang.evalsets.set_files import check_format, read_set, remove_set, write_set
from doryang.files.writing import locked
from doryang.records.cases import Case
from doryang.records.casesets import CaseSet, Revision
from doryang.records.errors import InputError
from doryang.records.hashes import value_hash
from doryang.records.reviews import Promotion
from doryang.runs.project import Project
from doryang.store.review import find_entry, set_promoted

_PASSAGES = "gold_passages"


class _Change(msgspec.Struct, frozen=True):
    before: Case | None
    after: Case


def promote(
    project: Project, item: int, case: Case, reference: str, gold_chunks: Sequence[int]
) -> Promotion:
    """A set holds a question once: one that it has already gets the reference and the ticks."""
    if not case.question:
        raise InputError("This item has no question, so the application could not be run on it.")
    ids, passages = _gold(case, gold_chunks)
    path = project.set_file
    check_format(path)
    with locked(path):
        case_set = _read(project, path)
        present = _same_question(case_set.cases, case)
        base = present or _new_case(case, case_set.cases)
        new = replace(
            base,
            reference=reference or base.reference,
            relevant_ids=_graded(ids, base, case) if ids else base.relevant_ids,
            metadata=base.metadata | ({_PASSAGES: passages} if passages else {}),
        )
        if new != present:
            summary = "Added from review."
            if present:
                summary = f"Corrected in review; it had {_labels_text(present)}."
            _write(case_set, path, present, new, summary)
            earlier = _change(project, item)
            _keep(project, item, _Change(earlier.before if earlier else present, new))
    notes = []
    if present:
        outcome = "is unchanged" if new == present else "now has your corrections"
        notes.append(f"The set had this question already, as {new.id}, which {outcome}.")
    elif new.weight == 0:
        notes.append(
            "It has weight 0, as the set's means stand for traffic and this case was picked."
        )
    if passages:
        notes.append(
            f"Ticked chunks without an id are kept as text in `{_PASSAGES}`. Retrieval metrics "
            "need the application to give its chunks ids."
        )
    if project.settings.cases is None:
        notes.append(f'To run this set, put cases = "{path.name}" in doryang.toml.')
    return Promotion(case=new.id, path=str(path), added=present is None, notes=tuple(notes))


def unpromote(project: Project, item: int) -> bool:
    path = project.set_file
    with locked(path):
        if (change := _change(project, item)) is None:
            return False
        case_set = _read(project, path)
        if present := _same_question(case_set.cases, change.after):
            if _labels_text(present) != _labels_text(change.after):
                raise InputError(f"{present.id} has been edited since. Change it in {path.name}.")
            old = change.before and replace(
                present,
                reference=change.before.reference,
                relevant_ids=change.before.relevant_ids,
                metadata={k: v for k, v in present.metadata.items() if k != _PASSAGES}
                | {k: v for k, v in change.before.metadata.items() if k == _PASSAGES},
            )
            _write(case_set, path, present, old, "Promotion taken back.")
        _keep(project, item, None)
    return True


def _gold(case: Case, ticked: Sequence[int]) -> tuple[list[str], list[str]]:
    """The ticked chunks' ids, and the texts of those that have none."""
    chunks = case.contexts or ()
    if wrong := [at for at in ticked if not 0 <= at < len(chunks)]:
        raise InputError(f"This item has {len(chunks)} chunks, and none at index {wrong[0]}.")
    gold = [chunks[at] for at in sorted(set(ticked))]
    return [c.id for c in gold if c.id], [c.text for c in gold if not c.id]


def _graded(ticked: Sequence[str], base: Case, shown: Case) -> dict[str, float]:
    """A reviewer speaks only of the chunks shown, so other gold ids stay, as do finer grades."""
    grades, seen = base.relevant_ids or {}, {chunk.id for chunk in shown.contexts or ()}
    kept = {id: grade for id, grade in grades.items() if id not in seen or grade <= 0}
    return kept | {id: grades[id] if grades.get(id, 0) > 0 else 1.0 for id in ticked}


def _new_case(case: Case, others: Sequence[Case]) -> Case:
    # Not the trace's id, which would tie the set to a user for good.
    taken, id = {other.id for other in others}, "review-" + value_hash(_asked(case))
    while id in taken:
        id += "b"
    return Case(
        id=id,
        question=case.question,
        history=case.history,
        reference=case.reference,
        relevant_ids=case.relevant_ids,
        segment=case.segment,
        weight=0.0 if any(other.weight is not None for other in others) else None,
        metadata={"origin": "review", "date": datetime.now(UTC).date().isoformat()},
    )


def _asked(case: Case) -> list[str]:
    texts = (case.question or "", *(turn.content for turn in case.history))
    return [" ".join(unicodedata.normalize("NFC", text).casefold().split()) for text in texts]


def _same_question(cases: Sequence[Case], case: Case) -> Case | None:
    wanted = _asked(case)
    same = [other for other in cases if _asked(other) == wanted]
    return min(same, key=lambda other: other.id != case.id, default=None)


def _labels_text(case: Case) -> str:
    return f"reference {case.reference!r} and gold {sorted((case.relevant_ids or {}).items())}"


def _read(project: Project, path: Path) -> CaseSet:
    columns = project.columns()
    return read_set(path, columns) if path.exists() else CaseSet((), columns=columns)


def _write(case_set: CaseSet, path: Path, old: Case | None, new: Case | None, why: str) -> None:
    changed = [new if case is old else case for case in case_set.cases] + ([] if old else [new])
    cases = tuple(filter(None, changed))
    ids = tuple({case.id for case in (old, new) if case})
    history = (*case_set.manifest.history, Revision(datetime.now(UTC).date(), "review", why, ids))
    if cases:
        manifest = replace(case_set.manifest, history=history)
        write_set(replace(case_set, cases=cases, manifest=manifest), path)
    else:
        remove_set(path)


def _change(project: Project, item: int) -> _Change | None:
    with project.database.transaction() as connection:
        entry = find_entry(connection, item)
    return msgspec.json.decode(entry.promoted, type=_Change) if entry and entry.promoted else None


def _keep(project: Project, item: int, change: _Change | None) -> None:
    with project.database.transaction() as connection:
        set_promoted(connection, item, msgspec.json.encode(change).decode() if change else None)
