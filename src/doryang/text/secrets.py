"""Keeping keys out of error messages, which are stored and end up in shared reports."""

import os
import re
from collections.abc import Iterable

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_SHORTEST_SECRET = 4
"""Hiding a shorter value, such as the 1 of `?v=1`, would only garble messages."""
_SHORTEST_SUSPECT = 8
"""A value that only might be a key is left alone where it is as short as `start` or `true`."""


def suspects(values: Iterable[str]) -> set[str]:
    return {value for value in values if len(value) >= _SHORTEST_SUSPECT}


def masked(message: str, secrets: Iterable[str]) -> str:
    """The message without `secrets`, and without the keys in the environment."""
    # Read now, because applications load their .env file as late as their first call.
    keys = suspects(v.strip() for name, v in os.environ.copy().items() if _SECRET_NAME.search(name))
    found = {secret for secret in (*secrets, *keys) if len(secret) >= _SHORTEST_SECRET}
    found.update([secret.replace("/", r"\/") for secret in found])  # As some servers write JSON.
    for secret in sorted(found, key=len, reverse=True):  # so that no part is left over
        message = message.replace(secret, "***")
    return message
