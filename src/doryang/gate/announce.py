"""Sends the gate's decision to the receivers as an event.

The gate delivers it itself, because no server may ever see the store of a CI job.
"""

import os
import threading
import time
from datetime import UTC, datetime

from doryang.actions import (
    ActionTask,
    ProblemState,
    dispatch_due,
    record_problem_states,
    tasks_about,
)
from doryang.gate.records import GateResult
from doryang.project import Project
from doryang.records.errors import error_text
from doryang.runs import git_or_none
from doryang.text import without_secrets

PATIENCE_SECONDS = 15.0
_POLL_SECONDS = 0.2
_NAMED = 3


def announce_gate(project: Project, result: GateResult) -> list[str]:
    """Record and deliver the event, and return the problems with its delivery.

    It never raises, and takes `PATIENCE_SECONDS` at most.
    """
    problems = [f"Its delivery had not ended after {PATIENCE_SECONDS:g} seconds."]
    deadline = time.monotonic() + PATIENCE_SECONDS

    def work() -> None:
        try:
            changes = record_problem_states(
                project, "gate_failed", [_check_result(project, result)], datetime.now(UTC)
            )
            tasks = [task for each in changes for task in _deliver(project, each.subject, deadline)]
            problems[:] = [
                f"{task.receiver or task.actions[0]}: {task.state}. {task.detail}".partition("\n")[
                    0
                ]
                for task in tasks
                if task.state not in ("done", "skipped")
            ]
        except Exception as error:
            problems[:] = [without_secrets(error_text(error), ())]

    thread = threading.Thread(target=work, name="doryang-gate-event", daemon=True)
    thread.start()
    thread.join(PATIENCE_SECONDS)
    return list(problems)


def _check_result(project: Project, result: GateResult) -> ProblemState:
    branch = _branch(project)
    failures = [finding for finding in result.findings if finding.verdict == "fail"]
    told = " ".join(finding.message for finding in failures[:_NAMED])
    outcome = f"failed on {branch}. {told}" if failures else f"passes again on {branch}."
    return ProblemState(
        failing=result.verdict == "fail",
        message=f"The gate {outcome}",
        dimension="branch",
        segment=branch,
        remedy=f"doryang report {result.run}",
    )


def _branch(project: Project) -> str:
    """CI services check out a commit, and name the branch in the environment."""
    for variable in ("GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_REF_NAME"):
        if named := os.environ.get(variable):
            return named
    found = git_or_none(project.root, "symbolic-ref", "--short", "HEAD") or git_or_none(
        project.root, "rev-parse", "--short", "HEAD"
    )
    return found.decode(errors="replace").strip() if found else project.root.name


def _deliver(project: Project, subject: str, deadline: float) -> list[ActionTask]:
    """Deliver only this subject's tasks. A store shared with production may hold a roll-back."""
    while True:
        dispatch_due(project, subject)
        with project.database.transaction() as connection:
            tasks = tasks_about(connection, subject)
        waiting = any(task.state in ("pending", "running") for task in tasks)
        if not waiting or time.monotonic() + 5 * _POLL_SECONDS > deadline:
            return tasks
        time.sleep(_POLL_SECONDS)
