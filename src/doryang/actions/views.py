"""Events, and what they triggered or would trigger."""

import shlex
from collections.abc import Sequence

from doryang.actions.records import ActionTask, Event, Firing, RecordedEvent, RuleReplay
from doryang.render.view import Indented, Text, Tone, View
from doryang.render.wording import moment

_TONES: dict[str, Tone] = {"done": "good", "failed": "bad", "unknown": "bad", "pending": "warn"}
_OUTPUT_LINES = 5


def events_view(events: Sequence[RecordedEvent]) -> View:
    lines: list[View] = []
    for each in events:
        lines += [_heading(each.event), *(Indented(_outcome(task)) for task in each.tasks)]
        if not each.tasks and each.event.change == "opened":
            lines.append(Indented(Text("No rule matched.", "muted")))
    if any(task.receiver and task.state == "failed" for each in events for task in each.tasks):
        lines.append(Text("Fix the receiver, then: doryang actions retry", "muted"))
    return lines or "No events yet."


def messages_view(messages: Sequence[ActionTask]) -> View:
    return [*map(_outcome, messages)] or "No message has failed or is waiting."


def replay_view(replay: RuleReplay) -> View:
    lines: list[View] = []
    shown = None
    for firing in replay.firings:
        if firing.event != shown:
            lines.append(_heading(shown := firing.event))
        lines.append(Indented(_would_do(firing)))
    for event in replay.unmatched:
        lines += [_heading(event), Indented(Text("No rule would fire.", "warn"))]
    if not lines:
        lines.append("The history holds no event.")
    elif replay.unused:
        lines.append(f"Never fired: {', '.join(replay.unused)}")
    return [*lines, Text("Nothing was sent or run.", "muted")]


def _heading(event: Event) -> str:
    return f"{moment(event.time)} UTC  {event.kind} {event.change}: {event.message}"


def _would_do(firing: Firing) -> str:
    steps = [f"notify {', '.join(firing.notify)}"] if firing.notify else []
    if firing.withheld:
        steps.append(f"not run its command. {firing.withheld}")
    elif firing.command:
        steps.append(f"run {shlex.join(firing.command)}")
    means = f" ({firing.means.replace('_', ' ')})" if firing.means else ""
    return f"{firing.action}{means} would {' and '.join(steps)}"


def _outcome(task: ActionTask) -> View:
    what = f"message to {task.receiver}" if task.receiver else "command"
    if task.about_command:
        what += " about the command"
    rules = f"{', '.join(task.actions)}: " if task.actions else ""
    attempts = f" after {task.attempts} attempts" if task.attempts > 1 else ""
    ending, *output = task.detail.splitlines() or [""]
    state = Text(task.state, _TONES.get(task.state, ""))
    return [(f"{rules}{what}: ", state, f"{attempts}. {ending}"), *output[-_OUTPUT_LINES:]]
