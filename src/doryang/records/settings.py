"""The contents of `doryang.toml`.

The file is optional. It is looked for in the working folder and those above, up to the root of the
git repository; `--config FILE` names another. Paths in it start from its own folder. An unknown key
is an error.

Calls to applications, models and receivers follow `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and
`NO_PROXY`. A proxy may be HTTP or SOCKS5.
"""

# The reference is generated from the docstrings here. Start reading at `Settings`, at the end.

import os
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from doryang.records.errors import did_you_mean

Count = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(ge=0)]
Seconds = Annotated[float, Meta(gt=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=1_000_000)]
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

DEFAULT_JUDGE = "local"
INSTANT_JUDGE = "builtin"
"""It needs no model, key or network."""

_USUAL_VARIABLES = {
    "slack": "SLACK_WEBHOOK_URL",
    "pagerduty": "PAGERDUTY_ROUTING_KEY",
    "webhook": "DORYANG_WEBHOOK_SECRET",
}


class Section(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A table of the settings file."""


class AppSettings(Section, frozen=True):
    """`[app]`: the application under test. Set one of `python`, `url` and `command`."""

    python: str | None = None
    """`module:function`, sync or async, imported from the project's folder. It gets the question,
    and `history` if it has such a parameter. It returns the answer, or a mapping of the case's
    fields."""
    url: str | None = None
    """An HTTP endpoint that gets one POST of `question` and `history` as JSON for each case. Calls
    are not retried, and redirects are not followed."""
    command: tuple[str, ...] | None = None
    """A program and its arguments, started once for each case in the project's folder, without a
    shell. It reads the same JSON on standard input, and prints its reply."""
    headers: dict[str, str] = {}
    """HTTP headers to send to `url`. `${NAME}` in a value is read from the environment."""
    concurrency: Count = 8
    """The most calls under way at once. Set 1 for a function that is not thread-safe."""
    timeout: Seconds = 60.0
    """Seconds for one call, after which the case is `app_failed`. Waiting for a turn does not
    count."""
    model: str | None = None
    """The language model that writes the answers. A judge of the same family may not judge alone,
    as models favour their own family's text."""
    family: str | None = None
    """That model's family, such as `openai`, where its name does not show it."""
    prompts: tuple[str, ...] = ()
    """Patterns of the application's prompt files, such as `prompts/*.txt`. Their hashes go into
    each run's fingerprint."""
    deterministic: bool = False
    """Whether a question always gets the same answer. The gate then needs no statistics: a drop on
    any case fails it, beyond `[gate] tolerance`."""

    def __post_init__(self) -> None:
        if sum(way is not None for way in (self.python, self.url, self.command)) > 1:
            raise ValueError("Set only one of python, url and command")


class Price(Section, frozen=True):
    """A model's price, in dollars for a million tokens."""

    input: Amount
    """Dollars for a million input tokens."""
    output: Amount = 0.0
    """Dollars for a million output tokens, reasoning included."""


class ModelSettings(Section, frozen=True):
    """`[embedder]`, and what `[[judges]]` has in common with it."""

    model: str
    """`provider:name`, where the provider is `openai` (also for vLLM, llama.cpp and gateways),
    `azure`, `gemini`, `anthropic` or `ollama`. `local` or `local:NAME` is a small model that runs
    on this machine. A judge may also be `builtin`, or `python:module:Class` for one of your own."""
    base_url: str | None = None
    """The address of the API. Default: `OPENAI_BASE_URL`, `AZURE_OPENAI_ENDPOINT`,
    `ANTHROPIC_BASE_URL` or `OLLAMA_HOST`, and otherwise the provider's own. It may not hold a
    password."""
    api_key_env: str | None = None
    """The environment variable that holds the key. Default: `OPENAI_API_KEY`,
    `AZURE_OPENAI_API_KEY`, `GEMINI_API_KEY` or `GOOGLE_API_KEY`, `ANTHROPIC_API_KEY` or
    `ANTHROPIC_AUTH_TOKEN`, or `OLLAMA_API_KEY`."""
    concurrency: Count = 16
    """The most requests under way at once. Fewer are sent while the server refuses them or times
    out."""
    timeout: Seconds = 120.0
    """Seconds for one request. The clock restarts while the server is still answering the requests
    that were sent with it."""
    attempts: Count = 8
    """The most tries for one request. A timeout gets at most 3, a malformed reply 4 and a failed
    connection 6."""
    price: Price | None = None
    """Dollars for a million tokens, as in `{ input = 0.25, output = 2.0 }`. Default: the list price
    at OpenAI's, Gemini's and Anthropic's own addresses, and otherwise unknown."""

    @property
    def provider(self) -> str:
        """What stands before the colon, or all of `model` where it has none."""
        return self.model.partition(":")[0]


class JudgeSettings(ModelSettings, frozen=True):
    """`[[judges]]`: one judge."""

    name: str | None = None
    """What results and `--judge` call this judge. Default: its `model`. `builtin` cannot be
    renamed, and a judge of your own names itself."""
    family: str | None = None
    """The model's family, where its name does not show it, as with an Azure deployment or a
    fine-tune."""
    same_family_reason: str | None = None
    """Why this judge may judge alone although it is of the application's family. Every result shows
    it."""
    prompts: str | None = None
    """A folder whose files replace the built-in prompts of the same names. `doryang prompts` writes
    copies to edit."""
    context_tokens: Count | None = None
    """The size of the model's context. Longer input is split, never cut. Set it for any server that
    truncates input silently. Default: split only when the server objects; Ollama is asked for
    16,384."""
    options: dict[str, Any] = {}
    """Sent with each request, such as `temperature`, `reasoning_effort` or `max_tokens`."""
    weight: Weight | dict[str, Weight] = 1.0
    """Its weight in a panel's mean: a number, or a table by metric in which the rest is 1. Only the
    ratios matter. At 0 it is not asked. `doryang weights` fits them to labels."""

    @property
    def called(self) -> str:
        return self.name or self.model


class RubricSettings(Section, frozen=True):
    """`[[rubrics]]`: a metric of your own, from 0 to 1. Set either `criteria` or `python`."""

    name: Annotated[str, Meta(pattern="^[a-z][a-z0-9_]*$")]
    """The metric's name, in lower-case letters, digits and underscores. It may replace a built-in
    rubric, but no other metric."""
    criteria: str | None = None
    """What a language model is to rate. It costs one call a case."""
    levels: tuple[str, ...] = ()
    """What each rating means, from worst to best: two or more, spread evenly from 0 to 1. Default:
    five steps."""
    reads: tuple[Literal["question", "answer", "contexts", "reference"], ...] = (
        "question",
        "answer",
    )
    """The fields that the model is shown. A case without one of them is `not_applicable`."""
    python: str | None = None
    """`module:function`, which takes a case and returns its score. A function with
    `@doryang.metric` needs no table: list it in `metrics`."""
    lower_is_better: bool = False
    """Whether the `python` function measures a fault."""
    defect: str | None = None
    """`module:function`, which damages a case so that `prove` can test this metric's rule. It
    returns another answer, a dict of fields to change, or `None`. Default: any built-in defect may
    prove the rule."""

    def __post_init__(self) -> None:
        if (self.criteria is None) == (self.python is None):
            raise ValueError("Set either criteria or python")
        if self.lower_is_better and self.python is None:
            raise ValueError("lower_is_better needs python, as levels run from worst to best")
        if len(self.levels) == 1:
            raise ValueError("Give at least two levels")


class RuleSettings(Section, frozen=True):
    """`[[gate.rules]]`: a limit on a metric's weighted mean. A value exactly at the limit
    passes."""

    metric: str
    """The metric's name. A rule on all cases replaces the rules that `baseline` proposes for it."""
    reason: Annotated[str, Meta(pattern=r"\S")]
    """Why the limit is what it is."""
    segments: tuple[str, ...] = ()
    """The segments whose cases the rule covers, taken together. Default: all cases."""
    floor: float | None = None
    """The lowest value that passes, for a metric where higher is better."""
    ceiling: float | None = None
    """The highest value that passes, for a metric where lower is better."""
    max_drop: Amount | None = None
    """The most that it may get worse than the baseline's mean, in the metric's own unit. Once it is
    in the baseline, it replaces the tests of single cases for this metric and these segments."""

    def __post_init__(self) -> None:
        if self.floor is None and self.ceiling is None and self.max_drop is None:
            raise ValueError("Set floor, ceiling or max_drop")


class GateSettings(Section, frozen=True):
    """`[gate]`: the quality gate."""

    baseline: str = "baseline.json"
    """The file that `baseline` writes and `gate` reads. Commit it."""
    rules: tuple[RuleSettings, ...] = ()
    """The rules that you state, besides those that `baseline` proposes. Each limits a metric's
    weighted mean, and a value exactly at the limit passes."""
    exclude: tuple[str, ...] = ()
    """Metrics that are reported, but not gated."""
    tolerance: Amount = 0.0
    """How far one case's score may drop, where `[app] deterministic` is set."""
    smoke: str = "smoke"
    """The value of the cases' `split` column that marks a quick subset. With `--split` of that
    name, only the tests of single cases apply."""
    trusted_judge: bool | tuple[str, ...] = False
    """The metrics whose judge must be calibrated and trusted, or `true` for all judged ones.
    Otherwise a pass becomes `undecided`."""
    baseline_app: AppSettings | None = None
    """How to call the baseline's version of the application, with the keys of `[app]`. Default: run
    a checkout of the baseline's commit."""


class RedactionSettings(Section, frozen=True):
    """`[redaction]`: what else to mask before users' text is stored or sent."""

    patterns: dict[str, str] = {}
    """Python regular expressions, each under the name of its placeholder. If one has a group named
    `value`, only that is masked. They run without a time limit, so avoid nested repetition."""
    names: str | None = None
    """`module:function`, which takes a text and returns a list of the people's names in it. If it
    fails, the text is not passed on."""


class ProductionSettings(Section, frozen=True):
    """`[production]`: sampling and scoring of live traffic."""

    sample: Share = 0.05
    """The share of the busiest segment's traffic that is kept. Rarer segments get a larger
    share."""
    segments: tuple[str, ...] = ()
    """The dimensions: attributes or columns that each split the traffic. The first is the case's
    `segment`."""
    max_segments: Count = 50
    """The most segments in each dimension. Further values are pooled as one segment."""
    user_attribute: str | None = None
    """An attribute or column that names the user. It is tried before the usual ones."""
    version_attribute: str | None = None
    """An attribute or column that names the application's version. It is tried before the usual
    ones."""
    trace_wait: Seconds = 120.0
    """Seconds that a trace waits for its root span before it is taken as it is."""
    max_request_mb: Count = 64
    """The largest body of a request, in megabytes after decompression."""
    max_queue_mb: Count = 32
    """Megabytes of requests that may wait to be stored. Beyond that, new ones get status 503."""
    metrics: tuple[str, ...] | None = None
    """The metrics to score on samples, written as in `metrics`. Percentiles are refused. Default:
    the core metrics that need no gold data, and your own."""
    daily_budget: Amount = 10.0
    """The most dollars to spend on judging samples in one day (UTC). What your own code spends is
    not counted."""
    daily_samples: Count | None = None
    """The most samples to score in one day (UTC). Default: no limit, or 1,000 if a model's price is
    unknown."""
    retention_days: Count = 90
    """Days until a sample is erased, with every copy of it in the store."""


class CriterionSettings(Section, frozen=True):
    """`[[review.rubric]]`: one question for reviewers."""

    metric: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_@]*\Z")]
    """A metric's name, whose judge the labels then calibrate, or a new name for something that no
    judge scores."""
    question: str | None = None
    """What reviewers are asked. A new name needs one."""
    levels: Annotated[tuple[str, ...], Meta(min_length=2, max_length=9)] | None = None
    """The 2 to 9 answers to choose from, from worst to best, spread evenly from 0 to 1."""


