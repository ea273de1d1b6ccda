"""What the gate decides, and why."""

from typing import Literal

from msgspec import Struct

from doryang.records.rules import MeasuredRule
from doryang.records.runs import Note, Usage
from doryang.records.scores import Change
from doryang.runs.diagnosis.records import CaseDiagnosis

GateVerdict = Literal["pass", "fail", "undecided"]
Method = Literal["confirmed", "stored_baseline", "deterministic"]


class Finding(Struct, frozen=True, kw_only=True):
    """One reason why the gate does not pass."""

    rule: str
    """A rule's name, or one of the names below."""
    verdict: Literal["fail", "undecided"]
    metric: str | None = None
    segment: str | None = None
    cases: tuple[str, ...] = ()
    """The cases to blame, worst first."""
    message: str


CASES_GOT_WORSE = "cases_got_worse"
COMPARABILITY = "comparability"
BASELINE_VERSION = "baseline_version"
JUDGE_FAILED = "judge_failed"
TRUSTED_JUDGE = "trusted_judge"


class RuleCheck(Struct, frozen=True, kw_only=True):
    rule: MeasuredRule
    value: float | None
    """The candidate's value of the gated quantity."""
    verdict: GateVerdict | Literal["skipped"]
    message: str = ""


class Decision(Struct, frozen=True, kw_only=True):
    verdict: GateVerdict
    method: Method
    findings: tuple[Finding, ...]
    checks: tuple[RuleCheck, ...]
    changes: dict[str, Change]
    """The net change of each metric, to stand beside the breakage."""
    notes: tuple[Note, ...] = ()
    reruns: int = 0
    """How many more times a case was answered, on either version."""


class GateResult(Decision, frozen=True, kw_only=True):
    run: str
    """The candidate's run, which holds the answers and the judges' reasoning."""
    judges: tuple[str, ...]
    baseline: str
    """Where the baseline was read from."""
    measurement: str
    baseline_version: str | None = None
    """The commit or application that was run as the old version."""
    accepted: tuple[Note, ...] = ()
    """What this change accepts or loosens, each with its reason."""
    usage: tuple[Usage, ...] = ()
    causes: dict[str, CaseDiagnosis] = {}
    """By id, why a blamed case scores worse than in the baseline."""

    @property
    def exit_status(self) -> int:
        return {"pass": 0, "fail": 1, "undecided": 3}[self.verdict]
