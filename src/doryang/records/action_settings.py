"""The `[[receivers]]` and `[[actions]]` tables of `doryang.toml`."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta

from doryang.records.alerts import Stage
from doryang.records.errors import did_you_mean
from doryang.records.events import EventKind, Meaning
from doryang.records.sections import Amount, Count, Section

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
