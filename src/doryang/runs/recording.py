"""Starts, resumes and finishes runs in the store.

Answers and scores are saved as they arrive, so the same command continues an interrupted run. The
cases, settings, fingerprint and commit must be unchanged, and for `doryang run` the project's files
too. A finished run is never reused, nor is one that another process is still working on.
"""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta

from doryang.metrics import Metric
from doryang.project import Project
from doryang.records.cases import Case
from doryang.records.runs import Fingerprint, JudgeIdentity, Note, RunKind, RunRecord
from doryang.runs.fingerprints import case_set_hash, prompt_hashes
from doryang.runs.preparation import check_weights, with_conversations
from doryang.runs.records import ScoredCases
from doryang.runs.store import StoredRun, create_run, find_unfinished
from doryang.runs.working_tree import edited_since, git_state

_RESUMABLE_FOR = timedelta(days=1)
"""An index or a deployed service can change unseen, so older work is not continued."""
_LAST_WRITES_SECONDS = 3
"""A file that changes this soon after the last answer was written by the application itself."""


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
        notes=check_weights(cases),
    )


@contextmanager
def recording(
    project: Project, record: RunRecord, resume_key: str | None = None
) -> Iterator[tuple[StoredRun, ExitStack]]:
    """The interrupted run under `resume_key`, or else a new one, with the lock on it.

    The run is finished when the block ends without an error. Closing the lock before that lets
    another process take the run over.
    """
    database = project.database
    with ExitStack() as lock:
        if resume_key and not lock.enter_context(database.try_lock(resume_key)):
            resume_key = None  # Another process is working on that run.
        run = find_unfinished(database, resume_key) if resume_key else None
        if run and _resumable(project, run, record):
            kept = f"Resumed after an interruption, keeping {len(run.index()):,} saved answers."
            run.update(notes=(*record.notes, Note(f"{kept} Use --fresh to start over.")))
        else:
            run = create_run(database, record, resume_key)
        yield run, lock
        run.update(finished=datetime.now(UTC))
        if run.has_copies():
            from doryang.runs.erasing import erase_after_scoring

            erase_after_scoring(run)


def save_scored(project: Project, record: RunRecord, scored: ScoredCases) -> StoredRun:
    """Store a whole run whose scores are known already."""
    with recording(project, record) as (run, _):
        run.save_cases(dict(enumerate(with_conversations(scored.cases))))
        run.save_scores(range(len(scored.cases)), scored.scores)
        run.update(notes=(*record.notes, *scored.notes))
    return run


def _resumable(project: Project, run: StoredRun, record: RunRecord) -> bool:
    if record.started - run.record.started > _RESUMABLE_FOR:
        return False
    stopped = run.last_saved() + _LAST_WRITES_SECONDS
    return record.kind != "run" or not edited_since(project.root, stopped)
