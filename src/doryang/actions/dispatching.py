"""Working off the outbox: each receiver and each command in a thread of its own."""

import random
import threading
import time
from hashlib import sha256

from doryang.actions import store as outbox
from doryang.actions.messages import describe
from doryang.actions.records import ActionTask, TaskState
from doryang.actions.rules import is_with_its_gate
from doryang.actions.run_command import run_commands
from doryang.actions.sending import send
from doryang.project import Project

_POLL_SECONDS = 0.25
_SLACK_GAP_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 300
MOST_ATTEMPTS = 300
"""About a day of them."""


def dispatch_due(project: Project, subject: str | None = None) -> None:
    """Send and run what is due. Until the slowest has ended, newly due work starts too.

    With `subject`, the tasks of other findings are left alone.
    """
    _dispatch(project, subject, commands=True)


def _dispatch(project: Project, subject: str | None, *, commands: bool) -> None:
    database = project.database
    threads: dict[str, threading.Thread] = {}
    errors: list[Exception] = []
    look_again = threading.Event()

    def work(lane: str) -> None:
        try:
            with database.try_lock(f"outbox-{sha256(lane.encode()).hexdigest()[:16]}") as held:
                if held and outbox.is_receiver(lane):
                    _deliver(project, lane, subject)
                elif held and run_commands(project, lane, subject):
                    look_again.set()  # A command's trouble is a new message.
        except Exception as error:
            errors.append(error)

    while True:
        look_again.clear()
        with database.transaction() as connection:
            lanes = [
                each
                for each in outbox.due_lanes(connection, subject)
                if commands or outbox.is_receiver(each)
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
    """Try failed and waiting messages at once. Returns them as they stand afterwards."""
    ids = [task.id for task in _requeue_messages(project)]
    _dispatch(project, None, commands=False)
    with project.database.transaction() as connection:
        return outbox.tasks_by_id(connection, ids)


def _requeue_messages(project: Project) -> list[ActionTask]:
    requeued, receivers = [], {receiver.name for receiver in project.settings.receivers}
    with project.database.transaction() as connection:
        for task in outbox.tasks_in(connection, "failed", "pending"):
            if task.receiver not in receivers:
                continue
            # Sent after its resolution, an opening would start an incident that nothing ends.
            if not task.about_command and any(
                (other.receiver, other.event.change, other.state)
                == (task.receiver, "resolved", "done")
                for other in outbox.tasks_about(connection, task.event.subject)
            ):
                outbox.set_outcome(connection, task, "skipped", "Its resolution has been sent.")
            else:
                outbox.requeue(connection, task)
                requeued.append(task)
    return requeued


def _deliver(project: Project, lane: str, subject: str | None) -> None:
    receivers = {receiver.name for receiver in project.settings.receivers}
    left: list[str] = []
    while True:
        with project.database.transaction() as connection:
            task = outbox.next_due(connection, lane, subject, left)
            wait = outbox.quiet_until(connection, lane) - time.time()
        if task is None or wait > _SLACK_GAP_SECONDS:
            return
        if task.receiver not in receivers and is_with_its_gate(task):
            left.append(task.id)
            continue
        time.sleep(max(0.0, wait))
        with project.database.transaction() as connection:
            # It stays pending, so that after a crash it is sent again.
            begun = outbox.begin_attempt(connection, task, "pending")
        if begun:
            _attempt(project, task)


def _attempt(project: Project, task: ActionTask) -> None:
    receiver = next((r for r in project.settings.receivers if r.name == task.receiver), None)
    if receiver is None:
        with project.database.transaction() as connection:
            outbox.set_outcome(connection, task, "failed", "The settings have no such receiver.")
        return
    reply = send(receiver, describe(project, task, questions=receiver.questions))
    spent = reply.state == "pending" and task.attempts + 1 >= MOST_ATTEMPTS
    state: TaskState = "failed" if spent else reply.state
    pause = min(2.0 ** (task.attempts + 1), _LONGEST_PAUSE_SECONDS) * random.uniform(1, 1.2)
    with project.database.transaction() as connection:
        outbox.set_outcome(
            connection,
            task,
            state,
            reply.detail,
            again_in=max(pause, reply.retry_after),
            quiet_for=max(reply.retry_after, _SLACK_GAP_SECONDS * (receiver.kind == "slack")),
        )
