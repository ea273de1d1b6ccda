"""Groups the gate's findings by cause, and says how each blamed case moved.

One fault lowers many metrics, and the gate makes a finding of each. So a finding goes to the
commonest cause among its cases.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from doryang.gate import records
from doryang.gate.records import Finding, GateResult
from doryang.records.cases import Case
from doryang.render.wording import counted, number
from doryang.runs import CAUSES, Cause, Results

DOUBTS = {
    records.COMPARABILITY: "Changed since the baseline",
    records.BASELINE_VERSION: "The old version",
    records.JUDGE_FAILED: "Judgements are missing",
    records.TRUSTED_JUDGE: "The judge is not trusted",
}
"""The titles of the findings that blame no case, although they may name some."""
WORSE = "Cases got worse"

ADVICE: dict[Cause, str] = {cause: text.advice for cause, text in CAUSES.items()} | {
    "wrong_tool": "Check what changed in the descriptions of the tools, or in the router.",
    "not_retrieved": "Check what changed in the query, the tokenizer, the filters or the index.",
    "ranked_low": "Check what changed in the scoring, the reranker or the merging of results.",
    "drowned_in_noise": "Check what changed in the number of chunks, the cut-off or the filters.",
    "wrongly_refused": "Check what changed in the instruction or threshold that makes it decline.",
    "question_missed": "Check that the question still reaches the model intact.",
    "claim_invented": "Read the claims, as a judge can miss a paraphrase. If they are wrong, "
    "check what changed in the prompt or the model.",
    "evidence_unused": "Read the answers, as a judge can miss a paraphrase. If they are worse, "
    "check what changed in the prompt, its length or the model.",
    "wrong_citation": "Check what changed in how chunks are labelled, and mapped back to ids.",
    "unclear": "Read the cases, as the scores point at no one stage.",
}
"""These cases were fine before, so the advice is to find what changed rather than to redesign."""

_MOSTLY = 0.6
_LEAST_FALL = 0.005


@dataclass(frozen=True)
class Group:
    title: str
    findings: Sequence[Finding]
    """Empty for a cause that is the commonest in no finding."""
    cases: Sequence[str] = ()
    """The blamed cases, worst first."""
    cause: Cause | None = None

    @property
    def verdict(self) -> str:
        return self.findings[0].verdict if self.findings else "fail"


@dataclass(frozen=True)
class Move:
    """One case's score on one metric, as text."""

    metric: str
    before: str | None
    after: str


