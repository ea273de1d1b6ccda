"""A project: its settings, its folder, its own metrics and its store."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from doryang.metrics import (
    BUILT_IN_RUBRICS,
    Metric,
    find_metric,
    function_metric,
    get_metrics,
    rubric_metric,
)
from doryang.records.errors import InputError, did_you_mean
from doryang.records.settings import RubricSettings, Settings
from doryang.records.user_code import import_function

if TYPE_CHECKING:
    from doryang.judges import Judge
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
    """msgspec's message in the terms of the settings file."""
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
Function = Callable[..., Any]


@dataclass(frozen=True)
class Project:
    settings: Settings
    root: Path
    """The folder that paths in the settings start from."""
    store: str | None = None
    """A store chosen for this call, in place of the settings'."""
    settings_file: Path | None = None
    functions: tuple[Function | str, ...] = ()
    """The user's metrics that have no `[[rubrics]]` table: functions, or `module:function`."""

    @classmethod
    def open(cls, config: Location | None = None, store: Location | None = None) -> "Project":
        """The project of this settings file, or else of the nearest one, or the defaults."""
        path = Path(config).absolute() if config else find_settings(Path.cwd())
        chosen = os.fspath(store) if store else os.environ.get("DORYANG_STORE")
        if path is None:
            return cls(Settings(), Path.cwd(), chosen)
        settings = read_settings(path)
        listed = (*(settings.metrics or ()), *(settings.production.metrics or ()))
        return cls(settings, path.parent, chosen, path).with_functions(listed)

    def with_settings(self, **changes: Any) -> "Project":
        return replace(self, settings=msgspec.structs.replace(self.settings, **changes))

    @property
    def cases_file(self) -> Path:
        """The file of cases, which the settings must name."""
        if self.settings.cases is None:
            raise InputError(
                'No cases are set. Put cases = "cases.jsonl" in doryang.toml; '
                "`doryang init` writes one to start from."
            )
        return self.root / self.settings.cases

    @property
    def set_file(self) -> Path:
        """Where the cases are, or would be written if the settings name no file."""
        return self.root / (self.settings.cases or "cases.jsonl")

    def columns(self, given: Mapping[str, str] | None = None) -> dict[str, str]:
        return {**self.settings.columns, **(given or {})}

    def with_functions(self, metrics: Iterable[Function | str]) -> "Project":
        """The project with the functions among these metrics as its own."""
        added = [m for m in _split(metrics) if not isinstance(m, str) or _names_function(m)]
        return replace(self, functions=(*self.functions, *added)) if added else self

    def with_judges_only(self) -> "Project":
        """Without the embedder and the user's metrics, which then need no key, price or import."""
        return replace(self.with_settings(embedder=None, rubrics=()), functions=())

    def metrics(self, given: str | Iterable[Function | str]) -> list[Metric]:
        """The metrics with these names, each once. Functions come from `with_functions`."""
        names = [
            each if isinstance(each, str) and not _names_function(each) else self._own(each).name
            for each in _split([given] if isinstance(given, str) else given)
        ]
        return get_metrics(names, self.extra_metrics)

    @cached_property
    def own_metrics(self) -> list[Metric]:
        """The user's metrics, which join the defaults. A function replaces a table of its name."""
        functions = {metric.name: metric for metric in map(self._own, self.functions)}
        tables = [rubric_metric(r) for r in self.settings.rubrics if r.name not in functions]
        own: list[Metric] = [*tables, *functions.values()]
        names = [metric.name for metric in own]
        for name in names:
            if names.count(name) > 1 or find_metric(name):
                raise InputError(f"There is a metric '{name}' already. Give yours another name.")
        return own

    @cached_property
    def extra_metrics(self) -> list[Metric]:
        """What the project adds to the registry: the built-in rubrics and the user's metrics."""
        own = {metric.name for metric in self.own_metrics}
        built_in = [rubric_metric(rubric) for rubric in self.rubrics if rubric.name not in own]
        return [*built_in, *self.own_metrics]

    @property
    def rubrics(self) -> list[RubricSettings]:
        """The built-in rubrics and the project's tables, less those that the user replaced."""
        own = {metric.name for metric in self.own_metrics}
        replaced = {self._own(function).name for function in self.functions}
        return [
            *(rubric for rubric in BUILT_IN_RUBRICS if rubric.name not in own),
            *(rubric for rubric in self.settings.rubrics if rubric.name not in replaced),
        ]

    def function_judges(self) -> list["Judge"]:
        """For each of the user's functions, the judge that runs it."""
        from doryang.judges import FunctionJudge

        judges: list[Judge] = []
        for metric in self.own_metrics:
            if metric.function is None:
                continue
            function = self._imported(metric.function)
            if isinstance(metric.function, str) and isinstance(function, Metric):
                raise InputError(
                    f"{metric.function} is declared twice, by @doryang.metric and by a [[rubrics]] "
                    f'table. Remove the table, and add "{metric.function}" to metrics.'
                )
            judges.append(FunctionJudge(metric.name, function, metric.bounds))
        return judges

    def own_defects(self) -> list[tuple[str, str, Function]]:
        """For each of the user's planted defects: its metric, its name and its function."""
        return [
            (metric.name, _function_name(metric.defect), self._imported(metric.defect))
            for metric in self.own_metrics
            if metric.defect
        ]

    def _own(self, function: Function | str) -> Metric:
        imported = self._imported(function, f"The metric '{function}'")
        return function_metric(imported, self.settings.rubrics)

    def _imported(self, function: Function | str, place: str | None = None) -> Function:
        if not isinstance(function, str):
            return function
        return import_function(function.strip(), self.root.resolve(), "[[rubrics]]", place=place)

    @cached_property
    def database(self) -> "Database":
        """The store, which is created if need be."""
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


def _split(metrics: Iterable[Function | str]) -> list[Function | str]:
    """A text may hold several names, separated by commas."""
    return [part for m in metrics for part in (m.split(",") if isinstance(m, str) else [m])]


def _names_function(name: str) -> bool:
    return ":" in name


def _function_name(function: Function | str) -> str:
    if isinstance(function, str):
        return function
    return f"{function.__module__}:{getattr(function, '__name__', type(function).__name__)}"
