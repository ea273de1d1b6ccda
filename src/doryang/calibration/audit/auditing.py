"""One audit: which judges and metrics, which probes, and what they find together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from doryang.calibration.audit import observed, position, probes
from doryang.calibration.audit.findings import ProbeEvidence, decide
from doryang.calibration.audit.recorded import read_recorded
from doryang.calibration.audit.records import BIAS_OF, AuditResult, Probe
from doryang.calibration.standing_notes import standing_notes
from doryang.experiments import Comparer, Pair, judge_pairs
from doryang.metrics import CORE_METRICS, JudgedMetric, Metric, find_metric
from doryang.records.errors import InputError
from doryang.records.runs import JudgeIdentity, Note, Usage
from doryang.records.verdicts import Unjudged
from doryang.runs import CostEstimate, Evaluation, Results, applicable, total_usage

_NOT_CALLED = "Needs a judge to call: name it with --judge."
_NOT_STORED = "Needs a run that this judge scored: `doryang score RUN --judge MODEL`."


@dataclass(frozen=True, kw_only=True)
class Auditor:
    evaluation: Evaluation
    runs: Sequence[Results]
    metrics: Sequence[str] | None
    sample_size: int
    calls_judges: bool
    """If not, the audit rests on stored scores alone."""

    async def audit(self, generator: str | None, tolerance: float) -> AuditResult:
        database = self.evaluation.project.database
        # Whatever can be refused is refused before a call is paid for.
        recorded = read_recorded(database, self.runs, self._names, generator)
        pairs, origin = self._pairs
        evidence, notes, usage = list[ProbeEvidence](), [*recorded.notes], list[Usage]()
        judge_set = self.evaluation.judge_set
        called: Sequence[JudgeIdentity] = ()
        if self._probed:
            called, _ = await judge_set.identify(self._probed)
            evidence, failures = await probes.probe_scores(self._probing, self._sample)
            notes += [*probes.unworded(self._sample), *failures]
        if self._comparers:
            results, bench = await judge_pairs(
                pairs, judge_set, self.evaluation.progress, dry_run=False
            )
            orders = position.judged_orders(results)
            evidence += [position.position_evidence(j, orders[j], origin) for j in self._comparers]
            usage += bench.usage
            verdicts = (
                v for r in results for o in r.judges.values() for v in (o.a_first, o.b_first)
            )
            if failure := next((v for v in verdicts if isinstance(v, Unjudged)), None):
                notes.append(Note(f"Comparing answers failed, first with: {failure.reason}"))
        adjusted = []
        for metric in self._names:
            for judge in recorded.judges_of(metric):
                slope = observed.length_slope(recorded, judge, metric)
                evidence += [slope, observed.self_preference(recorded, judge, metric)]
                if slope.effect:
                    adjusted += observed.length_adjusted(recorded, judge, metric, slope.effect)
        notes += [*self._unaudited(evidence), *standing_notes(self.runs, self._names, called)]
        return AuditResult(
            runs=tuple(run.id for run in self.runs),
            measurements=decide([*evidence, *self._gaps(evidence)], tolerance),
            length_adjusted=tuple(adjusted),
            usage=total_usage([*usage, *judge_set.take_usage()]),
            notes=tuple(notes),
        )

    async def estimate(self) -> CostEstimate:
        """What `audit` would spend. The judge_set must be on a dry run."""
        judge_set, usage = self.evaluation.judge_set, list[Usage]()
        if self._probed:
            made = probes.variants(self._sample)
            for cases in filter(None, (made["repeat"], *made.values())):
                usage += await self._probing.estimate(list(cases.values()), "The sample")
        if self._comparers:
            _, bench = await judge_pairs(
                self._pairs[0], judge_set, self.evaluation.progress, dry_run=True
            )
            usage += bench.usage
        return CostEstimate(total_usage(usage), judge_set.settings.budget)

    @cached_property
    def _sample(self) -> list[probes.Drawn]:
        return probes.draw(self.runs, self.sample_size) if self.calls_judges else []

    @cached_property
    def _names(self) -> list[str]:
        """By default the runs' own metrics, of those that a judge scores from the answer."""
        imported = [
            m.name for r in self.runs if r.record.kind == "import" for m in r.record.metrics
        ]

        def readable(name: str) -> bool:
            metric = self._declared(name)
            if metric is None:
                return name in imported or any(
                    m.name == name and m.judged for run in self.runs for m in run.record.metrics
                )
            return isinstance(metric, JudgedMetric) and "answer" in metric.needs

        if self.metrics is None:
            stored = dict.fromkeys(m.name for run in self.runs for m in run.record.metrics)
            return list(filter(readable, stored)) or list(filter(readable, CORE_METRICS))
        project = self.evaluation.project
        names = [
            name if name in imported else project.metrics(name)[0].name for name in self.metrics
        ]
        if unfit := next((name for name in names if not readable(name)), None):
            raise InputError(
                f"{unfit} cannot be audited, as no judge reads the answer for it. "
                "Name a metric such as faithfulness."
            )
        return list(dict.fromkeys(names))

    def _declared(self, name: str) -> Metric | None:
        return find_metric(name, self.evaluation.project.extra_metrics)

    @cached_property
    def _probed(self) -> list[Metric]:
        declared = [metric for name in self._names if (metric := self._declared(name))]
        return applicable(
            declared, [drawn.case for drawn in self._sample], self.evaluation.judge_set
        )

    @property
    def _probing(self) -> Evaluation:
        return replace(self.evaluation, metrics=self._probed)

    @cached_property
    def _comparers(self) -> list[str]:
        judges = self.evaluation.judge_set.judges if self._sample else ()
        return [judge.name for judge in judges if isinstance(judge, Comparer)]

    @cached_property
    def _pairs(self) -> tuple[list[Pair], str]:
        if not self._comparers:
            return [], ""
        if self.runs[1:]:
            between = position.pairs_between(self.runs[0], self.runs[1], self.sample_size)
            if between:
                return between, "pairs from the two runs"
        return position.pairs_within(self._sample), "pairs of an answer and a variant of it"

    def _gaps(self, evidence: Sequence[ProbeEvidence]) -> list[ProbeEvidence]:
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

    def _unaudited(self, evidence: Sequence[ProbeEvidence]) -> list[Note]:
        audited = {each.metric for each in evidence}
        if names := ", ".join(name for name in self._names if name not in audited):
            return [
                Note(f"Not audited, for want of answers or of a judge that offers it: {names}.")
            ]
        return []
