"""The HTTP server: it mounts each feature's routes, checks who calls, and runs the periodic jobs.

- `api.py`, `commands.py`, `views.py`: `serve`, and the commands for tokens.
- `app.py`: the web application and Uvicorn. Add a feature's `routes.router` to `ROUTERS` there.
- `guard.py`: the middleware that enforces each route's permission. `errors.py`: its error replies.
- `authentication.py`, `tokens.py`, `routes.py`: who is calling, stored tokens, and signing in.
- `background.py`: the child processes and their periodic jobs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
