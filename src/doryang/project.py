"""A project: its settings, its folder and its store."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from doryang.metrics import Metric, find_metric, get_metrics, rubric_metric
from doryang.records.errors import InputError, did_you_mean
from doryang.records.settings import RubricSettings, Settings

if TYPE_CHECKING:
    from doryang.store import Database

SETTINGS_FILE = "doryang.toml"


def find_settings(start: Path) -> Path | None:
    """The settings file in `start` or the nearest folder above it, within its git repository."""
    for folder in (start, *start.parents):
        if (folder / SETTINGS_FILE).is_file():
            return folder / SETTINGS_FILE
        if (folder / ".git").exists():
            break
    return None


def read_settings(path: Path) -> Settings:
    try:
        return parse_settings(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def parse_settings(content: bytes, source: str) -> Settings:
    try:
        return msgspec.convert(tomllib.loads(content.decode("utf-8-sig")), Settings)
    except UnicodeDecodeError:
        raise InputError(f"{source} is not UTF-8, which TOML requires. Save it so.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{source} is not valid TOML: {error}.") from None
    except RecursionError:
        raise InputError(f"{source} is nested too deeply.") from None
    except msgspec.ValidationError as error:
        raise InputError(f"{source}: {_explain(str(error))}") from None


def _explain(problem: str) -> str:
    problem, _, place = problem.partition(" - at `$.")
    place = place.rstrip("`")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem):
        known = _keys_at(re.findall(r"[a-z_]+", place))
        where = f" in [{place}]" if place else ""
        advice = did_you_mean(unknown[1].lower(), known) or f" Known keys: {', '.join(known)}."
        return f"unknown key '{unknown[1]}'{where}.{advice}"
    return f"{place}: {problem}." if place else f"{problem}."


def _keys_at(tables: list[str]) -> list[str]:
    section: Any = Settings
    for table in tables:
        section = {field.name: field.type for field in msgspec.structs.fields(section)}[table]
        while not hasattr(section, "__struct_fields__"):
            section = section.__args__[0]
    return list(section.__struct_fields__)


Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Project:
    settings: Settings
    root: Path
    """The folder that paths in the settings start from."""
    store: str | None = None
    """A store chosen for this call, in place of the settings'."""
    settings_file: Path | None = None

    @classmethod
    def open(cls, config: Location | None = None, store: Location | None = None) -> "Project":
        path = Path(config).absolute() if config else find_settings(Path.cwd())
        chosen = os.fspath(store) if store else os.environ.get("DORYANG_STORE")
        if path is None:
            return cls(Settings(), Path.cwd(), chosen)
        return cls(read_settings(path), path.parent, chosen, path)

    def with_settings(self, **changes: Any) -> "Project":
        return replace(self, settings=msgspec.structs.replace(self.settings, **changes))

    @property
    def cases_file(self) -> Path:
        if self.settings.cases is None:
            raise InputError(
                'No cases are set. Put cases = "cases.jsonl" in doryang.toml; '
                "`doryang init` writes one to start from."
            )
        return self.root / self.settings.cases

    @property
    def set_file(self) -> Path:
        """Where the cases are, or would be written."""
        return self.root / (self.settings.cases or "cases.jsonl")

    def columns(self, given: Mapping[str, str] | None = None) -> dict[str, str]:
        return {**self.settings.columns, **(given or {})}

    @property
    def rubrics(self) -> list[RubricSettings]:
        """The built-in rubrics and the project's own, which may redefine them."""
        from doryang.judges import BUILT_IN_RUBRICS

        names = [rubric.name for rubric in self.settings.rubrics]
        for name in names:
            if names.count(name) > 1 or find_metric(name):
                raise InputError(f"There is a metric '{name}' already. Rename the rubric.")
        built_in = (rubric for rubric in BUILT_IN_RUBRICS if rubric.name not in names)
        return [*built_in, *self.settings.rubrics]

    def metrics(self, names: str | Iterable[str]) -> list[Metric]:
        return get_metrics(names, [rubric_metric(rubric) for rubric in self.rubrics])

    @cached_property
    def database(self) -> "Database":
        return self.open_database(create=True)

    def existing_database(self) -> "Database":
        database = self.open_database(create=False)
        if not database.exists:
            raise InputError(f"There is no store at {database.name}. Name yours with --store.")
        return database

    def open_database(self, *, create: bool) -> "Database":
        from doryang.store import Database

        if self.store:
            return Database(self.store, Path.cwd(), create=create, project_root=self.root)
        return Database(self.settings.store, self.root, create=create)
