"""The arguments that all functions which call judges share, and how they override the settings."""

import os
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from typing import TYPE_CHECKING, Any, TypedDict

import msgspec

from doryang.judges import Judge, MetricFunction
from doryang.project import Location, Project
from doryang.records.errors import InputError, did_you_mean
from doryang.records.settings import JudgeSettings, ModelSettings

if TYPE_CHECKING:
    from doryang.runs.evaluation import Evaluation

Metrics = str | MetricFunction | Iterable[str | MetricFunction]
"""Names, in a list or with commas. A metric of your own is a function, or `module:function`."""
Names = str | Sequence[str] | None
"""In a list, or separated by commas."""


class Options(TypedDict, total=False):
    """An option that is left out, or is `None`, comes from the settings."""

    judges: str | Mapping[str, Any] | Judge | Sequence[str | Mapping[str, Any] | Judge] | None
    """Each a model, the name of a judge in the settings, a `[[judges]]` table, or an object."""
    embedder: str | Mapping[str, Any] | None
    """A model, or an `[embedder]` table."""
    budget: float | None
    """The most to spend on models, in dollars."""
    cache: bool | None
    """Whether to reuse the models' stored replies."""
    columns: Mapping[str, str] | None
    """For a field of a case, the header that holds it."""
    resume: bool
    """Whether to continue an interrupted run. On by default."""
    progress: bool
    """Whether to show progress and the time left on standard error. Without a terminal, a long run
    prints a line every 30 seconds. On by default."""
    config: Location | None
    """The settings file. By default, the nearest `doryang.toml`."""
    store: Location | None
    """The store's path or URL."""


def open_project(options: Options) -> Project:
    """The project, with these options in place of its settings."""
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(
            f"There is no option '{name}'.{did_you_mean(name, Options.__annotations__)}"
        )
    project = Project.open(options.get("config"), options.get("store"))
    settings = project.settings
    changes: dict[str, Any] = {"columns": project.columns(options.get("columns"))}
    changes |= {name: options.get(name) for name in ("budget", "cache")}
    if (judges := _judges(options)) is not None:
        known = {judge.called: judge for judge in settings.judges}
        changes["judges"] = tuple(
            known[judge]
            if isinstance(judge, str) and judge in known
            else _model_settings(judge, JudgeSettings)
            for judge in judges
            if isinstance(judge, str | Mapping)
        )
    if embedder := options.get("embedder"):
        changes["embedder"] = _model_settings(embedder, ModelSettings)
    given = {name: value for name, value in changes.items() if value is not None}
    return project.with_settings(**given)


@asynccontextmanager
async def evaluating(
    project: Project, metrics: Metrics | None, options: Options, *, dry_run: bool = False
) -> AsyncIterator["Evaluation"]:
    """An evaluation with its judges and its progress bar open."""
    # Commands that only read runs do not need the judges.
    from doryang.render.progress import progress_bar
    from doryang.runs.evaluation import Evaluation
    from doryang.runs.judge_set import JudgeSet

    wanted = project.settings.metrics if metrics is None else metrics
    given = [] if wanted is None else as_list(wanted)
    project = project.with_functions(given)
    chosen = None if wanted is None else project.metrics(given)
    own = judge_objects(options)
    # The state of a function or an object may have changed unseen since the interruption.
    resume = options.get("resume", True) and not any(map(callable, given)) and not own
    judge_set = JudgeSet(project, own=own, dry_run=dry_run)
    async with aclosing(judge_set):
        with progress_bar(options.get("progress", True)) as advance:
            yield Evaluation(
                project=project,
                judge_set=judge_set,
                metrics=chosen,
                resume=resume,
                progress=advance,
            )


def judge_objects(options: Options) -> list[Judge]:
    """The judges that were passed as objects, which no settings describe."""
    return [judge for judge in _judges(options) or () if not isinstance(judge, str | Mapping)]


def as_list(given: object) -> list[Any]:
    """One or several as a list. A string, a path, a mapping and a data frame are each one."""
    single = isinstance(given, str | os.PathLike | Mapping) or hasattr(type(given), "columns")
    return list(given) if isinstance(given, Iterable) and not single else [given]


def listed_names(names: Names) -> list[str]:
    given = names.split(",") if isinstance(names, str) else names or ()
    return [name.strip() for name in given if name.strip()]


def _judges(options: Options) -> Sequence[str | Mapping[str, Any] | Judge] | None:
    judges = options.get("judges")
    return None if judges is None else as_list(judges)


def _model_settings(given: str | Mapping[str, Any], section: type[ModelSettings]) -> ModelSettings:
    try:
        return msgspec.convert({"model": given} if isinstance(given, str) else given, section)
    except msgspec.ValidationError as error:
        raise InputError(f"A model's settings cannot be used: {error}.") from None
