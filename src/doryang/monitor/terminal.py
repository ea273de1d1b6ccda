"""Alerts in the terminal."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.text import Text

from doryang.actions import Alert, Monitoring
from doryang.monitor import wording as words
from doryang.monitor.alerts.details import AlertDetails
from doryang.render import wording
from doryang.render.terminal_parts import paragraphs, plain, table

_COLOURS = {"bad": "red", "warn": "yellow", "good": "green"}


def alerts_view(alerts: Sequence[Alert]) -> RenderableType:
    listed = table("Id", "State", "Since (UTC)", "What", "Change")
    for column in listed.columns:
        column.justify, column.no_wrap = "left", column.header != "What"
    for alert in alerts:
        what = plain(words.title(alert), limit=120)
        listed.add_row(
            alert.id, _state(alert), wording.moment(alert.since), what, words.change(alert)
        )
    return paragraphs([listed], [Text("Next: doryang alerts show ID", "dim")])


def details_view(details: AlertDetails) -> RenderableType:
    alert = details.alert
    queries = [
        plain(f"  {wording.number(query.score, 2)}  {query.id}  {query.question or ''}", limit=200)
        for query in details.queries
    ]
    actions = [
        plain(f"  {words.task(task)}: {task.state}. {task.detail}", limit=300)
        for task in details.actions
    ]
    advice = f"Next: doryang alerts ack {alert.id} · doryang alerts resolve {alert.id}"
    return paragraphs(
        [Text.assemble(f"Alert {alert.id}: ", _state(alert)), plain(alert.message, "bold")],
        [Text(f"{step:<14}{time}") for step, time in words.history(alert)],
        [Text("Worst queries", "bold"), *queries] if queries else [],
        [Text("Actions", "bold"), *(actions or [Text("  None was triggered.")])],
        [] if alert.resolved else [Text(advice, "dim")],
    )


def _state(alert: Alert) -> Text:
    return Text(words.state(alert), _COLOURS.get(words.tone(alert), ""))


_SHOWN_ALERTS = 30
_SHOWN_CASES = 5
_MINUTE = "%Y-%m-%d %H:%M UTC"


def monitor_view(result: Monitoring) -> RenderableType:
    count = len(result.alerts)
    if count:
        still_open = sum(alert.resolved is None for alert in result.alerts)
        verdict = Text(f"{count} alert{'s' * (count > 1)}, {still_open} still open.", "bold red")
    elif result.ready:
        verdict = Text("No alerts.", "bold green")
    else:
        verdict = Text("Cannot tell: the history is too short.", "bold yellow")
    extent = f"{result.series:,} series watched, {result.ready:,} with history enough"
    if result.first and result.last:
        extent += f", from {result.first:%Y-%m-%d} to {result.last:%Y-%m-%d}"
    ranked = sorted(result.alerts, key=lambda alert: alert.resolved is not None)
    notes = list(result.notes)
    if count > _SHOWN_ALERTS:
        notes.append(f"{count - _SHOWN_ALERTS} more alerts are in --json.")
    return paragraphs(
        [verdict, Text(f"{extent}.")],
        *map(_alert_lines, ranked[:_SHOWN_ALERTS]),
        [Text.assemble(plain(note, limit=1000), style="dim") for note in notes],
    )


def _alert_lines(alert: Alert) -> list[Text]:
    state = f"resolved {alert.resolved:{_MINUTE}}" if alert.resolved else "open"
    lines = [
        Text.assemble(plain(alert.message, limit=1000)),
        Text(f"  Found {alert.at:{_MINUTE}}; {state}."),
    ]
    if alert.cases:
        worst = ", ".join(alert.cases[:_SHOWN_CASES])
        lines.append(Text.assemble("  Worst cases: ", plain(worst, limit=1000)))
    return lines
