"""The contents of `doryang.toml`."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from doryang.records.action_settings import ActionSettings, ReceiverSettings, check_names
from doryang.records.cluster_settings import ClusterSettings
from doryang.records.monitor_settings import MonitorSettings
from doryang.records.production_settings import ProductionSettings
from doryang.records.review_settings import ReviewSettings
from doryang.records.sections import Amount, Count, Seconds, Section, Weight


class AppSettings(Section, frozen=True):
    python: str | None = None
    """`module:function`."""
    url: str | None = None
    command: tuple[str, ...] | None = None
    headers: dict[str, str] = {}
    """Sent to `url`. `${NAME}` in a value is read from the environment."""
    concurrency: Count = 8
    timeout: Seconds = 60.0
    model: str | None = None
    family: str | None = None
    prompts: tuple[str, ...] = ()
    deterministic: bool = False
    """Whether a question always gets the same answer, so that the gate needs no statistics."""

    def __post_init__(self) -> None:
        if sum(way is not None for way in (self.python, self.url, self.command)) > 1:
            raise ValueError("Set only one of python, url and command")


class Price(Section, frozen=True):
    """Dollars for a million tokens."""

    input: Amount
    output: Amount = 0.0


class ModelSettings(Section, frozen=True):
    model: str
    """`provider:name`, or `local`."""
    base_url: str | None = None
    api_key_env: str | None = None
    """The environment variable that holds the key, in place of the provider's usual one."""
    concurrency: Count = 16
    timeout: Seconds = 120.0
    attempts: Count = 8
    """How often one request is tried."""
    price: Price | None = None

    @property
    def provider(self) -> str:
        """What stands before the colon, or all of `model` where it has none."""
        return self.model.partition(":")[0]


class JudgeSettings(ModelSettings, frozen=True):
    name: str | None = None
    """What results call this judge. Default: its `model`."""
    family: str | None = None
    same_family_reason: str | None = None
    """Why this judge may stand alone although it is of the application's family."""
    prompts: str | None = None
    """A folder whose files take the place of the built-in prompts of the same names."""
    context_tokens: Count | None = None
    options: dict[str, Any] = {}
    """Passed on with each request, such as `temperature` or `reasoning_effort`."""
    weight: Weight | dict[str, Weight] = 1.0
    """Its say in a panel's mean, for all metrics or by metric. At 0 it is not asked."""

    @property
    def called(self) -> str:
        return self.name or self.model


class RubricSettings(Section, frozen=True):
    name: Annotated[str, Meta(pattern="^[a-z][a-z0-9_]*$")]
    criteria: str | None = None
    """What a language model is to rate."""
    levels: tuple[str, ...] = ()
    """What each rating means, from worst to best. Default: five steps."""
    reads: tuple[Literal["question", "answer", "contexts", "reference"], ...] = (
        "question",
        "answer",
    )
    python: str | None = None
    """`module:function`, which takes a case and returns a score, in place of `criteria`."""
    lower_is_better: bool = False
    """For a function that measures a fault."""
    defect: str | None = None
    """`module:function`, which damages a case in a way that this rubric must notice."""

    def __post_init__(self) -> None:
        if (self.criteria is None) == (self.python is None):
            raise ValueError("Set either criteria or python")
        if self.lower_is_better and self.python is None:
            raise ValueError("lower_is_better needs python, as levels run from worst to best")
        if len(self.levels) == 1:
            raise ValueError("Give at least two levels")


class RuleSettings(Section, frozen=True):
    metric: str
    reason: Annotated[str, Meta(pattern=r"\S")]
    segments: tuple[str, ...] = ()
    floor: float | None = None
    ceiling: float | None = None
    max_drop: Amount | None = None

    def __post_init__(self) -> None:
        if self.floor is None and self.ceiling is None and self.max_drop is None:
            raise ValueError("Set floor, ceiling or max_drop")


class GateSettings(Section, frozen=True):
    baseline: str = "baseline.json"
    rules: tuple[RuleSettings, ...] = ()
    exclude: tuple[str, ...] = ()
    """Metrics that are reported, but not gated."""
    tolerance: Amount = 0.0
    """How far one case's score may drop, where the application is declared deterministic."""
    smoke: str = "smoke"
    """The split on which only the case tests apply."""
    trusted_judge: bool | tuple[str, ...] = False
    """The judged metrics whose judge must be calibrated and trusted; `true` for all."""
    baseline_app: AppSettings | None = None
    """The old version, in place of a checkout of the baseline's commit."""


class RedactionSettings(Section, frozen=True):
    patterns: dict[str, str] = {}
    """Further regular expressions, by the name of their placeholder."""
    names: str | None = None
    """`module:function`, which takes a text and returns the names of the people in it."""


class Settings(Section, frozen=True):
    cases: str | None = None
    refresh: Literal["quarterly", "monthly"] = "quarterly"
    """How often the cases are due to be refreshed from traffic."""
    columns: dict[str, str] = {}
    """Field name to header, for files whose headers are not recognised."""
    metrics: tuple[str, ...] | None = None
    store: str = "sqlite:///.doryang/doryang.db"
    app: AppSettings = AppSettings()
    judges: tuple[JudgeSettings, ...] = (JudgeSettings(model="builtin"),)
    embedder: ModelSettings | None = None
    rubrics: tuple[RubricSettings, ...] = ()
    disagreement: Annotated[float, Meta(gt=0, le=1)] = 0.3
    """How far apart a panel's scores must be for a case to be marked for review."""
    budget: Amount | None = None
    """The most dollars that one command may spend on judges."""
    cache: bool = True
    redaction: RedactionSettings = RedactionSettings()
    gate: GateSettings = GateSettings()
    production: ProductionSettings = ProductionSettings()
    review: ReviewSettings = ReviewSettings()
    cluster: ClusterSettings = ClusterSettings()
    public_url: str | None = None
    """Where people reach the server, for the links in messages."""
    receivers: tuple[ReceiverSettings, ...] = ()
    actions: tuple[ActionSettings, ...] = ()
    monitor: MonitorSettings = MonitorSettings()

    def __post_init__(self) -> None:
        check_names(self.receivers, self.actions)
