"""Opens the judges and the embedder that the settings name, and says who judges which metric."""

from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from msgspec.structs import replace

from doryang.judges import (
    DeferredEmbedder,
    Independence,
    Judge,
    JudgeInputs,
    PanelModel,
    SelectiveJudge,
    SimilarityJudge,
    UnloadedEmbedder,
    check_independence,
    check_name,
    checked_judge,
    declared_family,
    kind_of,
)
from doryang.metrics import JudgedMetric, Metric
from doryang.project import Project
from doryang.records import verdicts as aspects
from doryang.records.errors import InputError
from doryang.records.runs import JudgeIdentity, Note, Usage
from doryang.records.settings import JudgeSettings, ModelSettings
from doryang.records.user_code import import_function
from doryang.runs.panels import PanelWeighting, Weights, dominant_family, offers, shares_of
from doryang.runs.records import CostEstimate, total_usage
from doryang.store import StoredCache

if TYPE_CHECKING:
    from doryang.providers import Cache, Embedder, Meter

_NEEDS_EMBEDDER = (
    "needs a semantic embedder. In doryang.toml, set "
    '[embedder] model = "openai:text-embedding-3-small", or "local".'
)
_NO_EMBEDDER = f"answer_relevancy by a language model {_NEEDS_EMBEDDER}"
_OFFLINE_ASPECTS = {
    *aspects.GROUNDED,
    aspects.CHUNK_USEFULNESS,
    aspects.RELEVANCY,
    aspects.ABSTENTION,
}
"""What `builtin` and `local` can judge."""


