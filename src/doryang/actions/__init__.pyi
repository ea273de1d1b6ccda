from .api import (
    list_actions as list_actions,
    retry_messages as retry_messages,
    send_test_message as send_test_message,
)
from .checking import check_actions as check_actions, check_conditions as check_conditions
from .dispatching import dispatch_due as dispatch_due
from .episodes import (
    Check as Check,
    CheckResult as CheckResult,
    open_metrics as open_metrics,
    record_results as record_results,
)
from .raising import deepen_events as deepen_events, raise_events as raise_events
from .records import (
    ActionTask as ActionTask,
    Alert as Alert,
    AlertKind as AlertKind,
    Change as Change,
    Monitoring as Monitoring,
    Resolution as Resolution,
    Trial as Trial,
    event_of as event_of,
)
from .rules import actions_for as actions_for
from .store import (
    all_events as all_events,
    delete_events_before as delete_events_before,
    open_events as open_events,
    pending_deliveries as pending_deliveries,
    tasks_about as tasks_about,
    tasks_in as tasks_in,
)
from .trying import try_rules as try_rules
