"""The gate's rules, baseline and decision."""

import datetime as dt
from typing import Literal

from msgspec import Struct, field

from doryang.records.cases import Case
from doryang.records.runs import Fingerprint, MetricInfo, Note, Usage
from doryang.records.scores import Change, Status
from doryang.runs import CaseDiagnosis

RuleKind = Literal["floor", "ceiling", "max_drop"]
RuleVerdict = Literal["sound", "too_tight", "decoration", "unproven"]


def today() -> dt.date:
    return dt.datetime.now(dt.UTC).date()


class Rule(Struct, frozen=True, kw_only=True):
    """A bound on one metric's weighted mean over some segments together, or over all cases.

    A value exactly at the limit passes. `max_drop` bounds the move from the baseline's mean in
    the metric's worse direction.
    """

    metric: str
    kind: RuleKind
    limit: float
    segments: tuple[str, ...] = ()
    stated: bool = False
    """Whether a user stated it in the settings; otherwise it was proposed."""
    reason: str = ""
    """The user's reason, or the basis of the proposal."""
    anchor: float | None = None
    """For a `max_drop`, the best mean of any baseline since the rule was made or loosened."""

    @property
    def name(self) -> str:
        within = f" in {', '.join(self.segments)}" if self.segments else ""
        return f"{self.metric} {self.kind} {self.limit:g}{within}"

    @property
    def subject(self) -> str:
        return self.metric + (f" in {', '.join(self.segments)}" if self.segments else "")


class MeasuredRule(Rule, frozen=True, kw_only=True):
    """A rule, with what healthy runs and planted defects do to the quantity that it gates."""

    values: tuple[float, ...]
    """The gated mean in each healthy run that has one."""
    mean: float | None
    spread: float | None
    """The highest of `values` less the lowest."""
    worst: float | None
    red_chance: float | None
    """The chance that another healthy run trips the rule. `None` after a single run.

    It reflects only the noise that was seen, so 0 after three equal runs is no guarantee.
    """
    more_runs: str
    """Whether more healthy runs could change the decision on this rule, and why."""

    verdict: RuleVerdict = "unproven"
    """`sound` if healthy runs pass the rule and a defect that it should see trips it.

    `too_tight` if a healthy run trips it, or `red_chance` is above 10%. `decoration` (shown as
    "cannot fail") if no such defect trips it. `unproven` if no such defect could be planted, or
    failures of the judge left the answer open.
    """
    caught: tuple[str, ...] = ()
    """The defects that trip it."""
    missed: tuple[str, ...] = ()
    """The defects that it should see, and does not."""
    under_defects: dict[str, float] = {}
    """The gated quantity under each defect that was planted."""
    smallest_share: float | None = None
    """The smallest share of its cases that must be damaged to trip it, at the average damage."""


class Loosening(Struct, frozen=True, kw_only=True):
    """One way in which a baseline lets more through than the one before it."""

    metric: str | None = None
    change: str
    """In words that follow "would", such as "take mrr out of the gate"."""
    was: Rule | None = None
    now: Rule | None = None
    reason: str = ""
    date: dt.date = field(default_factory=today)

    @property
    def leaves_gate(self) -> bool:
        return self.change.startswith(f"take {self.metric} out of the gate")


class Defect(Struct, frozen=True, kw_only=True):
    """A defect that was planted in stored answers."""

    name: str
    description: str
    damaged: int
    """How many cases it was planted in. 0 if the cases lack what it damages."""
    caught_by: tuple[str, ...] = ()
    """Names of rules."""
    smallest_share: float | None = None
    """The smallest share of damaged cases that any rule catches."""


FORMAT = 2


class BaselineCase(Struct, frozen=True, omit_defaults=True, kw_only=True):
    hash: str
    """A hash of the question, the gold data, the segment and the weight."""
    segment: str | None = None
    weight: float | None = None
    scores: dict[str, tuple[float | Status, ...]]
    """For each metric and healthy run, the value or else why there is none."""