class JudgeSet:
    """The judges of one command. A metric's panel is every judge that offers all its aspects.

    `own` holds the judges that were passed as objects. With `dry_run`, models are not called and
    only their cost is counted.
    """

    def __init__(
        self,
        project: Project,
        *,
        own: Sequence[Judge] = (),
        dry_run: bool = False,
        meter: "Meter | None" = None,
    ) -> None:
        if meter:
            self._meter = meter
        self._project = project
        self._dry_run = dry_run
        self._reported: tuple[Usage, ...] = ()
        self._identities: dict[tuple[str, frozenset[str]], JudgeIdentity] = {}
        self.settings = settings = project.settings
        self.models: dict[str, JudgeSettings] = {}
        """The judges that are language models, by name."""
        self._settings_of = {each.called: each for each in settings.judges}
        self._weighting = PanelWeighting(project, self._settings_of)
        self._custom = {checked_judge(judge).name for judge in own}
        self._embedder: DeferredEmbedder | None = None
        if settings.embedder:
            self._embedder = DeferredEmbedder(partial(self._open_embedder, settings.embedder))
        self.judges = [*map(self._open, settings.judges), *own]
        if not self.judges:
            raise InputError("The list of judges is empty. Leave it out for the default judge.")
        self.judges += project.function_judges()
        if self._embedder:
            self.judges.append(SimilarityJudge(self._embedder))
        names = [judge.name for judge in self.judges]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"Two judges are called '{repeated}'. Give one of them a name.")

    def panel(self, metric: JudgedMetric) -> list[Judge]:
        """Empty if no judge offers the metric."""
        if aspects.RELEVANCY in metric.aspects and self.models and not self.settings.embedder:
            return []
        offering = [judge for judge in self.judges if offers(judge, metric)]
        return self._weighting.above_zero(offering, metric.name)

    def panels(self, metrics: Sequence[Metric]) -> dict[str, list[Judge]]:
        """The panel of each judged metric. Refuses a metric that no judge offers."""
        panels = {}
        for metric in metrics:
            if isinstance(metric, JudgedMetric):
                panels[metric.name] = self.panel(metric)
                if not panels[metric.name]:
                    raise InputError(self._not_offered(metric))
        return panels

    def weights(self, metrics: Sequence[Metric]) -> Weights:
        return self._weighting.unequal(metrics, self.panels(metrics))

    async def identify(
        self, metrics: Sequence[Metric]
    ) -> tuple[tuple[JudgeIdentity, ...], Independence]:
        """The identities of these metrics' judges, and whether they are independent.

        A panel that is all of the application's model family is refused before anything is spent.
        """
        judged = {m.name: m.aspects for m in metrics if isinstance(m, JudgedMetric)}
        return await self.identify_panels(self.panels(metrics), judged, self.weights(metrics))

    async def identify_panels(
        self,
        panels: Mapping[str, Sequence[Judge]],
        aspects_of: Mapping[str, Collection[str]],
        weights: Mapping[str, Mapping[str, float]] = {},
    ) -> tuple[tuple[JudgeIdentity, ...], Independence]:
        """Like `identify`, for panels that the caller made. All mappings have the same keys."""
        used = []
        for judge in self.judges:
            names = [name for name, panel in panels.items() if judge in panel]
            if asked := {aspect for name in names for aspect in aspects_of[name]}:
                used.append((judge, asked))
        if self._dry_run:  # The other judges cost nothing, and may have models to download.
            used = [(j, a) for j, a in used if self.is_metered(j) or j.name in self._custom]
        # Check the families before any model is called. A custom judge's is in its identity.
        found = {j.name: await self._identity(j, a) for j, a in used if j.name in self._custom}
        self._independence(panels, aspects_of, found, weights)
        if self._embedder and any(isinstance(j, SelectiveJudge) and j.embeds(a) for j, a in used):
            self._embedder.open()
        found = {judge.name: await self._identity(judge, asked) for judge, asked in used}
        identities = tuple(
            replace(each, family=self._family(n, each), weights=shares_of(n, weights))
            for n, each in found.items()
        )
        return identities, self._independence(panels, aspects_of, found, weights)

    async def refresh_identities(
        self, identities: Sequence[JudgeIdentity]
    ) -> tuple[JudgeIdentity, ...]:
        """The identities, with what only the replies show: served embedder and dropped settings."""
        served = self._embedder.served if self._embedder else None
        models = {j.name: j for j in self.judges if j.name in self.models}
        refreshed = []
        for identity in identities:
            changes: dict[str, Any] = {}
            if served and identity.embedder and identity.name not in self._custom:
                changes["served_embedder"] = served
            if model := models.get(identity.name):
                changes["settings"] = (await cast("SelectiveJudge", model).identify(())).settings
                if identity.initial_settings is None:
                    changes["initial_settings"] = identity.settings
            refreshed.append(replace(identity, **changes))
        return tuple(refreshed)

    def hold_to(self, identities: Sequence[JudgeIdentity]) -> None:
        """Require the same served embedder that gave a resumed run's saved scores."""
        for identity in identities:
            if self._embedder and identity.served_embedder:
                self._embedder.hold_to(identity.served_embedder)

    def is_metered(self, judge: Judge) -> bool:
        """Whether the judge calls a model, so that a dry run can count its cost."""
        return judge.name in self.models or isinstance(judge, SimilarityJudge)

    def missing_metric_notes(self) -> tuple[Note, ...]:
        """Why a core metric is missing from the default list."""
        return (Note(_NO_EMBEDDER),) if self.models and not self.settings.embedder else ()

    def take_usage(self) -> tuple[Usage, ...]:
        """What was spent since this was last asked."""
        before = self._reported
        if "_meter" in vars(self):  # It is created with the first model, and is slow to import.
            self._reported = self._meter.usage()
        spent = total_usage(self._reported, less=before)
        return CostEstimate(spent, self.settings.budget) if self._dry_run else spent

    async def aclose(self) -> None:
        for judge in self.judges:
            await judge.close()
        if self._embedder:
            await self._embedder.close()

    def _open(self, settings: JudgeSettings) -> Judge:
        check_name(settings)
        kind, root = kind_of(settings), self._project.root
        if kind is None:
            source = settings.model.partition(":")[2]
            judge = checked_judge(import_function(source, root.resolve(), "[[judges]]")())
            self._settings_of[judge.name] = settings
            self._custom.add(judge.name)
            return judge
        chat = None
        if kind.is_language_model:
            from doryang.providers import open_chat_model

            self.models[settings.called] = settings
            chat = open_chat_model(settings, self._meter, self._cache)
        rubrics = [rubric for rubric in self._project.rubrics if rubric.criteria]
        return kind.open(JudgeInputs(settings, root, self._embedder, rubrics, chat))

    @cached_property
    def _meter(self) -> "Meter":
        from doryang.providers import Meter

        return Meter(self.settings.budget, dry_run=self._dry_run)

    @cached_property
    def _cache(self) -> "Cache | None":
        return StoredCache(self._project.database) if self.settings.cache else None

    def _open_embedder(self, settings: ModelSettings) -> "Embedder":
        if self._dry_run and settings.provider == "local":
            return UnloadedEmbedder()
        if local := _local_embedder(settings, self._project.root):
            return local
        from doryang.providers import open_embedder

        return open_embedder(settings, self._meter, self._cache)

    async def _identity(self, judge: Judge, asked: Collection[str]) -> JudgeIdentity:
        selective = judge if isinstance(judge, SelectiveJudge) else None
        key = judge.name, frozenset(asked if selective else ())
        if key not in self._identities:
            found = selective.identify(asked) if selective else judge.identify()
            self._identities[key] = await found
        return self._identities[key]

    def _member(self, name: str, identity: JudgeIdentity | None) -> PanelModel | None:
        """What is known of the judge's language model; `None` if it does not seem to be one."""
        if name in self.models:
            return PanelModel(name, self.models[name], identity.served if identity else None)
        if name not in self._custom or identity is None:
            return None
        table = self._settings_of.get(name) or JudgeSettings(model="")
        judge = next(judge for judge in self.judges if judge.name == name)
        declared = JudgeSettings(
            model=identity.model or "",
            family=table.family or identity.family,
            same_family_reason=table.same_family_reason
            or getattr(judge, "same_family_reason", None),
        )
        is_model = declared.model or declared.family or identity.served
        return PanelModel(name, declared, identity.served) if is_model else None

    def _family(self, name: str, identity: JudgeIdentity) -> str | None:
        if member := self._member(name, identity):
            return member.family
        return (
            declared_family(self._settings_of[name].family) if name in self._settings_of else None
        )

    def _independence(
        self,
        panels: Mapping[str, Sequence[Judge]],
        aspects_of: Mapping[str, Collection[str]],
        identities: Mapping[str, JudgeIdentity],
        weights: Weights,
    ) -> Independence:
        members = {}
        for metric, panel in panels.items():
            found = [self._member(judge.name, identities.get(judge.name)) for judge in panel]
            if all(found):
                members[metric] = [member for member in found if member]
            if metric in weights and (
                dominant := dominant_family(found, metric, weights, self.settings.app)
            ):
                members[metric] = dominant
        models_only = [name for name in panels if not _OFFLINE_ASPECTS.issuperset(aspects_of[name])]
        return check_independence(self.settings.app, members, models_only)

    def _not_offered(self, metric: JudgedMetric) -> str:
        if aspects.RELEVANCY in metric.aspects and self.models:
            return _NO_EMBEDDER
        if aspects.SIMILARITY in metric.aspects:
            return f"{metric.name} {_NEEDS_EMBEDDER}"
        return (
            f"{metric.name} is not offered by {', '.join(judge.name for judge in self.judges)}. "
            'Add a language model in doryang.toml: [[judges]] model = "openai:gpt-5-mini".'
        )


@asynccontextmanager
async def project_embedder(
    project: Project, meter: "Meter | None" = None, *, of_traffic: bool = True
) -> AsyncIterator["Embedder | None"]:
    """The embedder alone, with the budget and cache of the settings; `None` if they name none.

    With `of_traffic`, its cached vectors are deleted whenever a sample is, since any of them may
    come from that sample.
    """
    if (settings := project.settings.embedder) is None:
        yield None
        return
    embedder = _local_embedder(settings, project.root)
    if embedder is None:
        from doryang.providers import Meter, open_embedder

        cache = None
        if project.settings.cache:
            cache = StoredCache(project.database, any_source=of_traffic)
        embedder = open_embedder(settings, meter or Meter(project.settings.budget), cache)
    try:
        yield embedder
    finally:
        await embedder.close()


def _local_embedder(settings: ModelSettings, root: Path) -> "Embedder | None":
    """`None` if the settings name a provider's model."""
    kind, _, model = settings.model.partition(":")
    if kind != "local":
        return None
    from doryang.judges import LocalEmbedder

    return LocalEmbedder(model or None, root)
