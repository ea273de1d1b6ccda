"""The options that every function which calls judges shares."""

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from typing import TYPE_CHECKING, Any, TypedDict

import msgspec

from doryang.judges import Judge, RubricFunction
from doryang.project import Location, Project
from doryang.records.errors import InputError, did_you_mean
from doryang.records.settings import JudgeSettings, ModelSettings
from doryang.runs.arguments import listed

if TYPE_CHECKING:
    from doryang.runs.evaluation import Evaluation

Metrics = str | RubricFunction | Iterable[str | RubricFunction]
"""Names, in a list or with commas. A metric of your own is a function, or `module:function`."""


class Options(TypedDict, total=False):
    """What is left out, or `None`, comes from the settings."""

    judges: str | Mapping[str, Any] | Judge | Sequence[str | Mapping[str, Any] | Judge] | None
    """Each a model, the name of a judge in the settings, a `[[judges]]` table, or an object."""
    embedder: str | Mapping[str, Any] | None
    budget: float | None
    cache: bool | None
    columns: Mapping[str, str] | None
    """Field to header."""
    resume: bool
    progress: bool
    config: Location | None
    store: Location | None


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
            else _table(judge, JudgeSettings)
            for judge in judges
            if isinstance(judge, str | Mapping)
        )
    if embedder := options.get("embedder"):
        changes["embedder"] = _table(embedder, ModelSettings)
    given = {name: value for name, value in changes.items() if value is not None}
    return project.with_settings(**given)


@asynccontextmanager
async def evaluating(
    project: Project, metrics: Metrics | None, options: Options, *, dry_run: bool = False
) -> AsyncIterator["Evaluation"]:
    from doryang.render.progress import progress_bar
    from doryang.runs.evaluation import Evaluation
    from doryang.runs.judge_set import JudgeSet

    wanted = project.settings.metrics if metrics is None else metrics
    given = [] if wanted is None else listed(wanted)
    project = project.with_functions(given)
    chosen = None if wanted is None else project.metrics(given)
    own = judge_objects(options)
    async with aclosing(JudgeSet(project, own=own, dry_run=dry_run)) as judge_set:
        with progress_bar(options.get("progress", True)) as advance:
            resume = options.get("resume", True) and not any(map(callable, given)) and not own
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


def _judges(options: Options) -> Sequence[str | Mapping[str, Any] | Judge] | None:
    judges = options.get("judges")
    return None if judges is None else listed(judges)


def _table(given: str | Mapping[str, Any], section: type[ModelSettings]) -> ModelSettings:
    try:
        return msgspec.convert({"model": given} if isinstance(given, str) else given, section)
    except msgspec.ValidationError as error:
        raise InputError(f"A model's settings cannot be used: {error}.") from None
