"""Start, resume and finish runs in the store."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from msgspec.structs import replace

from doryang.metrics import Metric
from doryang.project import Project
from doryang.records.cases import Case, misfit_weights, stated_or_usual_weights
from doryang.records.errors import InputError
from doryang.records.runs import Fingerprint, JudgeIdentity, Note, RunKind, RunRecord
from doryang.records.scores import Score
from doryang.runs.conversations import with_conversations
from doryang.runs.hints import hints
from doryang.runs.provenance import case_set_hash, edited_since, git_state, prompt_hashes

if TYPE_CHECKING:
    from doryang.runs.store import StoredRun

# An index or a deployed service can change unseen, so old partial work is not built upon.
_RESUMABLE_FOR = timedelta(days=1)
# What changes this soon after the last answer was written by the application itself.
_LAST_WRITES_SECONDS = 3
_ERASED = "Cases that were erased with their samples"


@dataclass(frozen=True)
class ScoredCases:
    """Cases that already have their scores: one list for each metric, in the cases' order."""

    cases: list[Case]
    scores: dict[str, list[Score]]
    notes: tuple[Note, ...] = ()


def new_record(
    project: Project,
    kind: RunKind,
    source: str,
    cases: Sequence[Case],
    metrics: Sequence[Metric],
    judges: Sequence[JudgeIdentity] = (),
) -> RunRecord:
    commit, uncommitted_changes = git_state(project.root)
    return RunRecord(
        id=secrets.token_hex(5),
        kind=kind,
        source=source,
        started=datetime.now(UTC),
        size=len(cases),
        fingerprint=Fingerprint(
            cases=case_set_hash(cases),
            metrics={metric.name: metric.version for metric in metrics},
            judges=tuple(judges),
            prompts=prompt_hashes(project.root, project.settings.app.prompts),
        ),
        metrics=tuple(metric.info for metric in metrics),
        commit=commit,
        uncommitted_changes=uncommitted_changes,
        notes=_weight_notes(cases),
    )


@contextmanager
def recording(
    project: Project,
    record: RunRecord,
    resume_key: str | None = None,
    lock: ExitStack | None = None,
) -> Iterator["StoredRun"]:
    """The interrupted run under `resume_key`, or else a new one. It is finished on leaving.

    Closing `lock` before that lets another process take the run over.
    """
    from doryang.runs.store import create_run, find_unfinished

    database = project.database
    with lock or ExitStack() as held:
        # Whoever holds the lock is still at work on that run: leave it to them.
        if resume_key and not held.enter_context(database.try_lock(resume_key)):
            resume_key = None
        run = find_unfinished(database, resume_key) if resume_key else None
        if run and _resumable(project, run, record):
            kept = f"Resumed after an interruption, keeping {len(run.index()):,} saved answers."
            run.update(notes=(*record.notes, Note(f"{kept} Use --fresh to start over.")))
        else:
            run = create_run(database, record, resume_key)
        yield run
        _finish(run)


def restate(run: "StoredRun") -> None:
    """Make the record of a finished run true of the cases that erasing has left."""
    cases = list(run.cases(range(len(run.places))))
    ids = {case.id for case in cases}
    fresh = tuple(hints(cases)) if run.record.kind in ("score", "run") else ()
    renewed = {note.cases for note in fresh if note.cases}
    kept = (
        note
        for note in run.record.notes
        if ids.issuperset(note.cases)
        and note.cases not in renewed
        and not note.message.startswith(_ERASED)
    )
    erased = Note(f"{_ERASED}: {len(run.erased_places()):,}. All figures are of the rest.")
    run.update(
        size=len(cases),
        fingerprint=replace(run.record.fingerprint, cases=case_set_hash(cases)),
        notes=tuple(dict.fromkeys((*kept, *fresh, erased))),
    )


def restate_all(changed: Iterable[tuple["StoredRun", int]]) -> None:
    """An unfinished run is restated when it finishes."""
    for run, _ in changed:
        if run.record.finished and run.record.size:
            restate(run)


def _finish(run: "StoredRun") -> None:
    run.update(finished=datetime.now(UTC))
    if not run.has_copies():
        return
    from doryang.runs import erasing

    # Samples may have been deleted while the run was at work.
    restate_all(each for each in erasing.erase_copies(run.database) if each[0].key != run.key)
    if not run.places:
        erasing.delete_run(run, with_labels=True)
        raise InputError("All samples of this run were erased while it was being scored.")
    if run.erased_places():
        erasing.erase_replies(run.database)
        restate(run)
        run.database.empty_log()


def _resumable(project: Project, run: "StoredRun", record: RunRecord) -> bool:
    if record.started - run.record.started > _RESUMABLE_FOR:
        return False
    stopped = run.last_saved() + _LAST_WRITES_SECONDS
    return record.kind != "run" or not edited_since(project.root, stopped)


def save_scored(project: Project, record: RunRecord, scored: ScoredCases) -> "StoredRun":
    with recording(project, record) as run:
        run.save_cases(dict(enumerate(with_conversations(scored.cases))))
        run.save_scores(range(len(scored.cases)), scored.scores)
        run.update(notes=(*record.notes, *scored.notes))
    return run


def _weight_notes(cases: Sequence[Case]) -> tuple[Note, ...]:
    given = [case.weight for case in cases if case.weight is not None]
    if len(given) == len(cases) and not any(given):
        raise InputError("Every case has weight 0, so there is no mean. Check the weight column.")
    if misfits := [cases[at] for at in misfit_weights([case.weight for case in cases])]:
        first, usual = misfits[0], stated_or_usual_weights(cases)[cases.index(misfits[0])]
        has = "no weight" if first.weight is None else f"weight {first.weight:g}"
        raise InputError(
            f"Case '{first.id}' has {has}, while others have shares of traffic, so it would "
            f"outweigh them. Cases like it: {len(misfits):,} of {len(cases):,}. Give each its "
            f"share (the average is {usual:.2g}), or 0 to keep it out of the means."
            + (f" It asks: {first.question[:80]}" if first.question else "")
        )
    lacking = tuple(case.id for case in cases if case.weight is None) if given else ()
    if not lacking:
        return ()
    return (Note("Cases without a weight count once.", lacking),)
