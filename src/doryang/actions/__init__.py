"""What events trigger: messages to receivers, and the user's own commands.

An event (an alert, a failed health check or a failed gate) is stored together with a task for each
action rule that it matches. The tasks wait in an outbox in the store until they are dispatched.

- `records.py`: alerts, events and tasks.
- `rules.py`: which action rules an event matches, live or replayed.
- `events.py`: storing an event and queueing its tasks. `store.py` has the queries.
- `dispatch.py`: working through the outbox.
- `messages.py`, `receivers.py`: what a message says, and how it is sent.
- `programs.py`: running a user's command.
- `api.py`, `commands.py`, `views.py`: `doryang actions`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