class ReviewSettings(Section, frozen=True):
    """`[review]`: the queue for human review."""

    share: Share = 0.15
    """The share of samples that is queued, besides those on which a panel disagrees."""
    double: Share = 0.1
    """The share of queued items that two people label."""
    lease: Seconds = 900.0
    """Seconds for which an item is kept for the reviewer who was handed it."""
    flag_bar: Share = 0.1
    """The share of recent labels that may flag a failure which the rubric does not cover. Above it,
    a `flagged` event is raised."""
    rubric: tuple[CriterionSettings, ...] = ()
    """The questions for reviewers. Default: faithfulness, answer relevancy and your own metrics, as
    far as the run has them."""

    def __post_init__(self) -> None:
        if len({criterion.metric for criterion in self.rubric}) < len(self.rubric):
            raise ValueError("Name each metric once in the rubric")


class ClusterSettings(Section, frozen=True):
    """`[cluster]`: scoring on workers."""

    broker: str | None = None
    """A `redis://` or `rediss://` URL. Keep one with a password in `DORYANG_BROKER`, which
    overrides it."""
    lost_after: Seconds = 30.0
    """Seconds that a worker may be silent before its task goes to another."""
    patience: Seconds = 120.0
    """Seconds to wait for workers, a broker or a store that have stopped answering."""


