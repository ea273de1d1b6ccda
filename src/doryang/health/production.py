"""Checks of production: whether segments are healthy, and whether a drop would be acted on."""

import json
import os
import shlex
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import count

from msgspec.structs import astuple

from doryang.actions import actions_for, tasks_in
from doryang.gate import settings_path
from doryang.health.records import Evidence, HealthContext
from doryang.monitor import Watched, read_monitor_status, stored_alerts
from doryang.project import Project
from doryang.records.settings import ActionSettings
from doryang.render.wording import some
from doryang.samples import current_setup, daily_totals

_NAMED = 3
_RECENT_CHECK = timedelta(hours=1)
_LONGEST_SILENCE = timedelta(2)


def segments_are_healthy(context: HealthContext) -> Iterator[Evidence]:
    """Yes if no alert is open, and the monitor has recent scores and history for each segment."""
    database = context.database
    alerts = stored_alerts(database)
    for alert in alerts[:_NAMED]:
        message, commands = alert.message, [f"doryang alerts show {alert.id}"]
        if alert.kind == "drop":
            commands.append(f"doryang alerts resolve {alert.id}")
            message += " It ends when scores recover. Resolve it only to accept the new level."
        yield Evidence("no", message, tuple(commands))
    if more := len(alerts[_NAMED:]):
        yield Evidence("no", f"Further open alerts: {more:,}.", ("doryang alerts list",))
    if current_setup(database) is None:
        yield Evidence("unknown", "No traffic has been scored yet.", ("doryang serve",))
    elif not alerts:
        yield from _coverage(context)


def _coverage(context: HealthContext) -> Iterator[Evidence]:
    watch = read_monitor_status(context.project)
    if watch.checked is None or context.now - watch.checked > _RECENT_CHECK:
        last = f"last ran at {watch.checked:%Y-%m-%d %H:%M} UTC" if watch.checked else "has not run"
        yield Evidence("unknown", f"The monitor {last}.", ("doryang monitor",))
        return
    if not watch.series:
        yield Evidence("unknown", "No segment has scores by today's judge yet.")
        return
    totals = daily_totals(context.database, context.now - _LONGEST_SILENCE)
    recent = {(t.metric, t.dimension, t.segment, t.scorer) for t in totals if t.scored}
    if silent := [each for each in watch.series if astuple(each.series) not in recent]:
        yield Evidence("unknown", f"No recent scores in {_segments(silent)}.")
    if young := [each for each in watch.series if not each.ready]:
        yield Evidence(
            "unknown", f"Too few scores yet to see a moderate drop in {_segments(young)}."
        )
    yield Evidence("yes", f"No alert is open in {_segments(watch.series)}.")


def _segments(series: Sequence[Watched]) -> str:
    return some(sorted({each.series.segment or "all traffic" for each in series}))


def metrics_have_actions(context: HealthContext) -> Iterator[Evidence]:
    """Yes if an action rule answers a drop in each watched metric, and no message has failed."""
    project, database = context.project, context.database
    settings, setup = project.settings, current_setup(database)
    if setup:
        metrics = [metric.name for metric in setup.metrics]
    else:
        named = settings.production.metrics
        metrics = [metric.name for metric in project.metrics(named)] if named else []
    if not metrics:
        yield Evidence("unknown", "No metric is watched yet.", ("doryang serve",))
    for rule in settings.actions if metrics else ():
        if rule.kinds == ("drop",) and rule.metric and rule.metric not in metrics:
            message = f"'{rule.name}' cannot fire, as production does not score {rule.metric}."
            yield Evidence("unknown", message)
    alike: dict[tuple[str, ...], list[str]] = {}
    for metric in metrics:
        rules = actions_for(settings, "drop", metric)
        alike.setdefault(tuple(map(_name_and_segments, rules)), []).append(metric)
    for names, covered in alike.items():
        if names:
            yield Evidence(
                "yes", f"A drop in {', '.join(covered)} can trigger: {', '.join(names)}."
            )
        else:
            hint = "" if settings.receivers else " Set SLACK_WEBHOOK_URL, and add a receiver."
            message = f"A drop in {', '.join(covered)} triggers nothing.{hint}"
            yield Evidence("no", message, (_command_to_add_actions(project, covered),))
    receivers = {receiver.name for receiver in settings.receivers}
    with database.transaction() as connection:
        # No retry could reach a receiver that has been removed.
        failed = [task for task in tasks_in(connection, "failed") if task.receiver in receivers]
    if failed:
        message = (
            f"Messages that were not delivered: {len(failed):,}. The last: {failed[-1].detail}"
        )
        yield Evidence("no", message, ("doryang actions retry",))


def _name_and_segments(rule: ActionSettings) -> str:
    return f"{rule.name} (only in {', '.join(rule.segments)})" if rule.segments else rule.name


def _command_to_add_actions(project: Project, metrics: Sequence[str]) -> str:
    """A shell command that adds to the settings what is missing."""
    settings, lines = project.settings, []
    receiver = settings.receivers[0].name if settings.receivers else "team"
    if not settings.receivers:
        lines += ["", "[[receivers]]", 'name = "team"', 'kind = "slack"']
    taken = {action.name for action in settings.actions}
    for metric in metrics if settings.actions else ():
        name = next(name for n in count(1) if (name := f"{metric}-{n}") not in taken)
        lines += ["", "[[actions]]", f'name = "{name}"', f'metric = "{metric}"']
        lines += ['means = "investigate"', f"notify = [{json.dumps(receiver, ensure_ascii=False)}]"]
    path = os.path.relpath(settings_path(project))
    return f"printf '%s\\n' {shlex.join(lines)} >> {shlex.quote(path)}"
