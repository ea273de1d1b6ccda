"""What a fresh machine needs before it can run the gate."""

from contextlib import suppress
from importlib.metadata import requires

from msgspec import Struct

from doryang.gate.terms.governing import settings_at
from doryang.gate.versions.history import HistoryMissing, target_commit
from doryang.judges import downloads_for, extras_for
from doryang.project import Project
from doryang.records.settings import Settings
from doryang.render.view import one_line
from doryang.store import is_postgresql


class Needs(Struct, frozen=True):
    extras: list[str]
    requirements: list[str]
    """The extras' packages. Doryang is not among them, so no registry is asked for it."""
    models: list[str]

    @property
    def requirements_file(self) -> str:
        notes = [f"# Extra: {extra}" for extra in self.extras]
        notes += [f"# Model: {one_line(model)}" for model in self.models]
        return "\n".join([*notes, *self.requirements]) or "# Nothing more is needed."


def find_needs(project: Project, base: str | None, *, download: bool) -> Needs:
    """The target branch's judges score the change, so its settings count too."""
    sides = [project.settings, *_target_settings(project, base)]
    extras = {extra for settings in sides for extra in extras_for(settings)}
    if is_postgresql(project.store or project.settings.store):
        extras.add("cluster")
    models = {
        name: fetch for each in sides for name, fetch in downloads_for(each, project.root).items()
    }
    if download:
        for fetch in models.values():
            fetch()
    declared = (line.partition("; extra == ") for line in requires("doryang") or ())
    packages = {package for package, _, extra in declared if extra.strip("'\"") in extras}
    return Needs(sorted(extras), sorted(packages), sorted(models))


def _target_settings(project: Project, base: str | None) -> list[Settings]:
    """Missing history is left for the gate to report."""
    with suppress(HistoryMissing):
        tip = target_commit(project.root, base)
        if project.settings_file and tip and (settings := settings_at(project, tip)):
            return [settings]
    return []
