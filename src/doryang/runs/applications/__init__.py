"""Calls the application under test: a Python function, an HTTP endpoint or a command.

Read `base.py` first: it has the request and the reply, which are the same for all three.
"""

from collections.abc import Callable
from pathlib import Path

from doryang.records.errors import InputError
from doryang.records.settings import AppSettings
from doryang.records.user_code import import_function
from doryang.runs.applications.base import Application
from doryang.runs.applications.command import CommandApplication
from doryang.runs.applications.function import FunctionApplication

__all__ = ["Application", "open_application"]


def open_application(
    settings: AppSettings, root: Path, function: Callable[..., object] | None = None
) -> Application:
    """`function` if given, or else the application that `settings` name in the folder `root`.

    A mistake in the settings raises `InputError` here, before the first call.
    """
    if function is not None:
        return FunctionApplication(function, settings)
    if settings.python is not None:
        imported = import_function(settings.python, root.resolve())
        return FunctionApplication(imported, settings, imported_as=settings.python)
    if settings.url is not None:
        # httpx is slow to import, and only this way of calling needs it.
        from doryang.runs.applications.endpoint import EndpointApplication

        return EndpointApplication(settings.url, settings)
    if settings.command is not None:
        return CommandApplication(settings.command, settings, root.resolve())
    raise InputError(
        'No application is set. Under [app] in doryang.toml, set python = "module:function", '
        'url = "http://…" or command = ["node", "app.js"].'
    )
