"""The contents of `doryang.toml`."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from doryang.records.errors import did_you_mean

Count = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(ge=0)]
Seconds = Annotated[float, Meta(gt=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=1_000_000)]


class Section(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A table of the settings file."""


Stage = Literal["retrieval", "generation"]


EventKind = Literal[
    "drop",
    "no_traffic",
    "backlog",
    "judge_failing",
    "drift",
    "stale_set",
    "calibration",
    "flagged",
    "gate_failed",
]
Meaning = Literal["roll_back", "investigate", "redesign_metric", "refresh_set"]


Name = Annotated[str, Meta(pattern=r"^\S[^\x00-\x1f]*$", max_length=100)]
Variable = Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]

_USUAL_VARIABLES = {
    "slack": "SLACK_WEBHOOK_URL",
    "pagerduty": "PAGERDUTY_ROUTING_KEY",
    "webhook": "DORYANG_WEBHOOK_SECRET",
}


class ReceiverSettings(Section, frozen=True):
    name: Name
    kind: Literal["slack", "pagerduty", "webhook"]
    secret_env: Variable | None = None
    """The variable that holds Slack's URL, PagerDuty's routing key or the signing secret."""
    url: str | None = None
    questions: bool = True
    """Whether messages quote the failing questions, or only link to them."""
    timeout: Annotated[float, Meta(gt=0, le=300)] = 15.0

    def __post_init__(self) -> None:
        if self.kind == "webhook" and not self.url:
            raise ValueError("A webhook needs a url")
        if self.kind == "slack" and self.url:
            raise ValueError(f"Slack's URL is a secret. Put it in {self.variable}, not in url")

    @property
    def variable(self) -> str:
        return self.secret_env or _USUAL_VARIABLES[self.kind]


class ActionSettings(Section, frozen=True):
    name: Name
    on: EventKind | Annotated[tuple[EventKind, ...], Meta(min_length=1)] = "drop"
    metric: str | None = None
    dimension: str | None = None
    segments: tuple[str, ...] = ()
    drop: Amount | None = None
    """The least drop."""
    size: Amount | None = None
    """The least size of an event of another kind."""
    stage: Stage | None = None
    segments_at_once: Count = 1
    """How many segments of one dimension must have such an event open."""
    metrics_at_once: Count = 1
    """How many metrics of one segment must."""
    means: Meaning | None = None
    notify: tuple[str, ...] = ()
    command: tuple[Annotated[str, Meta(pattern=r"^[^\x00]*$")], ...] = ()
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 300.0
    keep_env: tuple[Variable, ...] = ()
    """Those of Doryang's own secret variables that the command gets after all."""

    def __post_init__(self) -> None:
        if not self.notify and not self.command:
            raise ValueError("Set notify, command or both")
        if self.kinds != ("drop",) and (self.drop is not None or self.stage):
            raise ValueError('drop and stage go only with on = "drop"; other events have a size')
        if self.drop is not None and self.size is not None:
            raise ValueError("Set either drop or size")

    @property
    def kinds(self) -> tuple[EventKind, ...]:
        return (self.on,) if isinstance(self.on, str) else self.on


def check_names(receivers: Sequence[ReceiverSettings], actions: Sequence[ActionSettings]) -> None:
    known = [receiver.name for receiver in receivers]
    for table, names in (("receivers", known), ("actions", [action.name for action in actions])):
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"Two [[{table}]] are named '{twice[0]}'. Rename one")
    for action in actions:
        for name in action.notify:
            if name not in known:
                raise ValueError(
                    f"The action '{action.name}' notifies '{name}', which is no receiver."
                    f"{did_you_mean(name, known)} Receivers are declared under [[receivers]]"
                )


class ClusterSettings(Section, frozen=True):
    broker: str | None = None
    """A Redis URL. `DORYANG_BROKER` takes its place."""
    lost_after: Seconds = 30.0
    """How long a worker may be silent before its task goes to another."""
    patience: Seconds = 120.0
    """How long to wait for workers, a broker or a store that have stopped answering."""


class MonitorSettings(Section, frozen=True):
    false_alert_days: Annotated[float, Meta(ge=7, le=730)] = 90.0
    """One false alert in this many days is accepted, over all metrics and segments together."""
    no_traffic_minutes: Count = 30
    """How long nothing may come in, at hours when traffic is usual."""
    backlog_minutes: Count = 60
    """How long a sample may wait in a backlog that does not shrink."""
    judge_minutes: Count = 10
    """How long scoring may fail."""


class ProductionSettings(Section, frozen=True):
    sample: Share = 0.05
    """The share of traffic that is kept. Rare segments get more."""
    segments: tuple[str, ...] = ()
    """Attributes or columns that each split the traffic. The first is the case's `segment`."""
    max_segments: Count = 50
    """In each dimension. Further values are pooled as one segment."""
    user_attribute: str | None = None
    """The attribute or column that names the user, if it is none of the usual ones."""
    version_attribute: str | None = None
    """The attribute or column that names the application's version, likewise."""
    trace_wait: Seconds = 120.0
    """How long a trace waits for its root span before it is taken as it is."""
    max_request_mb: Count = 64
    """After decompression."""
    max_queue_mb: Count = 32
    """While other requests of this size in all wait to be stored, a new one gets 503."""
    metrics: tuple[str, ...] | None = None
    daily_budget: Amount = 10.0
    """The most dollars to spend on judging samples in one day (UTC)."""
    daily_samples: Count | None = None
    """The most samples to judge in one day (UTC)."""
    retention_days: Count = 90


class CriterionSettings(Section, frozen=True):
    metric: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_@]*\Z")]
    """A metric's name, or a new one for something that no judge scores."""
    question: str | None = None
    levels: Annotated[tuple[str, ...], Meta(min_length=2, max_length=9)] | None = None
    """From worst to best."""


class ReviewSettings(Section, frozen=True):
    share: Share = 0.15
    """The share of samples that is queued, besides those on which a panel disagrees."""
    double: Share = 0.1
    """The share of queued items that two people label."""
    lease: Seconds = 900.0
    """How long an item is kept for the reviewer who was handed it."""
    flag_bar: Share = 0.1
    """The share of recent labels that may flag a failure which the rubric does not cover."""
    rubric: tuple[CriterionSettings, ...] = ()
    """Default: the run's judged metrics that a person can rate quickly."""

    def __post_init__(self) -> None:
        if len({criterion.metric for criterion in self.rubric}) < len(self.rubric):
            raise ValueError("Name each metric once in the rubric")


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
