"""Mistakes in rules and receivers, found before they matter."""

import os
import shutil

from doryang.actions.sending import credentials, web_address
from doryang.project import Project
from doryang.records.errors import InputError, did_you_mean
from doryang.samples import SEGMENT


def check_actions(project: Project) -> None:
    """Raise `InputError` unless every rule can fire, and every message and command can start."""
    settings = project.settings
    check_conditions(project)
    if settings.public_url and not web_address(settings.public_url):
        raise InputError("public_url must be an address like https://doryang.example.com.")
    for receiver in settings.receivers:
        credentials(receiver)
    for rule in settings.actions:
        for program in rule.command[:1]:
            if not shutil.which(project.root / program if os.sep in program else program):
                raise InputError(
                    f"The action '{rule.name}' runs '{program}', which is not found or not "
                    'executable. No shell is used: write command = ["./program", "argument"].'
                )


def check_conditions(project: Project) -> None:
    for rule in project.settings.actions:
        known = [SEGMENT, *project.settings.production.segments]
        known += ["branch"] if "gate_failed" in rule.kinds else []
        if rule.dimension and rule.dimension not in known:
            raise InputError(
                f"The action '{rule.name}' would never fire, as '{rule.dimension}' is no dimension."
                f"{did_you_mean(rule.dimension, known)} They are named in [production] segments."
            )
        try:
            names = [each.name for each in project.metrics([rule.metric])] if rule.metric else []
        except InputError as error:
            raise InputError(f"The action '{rule.name}': {error}") from None
        if names and names != [rule.metric]:
            raise InputError(f"The action '{rule.name}': write metric = \"{names[0]}\".")
