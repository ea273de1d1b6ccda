"""Does every watched metric lead to an action?"""

import json
import os
import shlex
from collections.abc import Iterator, Sequence
from itertools import count

from doryang.actions import actions_for, tasks_in
from doryang.gate import settings_path
from doryang.health.records import Evidence
from doryang.project import Project
from doryang.records.settings import ActionSettings
from doryang.samples import current_setup
from doryang.store import Database


def examine(project: Project, database: Database) -> Iterator[Evidence]:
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
        alike.setdefault(tuple(map(_with_reach, rules)), []).append(metric)
    for names, led in alike.items():
        if names:
            yield Evidence("yes", f"A drop in {', '.join(led)} can trigger: {', '.join(names)}.")
        else:
            hint = "" if settings.receivers else " Set SLACK_WEBHOOK_URL, and add a receiver."
            message = f"A drop in {', '.join(led)} triggers nothing.{hint}"
            yield Evidence("no", message, (_addition(project, led),))
    receivers = {receiver.name for receiver in settings.receivers}
    with database.transaction() as connection:
        # No retry could reach a receiver that has been removed.
        failed = [task for task in tasks_in(connection, "failed") if task.receiver in receivers]
    if failed:
        message = (
            f"Messages that were not delivered: {len(failed):,}. The last: {failed[-1].detail}"
        )
        yield Evidence("no", message, ("doryang actions retry",))


def _with_reach(rule: ActionSettings) -> str:
    return f"{rule.name} (only in {', '.join(rule.segments)})" if rule.segments else rule.name


def _addition(project: Project, metrics: Sequence[str]) -> str:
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
