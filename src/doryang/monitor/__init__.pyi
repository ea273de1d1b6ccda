from .api import (
    acknowledge_alert as acknowledge_alert,
    check_monitor as check_monitor,
    list_alerts as list_alerts,
    load_alert as load_alert,
    replay_monitor as replay_monitor,
    resolve_alert as resolve_alert,
    try_actions as try_actions,
)
from .charts import TimeAxis as TimeAxis, with_value_axes as with_value_axes
from .live import check_stored_traffic as check_stored_traffic
from .records import Monitoring as Monitoring, Watched as Watched
from .store import (
    last_arrival as last_arrival,
    read_monitor_status as read_monitor_status,
    read_state as read_state,
    save_state as save_state,
    stored_alerts as stored_alerts,
)
