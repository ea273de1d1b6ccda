"""The Python functions behind `doryang compare` and `doryang pairwise`."""

from collections.abc import Mapping
from contextlib import aclosing
from typing import TYPE_CHECKING, Unpack

from doryang.experiments.comparison import Comparison
from doryang.experiments.pairs import AnswerPair, PairResult, PanelReport, judge_pairs, pair_cases
from doryang.experiments.pairwise import Pairwise
from doryang.project import Location, Project
from doryang.records.errors import InputError
from doryang.records.runs import Usage
from doryang.render.progress import progress_bar
from doryang.runs import (
    JudgeSet,
    Options,
    Results,
    Run,
    blocking,
    judge_objects,
    load_run,
    open_project,
    resolve_run,
    segments_of,
    wait_for,
)

if TYPE_CHECKING:
    from doryang.files import Rows


def compare_runs(
    a: str | Run,
    b: str | Run = "latest",
    *,
    by: str | None = None,
    traffic: "Rows | None" = None,
    weight_by: str | None = None,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Comparison:
    """How B's scores differ from A's, case by case. Calls neither the application nor a judge.

    `a` and `b` are runs, their ids or `latest`. `by` names the column of B to split `segments` on.

    With `traffic`, a log of queries whose headers `columns` maps, `reweighted` gives the changes
    with each group of cases weighted as in that log. The groups are the values of the column
    `weight_by`, else the cases' segments if the log has them, else topics found in the text.
    This corrects only the mix of groups. Topics are coarse, so prefer a column.
    """
    if traffic is None and (weight_by or columns):
        raise InputError("--weight-by and --column describe a log. Name it with --traffic.")
    first, second = (
        load_run(run, config=config, store=store) if isinstance(run, str) else run for run in (a, b)
    )
    comparison = Comparison(first, second.split_by(by) if by else second)
    if traffic is not None:
        wait_for(comparison.reweight(traffic, weight_by, columns, Project.open(config, store)))
    return comparison


async def ajudge_pairwise(
    a: str | Results, b: str | Results, *, by: str | None = None, **options: Unpack[Options]
) -> Pairwise:
    """Have language models judge B's answers against A's, in both orders.

    `a` and `b` are runs, their ids or `latest`. `by` names the column to split `segments` on.
    Cases are matched by id, and take their weights and segments from B.

    A case costs two calls for each judge, which sees the question, its history, the reference and
    the chunks of both runs. The result is not stored, but replies are cached, so repeating the
    call or swapping the runs asks only for what is missing.

    No judge sees identical answers, which are a tie, or a case on which the application failed,
    which the other run wins. The same-family check reads `model` under `[app]`: if the runs came
    from different models, choose a judge of a third family.

    Every language model among the judges has one vote, whatever its `weight`. So has a judge of
    your own with a method `async prefer(case, first, second)`, which returns a `Rating` (1 for
    `first`) or `Unjudged`. `builtin` and `local` cannot compare answers.
    """
    first, second = _run(a, options), _run(b, options)
    pairs = pair_cases(first, second)
    segments = segments_of((pair.case for pair in pairs), by)
    results, panel = await _judge(pairs, options, dry_run=False)
    return Pairwise(first.record, second.record, results, panel, by or "segment", segments)


async def aestimate_pairwise_cost(
    a: str | Results, b: str | Results, **options: Unpack[Options]
) -> tuple[Usage, ...]:
    """What `judge_pairwise` would spend, without calling anything, as `--dry-run` does."""
    _, panel = await _judge(pair_cases(_run(a, options), _run(b, options)), options, dry_run=True)
    return panel.usage


judge_pairwise = blocking(ajudge_pairwise)
estimate_pairwise_cost = blocking(aestimate_pairwise_cost)


def _run(run: str | Results, options: Options) -> Results:
    return resolve_run(run, options.get("config"), options.get("store"))


async def _judge(
    pairs: list[AnswerPair], options: Options, *, dry_run: bool
) -> tuple[list[PairResult], PanelReport]:
    project = open_project(options).with_judges_only()
    judge_set = JudgeSet(project, own=judge_objects(options), dry_run=dry_run)
    async with aclosing(judge_set):
        with progress_bar(options.get("progress", True) and not dry_run) as advance:
            return await judge_pairs(pairs, judge_set, advance, dry_run=dry_run)
