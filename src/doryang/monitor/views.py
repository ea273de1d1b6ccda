"""Alerts in the terminal, and the phrases that the pages share with it."""

from collections.abc import Sequence

from doryang.actions import ActionTask, Alert
from doryang.monitor.alerts import AlertDetails
from doryang.monitor.records import (
    Monitoring,
)
from doryang.render import wording
from doryang.render.view import Column, Heading, Indented, Table, Text, Tone, View, paragraphs

_SHOWN_ALERTS = 30
_SHOWN_CASES = 5


_SILENCES = {
    "no_traffic": "No traffic",
    "backlog": "Scoring falls behind",
    "judge_failing": "The judge is failing",
}
_TONES: dict[str, Tone] = {"open": "bad", "acknowledged": "warn", "recovered": "good"}


def monitor_view(result: Monitoring) -> View:
    count = len(result.alerts)
    if count:
        still_open = sum(alert.resolved is None for alert in result.alerts)
        headline = Text(f"{count} alert{'s' * (count > 1)}, {still_open} still open.", "bad")
    elif result.ready:
        headline = Text("No alerts.", "good")
    else:
        headline = Text("Cannot tell: the history is too short.", "warn")
    extent = f"{result.series:,} series watched, {result.ready:,} with enough history"
    if result.first and result.last:
        extent += f", from {result.first:%Y-%m-%d} to {result.last:%Y-%m-%d}"
    open_first = sorted(result.alerts, key=lambda alert: alert.resolved is not None)
    notes = list(result.notes)
    if count > _SHOWN_ALERTS:
        notes.append(f"{count - _SHOWN_ALERTS} more alerts are in --json.")
    return paragraphs(
        [headline, f"{extent}."],
        *map(_alert_lines, open_first[:_SHOWN_ALERTS]),
        [Text(note, "muted", 1000) for note in notes],
    )


def _alert_lines(alert: Alert) -> list[View]:
    ending = f"resolved {wording.moment(alert.resolved)} UTC" if alert.resolved else "open"
    facts: list[View] = [f"Found {wording.moment(alert.at)} UTC; {ending}."]
    if alert.cases:
        facts.append(Text(f"Worst cases: {', '.join(alert.cases[:_SHOWN_CASES])}", limit=1000))
    return [Text(alert.message, limit=1000), Indented(facts)]


def alerts_view(alerts: Sequence[Alert]) -> View:
    headers = "Id", "State", "Since (UTC)", "What", "Change"
    columns = [Column(header, "text" if header == "What" else "name") for header in headers]
    rows: list[list[Text | str]] = [
        [
            a.id,
            Text(state(a), tone(a)),
            wording.moment(a.since),
            Text(title(a), limit=120),
            change(a),
        ]
        for a in alerts
    ]
    return [Table(columns, rows), "", Text("Next: doryang alerts show ID", "muted")]


def details_view(details: AlertDetails) -> View:
    alert = details.alert
    queries: list[View] = [
        Text(f"{wording.number(query.score, 2)}  {query.id}  {query.question or ''}", limit=200)
        for query in details.queries
    ]
    actions: list[View] = [
        Text(f"{task(each)}: {each.state}. {each.detail}", limit=300) for each in details.actions
    ]
    advice = f"Next: doryang alerts ack {alert.id} · doryang alerts resolve {alert.id}"
    return paragraphs(
        [(f"Alert {alert.id}: ", Text(state(alert), tone(alert))), Heading(alert.message)],
        [f"{step:<14}{time}" for step, time in history(alert)],
        [Heading("Worst queries"), Indented(queries)] if queries else [],
        [Heading("Actions"), Indented(actions or "None was triggered.")],
        [] if alert.resolved else [Text(advice, "muted")],
    )


def title(alert: Alert) -> str:
    where = f" in {alert.segment}" if alert.segment else ""
    return _SILENCES.get(alert.kind) or f"{alert.metric} got worse{where}"


def state(alert: Alert) -> str:
    return alert.resolution or ("acknowledged" if alert.acknowledged else "open")


def tone(alert: Alert) -> Tone:
    return _TONES.get(state(alert), "")


def change(alert: Alert) -> str:
    if alert.drop is None:
        return ""
    return f"{wording.number(alert.before, 2)} → {wording.number(alert.after, 2)}"


def history(alert: Alert) -> list[tuple[str, str]]:
    steps = {
        "Began": alert.since,
        "Found": alert.at,
        "Acknowledged": alert.acknowledged,
        state(alert).capitalize() if alert.resolved else "": alert.resolved,
    }
    return [(step, f"{wording.moment(time)} UTC") for step, time in steps.items() if time]


def task(triggered: ActionTask) -> str:
    if triggered.receiver is None:
        return f"Command: {triggered.actions[0]}"
    about = "about a command" if triggered.about_command else triggered.event.change
    return f"Message: {triggered.receiver} ({about})"


def task_tone(triggered: ActionTask) -> str:
    return {"done": "good", "failed": "bad", "skipped": ""}.get(triggered.state, "warn")
