"""The monitor on live traffic."""

import time
from datetime import UTC, datetime

from msgspec import Struct

from doryang.actions import Alert
from doryang.monitor.alerts.silence import check_silence
from doryang.monitor.live_drops import check_drops, watched_series
from doryang.monitor.monitor import Watched
from doryang.monitor.store import read_state, save_state, stored_alerts
from doryang.project import Project

_CHECKED = "checked"


class Watch(Struct, frozen=True):
    checked: datetime | None
    """When a check last ran to its end."""
    series: list[Watched]
    """Those of the present rulers, without segments that have vanished."""


def check_now(project: Project, now: datetime | None = None) -> list[Alert]:
    """Open and resolve what is due, unless another process is at it. Gives the open alerts."""
    database, seconds = project.database, now.timestamp() if now else time.time()
    with database.try_lock("monitor") as held:
        if held:
            check_silence(project, seconds)
            check_drops(project, seconds)
            with database.transaction() as connection:
                save_state(connection, _CHECKED, datetime.fromtimestamp(seconds, UTC))
    return stored_alerts(database)


def watched(project: Project) -> Watch:
    with project.database.transaction() as connection:
        return Watch(read_state(connection, _CHECKED, datetime), watched_series(connection))
