"""Which action rules an event triggers. Live events and replays use the same functions.

All conditions of a rule must hold, and it fires once for each subject. A rule that needs several
segments or metrics at once fires once for the whole pattern, not for each member.
"""

from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, get_args

from doryang.actions.records import ActionTask, Event, Firing, RuleReplay
from doryang.project import Project
from doryang.records.errors import InputError, did_you_mean
from doryang.records.settings import ActionSettings, EventKind, Settings
from doryang.samples import SEGMENT

_LEFT_TO_THE_GATE_FOR = timedelta(minutes=10)
"""Far longer than a gate waits, because its host's clock may differ."""
TOO_OLD = timedelta(hours=24)
"""An older event, as in imported history, runs no command."""
_ROUNDING = 1e-9
"""0.9 - 0.7 must count as a drop of 0.2, and so must 0.7 - 0.5."""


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
    """The rules that fire for this event.

    `open_now` holds `event` too. `fired` pairs subjects with the rules that they have triggered.
    """
    found = []
    for rule in rules_of(settings):
        if _matches(rule, event) and _in_dimension(settings, rule, event):
            pattern = _pattern(rule, event, open_now.values())
            if pattern and not any((each.subject, rule.name) in fired for each in pattern):
                found.append(rule)
    return found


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


class RollBack(NamedTuple):
    event: Event
    started: datetime
    still_open: bool


def rolled_back_already(event: Event, earlier: Iterable[RollBack]) -> str | None:
    """Why a roll-back must not run, or None if it may.

    One bad release raises alerts in several metrics and segments, and a second roll-back would undo
    a good release. So it does not run if it has run since the event's onset. Nor does it while an
    alert that it ran for is open, unless the two alerts name different versions.
    """
    onset = event.alert.since if event.alert else event.time
    for run in earlier:
        versions = {_version(event), _version(run.event)} - {None}
        if run.started >= onset or (run.still_open and len(versions) < 2):
            return f"It ran at {run.started:%Y-%m-%d %H:%M} UTC for what may be the same fault."
    return None


def _version(event: Event) -> str | None:
    return event.alert.version if event.alert else None


def is_left_to_the_gate(task: ActionTask) -> bool:
    """Whether the gate that queued the task may still carry it out, with its own settings."""
    return (
        task.event.kind == "gate_failed"
        and datetime.now(UTC) - task.event.time < _LEFT_TO_THE_GATE_FOR
    )


def replay_rules(settings: Settings, history: Iterable[Event]) -> RuleReplay:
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
    return RuleReplay(firings=tuple(firings), unmatched=tuple(unmatched), unused=unused)


def check_conditions(project: Project) -> None:
    """Raise `InputError` if a rule names a dimension or metric that no event can have."""
    for rule in project.settings.actions:
        known = [SEGMENT, *project.settings.production.segments]
        known += ["branch"] if "gate_failed" in rule.kinds else []
        if rule.dimension and rule.dimension not in known:
            raise InputError(
                f"The action '{rule.name}' would never fire, as '{rule.dimension}' is no dimension."
                f"{did_you_mean(rule.dimension, known)} They are named in [production] segments."
            )
        try:
            names = [each.name for each in project.metrics([rule.metric])] if rule.metric else []
        except InputError as error:
            raise InputError(f"The action '{rule.name}': {error}") from None
        if names and names != [rule.metric]:
            raise InputError(f"The action '{rule.name}': write metric = \"{names[0]}\".")
