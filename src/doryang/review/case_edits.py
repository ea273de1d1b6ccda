"""Saves a reviewed answer's case in the case set ("promotes" it), and undoes such an edit.

A new case gets the question, earlier turns, segment, reference and gold chunks, but not the answer.
If the set has the question already, the form shows what the set holds. A save changes only what
differs from that, and is refused if the case has changed since the form was filled.

Production text is redacted, but redaction can miss things. Read the change before committing it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from doryang.datasets import CaseSet, Revision, check_set_format, read_set, remove_set, write_set
from doryang.files import locked
from doryang.metrics import is_known_miss
from doryang.project import Project
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.hashes import value_hash
from doryang.review.records import Promotion, SetForm
from doryang.review.store import add_edit, delete_edit, last_edit_of_case, last_own_edit
from doryang.text import question_key

LONGEST_TEXT = 20_000
_PASSAGES = "gold_passages"
"""The column that keeps gold chunks without an id, as text. Retrieval metrics do not read it."""

_ByQuestion = dict[tuple[str, ...], list[Case]]


class SetChangedError(InputError):
    """The set has a newer edit of the case than the one that the reviewer was shown."""


def set_form(project: Project, case: Case) -> SetForm:
    """The form for this item's case. A set that cannot be read does not stop the labelling."""
    path, known = project.set_file, {}
    try:
        with suppress(FileNotFoundError):
            file = path.stat()
            stamp = file.st_ino, file.st_size, file.st_ctime_ns
            known = _cached_by_question(path, tuple(project.columns().items()), stamp)
    except (InputError, OSError) as error:
        return replace(_form(None, case), problem=str(error))
    return _form(_same_question(known, case), case)


def form_hash(form: SetForm) -> str:
    return value_hash([form.case, form.reference, form.gold])


def promote(
    project: Project,
    reviewer: str,
    item: int,
    case: Case,
    reference: str | None,
    gold_chunks: Sequence[int] | None,
    shown: str | None,
) -> Promotion:
    """Add the case, or correct it if the set has its question. `shown` is the `form_hash` seen."""
    if not case.question:
        raise InputError("This item has no question, so the application could not be run on it.")
    path = project.set_file
    check_set_format(path)
    with locked(path):
        case_set = _read(project, path)
        present = _same_question(_by_question(case_set.cases), case)
        form, new = _form(present, case), present or _new_case(case, case_set.cases)
        if reference is not None and clean_text(reference) != form.reference:
            new = replace(new, reference=checked_text(reference, "reference") or None)
        if gold_chunks is not None:
            new = _with_gold(new, case, gold_chunks)
        # A resend changes nothing, so it is safe although its form is out of date.
        if new != present and shown not in (None, form_hash(form)):
            raise SetChangedError(
                "This case has been changed since it was shown to you, so nothing was saved."
            )
        _save(project, reviewer, item, case_set, present, new)
    notes = _notes(project, case, present, new)
    return Promotion(case=new.id, path=str(path), added=present is None, notes=tuple(notes))


def unpromote(project: Project, reviewer: str, item: int) -> bool:
    """Put back what this reviewer's last edit from this item replaced.

    It is refused if someone has edited or saved the case since.
    """
    path, database = project.set_file, project.database
    with locked(path):
        if (edit := last_own_edit(database, item, reviewer)) is None:
            return False
        case_set = _read(project, path)
        present = old = _find(case_set, edit.after.id)
        if present:
            # Removing a case loses all its fields. Undoing a correction touches only the form's.
            compared = _form_fields if edit.before else value_hash
            last = last_edit_of_case(database, present.id)
            if (last and last.key != edit.key) or compared(present) != compared(edit.after):
                raise InputError(
                    f"{present.id} has been edited since you saved it, and an undo would remove "
                    "that work. Correct the case and save it instead."
                )
            old = edit.before and _with_form_fields(present, *_form_fields(edit.before))
        with (
            _replacing_case(case_set, path, present, old, "An edit from review was undone."),
            database.exclusive("review") as connection,
        ):
            delete_edit(connection, edit.key)
    return True