class MonitorSettings(Section, frozen=True):
    """`[monitor]`: when alerts are raised."""

    false_alert_days: Annotated[float, Meta(ge=7, le=730)] = 90.0
    """One false alert in this many days is accepted, over all metrics and segments together. More
    days mean slower alerts."""
    no_traffic_minutes: Count = 30
    """Minutes without any traffic before a `no_traffic` alert, where 20 queries or more are usual.
    If you send traffic in batches, set it above the time between them."""
    backlog_minutes: Count = 60
    """Minutes that a sample may wait before a `backlog` alert, where 100 or more wait and their
    number is not shrinking."""
    judge_minutes: Count = 10
    """Minutes for which scoring may fail before a `judge_failing` alert, where three samples or
    more wait."""


class ReceiverSettings(Section, frozen=True):
    """`[[receivers]]`: somewhere to send messages."""

    name: Name
    """A unique name, which `notify` refers to."""
    kind: Literal["slack", "pagerduty", "webhook"]
    """The service. A `webhook` gets the event as JSON, signed as Standard Webhooks describes."""
    secret_env: Variable | None = None
    """The environment variable that holds Slack's URL, PagerDuty's routing key or the signing
    secret. Default: `SLACK_WEBHOOK_URL`, `PAGERDUTY_ROUTING_KEY` or `DORYANG_WEBHOOK_SECRET`."""
    url: str | None = None
    """The address. A webhook needs one, PagerDuty may have one (as for its EU service), and Slack
    takes none."""
    questions: bool = True
    """Whether messages quote up to five failing questions, redacted, or only link to them."""
    timeout: Annotated[float, Meta(gt=0, le=300)] = 15.0
    """Seconds for one request."""

    def __post_init__(self) -> None:
        if self.kind == "webhook" and not self.url:
            raise ValueError("A webhook needs a url")
        if self.kind == "slack" and self.url:
            raise ValueError(f"Slack's URL is a secret. Put it in {self.variable}, not in url")

    @property
    def variable(self) -> str:
        return self.secret_env or _USUAL_VARIABLES[self.kind]


