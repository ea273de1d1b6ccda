"""Removes secrets from error messages, which end up in shared reports, and shortens text."""

import os
import re
from collections.abc import Iterable
from urllib.parse import unquote

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|WEBHOOK_URL)$", re.IGNORECASE)
_PASSWORD = re.compile(r"://[^:/\s]{0,256}:([^/\s]{1,4096})@|\bpassword=([^&\s]+)")
_SHORTEST_SECRET = 4
"""Hiding a shorter value, such as the 1 of `?v=1`, would only garble messages."""
_SHORTEST_POSSIBLE_SECRET = 8
"""A value that only might be a secret is left alone if it is as short as `start` or `true`."""


def without_secrets(message: str, secrets: Iterable[str]) -> str:
    """The message without `secrets`, and without the keys and passwords in the environment."""
    # Read now, because applications load their .env file as late as their first call.
    variables = os.environ.copy()
    keys = possible_secrets(v.strip() for name, v in variables.items() if _SECRET_NAME.search(name))
    keys |= possible_secrets(passwords_in(variables.values()))
    found = {secret for secret in (*secrets, *keys) if len(secret) >= _SHORTEST_SECRET}
    found.update([secret.replace("/", r"\/") for secret in found])  # As some servers write JSON.
    for secret in sorted(found, key=len, reverse=True):  # so that no part is left over
        message = message.replace(secret, "***")
    return message


def possible_secrets(values: Iterable[str]) -> set[str]:
    """The values that are long enough to be secrets."""
    return {value for value in values if len(value) >= _SHORTEST_POSSIBLE_SECRET}


def passwords_in(addresses: Iterable[str]) -> set[str]:
    """The passwords in these URLs or connection strings, both as written and decoded."""
    found = {"".join(match) for address in addresses for match in _PASSWORD.findall(address)}
    return found.union(map(unquote, found))


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
