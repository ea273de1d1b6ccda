"""The judges of one command, built from the settings."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from msgspec.structs import replace

from doryang.judges.families import Independence, Member, check_independence, declared_family
from doryang.judges.functions import FunctionJudge, RubricFunction
from doryang.judges.protocol import Judge
from doryang.metrics.declaration import JudgedMetric, Metric
from doryang.records import verdicts as aspects
from doryang.records.errors import InputError
from doryang.records.runs import JudgeIdentity, Note, Usage
from doryang.records.settings import JudgeSettings
from doryang.runs.applications.importing import import_function
from doryang.runs.project import Project
from doryang.runs.usage import total_usage

if TYPE_CHECKING:
    from doryang.judges.calls import Cache, Embedder
    from doryang.judges.providers import Meter

NO_EMBEDDER = (
    "answer_relevancy by a language model needs a semantic embedder. In doryang.toml, set "
    '[embedder] model = "openai:text-embedding-3-small", or "local".'
)


class Jury:
    """Every judge that offers a metric's aspect sits on that metric's panel.

    `own` holds judges that are objects already, and `functions` rubrics that are.
    """

    def __init__(
        self,
        project: Project,
        *,
        own: Sequence[Judge] = (),
        functions: Mapping[str, RubricFunction] = {},
        dry_run: bool = False,
    ) -> None:
        self._project = project
        self._dry_run = dry_run
        self._reported: tuple[Usage, ...] = ()
        self._identities: dict[str, JudgeIdentity] = {}
        self.settings = settings = project.settings
        self.models: dict[str, JudgeSettings] = {}
        """The judges that are language models, by name."""
        self._families: dict[str, str | None] = {}
        self.judges = [*map(self._open, settings.judges), *own]
        if not self.judges:
            raise InputError("The list of judges is empty. Leave it out for the built-in judge.")
        for rubric in settings.rubrics:
            if rubric.python:
                function = functions.get(rubric.name) or self._import(rubric.python, "rubrics")
                self.judges.append(FunctionJudge(rubric.name, function))
        names = [judge.name for judge in self.judges]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"Two judges are called '{repeated}'. Give one of them a name.")

    def panel(self, metric: JudgedMetric) -> list[Judge]:
        """Empty where the metric is not on offer."""
        if metric.aspect == aspects.RELEVANCY and self.models and not self.settings.embedder:
            return []
        return [judge for judge in self.judges if metric.aspect in judge.aspects]

    def panels(self, metrics: Sequence[Metric]) -> dict[str, list[Judge]]:
        panels = {}
        for metric in metrics:
            if isinstance(metric, JudgedMetric):
                panels[metric.name] = self.panel(metric)
                if not panels[metric.name]:
                    raise InputError(self._not_offered(metric))
        return panels

    async def identify(
        self, metrics: Sequence[Metric]
    ) -> tuple[tuple[JudgeIdentity, ...], Independence]:
        """Who judges these metrics. A panel that may not is refused before anything is spent."""
        panels = self.panels(metrics)
        self._independence(panels, {})
        sitting = {judge.name: judge for panel in panels.values() for judge in panel}
        for name, judge in sitting.items():
            if name not in self._identities:
                self._identities[name] = await judge.identify()
        found = [self._identities[judge.name] for judge in self.judges if judge.name in sitting]
        served = {identity.name: identity.served for identity in found}
        identities = (replace(each, family=self._family(each) or each.family) for each in found)
        return tuple(identities), self._independence(panels, served)

    def omissions(self) -> tuple[Note, ...]:
        """Why a core metric is missing from the default list."""
        return (Note(NO_EMBEDDER),) if self.models and not self.settings.embedder else ()

    def take_usage(self) -> tuple[Usage, ...]:
        """What was spent since this was last asked."""
        before, self._reported = (
            self._reported,
            self._meter.usage() if "_meter" in vars(self) else (),
        )
        return total_usage(self._reported, less=before)

    async def aclose(self) -> None:
        for judge in self.judges:
            await judge.close()
        if embedder := vars(self).get("_embedder"):
            await embedder.close()

    def _open(self, settings: JudgeSettings) -> Judge:
        name, root = settings.name or settings.model, self._project.root
        kind, _, rest = settings.model.partition(":")
        self._families[name] = declared_family(settings.family)
        judge: Judge
        if settings.model == "builtin":
            from doryang.judges.builtin import BuiltinJudge

            judge = BuiltinJudge()
        elif kind == "local":
            from doryang.judges.local import LocalJudge

            judge = LocalJudge(name, rest or None, self._embedder, root)
        elif kind == "python":
            judge = cast("Judge", self._import(rest, "judges")())
        else:
            from doryang.judges.llm import ModelJudge
            from doryang.judges.providers import open_chat_model

            self.models[name] = settings
            model = open_chat_model(settings, self._meter, self._cache)
            rubrics = [rubric for rubric in self._project.rubrics if rubric.criteria]
            judge = ModelJudge(name, settings, model, self._embedder, rubrics, root)
        return judge

    def _import(self, target: str, table: str) -> Any:
        return import_function(target, self._project.root.resolve(), f"[[{table}]]")

    @cached_property
    def _meter(self) -> "Meter":
        from doryang.judges.providers import Meter

        return Meter(self.settings.budget, dry_run=self._dry_run)

    @cached_property
    def _cache(self) -> "Cache | None":
        from doryang.store.cache import StoredCache

        return StoredCache(self._project.database) if self.settings.cache else None

    @cached_property
    def _embedder(self) -> "Embedder | None":
        settings = self.settings.embedder
        if settings is None:
            return None
        kind, _, rest = settings.model.partition(":")
        if kind == "local":
            from doryang.judges.local import LocalEmbedder

            return LocalEmbedder(rest or None, self._project.root)
        from doryang.judges.providers import open_embedder

        return open_embedder(settings, self._meter, self._cache)

    def _family(self, identity: JudgeIdentity) -> str | None:
        if identity.name in self.models:
            return Member(identity.name, self.models[identity.name], identity.served).family
        return self._families.get(identity.name)

    def _independence(
        self, panels: Mapping[str, Sequence[Judge]], served: Mapping[str, str | None]
    ) -> Independence:
        members = {
            metric: [Member(j.name, self.models[j.name], served.get(j.name)) for j in panel]
            for metric, panel in panels.items()
            if all(judge.name in self.models for judge in panel)
        }
        return check_independence(self.settings.app, members)

    def _not_offered(self, metric: JudgedMetric) -> str:
        if metric.aspect == aspects.RELEVANCY and self.models:
            return NO_EMBEDDER
        return (
            f"{metric.name} is not offered by {', '.join(judge.name for judge in self.judges)}. "
            'Add a language model in doryang.toml: [[judges]] model = "openai:gpt-5-mini".'
        )