class ActionSettings(Section, frozen=True):
    """`[[actions]]`: an action rule. It fires once for each event that meets all its conditions."""

    name: Name
    """A unique name. A renamed rule counts as a new one."""
    on: EventKind | Annotated[tuple[EventKind, ...], Meta(min_length=1)] = "drop"
    """The kind of event, or a list of kinds."""
    metric: str | None = None
    """Only events of this metric. Default: any."""
    dimension: str | None = None
    """Only events in this dimension of `[production] segments`. The first is also called `segment`.
    Default: any."""
    segments: tuple[str, ...] = ()
    """Only events in these segments. Default: any."""
    drop: Amount | None = None
    """The least drop, in the metric's own unit. The rule also fires when an open alert deepens past
    it."""
    size: Amount | None = None
    """The least size of another event: the KL divergence for `drift`, the flagged share for
    `flagged`, the shortfall for `calibration`."""
    stage: Stage | None = None
    """Only drops that are traced to this stage. Default: any."""
    segments_at_once: Count = 1
    """How many segments of one dimension must have a matching event open."""
    metrics_at_once: Count = 1
    """How many metrics of one segment must have a matching event open. Such a pattern fires once,
    not for each member."""
    means: Meaning | None = None
    """What the event calls for, which heads the message. A `roll_back` command is not run twice for
    what may be the same fault."""
    notify: tuple[str, ...] = ()
    """The names of the receivers to notify. Rules that fire together share one message."""
    command: tuple[Annotated[str, Meta(pattern=r"^[^\x00]*$")], ...] = ()
    """A program and its arguments, run at most once for an event, without a shell, in the project's
    folder. It reads the event as JSON on standard input. Events over 24 hours old run nothing."""
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 300.0
    """Seconds until the command and its children are killed."""
    keep_env: tuple[Variable, ...] = ()
    """The secret variables that the command needs. It gets the server's environment without
    Doryang's token, redaction key and store, and without the keys of receivers, judges and `[app]
    headers`."""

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


