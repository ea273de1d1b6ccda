"""List what events triggered, test a receiver, send failed messages again, check the settings."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from uuid import uuid4

from msgspec.structs import replace

from doryang.actions.dispatch import resend_messages
from doryang.actions.messages import EventMessage
from doryang.actions.receivers import credentials, send, web_address
from doryang.actions.records import ActionTask, Event, RecordedEvent
from doryang.actions.rules import check_conditions
from doryang.actions.store import recent_events
from doryang.project import Location, Project
from doryang.records.errors import InputError, did_you_mean
from doryang.records.settings import ReceiverSettings

_MOST_EVENTS = 100_000
_RESOLVING_SECONDS = 1


def list_actions(
    *, limit: int = 20, config: Location | None = None, store: Location | None = None
) -> list[RecordedEvent]:
    """The newest events, each with the messages and commands that it triggered.

    Events are deleted 90 days after their resolution, or after `retention_days` if that is longer.
    """
    if not 1 <= limit <= _MOST_EVENTS:
        raise InputError(f"The limit must be from 1 to {_MOST_EVENTS:,}, not {limit}.")
    return recent_events(Project.open(config, store).open_database(create=False), limit)


def send_test_message(
    receiver: str, *, config: Location | None = None, store: Location | None = None
) -> ActionTask:
    """Send one test message. The result's `state` is `done` or `failed`.

    In PagerDuty it opens an incident and resolves it.
    """
    project = Project.open(config, store)
    known = {each.name: each for each in project.settings.receivers}
    if receiver not in known:
        advice = did_you_mean(receiver, known) or " Declare it under [[receivers]] in doryang.toml."
        raise InputError(f"There is no receiver '{receiver}'.{advice}")
    with ThreadPoolExecutor(1) as pool:  # The caller's thread may be running an event loop.
        return pool.submit(_send_test, known[receiver]).result()


def retry_messages(
    *, config: Location | None = None, store: Location | None = None
) -> list[ActionTask]:
    """Send the failed and waiting messages, and return them in their new states."""
    project = Project.open(config, store)
    return resend_messages(project) if project.open_database(create=False).exists else []


def check_actions(project: Project) -> None:
    """Raise `InputError` unless every rule can fire, and every message and command can start."""
    settings = project.settings
    check_conditions(project)
    if settings.public_url and not web_address(settings.public_url):
        raise InputError("public_url must be an address like https://doryang.example.com.")
    for receiver in settings.receivers:
        credentials(receiver)
    for rule in settings.actions:
        for program in rule.command[:1]:
            if not shutil.which(project.root / program if os.sep in program else program):
                raise InputError(
                    f"The action '{rule.name}' runs '{program}', which is not found or not "
                    'executable. No shell is used: write command = ["./program", "argument"].'
                )


def _send_test(receiver: ReceiverSettings) -> ActionTask:
    """One attempt, without the outbox. An incident that it opens in PagerDuty is resolved again."""
    credentials(receiver)
    now, id = datetime.now(UTC), f"msg_{uuid4().hex}"
    text = f"A test of the receiver '{receiver.name}'. Nothing is wrong."
    event = Event(subject=id, kind="drop", time=now, message=text)
    task = ActionTask(id=id, event=event, actions=(), receiver=receiver.name, attempts=1, tried=now)
    message = EventMessage(id=id, type="test", incident=id, event=event)
    reply = send(receiver, message)
    if reply.state == "done" and receiver.kind == "pagerduty":
        time.sleep(_RESOLVING_SECONDS)
        reply = send(receiver, replace(message, event=replace(event, change="resolved")))
    return replace(task, state="done" if reply.state == "done" else "failed", detail=reply.detail)
