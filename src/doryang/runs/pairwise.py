"""Have language models compare two runs' answers, always in both orders."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol, runtime_checkable

from msgspec.structs import replace

from doryang.judges.families import Member, check_independence
from doryang.judges.llm.asking import together
from doryang.judges.protocol import Judge
from doryang.metrics.panels import panel_score
from doryang.metrics.preferences import both_orders
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import JudgeIdentity
from doryang.records.scores import Score, scored
from doryang.records.verdicts import Rating, Unjudged
from doryang.runs.jury import Jury
from doryang.runs.pairing import Pair
from doryang.runs.pairwise_results import Bench, JudgedOrders, PairResult
from doryang.runs.workers import for_each


@runtime_checkable
class Comparer(Judge, Protocol):
    async def prefer(self, case: Case, first: str, second: str) -> Rating | Unjudged:
        """1 where `first` is the better answer, 0 where `second` is, and 0.5 for a tie."""
        ...


async def judge_pairs(
    pairs: Sequence[Pair], jury: Jury, progress: Callable[[str, int, int], None], *, dry_run: bool
) -> tuple[list[PairResult], Bench]:
    """Each pair's result, and who judged at what cost."""
    panel = [judge for judge in jury.judges if isinstance(judge, Comparer)]
    idle = [judge.name for judge in jury.judges if not isinstance(judge, Comparer)]
    if not panel:
        raise InputError(
            f"Comparing two answers takes a language model; {', '.join(idle)} cannot do it. Pass "
            '--judge, or add one in doryang.toml: [[judges]] model = "openai:gpt-5-mini".'
        )
    _caveats(jury, panel, {})  # A panel that may not judge is refused before anything is spent.
    if dry_run:  # Only the providers' models know how to estimate instead of calling.
        panel = [judge for judge in panel if judge.name in jury.models]
    results = {
        at: PairResult(pair, score) for at, pair in enumerate(pairs) if (score := pair.settled())
    }
    pending = [at for at in range(len(pairs)) if at not in results]
    if not pending or not panel:
        return list(results.values()), Bench()
    identities = await together(_identify(jury, judge) for judge in panel)
    caveats = _caveats(jury, panel, {each.name: each.served for each in identities})

    async def compare(at: int) -> None:
        given = await together(_ask(judge, pairs[at]) for judge in panel)
        judges = {judge.name: orders for judge, orders in zip(panel, given, strict=True)}
        scores = {name: orders.score for name, orders in judges.items()}
        score = panel_score(scores, jury.settings.disagreement) if panel[1:] else given[0].score
        results[at] = PairResult(pairs[at], score, judges)
        progress("Comparing", len(results), len(pairs))

    widths = (jury.models.get(judge.name, judge).concurrency for judge in panel)
    await for_each(pending, compare, max(widths))
    bench = Bench(tuple(identities), jury.take_usage(), caveats, tuple(idle))
    return [results[at] for at in range(len(pairs))], bench


async def _ask(judge: Comparer, pair: Pair) -> JudgedOrders:
    case, a, b = pair.shown()
    a_first, b_first = await together([judge.prefer(case, a, b), judge.prefer(case, b, a)])
    if isinstance(a_first, Rating) and isinstance(b_first, Rating):
        preference = both_orders(a_first.value, b_first.value)
        return JudgedOrders(scored(preference.value), preference.order_changed, a_first, b_first)
    reason = next(each.reason for each in (a_first, b_first) if isinstance(each, Unjudged))
    return JudgedOrders(Score("judge_failed", None, reason), None, a_first, b_first)


async def _identify(jury: Jury, judge: Comparer) -> JudgeIdentity:
    identity = await judge.identify()
    if settings := jury.models.get(judge.name):
        return replace(identity, family=Member(judge.name, settings, identity.served).family)
    return identity


def _caveats(
    jury: Jury, panel: Sequence[Comparer], served: Mapping[str, str | None]
) -> tuple[str, ...]:
    """Judges that cannot compare answers take no part, so they make no panel independent."""
    names = [judge.name for judge in panel]
    if not jury.models.keys() >= set(names):
        return ()
    members = [Member(name, jury.models[name], served.get(name)) for name in names]
    try:
        return check_independence(jury.settings.app, {"pairs of answers": members}).caveats
    except InputError as refusal:
        raise InputError(
            f"{refusal}\nHere the second judge must be a language model: builtin and local do "
            "not compare answers."
        ) from None
