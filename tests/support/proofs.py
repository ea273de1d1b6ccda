"""Score cases and prove rules with the product's own scorer."""

import asyncio
from pathlib import Path

from msgspec.structs import replace

from doryang.example import helpdesk
from doryang.experiments import empty_matrix
from doryang.files import read_cases, read_output
from doryang.gate.rules.measuring import measure_rule
from doryang.gate.rules.proof import try_defects
from doryang.metrics import CORE_METRICS, get_metrics
from doryang.project import Project
from doryang.records.settings import Settings
from doryang.runs import JudgeSet, Scorer


def demo_answers():
    helpdesk.load_index.cache_clear()
    cases = read_cases(Path(helpdesk.__file__).with_name("cases.jsonl"))
    return [replace(case, **read_output(helpdesk.answer(case.question))) for case in cases]


class Bench:
    """Three equal healthy runs of `cases`. `alter` stands between the judge and its scores."""

    def __init__(self, cases, metrics=CORE_METRICS, *, by_model=False, alter=None):
        self.cases, self.metrics, self.alter = cases, get_metrics(metrics), alter
        empty = empty_matrix(
            [replace(metric.info, by_model=by_model) for metric in self.metrics],
            [case.id for case in cases],
            [case.segment for case in cases],
            [case.weight for case in cases],
        )
        self.scored = 0
        runs = empty.with_scores([asyncio.run(self.score(cases))] * 3)
        self.healthy = runs.with_completion(runs)
        self.scored = 0

    async def score(self, cases):
        self.scored += len(cases)
        scorer = Scorer(self.metrics, JudgeSet(Project(root=Path.cwd(), settings=Settings())))
        scores = (await scorer.score(cases)).scores
        return self.alter(cases, scores) if self.alter else scores

    def prove(self, *rules):
        measured = [measure_rule(rule, self.healthy) for rule in rules]
        proved, defects = asyncio.run(try_defects(measured, self.healthy, self.cases, self.score))
        return proved, {defect.name: defect for defect in defects}
