"""Doryang's own secrets, which commands are not given and the store does not keep."""

import os
import re
from contextlib import suppress
from urllib.parse import parse_qsl

from doryang.actions.sending import secrets_of
from doryang.project import Project
from doryang.providers import find_endpoint
from doryang.records.errors import InputError
from doryang.records.settings import ActionSettings
from doryang.text import passwords_in, suspects

_OWN_NAME = re.compile(r"DORYANG_.*(TOKEN|KEY|SECRET|STORE|BROKER)|PGPASSWORD")


def command_environment(project: Project, rule: ActionSettings) -> dict[str, str]:
    """The user's other variables stay, since a roll-back needs its own credentials."""
    withheld = _own_variables(project).keys() - set(rule.keep_env)
    return {name: value for name, value in os.environ.items() if name not in withheld}


def own_secrets(project: Project) -> set[str]:
    """Those in the environment, and those written in the settings, which a command can read."""
    settings = project.settings
    models = filter(None, (*settings.judges, settings.embedder))
    called = list(filter(None, (settings.app.url, *(model.base_url for model in models))))
    values = [
        *_own_variables(project).values(),
        *(header.rpartition(" ")[2] for header in settings.app.headers.values()),
        *(value for url in called for _, value in parse_qsl(url.partition("?")[2])),
    ]
    kept_at = filter(None, (project.store, settings.store, settings.cluster.broker))
    of_receivers = (secrets_of(receiver) for receiver in settings.receivers)
    return suspects(values).union(passwords_in([*values, *called, *kept_at]), *of_receivers)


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