def _default_judges() -> tuple[JudgeSettings, ...]:
    return _only_judge(os.environ.get("DORYANG_JUDGE", "").strip() or DEFAULT_JUDGE)


@cache
def _only_judge(model: str) -> tuple[JudgeSettings, ...]:
    """Always the same object, by which `names_judges` tells a default from an equal choice."""
    return (JudgeSettings(model=model),)


class Settings(Section, frozen=True):
    """The top level of `doryang.toml`."""

    cases: str | None = None
    """The file of cases that `run`, `baseline` and `gate` use."""
    refresh: Literal["quarterly", "monthly"] = "quarterly"
    """How often the cases are due to be refreshed from traffic."""
    columns: dict[str, str] = {}
    """The header for each field whose own is not recognised, as in `question = "질문"`."""
    metrics: tuple[str, ...] | None = None
    """The metrics to score. One of your own is `module:function`, and is called by its function's
    name everywhere else. Default: the core metrics that the fields and the judges allow, and your
    own."""
    store: str = "sqlite:///.doryang/doryang.db"
    """Where runs and samples are kept: `sqlite:///FILE`, `postgresql://…`, or `sqlite://` for
    memory. `DORYANG_STORE` and `--store` override it."""
    app: AppSettings = AppSettings()
    """How to call the application. Set one of `python`, `url` and `command`."""
    judges: tuple[JudgeSettings, ...] = field(default_factory=_default_judges)
    """The judges. Several make a panel, whose score is their mean. Default: the model that the
    environment variable `DORYANG_JUDGE` names, and otherwise `local`."""
    embedder: ModelSettings | None = None
    """The embedding model. `semantic_similarity` needs one, and so does `answer_relevancy` by a
    language model. Anthropic has none."""
    rubrics: tuple[RubricSettings, ...] = ()
    """Metrics of your own that a language model or a function rates. They run from 0 to 1, and join
    the default metrics. Set either `criteria` or `python`."""
    disagreement: Annotated[float, Meta(gt=0, le=1)] = 0.3
    """The gap between a panel's highest and lowest score from which a case is marked for review."""
    budget: Amount | None = None
    """The most dollars that one command may spend on judges and the embedder. Every model in use
    then needs a known price. Spending stops a little short of it. Default: no limit."""
    cache: bool = True
    """Whether models' replies and embeddings are kept in the store and reused."""
    redaction: RedactionSettings = RedactionSettings()
    """What to mask in users' text, besides the built-in patterns."""
    gate: GateSettings = GateSettings()
    """The quality gate."""
    production: ProductionSettings = ProductionSettings()
    """Sampling and scoring of live traffic."""
    review: ReviewSettings = ReviewSettings()
    """The queue for human review."""
    cluster: ClusterSettings = ClusterSettings()
    """Scoring on workers."""
    public_url: str | None = None
    """The address at which people reach the server. Without it, messages have no links."""
    receivers: tuple[ReceiverSettings, ...] = ()
    """Where messages can be sent. With receivers but no `[[actions]]`, every event notifies every
    receiver."""
    actions: tuple[ActionSettings, ...] = ()
    """Action rules. Each fires once for each event that meets all its conditions. An event that
    matches none is only recorded."""
    monitor: MonitorSettings = MonitorSettings()
    """When the monitor raises alerts."""

    def __post_init__(self) -> None:
        _check_names(self.receivers, self.actions)

    @property
    def names_judges(self) -> bool:
        return self.judges is not _default_judges()


def _check_names(receivers: Sequence[ReceiverSettings], actions: Sequence[ActionSettings]) -> None:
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
