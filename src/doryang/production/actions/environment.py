"""Doryang's own secrets, which commands are not given and the store does not keep."""

import os
import re
from contextlib import suppress
from urllib.parse import unquote

from doryang.judges.providers.endpoints import find_endpoint
from doryang.production.actions.sending import secrets_of
from doryang.records.action_settings import ActionSettings
from doryang.records.errors import InputError
from doryang.runs.project import Project
from doryang.text.secrets import suspects

_OWN_NAME = re.compile(r"DORYANG_.*(TOKEN|KEY|SECRET|STORE|BROKER)|PGPASSWORD")
_PASSWORD_IN_URL = re.compile(r"://[^:/@\s]*:([^@\s]+)@")


def command_environment(project: Project, rule: ActionSettings) -> dict[str, str]:
    """The user's other variables stay, since a roll-back needs its own credentials."""
    withheld = _own_variables(project).keys() - set(rule.keep_env)
    return {name: value for name, value in os.environ.items() if name not in withheld}


def own_secrets(project: Project) -> set[str]:
    values = list(_own_variables(project).values())
    addresses = " ".join([*values, project.store or "", project.settings.store])
    passwords = _PASSWORD_IN_URL.findall(addresses)
    of_receivers = (secrets_of(receiver) for receiver in project.settings.receivers)
    return suspects(values).union(passwords, map(unquote, passwords), *of_receivers)


def _own_variables(project: Project) -> dict[str, str]:
    settings = project.settings
    names = {receiver.variable for receiver in settings.receivers}
    names.update(re.findall(r"\$\{(\w+)\}", " ".join(settings.app.headers.values())))
    keys = set()
    for model in filter(None, (*settings.judges, settings.embedder)):
        with suppress(InputError):  # The built-in and local judges have no endpoint.
            keys.add(find_endpoint(model, needs_key=False).key)
    return {
        name: value.strip()
        for name, value in os.environ.items()
        if name in names or _OWN_NAME.fullmatch(name) or value.strip() in keys
    }
