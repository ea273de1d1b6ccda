"""Finds the recorded baseline. Editing, deleting or moving the file does not reset its rules.

The last intact version in git's history then gives the rules, even if the edit was committed. If
there is none, `baseline` needs a reason to go on.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from doryang.gate.records import Baseline, Loosening
from doryang.gate.rules.loosenings import review_loosenings
from doryang.gate.terms.baseline_file import is_intact, parse_baseline, read_baseline
from doryang.gate.versions.history import can_be_committed, committed_versions, versions_around
from doryang.project import SETTINGS_FILE, Project, parse_settings
from doryang.records.errors import InputError

EDITED = "was edited by hand: its scores, rules or loosenings no longer match their hashes"


@dataclass(frozen=True, kw_only=True)
class RecordedBaseline:
    baseline: Baseline | None = None
    """The file on disk or, if that has a `fault`, the committed one."""
    committed: Baseline | None = None
    granted: tuple[Loosening, ...] = ()
    """The loosenings that the file on disk records with a valid reason."""
    fault: str | None = None
    """What is wrong with the file on disk, in words that follow its name."""
    lost: bool = False
    """Whether there has been a baseline, of which no version is intact."""
    draft: bool = False
    """Whether it is a first baseline that is not committed yet, and so may be loosened freely."""


def baseline_path(project: Project) -> Path:
    return project.root / project.settings.gate.baseline


def settings_path(project: Project) -> Path:
    return project.settings_file or project.root / SETTINGS_FILE


def find_recorded_baseline(project: Project) -> RecordedBaseline:
    path = baseline_path(project)
    own = read_baseline(path)
    paths = [path, *_earlier_paths(project)]
    if committed := last_intact(committed_versions(project.root, paths)):
        granted, fault = hold_to(committed, own)
        if fault:
            return RecordedBaseline(baseline=committed, committed=committed, fault=fault)
        return RecordedBaseline(baseline=own, committed=committed, granted=granted)
    was_committed = next(committed_versions(project.root, paths), None) is not None
    draft = not was_committed and can_be_committed(project.root, path)
    if own is None or is_intact(own):
        return RecordedBaseline(baseline=own, lost=own is None and was_committed, draft=draft)
    return RecordedBaseline(baseline=own, fault=EDITED, lost=not draft, draft=draft)


def last_intact(versions: Iterable[bytes]) -> Baseline | None:
    for content in versions:
        with suppress(InputError):
            if is_intact(baseline := parse_baseline(content, "The committed baseline")):
                return baseline
    return None


def hold_to(trusted: Baseline, own: Baseline | None) -> tuple[tuple[Loosening, ...], str | None]:
    """The valid loosenings that a changed file records, and what else is wrong with it."""
    if own is None:
        return (), "was deleted or damaged"
    if not is_intact(own):
        return (), f"{EDITED}, with no reason on record"
    granted, faults = review_loosenings(trusted, own)
    fault = f"would {'; '.join(faults)}, with no reason on record that allows it"
    return tuple(granted), fault if faults else None


def _earlier_paths(project: Project) -> list[Path]:
    """Wherever the committed settings have kept the baseline."""
    config, paths = settings_path(project), []
    for content in versions_around(project.root, config, "baseline"):
        with suppress(InputError):
            paths.append(project.root / parse_settings(content, config.name).gate.baseline)
    return paths
