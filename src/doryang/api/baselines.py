"""Measure a baseline and prove its rules."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Unpack

from doryang.files.sources import Rows
from doryang.gate.baselining import renew_baseline
from doryang.gate.reproving import prove_again
from doryang.gate.scores.candidates import Answers
from doryang.project import Project
from doryang.records.baselines import RuleProof
from doryang.runs.api import read_rows
from doryang.runs.arguments import listed
from doryang.runs.blocking import blocking
from doryang.runs.options import Options, evaluating, open_project
from doryang.runs.results import Results

Sources = Rows | Results | Sequence[Rows | Results]
"""One run or set of answers, or several."""


async def ameasure_baseline(
    runs: int = 3,
    *,
    earlier: Sources = (),
    reason: str | None = None,
    split: str | None = None,
    **options: Unpack[Options],
) -> RuleProof:
    """Measure the noise, propose and prove rules, and write the file, as `doryang baseline` does.

    `earlier` holds healthy runs or files of answers to use in place of `runs` new ones.
    `reason` allows existing rules to be loosened, once each.
    """
    project = open_project(options)
    given = await read_answers(project, earlier)
    judging = partial(evaluating, options=options)
    return await renew_baseline(project, judging, runs, given, split, (reason or "").strip())


async def aprove_rules(**options: Unpack[Options]) -> RuleProof:
    """Plant defects and see which rules catch them, as `doryang prove` does. Nothing is written.

    Healthy values come from the baseline, or from three new runs where there is none.
    """
    return await prove_again(open_project(options), partial(evaluating, options=options))


measure_baseline = blocking(ameasure_baseline)
prove_rules = blocking(aprove_rules)


async def read_answers(project: Project, given: Sources) -> list[Answers]:
    sources = listed(given)
    if sources and all(isinstance(row, Mapping) or hasattr(row, "model_dump") for row in sources):
        sources = [sources]  # They are the rows of one set of answers.
    return [
        each if isinstance(each, Results) else await read_rows(project, each) for each in sources
    ]
