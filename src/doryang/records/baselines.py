"""What a project commits for its gate: the baseline, and the changes accepted since."""

import datetime as dt

from msgspec import Struct

from doryang.records.rules import Defect, Loosening, MeasuredRule
from doryang.records.runs import Fingerprint, MetricInfo, Note
from doryang.records.scores import Status

FORMAT = 1


class BaselineCase(Struct, frozen=True, omit_defaults=True, kw_only=True):
    hash: str
    """Of the question and gold data."""
    segment: str | None = None
    weight: float | None = None
    scores: dict[str, tuple[float | Status, ...]]
    """For each metric and healthy run, the value or else why there is none."""


class Baseline(Struct, frozen=True, kw_only=True):
    """Ids, hashes and scores; never questions, answers or chunks."""

    format: int = FORMAT
    measurement: str
    """A hash of the runs and their scores. It changes whenever they are measured again."""
    seal: str = ""
    """A hash of the measurement, the rules and the loosenings, which shows an edit by hand."""
    measured: dt.datetime
    commit: str | None
    """What was checked out during the measurement; `None` outside git."""
    uncommitted_changes: bool
    runs: tuple[str, ...]
    one_set_of_answers: bool = False
    """Whether the runs judged the same answers. Only older files have it: they read as one run."""
    fingerprint: Fingerprint | None = None
    """A gate cannot decide against a baseline that has lost it."""
    metrics: tuple[MetricInfo, ...]
    excluded: tuple[str, ...] = ()
    """Metrics that are reported, but not gated."""
    tolerance: float = 0.0
    """The most that `[gate] tolerance` can allow."""
    rules: tuple[MeasuredRule, ...]
    loosenings: tuple[Loosening, ...] = ()
    defects: tuple[Defect, ...] = ()
    notes: tuple[Note, ...] = ()
    cases: dict[str, BaselineCase]

    @property
    def distinct_runs(self) -> tuple[str, ...]:
        return self.runs[:1] if self.one_set_of_answers else self.runs

    @property
    def split(self) -> str | None:
        return self.fingerprint.split if self.fingerprint else None


class Acceptance(Struct, frozen=True, kw_only=True):
    """A change that a person has agreed to. It lapses when the baseline is measured again."""

    measurement: str
    date: dt.date
    reason: str
    changes: tuple[str, ...] = ()
    """Cases and prompts that differ from the baseline's, each with its new hash."""
    cases: dict[str, tuple[str, ...]] = {}
    """For each metric, the cases that got worse in a trade-off. Its case tests leave them out."""

    @property
    def traded(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(id for ids in self.cases.values() for id in ids))


class RuleProof(Struct, frozen=True, kw_only=True):
    """What `baseline` and `prove` report."""

    path: str | None
    """The file that was written, if any."""
    runs: tuple[str, ...]
    judges: tuple[str, ...]
    rules: tuple[MeasuredRule, ...]
    defects: tuple[Defect, ...]
    loosenings: tuple[Loosening, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def sound(self) -> bool:
        return self.exit_status == 0

    @property
    def exit_status(self) -> int:
        """Of `doryang prove`."""
        verdicts = {rule.verdict for rule in self.rules}
        return 1 if verdicts & {"too_tight", "decoration"} else 0 if verdicts == {"sound"} else 3
