"""Runs the command of an action rule, at most once and without Doryang's own secrets.

It runs without a shell, in the folder of the settings. Standard input holds the event as JSON. The
end of its output is recorded, with secrets masked. If it fails, is interrupted, or is skipped for
its age, the rule's receivers are notified, or all receivers if the rule has none.
"""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime
from tempfile import TemporaryFile
from urllib.parse import parse_qsl

import msgspec
from msgspec.structs import replace

from doryang.actions import store
from doryang.actions.events import task_id
from doryang.actions.messages import as_document, build_message
from doryang.actions.receivers import secrets_of
from doryang.actions.records import ActionTask, TaskState
from doryang.actions.rules import TOO_OLD, RollBack, rolled_back_already
from doryang.project import Project
from doryang.providers import find_endpoint
from doryang.records.errors import InputError
from doryang.records.settings import ActionSettings
from doryang.text import passwords_in, possible_secrets, without_secrets

_NOT_STARTED = "It could not be started"
_KEPT_CHARACTERS = 4000
_READ_BYTES = 256 * 1024
"""Far more than is kept, so that a secret is masked before the cut can halve it."""


_OWN_NAME = re.compile(r"DORYANG_.*(TOKEN|KEY|SECRET|STORE|BROKER)|PGPASSWORD")


def run_command(project: Project, task: ActionTask) -> None:
    """Run the task's command or skip it, and record how that ended."""
    rule = _rule_of(project, task)
    if reason := _reason_to_skip(project, task):
        return _finish(project, task, "skipped", reason, notify=False)
    if datetime.now(UTC) - task.event.time > TOO_OLD:
        return _finish(project, task, "skipped", "The event is more than a day old.", notify=True)
    if rule is None or not rule.command:
        return _finish(project, task, "skipped", "The settings no longer have it.", notify=True)
    # Without the questions, since its recorded output could keep them after their deletion.
    document = msgspec.json.encode(as_document(build_message(project, task, questions=False)))
    if store.claim_command(project.database, task):
        state, ending, output = _run(project, rule, document)
        _finish(project, task, state, ending, output, notify=state != "done")
    return None


def mark_interrupted(project: Project, task: ActionTask) -> None:
    cause = "Doryang stopped while it ran. Check whether it took effect; it is not run again."
    _finish(project, task, "unknown", cause, notify=True)


def command_of(project: Project, task: ActionTask) -> tuple[str, ...]:
    rule = _rule_of(project, task)
    return rule.command if rule else ()


def _rule_of(project: Project, task: ActionTask) -> ActionSettings | None:
    return next((rule for rule in project.settings.actions if rule.name == task.actions[0]), None)


def _reason_to_skip(project: Project, task: ActionTask) -> str | None:
    with project.database.transaction() as connection:
        if store.is_resolved(connection, task.event.subject):
            return "The event is resolved already."
        if "roll_back" not in task.means:
            return None
        earlier = [
            RollBack(run.event, run.tried, not store.is_resolved(connection, run.event.subject))
            for run in store.tasks_in(
                connection, "done", "failed", "unknown", lane=store.lane_of(task)
            )
            if run.tried
            and not run.detail.startswith(_NOT_STARTED)
            and command_of(project, run) == command_of(project, task)
        ]
    return rolled_back_already(task.event, earlier)


def _run(project: Project, rule: ActionSettings, document: bytes) -> tuple[TaskState, str, str]:
    """The task's new state, a sentence on how it ended, and the end of its output."""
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
                env=_environment(project, rule),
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
        output = without_secrets(
            printed.read(_READ_BYTES).decode(errors="replace"), _own_secrets(project)
        )
    return "failed" if process.returncode else "done", ending, output[-_KEPT_CHARACTERS:]


def _finish(
    project: Project,
    task: ActionTask,
    state: TaskState,
    ending: str,
    output: str = "",
    *,
    notify: bool,
) -> None:
    rule = _rule_of(project, task)
    receivers = (rule and rule.notify) or [each.name for each in project.settings.receivers]
    outcome = {"skipped": "was not run", "unknown": "was cut off"}.get(state, state)
    event = replace(
        task.event,
        message=f"The command of '{task.actions[0]}' {outcome}. {ending} {task.event.message}",
        remedy="doryang actions list",
    )
    with project.database.transaction() as connection:
        store.set_outcome(connection, task, state, f"{ending}\n{output}".strip())
        for name in receivers if notify else ():
            notice = replace(
                task, id=task_id(task.id, name), event=event, receiver=name, about_command=True
            )
            store.add_task(connection, notice)


def _environment(project: Project, rule: ActionSettings) -> dict[str, str]:
    """The user's other variables stay, since a roll-back needs its own credentials."""
    withheld = _own_variables(project).keys() - set(rule.keep_env)
    return {name: value for name, value in os.environ.items() if name not in withheld}


def _own_secrets(project: Project) -> set[str]:
    """Doryang's secrets in the environment and in the settings file, which a command can read."""
    settings = project.settings
    models = filter(None, (*settings.judges, settings.embedder))
    called = list(filter(None, (settings.app.url, *(model.base_url for model in models))))
    values = [
        *_own_variables(project).values(),
        *(header.rpartition(" ")[2] for header in settings.app.headers.values()),
        *(value for url in called for _, value in parse_qsl(url.partition("?")[2])),
    ]
    kept_at = filter(None, (project.store, settings.store, settings.cluster.broker))
    of_receivers = (secrets_of(receiver) for receiver in settings.receivers)
    return possible_secrets(values).union(passwords_in([*values, *called, *kept_at]), *of_receivers)


def _own_variables(project: Project) -> dict[str, str]:
    settings = project.settings
    names = {receiver.variable for receiver in settings.receivers}
    names.update(re.findall(r"\$\{(\w+)\}", " ".join(settings.app.headers.values())))
    keys = set()
    for model in filter(None, (*settings.judges, settings.embedder)):
        with suppress(InputError):  # The built-in and local judges have no endpoint.
            keys.add(find_endpoint(model, needs_key=False).key)
    return {
        name: value.strip()
        for name, value in os.environ.items()
        if name in names or _OWN_NAME.fullmatch(name) or value.strip() in keys
    }
