"""Have language models compare two runs' answers, always in both orders."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol, runtime_checkable

from doryang.experiments.pairing import Pair
from doryang.experiments.pairwise_results import Bench, JudgedOrders, PairResult
from doryang.experiments.preferences import both_orders
from doryang.judges import PREFERENCE, Judge, checked_preference, together
from doryang.metrics import panel_score
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import EMBEDDER_JUDGE
from doryang.records.scores import Score, scored
from doryang.records.verdicts import Rating, Unjudged
from doryang.runs import JudgeSet, for_each
from doryang.store import replies_about

_PAIRS = "pairs of answers"


@runtime_checkable
class Comparer(Judge, Protocol):
    async def prefer(self, case: Case, first: str, second: str) -> Rating | Unjudged:
        """1 where `first` is the better answer, 0 where `second` is, and 0.5 for a tie."""
        ...


async def judge_pairs(
    pairs: Sequence[Pair],
    judge_set: JudgeSet,
    progress: Callable[[str, int, int], None],
    *,
    dry_run: bool,
) -> tuple[list[PairResult], Bench]:
    """Each pair's result, and who judged at what cost."""
    panel = [judge for judge in judge_set.judges if isinstance(judge, Comparer)]
    idle = [j.name for j in judge_set.judges if j not in panel and j.name != EMBEDDER_JUDGE]
    if not panel:
        raise InputError(
            f"Comparing two answers takes a language model; {', '.join(idle)} cannot do it. Pass "
            '--judge, or add one in doryang.toml: [[judges]] model = "openai:gpt-5-mini".'
        )
    results = {
        at: PairResult(pair, score) for at, pair in enumerate(pairs) if (score := pair.settled())
    }
    pending = [at for at in range(len(pairs)) if at not in results]
    if not pending:
        return list(results.values()), Bench()
    # Judges that cannot compare answers take no part, so they make no panel independent.
    identities, independence = await judge_set.seat({_PAIRS: panel}, {_PAIRS: [PREFERENCE]})
    if dry_run:  # Only the providers' models know how to estimate instead of calling.
        panel = [judge for judge in panel if judge.name in judge_set.models]
    if not panel:
        return list(results.values()), Bench()

    async def compare(at: int) -> None:
        with replies_about([case for case in (pairs[at].a, pairs[at].b) if case]):
            given = await together(_ask(judge, pairs[at]) for judge in panel)
        judges = {judge.name: orders for judge, orders in zip(panel, given, strict=True)}
        scores = {name: orders.score for name, orders in judges.items()}
        score = (
            panel_score(scores, judge_set.settings.disagreement) if panel[1:] else given[0].score
        )
        results[at] = PairResult(pairs[at], score, judges)
        progress("Comparing", len(results), len(pairs))

    widths = (judge_set.models.get(judge.name, judge).concurrency for judge in panel)
    await for_each(pending, compare, max(widths))
    bench = Bench(
        await judge_set.learnt(identities),
        judge_set.take_usage(),
        independence.caveats,
        tuple(idle),
    )
    return [results[at] for at in range(len(pairs))], bench


async def _ask(judge: Comparer, pair: Pair) -> JudgedOrders:
    case, a, b = pair.shown()
    a_first, b_first = await together(
        checked_preference(case, partial(judge.prefer, case, *order)) for order in ((a, b), (b, a))
    )
    if isinstance(a_first, Rating) and isinstance(b_first, Rating):
        preference = both_orders(a_first.value, b_first.value)
        return JudgedOrders(scored(preference.value), preference.order_changed, a_first, b_first)
    reason = next(each.reason for each in (a_first, b_first) if isinstance(each, Unjudged))
    return JudgedOrders(Score("judge_failed", None, reason), None, a_first, b_first)