@dataclass(frozen=True)
class Blame:
    result: GateResult
    run: Results

    @cached_property
    def groups(self) -> list[Group]:
        """Those that led to the decision come first, and among them the largest."""
        findings: dict[Cause | None, list[Finding]] = defaultdict(list)
        doubts: dict[str, list[Finding]] = defaultdict(list)
        for finding in self.result.findings:
            if _blames(finding):
                findings[self._main_cause(finding)].append(finding)
            else:
                doubts[DOUBTS.get(finding.rule, "Rules that cannot be checked")].append(finding)
        cases: dict[Cause | None, list[str]] = defaultdict(list)
        for id in self._worst_first:
            cases[self._cause(id)].append(id)

        groups = [Group(title, own) for title, own in doubts.items()]
        groups += [Group(CAUSES[c].title, findings[c], ids, c) for c, ids in cases.items() if c]
        named = {id for finding in findings[None] for id in finding.cases}
        if findings[None]:
            tested = any(finding.rule == records.CASES_GOT_WORSE for finding in findings[None])
            ids = [id for id in self._worst_first if id in named]
            groups.append(Group(WORSE if tested else "Rules not met", findings[None], ids))
        if rest := [id for id in cases[None] if id not in named]:
            groups.append(Group("No clear cause", [], rest))
        return sorted(
            groups,
            key=lambda g: (not g.findings, g.verdict != self.result.verdict, -len(g.cases)),
        )

    @cached_property
    def cases(self) -> dict[str, Group]:
        """Every blamed case with its first group, in the order in which the groups list them."""
        first: dict[str, Group] = {}
        for group in self.groups:
            first |= {id: group for id in group.cases if id not in first}
        return first

    def heading(self, group: Group) -> str:
        """Such as "Evidence not retrieved: 14 cases, mostly in billing"."""
        if not group.cases:
            return group.title
        heading = f"{group.title}: {counted(len(group.cases), 'case')}"
        sizes = Counter(self.run.labels[self._positions[id]] for id in group.cases)
        [(segment, size)] = sizes.most_common(1)
        if len(self.run.groups) < 2 or size < _MOSTLY * len(group.cases):
            return heading
        return f"{heading}{'' if len(sizes) == 1 else ', mostly'} in {segment}"

    def read(self, ids: Sequence[str]) -> dict[str, Case]:
        """These cases with the candidate's answers."""
        found = self.run.stored.cases(sorted(self._positions[id] for id in set(ids)))
        return {case.id: case for case in found}

    def earlier(self, id: str) -> Case | None:
        return self.result.before[id].case if id in self.result.before else None

    def metrics(self, group: Group) -> Iterator[str]:
        """The findings' metrics with their means on the group's cases. The cause's own lead."""
        evidence = " ".join(map(self._evidence, group.cases))
        names = dict.fromkeys(finding.metric for finding in group.findings if finding.metric)
        for name in sorted(names, key=lambda name: -evidence.count(name)):
            pairs = [(self._before(id).get(name), self._after(id, name)) for id in group.cases]
            both = [(was, now) for was, now in pairs if was is not None and now is not None]
            means = [number(fmean(side), 2, name) for side in zip(*both, strict=True)]
            yield f"{name} {' → '.join(means)}".strip()

    def moves(self, id: str, group: Group) -> list[Move]:
        """The case's scores that got worse. The first shows best why it is in this group."""
        falls, before = self._falls(id), self._before(id)
        blamed_on = [name for name in self._blamed_on[id] if name in self.run.scores]
        evidence = self._evidence(id) if group.cause else ""
        own = {finding.metric for finding in group.findings}
        names = sorted(
            dict.fromkeys([*blamed_on, *falls]),
            key=lambda name: (name not in evidence, name not in own, -falls.get(name, 0)),
        )
        moves = []
        for name in names:
            score = self.run.scores[name][self._positions[id]]
            unscored = score.status.replace("_", " ")
            after = unscored if score.value is None else number(score.value, 2, name)
            moves.append(
                Move(name, number(before[name], 2, name) if name in before else None, after)
            )
        return moves

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {id: at for at, id in enumerate(self.run.ids)}

    @cached_property
    def _blamed_on(self) -> dict[str, list[str]]:
        """For each blamed case, the metrics whose findings name it."""
        metrics = defaultdict(list)
        for finding in filter(_blames, self.result.findings):
            for id in finding.cases:
                if id in self._positions:
                    metrics[id].append(finding.metric or "")
        return dict(metrics)

    @cached_property
    def _worst_first(self) -> list[str]:
        """The old answer is kept for the worst cases only, so those come first."""
        return sorted(
            self._blamed_on, key=lambda id: (not self.earlier(id), -sum(self._falls(id).values()))
        )

    def _main_cause(self, finding: Finding) -> Cause | None:
        """`None` unless most cases have a cause. A slow case's cause is not why it is slow."""
        column = self.run.columns.get(finding.metric or "")
        causes = Counter(filter(None, map(self._cause, finding.cases)))
        if not causes or 2 * causes.total() < len(finding.cases):
            return None
        return None if column and column.metric.percentile else causes.most_common(1)[0][0]

    def _cause(self, id: str) -> Cause | None:
        found = self.result.causes.get(id)
        return found.cause if found and id in self._positions else None

    def _evidence(self, id: str) -> str:
        return self.result.causes[id].evidence if id in self.result.causes else ""

    def _before(self, id: str) -> dict[str, float]:
        return self.result.before[id].scores if id in self.result.before else {}

    def _after(self, id: str, metric: str) -> float | None:
        scores = self.run.scores.get(metric)
        return scores[self._positions[id]].value if scores else None

    def _falls(self, id: str) -> dict[str, float]:
        """As shares of each scale, and 0 for a lost score. Latency and cost always move a bit."""
        falls = {}
        for name, before in self._before(id).items():
            column, after = self.run.columns.get(name), self._after(id, name)
            if column is None or column.metric.percentile:
                continue
            if after is None:
                falls[name] = 0.0
            elif (fall := column.shortfall(after) - column.shortfall(before)) > _LEAST_FALL:
                falls[name] = fall
        return falls


def _blames(finding: Finding) -> bool:
    return finding.verdict == "fail" and finding.rule not in DOUBTS
