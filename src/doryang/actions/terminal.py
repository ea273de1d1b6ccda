"""Events and what they trigger, in the terminal."""

import shlex
from collections.abc import Sequence
from datetime import UTC

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from doryang.actions.records import ActionTask, Event, RecordedEvent, Trial

_STYLES = {"done": "green", "failed": "red", "unknown": "red", "pending": "yellow"}
_OUTPUT_LINES = 5


def events_view(events: Sequence[RecordedEvent]) -> RenderableType:
    lines: list[RenderableType] = []
    for each in events:
        lines.append(_heading(each.event))
        lines += [_indented(_outcome(task)) for task in each.tasks]
        if not each.tasks and each.event.change == "opened":
            lines.append(_indented(Text("No rule matched.", "dim")))
    if any(task.receiver and task.state == "failed" for each in events for task in each.tasks):
        lines.append(Text("Mend the receiver, then: doryang actions retry", "dim"))
    return Group(*lines) if lines else "No events yet."


def messages_view(messages: Sequence[ActionTask]) -> RenderableType:
    return Group(*map(_outcome, messages)) if messages else "No message has failed or is waiting."


def trial_view(trial: Trial) -> RenderableType:
    lines: list[RenderableType] = []
    shown = None
    for firing in trial.firings:
        if firing.event != shown:
            lines.append(_heading(shown := firing.event))
        deeds = [f"notify {', '.join(firing.notify)}"] if firing.notify else []
        if firing.withheld:
            deeds.append(f"not run its command. {firing.withheld}")
        elif firing.command:
            deeds.append(f"run {shlex.join(firing.command)}")
        means = f" ({firing.means.replace('_', ' ')})" if firing.means else ""
        lines.append(_indented(_text(f"{firing.action}{means} would {' and '.join(deeds)}")))
    for event in trial.unmatched:
        lines += [_heading(event), _indented(Text("No rule would fire.", "yellow"))]
    if not lines:
        lines.append("The history holds no event.")
    elif trial.unused:
        lines.append(_text(f"Never fired: {', '.join(trial.unused)}"))
    return Group(*lines, Text("Nothing was sent or run.", "dim"))


def _heading(event: Event) -> Text:
    time = f"{event.time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    return _text(f"{time}  {event.kind} {event.change}: {event.message}")


def _outcome(task: ActionTask) -> Text:
    what = f"message to {task.receiver}" if task.receiver else "command"
    if task.about_command:
        what += " about the command"
    rules = f"{', '.join(task.actions)}: " if task.actions else ""
    attempts = f" after {task.attempts} attempts" if task.attempts > 1 else ""
    ending, *output = task.detail.splitlines() or [""]
    return Text.assemble(
        _text(f"{rules}{what}: "),
        (task.state, _STYLES.get(task.state, "")),
        _text("\n".join([f"{attempts}. {ending}", *output[-_OUTPUT_LINES:]])),
    )


def _indented(text: Text) -> Padding:
    return Padding(text, (0, 0, 0, 2), expand=False)


def _text(text: str) -> Text:
    return Text("".join(each if each.isprintable() or each == "\n" else " " for each in text))