def checked_text(text: str, name: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"The {name} is longer than {LONGEST_TEXT:,} characters. Shorten it.")
    return clean_text(text)


def clean_text(text: str) -> str:
    """As a browser's text box gives it back, and as any database can store it."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    return lines.replace("\0", "").encode(errors="replace").decode().strip()


def _save(
    project: Project, reviewer: str, item: int, case_set: CaseSet, present: Case | None, new: Case
) -> None:
    """Write the case, and record the edit for an undo."""
    path, last = project.set_file, last_edit_of_case(project.database, new.id)
    # Saving another reviewer's edit unchanged is recorded, so that their undo leaves it alone.
    if new == present and (last is None or last.reviewer == reviewer):
        return
    summary = "Added from review."
    if present:
        gold = sorted((present.relevant_ids or {}).items())
        summary = f"Corrected in review; it had reference {present.reference!r} and gold {gold}."
    with _replacing_case(case_set, path, present, new, summary):
        stored = _find(_read(project, path), new.id)
        if stored is None or _form_fields(stored) != _form_fields(new):
            raise InputError(
                f"{path.name} would not give back what you entered, so nothing was saved. A "
                "reference such as 'N/A' is read as empty, and so is a field that [columns] in "
                "doryang.toml turns off."
            )
        with project.database.exclusive("review") as connection:
            before = present
            # One reviewer's saves in a row are one edit.
            own = last and (last.reviewer, last.item) == (reviewer, item)
            if last and own and value_hash(last.after) == value_hash(present):
                before = last.before
                delete_edit(connection, last.key)
            add_edit(connection, item, reviewer, before, stored)


def _notes(project: Project, case: Case, present: Case | None, new: Case) -> Iterator[str]:
    if present:
        outcome = "is unchanged" if new == present else "now has your corrections"
        yield f"The set had this question already, as {new.id}, which {outcome}."
    elif new.weight == 0:
        yield "It has weight 0, as the set's means represent traffic and this case was picked."
    if is_known_miss(new):
        yield "No chunk is gold, so retrieval metrics count the case as a miss."
    if any(not chunk.id and chunk.text in _passages(new) for chunk in case.contexts or ()):
        yield (
            f"Ticked chunks without an id are kept as text in `{_PASSAGES}`. Retrieval metrics "
            "need the application to give its chunks ids."
        )
    if project.settings.cases is None:
        yield f'To run this set, put cases = "{project.set_file.name}" in doryang.toml.'


def _form(present: Case | None, shown: Case) -> SetForm:
    base = present or replace(shown, metadata={})
    chunks, ids, passages = shown.contexts or (), _gold_ids(base), set(_passages(base))
    ticks = [chunk.id in ids if chunk.id else chunk.text in passages for chunk in chunks]
    return SetForm(
        case=present.id if present else None,
        reference=clean_text(base.reference or ""),
        gold=tuple(at for at, ticked in enumerate(ticks) if ticked),
        other_gold=len(ids - {c.id for c in chunks}) + len(passages - {c.text for c in chunks}),
    )


def _with_gold(base: Case, shown: Case, ticked: Sequence[int]) -> Case:
    """Only the chunks that were shown can change. Other gold chunks stay, and so do grades."""
    chunks = shown.contexts or ()
    if wrong := [at for at in ticked if not 0 <= at < len(chunks)]:
        raise InputError(f"This item has {len(chunks)} chunks, and none at index {wrong[0]}.")
    gold = [chunks[at] for at in sorted(set(ticked))]
    unticked = {c.text for c in chunks if not c.id} - {c.text for c in gold if not c.id}
    passages = [text for text in _passages(base) if text not in unticked]
    passages += dict.fromkeys(c.text for c in gold if not c.id and c.text not in passages)

    had, earlier = _gold_ids(base), base.relevant_ids or {}
    dropped = had & ({c.id for c in chunks} - {c.id for c in gold})
    grades = {id: grade for id, grade in earlier.items() if id not in dropped}
    grades |= {c.id: 1.0 for c in gold if c.id and c.id not in had}
    if dropped and not passages and not any(grade > 0 for grade in grades.values()):
        # Grade 0 says that somebody looked and found no gold chunk. No ids would say unlabelled.
        grades |= dict.fromkeys(sorted(dropped), 0.0)
    if (grades, passages) == (earlier, _passages(base)):
        return base
    return _with_form_fields(base, base.reference, grades or None, passages)


def _gold_ids(case: Case) -> set[str]:
    return {id for id, grade in (case.relevant_ids or {}).items() if grade > 0}


def _passages(case: Case) -> list[str]:
    value = case.metadata.get(_PASSAGES) or []
    if isinstance(value, str):  # A table's cell holds the list as JSON.
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(value, type=list[str])
    return [str(each) for each in (value if isinstance(value, list) else [value])]


def _form_fields(case: Case) -> tuple[str | None, dict[str, float] | None, list[str]]:
    """All that the form can change."""
    return case.reference, case.relevant_ids, _passages(case)


def _with_form_fields(
    case: Case, reference: str | None, grades: dict[str, float] | None, passages: list[str]
) -> Case:
    metadata = case.metadata
    if passages != _passages(case):
        metadata = metadata | {_PASSAGES: passages}
        if not passages:
            del metadata[_PASSAGES]
    return replace(case, reference=reference, relevant_ids=grades, metadata=metadata)


def _new_case(case: Case, others: Sequence[Case]) -> Case:
    # Not the trace's id, which would tie the set to a user for good.
    taken, id = {other.id for other in others}, "review-" + value_hash(_question_key(case))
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


def _question_key(case: Case) -> tuple[str, ...]:
    """The question and its earlier turns, ignoring case, spacing and Unicode form."""
    return tuple(map(question_key, (case.question, *(turn.content for turn in case.history))))


def _by_question(cases: Sequence[Case]) -> _ByQuestion:
    found: _ByQuestion = {}
    for case in cases:
        found.setdefault(_question_key(case), []).append(case)
    return found


@lru_cache(maxsize=1)
def _cached_by_question(
    path: Path, columns: tuple[tuple[str, str], ...], _stamp: object
) -> _ByQuestion:
    """Every item that is shown needs the set, which seldom changes."""
    return _by_question(read_set(path, dict(columns)).cases)


def _same_question(known: _ByQuestion, case: Case) -> Case | None:
    """Of several cases with the same question, the one with the same id, or else segment."""
    same = known.get(_question_key(case), [])
    return min(same, key=lambda c: (c.id != case.id, c.segment != case.segment), default=None)


def _find(case_set: CaseSet, id: str) -> Case | None:
    return next((case for case in case_set.cases if case.id == id), None)


def _read(project: Project, path: Path) -> CaseSet:
    columns = project.columns()
    return read_set(path, columns) if path.exists() else CaseSet((), columns=columns)


@contextmanager
def _replacing_case(
    case_set: CaseSet, path: Path, old: Case | None, new: Case | None, why: str
) -> Iterator[None]:
    """Replace `old` with `new`. If the block fails, the set is put back as it was."""
    if old == new:
        yield
        return
    changed = [new if case is old else case for case in case_set.cases] + ([] if old else [new])
    ids = tuple({case.id for case in (old, new) if case})
    history = (*case_set.manifest.history, Revision(datetime.now(UTC).date(), "review", why, ids))
    manifest = replace(case_set.manifest, history=history)
    _write(replace(case_set, cases=tuple(filter(None, changed)), manifest=manifest), path)
    try:
        yield
    except Exception:
        _write(case_set, path)
        raise


def _write(case_set: CaseSet, path: Path) -> None:
    if case_set.cases:
        write_set(case_set, path)
    else:
        remove_set(path)
