from .api import (
    check_actions as check_actions,
    list_actions as list_actions,
    retry_messages as retry_messages,
    send_test_message as send_test_message,
)
from .dispatch import dispatch_due as dispatch_due
from .events import (
    ProblemState as ProblemState,
    raise_events as raise_events,
    record_problem_states as record_problem_states,
    revise_open_events as revise_open_events,
)
from .records import (
    ActionTask as ActionTask,
    Alert as Alert,
    AlertKind as AlertKind,
    Change as Change,
    RecordedEvent as RecordedEvent,
    Resolution as Resolution,
    RuleReplay as RuleReplay,
    event_of as event_of,
)
from .rules import (
    actions_for as actions_for,
    check_conditions as check_conditions,
    replay_rules as replay_rules,
)
from .store import (
    all_events as all_events,
    delete_events_before as delete_events_before,
    open_events as open_events,
    pending_deliveries as pending_deliveries,
    tasks_about as tasks_about,
    tasks_in as tasks_in,
)
