"""Which rules an event triggers. The same functions serve live events and trials."""

from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, get_args

from doryang.actions.records import ActionTask, Event
from doryang.records.settings import ActionSettings, EventKind, Settings
from doryang.samples import SEGMENT

_GATE_AT_WORK = timedelta(minutes=10)
"""Far more than a gate waits, as its host's clock may differ."""
LONG_PAST = timedelta(hours=24)
_ROUNDING = 1e-9
"""0.9 - 0.7 must count as a drop of 0.2, and so must 0.7 - 0.5."""


class RollBack(NamedTuple):
    event: Event
    started: datetime
    still_open: bool


def rules_of(settings: Settings) -> tuple[ActionSettings, ...]:
    """With receivers but no actions, every event notifies them all."""
    if settings.actions or not settings.receivers:
        return settings.actions
    everyone = tuple(receiver.name for receiver in settings.receivers)
    return (ActionSettings(name="notify", on=get_args(EventKind), notify=everyone),)


def actions_for(
    settings: Settings, kind: EventKind, metric: str | None = None
) -> list[ActionSettings]:
    """The rules that an event of this kind and metric can trigger."""
    return [rule for rule in rules_of(settings) if _concerns(rule, kind, metric)]


def triggered(
    settings: Settings,
    event: Event,
    open_now: Mapping[str, Event],
    fired: Collection[tuple[str, str]],
) -> list[ActionSettings]:
    """`open_now` holds `event` too; `fired` pairs subjects with the rules they have triggered."""
    found = []
    for rule in rules_of(settings):
        if _matches(rule, event) and _in_dimension(settings, rule, event):
            pattern = _pattern(rule, event, open_now.values())
            if pattern and not any((each.subject, rule.name) in fired for each in pattern):
                found.append(rule)
    return found


def rolled_back_already(event: Event, earlier: Iterable[RollBack]) -> str | None:
    """One bad release alarms several metrics and segments; a second roll-back would undo more."""
    onset = event.alert.since if event.alert else event.time
    for run in earlier:
        versions = {_version(event), _version(run.event)} - {None}
        if run.started >= onset or (run.still_open and len(versions) < 2):
            return f"It ran at {run.started:%Y-%m-%d %H:%M} UTC for what may be the same fault."
    return None


def _version(event: Event) -> str | None:
    return event.alert.version if event.alert else None


def _concerns(rule: ActionSettings, kind: EventKind, metric: str | None) -> bool:
    return kind in rule.kinds and rule.metric in (None, metric)


def _in_dimension(settings: Settings, rule: ActionSettings, event: Event) -> bool:
    """The first configured dimension is also the cases' `segment`, so it has two names."""
    configured = settings.production.segments
    names = set() if SEGMENT in configured else {SEGMENT, *configured[:1]}
    return rule.dimension in (None, event.dimension) or {rule.dimension, event.dimension} <= names


def _matches(rule: ActionSettings, event: Event) -> bool:
    least = rule.size if rule.drop is None else rule.drop
    return (
        _concerns(rule, event.kind, event.metric)
        and (not rule.segments or event.segment in rule.segments)
        and rule.stage in (None, event.alert and event.alert.stage)
        and (least is None or (event.size is not None and event.size >= least - _ROUNDING))
    )


def _pattern(rule: ActionSettings, event: Event, open_now: Iterable[Event]) -> list[Event]:
    """The events that meet the rule together with `event`, or none if they are too few."""
    if rule.segments_at_once == rule.metrics_at_once == 1:
        return [event]
    # The same queries lie in a segment of every dimension, so dimensions are counted apart.
    alike = [
        each
        for each in open_now
        if (each.kind, each.dimension) == (event.kind, event.dimension) and _matches(rule, each)
    ]
    metrics: dict[str | None, set[str | None]] = {}
    for each in alike:
        metrics.setdefault(each.segment, set()).add(each.metric)
    segments = {name for name, fallen in metrics.items() if len(fallen) >= rule.metrics_at_once}
    if event.segment not in segments or len(segments) < rule.segments_at_once:
        return []
    counted = segments if rule.segments_at_once > 1 else {event.segment}
    return [each for each in alike if each.segment in counted]


def is_with_its_gate(task: ActionTask) -> bool:
    """Whether the gate that queued it may still carry it out, with settings of its own."""
    return task.event.kind == "gate_failed" and datetime.now(UTC) - task.event.time < _GATE_AT_WORK