class Baseline(Struct, frozen=True, kw_only=True):
    """The content of `baseline.json`: ids, hashes and scores, but no question, answer or chunk."""

    format: int = FORMAT
    measurement: str
    """A hash of the runs and their scores. It changes whenever they are measured again."""
    measured: dt.datetime
    commit: str | None
    """What was checked out during the measurement; `None` outside git."""
    uncommitted_changes: bool
    runs: tuple[str, ...]
    one_set_of_answers: bool = False
    """Whether the runs judged the same answers. Only older files have it: they read as one run."""
    fingerprint: Fingerprint | None = None
    """Without it, every metric counts as scored by another judge."""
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

    def info(self, metric: str) -> MetricInfo:
        """`completed_cases` is not stored, and has the usual scale."""
        return next((each for each in self.metrics if each.name == metric), MetricInfo(metric, ""))

    @property
    def split(self) -> str | None:
        return self.fingerprint.split if self.fingerprint else None


class Acceptance(Struct, frozen=True, kw_only=True):
    """A change that a person has agreed to."""

    measurement: str
    """The baseline from which it departs."""
    date: dt.date = field(default_factory=today)
    reason: str
    changes: tuple[str, ...] = ()
    """What was accepted. An entry ends with a hash of the new content, where there is one."""
    cases: dict[str, tuple[str, ...]] = {}
    """For each metric, the cases that got worse in a trade-off.

    Its case tests leave them out for as long as the baseline of `measurement` applies.
    """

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
        """1 if a rule is too tight or cannot fail, 0 if all are sound, and otherwise 3."""
        verdicts = {rule.verdict for rule in self.rules}
        return 1 if verdicts & {"too_tight", "decoration"} else 0 if verdicts == {"sound"} else 3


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
    """The decision: `pass`, `fail` or `undecided`."""
    method: Method
    """How the cases were tested.

    `confirmed` on fresh runs of both versions, `stored_baseline` against the baseline's scores, or
    `deterministic` without statistics.
    """
    findings: tuple[Finding, ...]
    """Why it did not pass. Each has a `rule`, `metric`, `segment`, `message` and `cases`."""
    checks: tuple[RuleCheck, ...]
    """Each rule, with the candidate's value and whether it held."""
    changes: dict[str, Change]
    """The net change of each metric. It is shown beside the findings, and decides nothing."""
    notes: tuple[Note, ...] = ()
    reruns: int = 0
    """How many more times a case was answered, on either version."""


class EarlierCase(Struct, frozen=True):
    """A blamed case, as it was before the change."""

    scores: dict[str, float]
    """Its mean on each metric that scored it."""
    case: Case | None = None
    """With the old version's answer and chunks, for the worst cases, where those can be had."""


class GateResult(Decision, frozen=True, kw_only=True):
    """The gate's decision on one change, and how it was reached."""

    run: str
    """The candidate's run, which holds the answers and the judges' reasoning."""
    judges: tuple[str, ...]
    baseline: str
    """Where the baseline was read from."""
    measurement: str
    baseline_version: str | None = None
    """The commit or application that was run as the old version."""
    pending: tuple[str, ...] = ()
    """The changes that wait for an acceptance, as `accept` would record them."""
    accepted: tuple[Note, ...] = ()
    """What this change accepts or loosens, each with its reason."""
    usage: tuple[Usage, ...] = ()
    causes: dict[str, CaseDiagnosis] = {}
    """By id, why a blamed case scores worse than in the baseline."""
    before: dict[str, EarlierCase] = {}
    """By id, each blamed case as it was before the change."""
    accept_command: str | None = None
    """The command that settles the findings if the change is meant; `None` if none would."""

    @property
    def exit_status(self) -> int:
        return {"pass": 0, "fail": 1, "undecided": 3}[self.verdict]
