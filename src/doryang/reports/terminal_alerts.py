"""Alerts in the terminal."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.text import Text

from doryang.actions.records import Alert
from doryang.production.alerts.details import AlertDetails
from doryang.render import wording
from doryang.render.terminal_parts import paragraphs, plain, table
from doryang.reports import alert_wording as words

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
