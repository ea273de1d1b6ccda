"""The documented functions of the audit, and the choice of its judges, metrics and probes."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Unpack

from doryang.calibration.audit import SAMPLE, TOLERANCE, probes, stored_scores
from doryang.calibration.audit.findings import ProbeEvidence, decide
from doryang.calibration.audit.records import BIAS_OF, Audit, Probe
from doryang.calibration.comparison import calibration_notes
from doryang.experiments import AnswerPair, PairwiseJudge, judge_pairs
from doryang.files import Rows
from doryang.metrics import CORE_METRICS, JudgedMetric, Metric, find_metric
from doryang.records.errors import InputError
from doryang.records.runs import JudgeIdentity, Note, Usage
from doryang.records.settings import INSTANT_JUDGE, AppSettings, JudgeSettings
from doryang.records.verdicts import Unjudged
from doryang.runs import (
    CostEstimate,
    Evaluation,
    Names,
    Options,
    Results,
    applicable_metrics,
    blocking,
    evaluating,
    listed_names,
    open_project,
    resolve_runs,
    total_usage,
)

_NOT_CALLED = "Needs a judge to call: name it with --judge."
_NOT_STORED = "Needs a run that this judge scored: `doryang score RUN --judge MODEL`."


async def aaudit_judge(
    *runs: str | Results,
    metrics: Names = None,
    sample: int = SAMPLE,
    generator: str | None = None,
    tolerance: float = TOLERANCE,
    **options: Unpack[Options],
) -> Audit:
    """Audit the judges on these runs' answers, or on the latest run's, as `doryang audit` does.

    Each judge is audited on its own, panel members too. `metrics` defaults to those of the runs
    that a judge scores from the answer. `sample` answers are probed: each is judged up to six
    times and compared twice. `generator` names the column that says which model wrote an answer,
    by default `generator` or `model`. `tolerance` is the largest harmless effect, as a share of
    the scale.

    The result has all `measurements`, and in `biases` those that found one.
    """
    _check_tolerance(tolerance)
    async with _auditor(runs, metrics, sample, options, dry_run=False) as auditor:
        return await auditor.audit(generator, tolerance)


async def aestimate_audit_cost(
    *runs: str | Results,
    metrics: Names = None,
    sample: int = SAMPLE,
    **options: Unpack[Options],
) -> tuple[Usage, ...]:
    """What `audit_judge` would spend, without calling anything, as `--dry-run` does."""
    options["progress"] = False
    async with _auditor(runs, metrics, sample, options, dry_run=True) as auditor:
        return await auditor.estimate()


audit_judge = blocking(aaudit_judge)
estimate_audit_cost = blocking(aestimate_audit_cost)


def audit_pairs(
    rows: Rows, *, columns: Mapping[str, str] | None = None, tolerance: float = TOLERANCE
) -> Audit:
    """Measure position bias in verdicts that were recorded in both orders: `doryang audit --pairs`.

    In `rows`, `ab` is the winner when A was shown first, and `ba` when B was. A winner is `a` or
    `b` for the answer, `first` or `second` for the place, or `tie`. A blank is a failed judgement.
    `id` and `judge` are optional. `columns` maps these fields to other headers.
    """
    _check_tolerance(tolerance)
    by_judge = probes.read_orders(rows, columns)
    evidence = [
        probes.position_evidence(j, orders, "the recorded pairs") for j, orders in by_judge.items()
    ]
    return Audit(measurements=decide(evidence, tolerance))


def _check_tolerance(tolerance: float) -> None:
    if not 0 < tolerance < 0.5:
        raise InputError(f"The tolerance must lie between 0 and 0.5, not at {tolerance:g}.")


@asynccontextmanager
async def _auditor(
    runs: Sequence[str | Results],
    metrics: Names,
    sample: int,
    options: Options,
    *,
    dry_run: bool,
) -> AsyncIterator["_Auditor"]:
    if sample < 1:
        raise InputError(f"The sample must hold at least one case, not {sample}.")
    config, store = options.get("config"), options.get("store")
    given = resolve_runs(runs or "latest", config, store)
    loaded = list({run.id: run for run in given}.values())
    for run in loaded:
        if run.record.kind == "retrieval":
            raise InputError(f"Run {run.id} holds no answers. Name a run that has some.")
    calls = bool(options.get("judges")) or any(run.record.kind != "import" for run in loaded)
    # A judge of the application's own family is the one most worth auditing, so none is refused.
    project = open_project(options).with_settings(app=AppSettings(), cache=False, metrics=None)
    if not calls:  # Judges that take no part should need no key.
        project = project.with_settings(judges=(JudgeSettings(model=INSTANT_JUDGE),), embedder=None)
    async with evaluating(project, None, options, dry_run=dry_run) as evaluation:
        yield _Auditor(
            evaluation=evaluation,
            runs=loaded,
            metrics=listed_names(metrics) or None,
            sample_size=sample,
            calls_judges=calls,
        )


@dataclass(frozen=True, kw_only=True)
class _Auditor:
    evaluation: Evaluation
    runs: Sequence[Results]
    metrics: Sequence[str] | None
    sample_size: int
    calls_judges: bool
    """If not, the audit uses stored scores alone."""

    async def audit(self, generator: str | None, tolerance: float) -> Audit:
        database = self.evaluation.project.database
        # Read first, so that bad input is refused before any call is paid for.
        stored = stored_scores.read_scores(database, self.runs, self._metric_names, generator)
        pairs, origin = self._pairs
        evidence, notes, usage = list[ProbeEvidence](), [*stored.notes], list[Usage]()
        judge_set = self.evaluation.judge_set
        called: Sequence[JudgeIdentity] = ()
        if self._probed_metrics:
            called, _ = await judge_set.identify(self._probed_metrics)
            evidence, failures = await probes.probe_scores(self._probing, self._sample)
            notes += [*probes.language_notes(self._sample), *failures]
        if self._comparers:
            results, judging = await judge_pairs(
                pairs, judge_set, self.evaluation.progress, dry_run=False
            )
            orders = probes.judged_orders(results)
            evidence += [probes.position_evidence(j, orders[j], origin) for j in self._comparers]
            usage += judging.usage
            verdicts = (
                v for r in results for o in r.judges.values() for v in (o.a_first, o.b_first)
            )
            if failure := next((v for v in verdicts if isinstance(v, Unjudged)), None):
                notes.append(Note(f"Comparing answers failed, first with: {failure.reason}"))
        adjusted = []
        for metric in self._metric_names:
            for judge in stored.judges_of(metric):
                slope = stored_scores.length_slope(stored, judge, metric)
                evidence += [slope, stored_scores.self_preference(stored, judge, metric)]
                if slope.effect:
                    adjusted += stored_scores.length_adjusted(stored, judge, metric, slope.effect)
        notes += [
            *self._unaudited_notes(evidence),
            *calibration_notes(self.runs, self._metric_names, called),
        ]
        return Audit(
            runs=tuple(run.id for run in self.runs),
            measurements=decide([*evidence, *self._not_measured(evidence)], tolerance),
            length_adjusted=tuple(adjusted),
            usage=total_usage([*usage, *judge_set.take_usage()]),
            notes=tuple(notes),
        )

    async def estimate(self) -> CostEstimate:
        """What `audit` would spend. The judges must have been opened for a dry run."""
        judge_set, usage = self.evaluation.judge_set, list[Usage]()
        if self._probed_metrics:
            made = probes.variants(self._sample)
            for cases in filter(None, (made["repeat"], *made.values())):
                usage += await self._probing.estimate(list(cases.values()), "The sample")
        if self._comparers:
            _, judging = await judge_pairs(
                self._pairs[0], judge_set, self.evaluation.progress, dry_run=True
            )
            usage += judging.usage
        return CostEstimate(total_usage(usage), judge_set.settings.budget)

    @cached_property
    def _sample(self) -> list[probes.SampledAnswer]:
        return probes.draw_sample(self.runs, self.sample_size) if self.calls_judges else []

    @cached_property
    def _metric_names(self) -> list[str]:
        """By default the runs' own metrics, of those that a judge scores from the answer."""
        imported = [
            m.name for r in self.runs if r.record.kind == "import" for m in r.record.metrics
        ]

        def auditable(name: str) -> bool:
            metric = self._find_metric(name)
            if metric is None:
                return name in imported or any(
                    m.name == name and m.judged for run in self.runs for m in run.record.metrics
                )
            return isinstance(metric, JudgedMetric) and "answer" in metric.reads

        if self.metrics is None:
            stored = dict.fromkeys(m.name for run in self.runs for m in run.record.metrics)
            return list(filter(auditable, stored)) or list(filter(auditable, CORE_METRICS))
        project = self.evaluation.project
        names = [
            name if name in imported else project.metrics(name)[0].name for name in self.metrics
        ]
        if wrong := next((name for name in names if not auditable(name)), None):
            raise InputError(
                f"{wrong} cannot be audited, as no judge reads the answer for it. "
                "Name a metric such as faithfulness."
            )
        return list(dict.fromkeys(names))

    def _find_metric(self, name: str) -> Metric | None:
        return find_metric(name, self.evaluation.project.extra_metrics)

    @cached_property
    def _probed_metrics(self) -> list[Metric]:
        declared = [metric for name in self._metric_names if (metric := self._find_metric(name))]
        return applicable_metrics(
            declared, [drawn.case for drawn in self._sample], self.evaluation.judge_set
        )

    @property
    def _probing(self) -> Evaluation:
        return replace(self.evaluation, metrics=self._probed_metrics)

    @cached_property
    def _comparers(self) -> list[str]:
        judges = self.evaluation.judge_set.judges if self._sample else ()
        return [judge.name for judge in judges if isinstance(judge, PairwiseJudge)]

    @cached_property
    def _pairs(self) -> tuple[list[AnswerPair], str]:
        """The pairs for the position probe, and what to call them."""
        if not self._comparers:
            return [], ""
        if self.runs[1:]:
            between = probes.pairs_between(self.runs[0], self.runs[1], self.sample_size)
            if between:
                return between, "pairs from the two runs"
        return probes.pairs_within(self._sample), "pairs of an answer and a variant of it"

    def _not_measured(self, evidence: Sequence[ProbeEvidence]) -> list[ProbeEvidence]:
        """Every probe that a judge did not get, with what it would take."""
        done = {(each.judge, each.metric, each.probe) for each in evidence}
        called = {each.judge for each in evidence if each.probe in ("repeat", "order")}
        gaps: dict[tuple[str, str | None, Probe], str] = {}
        for judge, metric in dict.fromkeys((each.judge, each.metric) for each in evidence):
            gaps[judge, None, "order"] = (
                "Needs a judge that compares two answers, as a language model does."
                if judge in called
                else "Needs a judge to call (--judge), or its verdicts in both orders (--pairs)."
            )
            for probe in BIAS_OF if metric else ():
                if probe != "order":
                    needed = _NOT_CALLED if probe in probes.SCORE_PROBES else _NOT_STORED
                    gaps[judge, metric, probe] = needed
        return [
            ProbeEvidence(judge=judge, metric=metric, probe=probe, description=needed)
            for (judge, metric, probe), needed in gaps.items()
            if (judge, metric, probe) not in done
        ]

    def _unaudited_notes(self, evidence: Sequence[ProbeEvidence]) -> list[Note]:
        audited = {each.metric for each in evidence}
        if names := ", ".join(name for name in self._metric_names if name not in audited):
            return [Note(f"Not audited, as there are no answers or no judge offers it: {names}.")]
        return []
