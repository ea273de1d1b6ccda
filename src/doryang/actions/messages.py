"""What a message says, and its form for webhooks and commands, Slack and PagerDuty."""

import re
from datetime import UTC
from hashlib import sha256
from typing import Any
from urllib.parse import urlencode

import msgspec
from msgspec import Struct

from doryang.actions.records import ActionTask, Event
from doryang.project import Project
from doryang.records.settings import Meaning
from doryang.samples import samples_by_id
from doryang.text import shortened

_MOST_QUERIES = 5
_LONGEST_QUESTION = 300
_SLACK_SECTION = 3000
_PAGERDUTY_SUMMARY = 1024
_PAGERDUTY_FACT = 2000
_SLACK_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_PAGERDUTY_ACTIONS = {"opened": "trigger", "acknowledged": "acknowledge", "resolved": "resolve"}


class FailingQuery(Struct, frozen=True):
    id: str
    question: str | None
    link: str | None


class EventMessage(Struct, frozen=True, kw_only=True):
    id: str
    type: str
    """Kind and change, such as `drop.opened`; or `command.trouble`, or `test`."""
    incident: str
    """The same from opening to resolution."""
    event: Event
    actions: tuple[str, ...] = ()
    means: tuple[Meaning, ...] = ()
    queries: tuple[FailingQuery, ...] = ()
    link: str | None = None
    """The alert's page, or the front page. Links need the setting `public_url`."""


def build_message(project: Project, task: ActionTask, *, questions: bool) -> EventMessage:
    """The questions are read only now, so that a deleted one is not sent."""
    event = task.event
    base = (project.settings.public_url or "").rstrip("/")
    ids = event.cases or (event.alert.cases if event.alert else ())
    with project.database.transaction() as connection:
        samples = samples_by_id(connection, ids[: 10 * _MOST_QUERIES])
    queries = [
        FailingQuery(
            id,
            shortened(sample.case.question or "", _LONGEST_QUESTION) if questions else None,
            f"{base}/samples?{urlencode({'id': id})}" if base else None,
        )
        for id in ids
        if (sample := samples.get(id))
    ]
    return EventMessage(
        id=task.id,
        type="command.trouble" if task.about_command else f"{event.kind}.{event.change}",
        incident=task.id if task.about_command else sha256(event.subject.encode()).hexdigest(),
        event=event,
        actions=task.actions,
        means=task.means,
        queries=tuple(queries[:_MOST_QUERIES]),
        link=base + (f"/alerts/{event.alert.id}" if event.alert else "/") if base else None,
    )


def as_document(message: EventMessage) -> dict[str, Any]:
    """The JSON for webhooks and commands, in the shape that Standard Webhooks recommends.

    `data` holds the fields of the event and of the message.
    """
    data = msgspec.to_builtins(message)
    event = data.pop("event")
    return {"type": data.pop("type"), "timestamp": event["time"], "data": event | data}


def for_slack(message: EventMessage) -> dict[str, Any]:
    headline = _slack_text(_headline(message))
    texts = [headline]
    if message.event.change == "opened":
        facts = _facts(message).items()
        texts.append(
            _slack_text("\n".join(f"{name}: {shortened(fact, 300)}" for name, fact in facts))
        )
    blocks = [_plain_section(text) for text in texts if text]
    if message.event.change == "opened":
        for query in message.queries:
            blocks.append(_plain_section(_slack_text(f"Failing: {query.question or query.id}")))
            blocks += _slack_link(query.link, "Open this query")
    blocks += _slack_link(message.link, "Open in Doryang")
    return {"text": headline, "mrkdwn": False, "unfurl_links": False, "blocks": blocks}


def for_pagerduty(message: EventMessage, routing_key: str) -> dict[str, Any]:
    event = message.event
    body: dict[str, Any] = {
        "routing_key": routing_key,
        "event_action": _PAGERDUTY_ACTIONS[event.change],
        "dedup_key": message.incident,
    }
    if event.change == "opened":
        details = {name: shortened(fact, _PAGERDUTY_FACT) for name, fact in _facts(message).items()}
        failing = [
            query.question or shortened(query.id, _PAGERDUTY_FACT) for query in message.queries
        ]
        body["payload"] = {
            "summary": shortened(_headline(message), _PAGERDUTY_SUMMARY),
            "source": "doryang",
            "severity": _severity(message),
            "timestamp": event.time.isoformat(),
            "class": event.kind,
            "custom_details": {**details, "Failing queries": failing},
        }
        links = [(message.link, "Open in Doryang")]
        links += [(query.link, query.question or "Failing query") for query in message.queries]
        body["links"] = [{"href": href, "text": text} for href, text in links if href]
    return body


def _severity(message: EventMessage) -> str:
    if "roll_back" in message.means:
        return "critical"
    return "error" if message.event.alert else "warning"


def _headline(message: EventMessage) -> str:
    event = message.event
    if event.alert and event.alert.resolution == "fell further":
        return f"Replaced by a new alert, as it fell further: {event.message}"
    if event.change != "opened":
        return f"{event.change.capitalize()}: {event.message}"
    meanings = ", ".join(message.means).replace("_", " ").capitalize()
    return f"{meanings}: {event.message}" if meanings else event.message


def _facts(message: EventMessage) -> dict[str, str]:
    event, alert = message.event, message.event.alert
    size = None if event.size is None else f"{event.size:.3g}"
    if size and alert and alert.before is not None and alert.after is not None:
        size += f" (from {alert.before:.3g} to {alert.after:.3g}, {alert.scores:,} scores)"
    facts = {
        "Metric": event.metric,
        "Segment": event.segment and " = ".join(filter(None, (event.dimension, event.segment))),
        "Size": size,
        "Since": alert and f"{alert.since.astimezone(UTC):%Y-%m-%d %H:%M} UTC",
        "Version": alert and alert.version,
        "Stage": alert and alert.stage,
        "Rules": ", ".join(message.actions),
        "Next": event.remedy,
    }
    return {name: fact for name, fact in facts.items() if isinstance(fact, str) and fact}


def _plain_section(text: str) -> dict[str, Any]:
    return {"type": "section", "text": {"type": "plain_text", "text": text, "emoji": False}}


def _slack_link(link: str | None, label: str) -> list[dict[str, Any]]:
    text = f"<{(link or '').replace('&', '&amp;')}|{label}>"
    if not link or len(text) > _SLACK_SECTION:
        return []
    return [{"type": "context", "elements": [{"type": "mrkdwn", "text": text, "verbatim": True}]}]


def _slack_text(text: str) -> str:
    """Escaped, so that `<!channel>` in a question notifies nobody. It is cut between escapes."""
    escaped = text.translate(str.maketrans(_SLACK_ESCAPES))
    if len(escaped) <= _SLACK_SECTION:
        return escaped
    return re.sub(r"&[a-z]*$", "", escaped[: _SLACK_SECTION - 1]) + "…"
