"""Compare two runs' answers head to head."""

from contextlib import aclosing
from dataclasses import replace
from typing import Any, Unpack

import msgspec

from doryang.experiments.pairing import Pair, pair_cases
from doryang.experiments.pairwise import judge_pairs
from doryang.experiments.pairwise_results import Bench, PairResult, PairwiseResults
from doryang.records.runs import Usage
from doryang.render.progress import progress_bar
from doryang.runs import (
    JudgeSet,
    Options,
    Results,
    blocking,
    judge_objects,
    labels_of,
    one_run,
    open_project,
)


class Pairwise(PairwiseResults):
    """How run B's answers fare against run A's."""

    @property
    def exit_status(self) -> int:
        return 0 if self.complete else 3

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        document = {
            "a": self.a.id,
            "b": self.b.id,
            "better": self.better,
            **msgspec.structs.asdict(self.overall),
            "weighted": self.weighted,
            "by": self.by,
            "segments": self.segments,
            "judges": self.judges,
            "by_judge": self.by_judge,
            "usage": self.usage,
            "caveats": self.caveats,
            "notes": self.notes,
            "clearest": {
                "a": [result.id for result in self.clearest("a")],
                "b": [result.id for result in self.clearest("b")],
            },
            "cases": list(map(_case_document, self.cases, self.labels)),
        }
        return dict(msgspec.to_builtins(document))

    def __repr__(self) -> str:
        from doryang.experiments.terminal_pairwise import pairwise_view
        from doryang.render.terminal_parts import plain_text

        return plain_text(pairwise_view(self))


async def ajudge_pairwise(
    a: str | Results, b: str | Results, *, by: str | None = None, **options: Unpack[Options]
) -> Pairwise:
    """Judge B's answers against A's in both orders, as `doryang pairwise` does.

    Each is a run, its id or `latest`. `by` names the column that `segments` splits on.
    """
    first, second = _run(a, options), _run(b, options)
    pairs = pair_cases(first, second)
    labels = labels_of((pair.case for pair in pairs), by)
    results, bench = await _judge(pairs, options, dry_run=False)
    return Pairwise(first.record, second.record, results, bench, by or "segment", labels)


async def aestimate_pairwise_cost(
    a: str | Results, b: str | Results, **options: Unpack[Options]
) -> tuple[Usage, ...]:
    """What `judge_pairwise` would spend, without calling anything, as `--dry-run` does."""
    _, bench = await _judge(pair_cases(_run(a, options), _run(b, options)), options, dry_run=True)
    return bench.usage


judge_pairwise = blocking(ajudge_pairwise)
estimate_pairwise_cost = blocking(aestimate_pairwise_cost)


def _run(run: str | Results, options: Options) -> Results:
    return one_run(run, options.get("config"), options.get("store"))


async def _judge(
    pairs: list[Pair], options: Options, *, dry_run: bool
) -> tuple[list[PairResult], Bench]:
    project = open_project(options)
    # These take no part, so they should not need a key, a price or an import.
    settings = msgspec.structs.replace(project.settings, embedder=None, rubrics=())
    judge_set = JudgeSet(
        replace(project, settings=settings), own=judge_objects(options), dry_run=dry_run
    )
    async with aclosing(judge_set):
        with progress_bar(options.get("progress", True) and not dry_run) as advance:
            return await judge_pairs(pairs, judge_set, advance, dry_run=dry_run)


def _case_document(result: PairResult, label: str) -> dict[str, Any]:
    sides = {"a": result.pair.a, "b": result.pair.b}
    return {
        "id": result.id,
        "segment": label,
        "question": result.pair.case.question,
        **{
            name: case and {"answer": case.answer, "error": case.failure}
            for name, case in sides.items()
        },
        "score": result.score,
        "judges": result.judges,
    }
