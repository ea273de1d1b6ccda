"""Decision rules: what they triggered, what they would trigger, and mending delivery."""

from concurrent.futures import ThreadPoolExecutor

from doryang.actions.dispatching import resend_messages
from doryang.actions.records import ActionTask, RecordedEvent
from doryang.actions.store import recent_events
from doryang.actions.trying import send_test
from doryang.project import Location, Project
from doryang.records.errors import InputError, did_you_mean

_MOST_EVENTS = 100_000


def list_actions(
    *, limit: int = 20, config: Location | None = None, store: Location | None = None
) -> list[RecordedEvent]:
    """The newest events, each with the messages and commands that it triggered."""
    if not 1 <= limit <= _MOST_EVENTS:
        raise InputError(f"The limit must be from 1 to {_MOST_EVENTS:,}, not {limit}.")
    return recent_events(Project.open(config, store).open_database(create=False), limit)


def send_test_message(
    receiver: str, *, config: Location | None = None, store: Location | None = None
) -> ActionTask:
    """Send a test message once. The result's `state` is `done` or `failed`."""
    project = Project.open(config, store)
    known = {each.name: each for each in project.settings.receivers}
    if receiver not in known:
        advice = did_you_mean(receiver, known) or " Declare it under [[receivers]] in doryang.toml."
        raise InputError(f"There is no receiver '{receiver}'.{advice}")
    with ThreadPoolExecutor(1) as pool:  # The caller's thread may be running an event loop.
        return pool.submit(send_test, known[receiver]).result()


def retry_messages(
    *, config: Location | None = None, store: Location | None = None
) -> list[ActionTask]:
    """Send the messages that failed or are waiting, and return them as they stand afterwards."""
    project = Project.open(config, store)
    return resend_messages(project) if project.open_database(create=False).exists else []
