"""Works through the outbox, with a thread for each lane, so a slow receiver delays no other.

A message that meets a network error, 408, 425, 429 or 5xx is retried for about a day, with pauses
that grow from two seconds to five minutes. After a crash or a timeout it may arrive twice, with
the same id. A command is never run twice.
"""

import random
import threading
import time
from collections.abc import Iterator
from hashlib import sha256

from doryang.actions import store
from doryang.actions.messages import build_message
from doryang.actions.programs import command_of, mark_interrupted, run_command
from doryang.actions.receivers import send
from doryang.actions.records import ActionTask, TaskState
from doryang.actions.rules import is_left_to_the_gate
from doryang.project import Project
from doryang.records.settings import ReceiverSettings

_POLL_SECONDS = 0.25
_SLACK_GAP_SECONDS = 1.0
"""Slack takes one message a second."""
_LONGEST_PAUSE_SECONDS = 300
MOST_ATTEMPTS = 300
"""These take about a day."""


def dispatch_due(project: Project, subject: str | None = None, *, commands: bool = True) -> None:
    """Send and run what is due. Until the slowest task has ended, newly due tasks start too.

    With `subject`, the tasks of other subjects are left alone.
    """
    database = project.database
    threads: dict[str, threading.Thread] = {}
    errors: list[Exception] = []
    look_again = threading.Event()

    def work(lane: str) -> None:
        try:
            with database.try_lock(f"outbox-{sha256(lane.encode()).hexdigest()[:16]}") as held:
                if held and store.is_receiver(lane):
                    _send_messages(project, lane, subject)
                elif held and _run_commands(project, lane, subject):
                    look_again.set()  # A command that failed has queued a message.
        except Exception as error:
            errors.append(error)

    while True:
        look_again.clear()
        with database.transaction() as connection:
            lanes = [
                each
                for each in store.due_lanes(connection, subject)
                if commands or store.is_receiver(each)
            ]
        for lane in lanes:
            if lane not in threads or not threads[lane].is_alive():
                threads[lane] = threading.Thread(target=work, args=(lane,), daemon=True)
                threads[lane].start()
        deadline = time.monotonic() + _POLL_SECONDS
        for thread in threads.values():
            thread.join(max(0.0, deadline - time.monotonic()))
        if not any(thread.is_alive() for thread in threads.values()) and not look_again.is_set():
            break
    if errors:
        raise errors[0]


def resend_messages(project: Project) -> list[ActionTask]:
    """Try failed and waiting messages at once. Returns them in their new states."""
    ids = [task.id for task in _requeue_messages(project)]
    dispatch_due(project, commands=False)
    with project.database.transaction() as connection:
        return store.tasks_by_id(connection, ids)


def _requeue_messages(project: Project) -> list[ActionTask]:
    requeued = []
    with project.database.transaction() as connection:
        for task in store.tasks_in(connection, "failed", "pending"):
            if not _receiver_of(project, task):
                continue
            # Sent after its resolution, an opening would start an incident that nothing ends.
            if not task.about_command and any(
                (other.receiver, other.event.change, other.state)
                == (task.receiver, "resolved", "done")
                for other in store.tasks_about(connection, task.event.subject)
            ):
                store.set_outcome(connection, task, "skipped", "Its resolution has been sent.")
            else:
                store.requeue(connection, task)
                requeued.append(task)
    return requeued


def _due_tasks(project: Project, lane: str, subject: str | None) -> Iterator[ActionTask]:
    """A gate's task that these settings cannot carry out is left to the gate for a while."""
    skipped: list[str] = []
    while True:
        with project.database.transaction() as connection:
            task = store.next_due(connection, lane, subject, skipped)
        if task is None:
            return
        known = _receiver_of(project, task) if task.receiver else command_of(project, task)
        if known or not is_left_to_the_gate(task):
            yield task
        else:
            skipped.append(task.id)


def _run_commands(project: Project, lane: str, subject: str | None) -> bool:
    """Returns whether any task was dealt with."""
    # This thread holds the lane's lock, so a command still marked as running has lost its owner.
    with project.database.transaction() as connection:
        interrupted = store.tasks_in(connection, "running", lane=lane)
    for task in interrupted:
        mark_interrupted(project, task)
    worked = bool(interrupted)
    for task in _due_tasks(project, lane, subject):
        run_command(project, task)
        worked = True
    return worked


def _send_messages(project: Project, lane: str, subject: str | None) -> None:
    for task in _due_tasks(project, lane, subject):
        with project.database.transaction() as connection:
            wait = store.quiet_until(connection, lane) - time.time()
        if wait > _SLACK_GAP_SECONDS:
            return
        time.sleep(max(0.0, wait))
        with project.database.transaction() as connection:
            # It stays pending, so that after a crash it is sent again.
            begun = store.begin_attempt(connection, task, "pending")
        if begun:
            _attempt(project, task)


def _receiver_of(project: Project, task: ActionTask) -> ReceiverSettings | None:
    return next((each for each in project.settings.receivers if each.name == task.receiver), None)


def _attempt(project: Project, task: ActionTask) -> None:
    receiver = _receiver_of(project, task)
    if receiver is None:
        with project.database.transaction() as connection:
            store.set_outcome(connection, task, "failed", "The settings have no such receiver.")
        return
    reply = send(receiver, build_message(project, task, questions=receiver.questions))
    spent = reply.state == "pending" and task.attempts + 1 >= MOST_ATTEMPTS
    state: TaskState = "failed" if spent else reply.state
    pause = min(2.0 ** (task.attempts + 1), _LONGEST_PAUSE_SECONDS) * random.uniform(1, 1.2)
    with project.database.transaction() as connection:
        store.set_outcome(
            connection,
            task,
            state,
            reply.detail,
            again_in=max(pause, reply.retry_after),
            quiet_for=max(reply.retry_after, _SLACK_GAP_SECONDS * (receiver.kind == "slack")),
        )
