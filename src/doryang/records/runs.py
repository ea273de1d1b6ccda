"""What is recorded about a run as a whole."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

RunKind = Literal["score", "run", "retrieval", "import", "production"]

EMBEDDER_JUDGE = "embedder"
"""The judge of `semantic_similarity`, and of nothing else."""


class JudgeIdentity(Struct, frozen=True, omit_defaults=True):
    """Everything about a judge that can move its verdicts."""

    name: str
    version: str | None = None
    """For a judge that is code: changes whenever its verdicts can."""
    prompts: dict[str, str] = {}
    """A hash of each of its prompts that the run's metrics use."""
    model: str | None = None
    """The model that was asked for."""
    served: str | None = None
    """The model that the server reported."""
    settings: dict[str, Any] = {}
    """The sampling settings that were really used."""
    embedder: str | None = None
    family: str | None = None
    served_embedder: str | None = None
    """The embedding model that the server reported; `None` until a vector has been used."""
    initial_settings: dict[str, Any] | None = None
    """`settings` before the first verdict, as a server may reject one later; `None` until then."""
    weights: dict[str, float] = {}
    """Its share of each metric's panel, where the members' shares are not equal."""

    @property
    def sole_metric(self) -> str | None:
        """The one metric that this judge exists for; `None` for a judge under `[[judges]]`."""
        if self.name == EMBEDDER_JUDGE:
            return "semantic_similarity"
        return self.name.removeprefix("python:") if self.name.startswith("python:") else None


class Fingerprint(Struct, frozen=True):
    """A run's scorer, case set and prompts. Runs with different scorers are not compared.

    Hashes are 12 hex digits of SHA-256.
    """

    cases: str
    """A hash of the questions and gold data, whatever their order."""
    metrics: dict[str, int | str]
    """Each metric's version, which is a hash for a rubric or a user's metric."""
    judges: tuple[JudgeIdentity, ...] = ()
    prompts: dict[str, str] = {}
    """A hash of each of the application's prompt files."""
    split: str | None = None
    """The one value of the cases' `split` column that was run, if any was chosen."""

    @property
    def judge_names(self) -> tuple[str, ...]:
        return tuple(judge.name for judge in self.judges)


class MetricInfo(Struct, frozen=True):
    """What readers of a stored run need to know about a metric."""

    name: str
    description: str
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    judged: bool = False
    by_model: bool = False
    """Whether a model took part in judging it, whose noise a few runs may not show."""
    percentile: float | None = None
    """From 0 to 100, where the cases are summarised by it instead of their mean."""
    unit: str | None = None
    """The unit of a percentile, whose range has no real upper bound."""

    @property
    def takes_labels(self) -> bool:
        """Labels run from 0 to 1, so only such scores can be compared with them."""
        return self.bounds == (0.0, 1.0)


class Note(Struct, frozen=True, omit_defaults=True):
    """Something to know when reading a run's figures, with the cases that it concerns."""

    message: str
    cases: tuple[str, ...] = ()


class Usage(Struct, frozen=True):
    """What was spent on one model."""

    model: str
    calls: int = 0
    cached: int = 0
    """Requests that the cache answered, which cost nothing."""
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = None
    """`None` where the price is unknown."""


class RunRecord(Struct, frozen=True, kw_only=True):
    """What is stored about a run, apart from its cases and scores."""

    id: str
    kind: RunKind
    source: str
    """The file or application that the answers came from."""
    started: datetime
    finished: datetime | None = None
    size: int
    """The number of cases."""
    fingerprint: Fingerprint
    metrics: tuple[MetricInfo, ...]
    commit: str | None = None
    uncommitted_changes: bool = False
    notes: tuple[Note, ...] = ()
    usage: tuple[Usage, ...] = ()
    caveats: tuple[str, ...] = ()
    """Warnings about the judges' independence, which every view of the run shows."""
    unchecked: tuple[str, ...] = ()
    """Metrics that one model family judges alone, while the application's is unknown."""


PRODUCTION = "production"
"""The name of the run that holds the samples."""
