"""Running the user's commands, each at most once."""

import os
import signal
import subprocess
import sys
from datetime import UTC, datetime
from tempfile import TemporaryFile

import msgspec

from doryang.actions import store as outbox
from doryang.actions.environment import command_environment, own_secrets
from doryang.actions.messages import as_document, describe
from doryang.actions.raising import task_id
from doryang.actions.records import ActionTask, TaskState
from doryang.actions.rules import LONG_PAST, RollBack, is_with_its_gate, rolled_back_already
from doryang.actions.store import is_resolved
from doryang.project import Project
from doryang.records.settings import ActionSettings
from doryang.text import masked

_NOT_STARTED = "It could not be started"
_KEPT_CHARACTERS = 4000
_READ_BYTES = 256 * 1024
"""Far more than is kept, so that a secret is masked before the cut can halve it."""


def run_commands(project: Project, lane: str, subject: str | None = None) -> bool:
    """Returns whether any task was dealt with.

    The caller holds the lane's lock, so a command still marked as running has lost its owner.
    """
    with project.database.transaction() as connection:
        cut_off = outbox.tasks_in(connection, "running", lane=lane)
    for task in cut_off:
        cause = "Doryang stopped while it ran. Check whether it took effect; it is not run again."
        _end(project, task, "unknown", cause, tell=True)
    worked = bool(cut_off)
    left: list[str] = []
    while True:
        with project.database.transaction() as connection:
            due = outbox.next_due(connection, lane, subject, left)
        if due is None:
            return worked
        if not _command_of(project, due) and is_with_its_gate(due):
            left.append(due.id)
        else:
            _consider(project, due)
            worked = True


def _consider(project: Project, task: ActionTask) -> None:
    rule = _rule_of(project, task)
    if reason := _needless(project, task):
        return _end(project, task, "skipped", reason, tell=False)
    if datetime.now(UTC) - task.event.time > LONG_PAST:
        return _end(project, task, "skipped", "The event is more than a day old.", tell=True)
    if rule is None or not rule.command:
        return _end(project, task, "skipped", "The settings no longer have it.", tell=True)
    # Without the questions, which its recorded output could keep past their deletion.
    document = msgspec.json.encode(as_document(describe(project, task, questions=False)))
    if outbox.claim_command(project.database, task):
        state, ending, output = _run(project, rule, document)
        _end(project, task, state, ending, output, tell=state != "done")
    return None


def _rule_of(project: Project, task: ActionTask) -> ActionSettings | None:
    return next((rule for rule in project.settings.actions if rule.name == task.actions[0]), None)


def _command_of(project: Project, task: ActionTask) -> tuple[str, ...]:
    rule = _rule_of(project, task)
    return rule.command if rule else ()


def _needless(project: Project, task: ActionTask) -> str | None:
    with project.database.transaction() as connection:
        if is_resolved(connection, task.event.subject):
            return "The event is resolved already."
        if "roll_back" not in task.means:
            return None
        earlier = [
            RollBack(run.event, run.tried, not is_resolved(connection, run.event.subject))
            for run in outbox.tasks_in(
                connection, "done", "failed", "unknown", lane=outbox.lane_of(task)
            )
            if run.tried
            and not run.detail.startswith(_NOT_STARTED)
            and _command_of(project, run) == _command_of(project, task)
        ]
    return rolled_back_already(task.event, earlier)


def _run(project: Project, rule: ActionSettings, document: bytes) -> tuple[TaskState, str, str]:
    # With files for pipes and a session of its own, a roll-back outlives a stop of the server.
    with TemporaryFile() as given, TemporaryFile() as printed:
        given.write(document + b"\n")
        given.seek(0)
        try:
            process = subprocess.Popen(
                rule.command,
                stdin=given,
                stdout=printed,
                stderr=printed,
                cwd=project.root,
                env=command_environment(project, rule),
                start_new_session=True,
            )
        except OSError as error:
            return "failed", f"{_NOT_STARTED}: {error.strerror}.", ""
        try:
            ending = f"It ended with status {process.wait(rule.timeout)}."
        except subprocess.TimeoutExpired:
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            ending = f"It was stopped after {rule.timeout:g} seconds."
        printed.seek(max(0, printed.seek(0, os.SEEK_END) - _READ_BYTES))
        output = masked(printed.read(_READ_BYTES).decode(errors="replace"), own_secrets(project))
    return "failed" if process.returncode else "done", ending, output[-_KEPT_CHARACTERS:]


def _end(
    project: Project,
    task: ActionTask,
    state: TaskState,
    ending: str,
    output: str = "",
    *,
    tell: bool,
) -> None:
    rule = _rule_of(project, task)
    receivers = (rule and rule.notify) or [each.name for each in project.settings.receivers]
    verdict = {"skipped": "was not run", "unknown": "was cut off"}.get(state, state)
    event = msgspec.structs.replace(
        task.event,
        message=f"The command of '{task.actions[0]}' {verdict}. {ending} {task.event.message}",
        remedy="doryang actions list",
    )
    with project.database.transaction() as connection:
        outbox.set_outcome(connection, task, state, f"{ending}\n{output}".strip())
        for name in receivers if tell else ():
            notice = msgspec.structs.replace(
                task, id=task_id(task.id, name), event=event, receiver=name, about_command=True
            )
            outbox.add_task(connection, notice)
