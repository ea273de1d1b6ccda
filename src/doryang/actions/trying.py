"""Rules tried on history, and receivers tried with a test message."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime
from uuid import uuid4

from msgspec.structs import replace

from doryang.actions.messages import Message
from doryang.actions.records import ActionTask, Event, Firing, Trial
from doryang.actions.rules import RollBack, rolled_back_already, rules_of, triggered
from doryang.actions.sending import credentials, send
from doryang.records.settings import ReceiverSettings, Settings

_RESOLVING_SECONDS = 1


def try_rules(settings: Settings, history: Iterable[Event]) -> Trial:
    """What the rules would have done. Nothing is stored, sent or run."""
    open_now: dict[str, Event] = {}
    fired: set[tuple[str, str]] = set()
    firings: list[Firing] = []
    unmatched = []
    for event in sorted(history, key=lambda event: (event.time, event.change != "opened")):
        if event.change == "resolved":
            open_now.pop(event.subject, None)
        elif event.change == "opened":
            open_now[event.subject] = event
            rules = triggered(settings, event, open_now, fired)
            if not rules:
                unmatched.append(event)
            for rule in rules:
                fired.add((event.subject, rule.name))
                earlier = (
                    RollBack(run.event, run.event.time, run.event.subject in open_now)
                    for run in firings
                    if run.command == rule.command and run.means == rule.means and not run.withheld
                )
                rolls_back = rule.command and rule.means == "roll_back"
                firing = Firing(
                    event=event,
                    action=rule.name,
                    means=rule.means,
                    notify=rule.notify,
                    command=rule.command,
                    withheld=rolled_back_already(event, earlier) if rolls_back else None,
                )
                firings.append(firing)
    used = {name for _, name in fired}
    unused = tuple(rule.name for rule in rules_of(settings) if rule.name not in used)
    return Trial(firings=tuple(firings), unmatched=tuple(unmatched), unused=unused)


def send_test(receiver: ReceiverSettings) -> ActionTask:
    """One attempt, past the outbox. The incident that it opens in PagerDuty is resolved again."""
    credentials(receiver)
    now, id = datetime.now(UTC), f"msg_{uuid4().hex}"
    text = f"A test of the receiver '{receiver.name}'. Nothing is wrong."
    event = Event(subject=id, kind="drop", time=now, message=text)
    task = ActionTask(id=id, event=event, actions=(), receiver=receiver.name, attempts=1, tried=now)
    message = Message(id=id, type="test", incident=id, event=event)
    reply = send(receiver, message)
    if reply.state == "done" and receiver.kind == "pagerduty":
        time.sleep(_RESOLVING_SECONDS)
        reply = send(receiver, replace(message, event=replace(event, change="resolved")))
    return replace(task, state="done" if reply.state == "done" else "failed", detail=reply.detail)
