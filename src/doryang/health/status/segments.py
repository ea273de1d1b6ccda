"""Are segments healthy? No data is never a yes."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from msgspec.structs import astuple

from doryang.health.records import Evidence
from doryang.monitor import stored_alerts
from doryang.project import Project
from doryang.samples import current_setup, daily_totals
from doryang.store import Database

if TYPE_CHECKING:
    from doryang.monitor import Watched

_NAMED = 3
_RECENT_CHECK = timedelta(hours=1)
_LONGEST_SILENCE = timedelta(2)


def examine(project: Project, database: Database) -> Iterator[Evidence]:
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
        yield from _coverage(project, database)


def _coverage(project: Project, database: Database) -> Iterator[Evidence]:
    from doryang.monitor import watched  # Late, as it loads polars.

    watch = watched(project)
    if watch.checked is None or datetime.now(UTC) - watch.checked > _RECENT_CHECK:
        last = f"last ran at {watch.checked:%Y-%m-%d %H:%M} UTC" if watch.checked else "has not run"
        yield Evidence("unknown", f"The monitor {last}.", ("doryang monitor",))
        return
    if not watch.series:
        yield Evidence("unknown", "No segment has scores by today's judge yet.")
        return
    totals = daily_totals(database, datetime.now(UTC) - _LONGEST_SILENCE)
    recent = {(t.metric, t.dimension, t.segment, t.ruler) for t in totals if t.scored}
    if silent := [each for each in watch.series if astuple(each.series) not in recent]:
        yield Evidence("unknown", f"No recent scores in {_segments(silent)}.")
    if young := [each for each in watch.series if not each.ready]:
        yield Evidence(
            "unknown", f"Too few scores yet to see a moderate drop in {_segments(young)}."
        )
    yield Evidence("yes", f"No alert is open in {_segments(watch.series)}.")


def _segments(watched: Sequence["Watched"]) -> str:
    names = sorted({each.series.segment or "all traffic" for each in watched})
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")
