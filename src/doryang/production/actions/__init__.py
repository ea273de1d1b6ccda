"""What events trigger: messages to receivers, and the user's commands."""

from doryang.production.actions.checking import check_actions
from doryang.production.actions.dispatching import dispatch_due
from doryang.production.actions.raising import deepen_events, raise_events
from doryang.production.actions.rules import actions_for

__all__ = ["actions_for", "check_actions", "deepen_events", "dispatch_due", "raise_events"]
