"""The errors that users see as a message instead of a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class DoryangError(Exception):
    """Base of every error that Doryang raises on purpose."""

    exit_status = 2
    """What the command exits with."""


class InputError(DoryangError, ValueError):
    """A file, setting or argument cannot be used. The message says where and why."""


class StoreError(DoryangError):
    """The store cannot be opened, read or written."""


class JudgeError(DoryangError):
    """A judge cannot work at all, as with a bad key or an exhausted quota."""

    exit_status = 3


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing where no known word is close."""
    close = get_close_matches(word, list(known), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


def error_text(error: Exception) -> str:
    """The error for a log. An unexpected one keeps its type, as its message may be empty."""
    return str(error) if isinstance(error, DoryangError) else repr(error)


def require_extra(module: str, extra: str) -> None:
    """Raise `InputError` with the install command if `module` is absent. It is not imported."""
    if find_spec(module) is None:
        raise InputError(
            f"This needs Doryang's '{extra}' extra, which is not installed. "
            f"In the checkout of Doryang, run: pip install '.[{extra}]'"
        )
