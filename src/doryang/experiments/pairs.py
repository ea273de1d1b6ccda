"""Matches two runs' answers into pairs, and has judges say which answer of each pair is better.

Judges tend to favour an answer for its position, so each is asked in both orders and the two
verdicts are averaged. A panel gives the mean of its members. If any verdict of any member is
missing, the pair is `judge_failed`. Every score is B's: 1 for a win, 0.5 for a tie, 0 for a loss.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol, runtime_checkable

from msgspec import Struct
from msgspec.structs import replace

from doryang.judges import PREFERENCE, Judge, checked_preference, gather_or_cancel
from doryang.metrics import panel_score
from doryang.records.cases import Case, Chunk
from doryang.records.errors import InputError
from doryang.records.runs import EMBEDDER_JUDGE, JudgeIdentity, Usage
from doryang.records.scores import Score, not_applicable, scored
from doryang.records.verdicts import Rating, Unjudged
from doryang.runs import JudgeSet, Results, for_each
from doryang.store import replies_about

A_FAILED = scored(1.0, "the application failed in A only, so B wins")
B_FAILED = scored(0.0, "the application failed in B only, so A wins")

_PAIRS = "pairs of answers"


class AnswerPair(Struct, frozen=True):
    """One id's case in each run. At least one of them is there."""

    a: Case | None
    b: Case | None

    @property
    def case(self) -> Case:
        """The case whose weight and segment are used: B's, if B has it."""
        case = self.b or self.a
        assert case is not None
        return case

    def settled(self) -> Score | None:
        """B's score, if the pair needs no judge or cannot be judged."""
        a, b = self.a, self.b
        if a is None or b is None:
            return not_applicable(f"the case is in {'B' if a is None else 'A'} only")
        if (_trimmed(a.question), a.history) != (_trimmed(b.question), b.history):
            return not_applicable("the question or its history differs between the runs")
        if a.failure and b.failure:
            return Score("app_failed", None, "the application failed in both runs")
        for name, case in (("A", a), ("B", b)):
            if case.answer is None and not case.failure:
                return not_applicable(f"there is no answer in {name}")
        # Leaving these out would reward an application that fails on the hard questions.
        if a.failure or b.failure:
            return A_FAILED if a.failure else B_FAILED
        if _trimmed(a.answer) == _trimmed(b.answer):
            return scored(0.5, "the answers are identical")
        if not _trimmed(a.question):
            return not_applicable("there is no question")
        if len({_trimmed(a.reference), _trimmed(b.reference)} - {""}) > 1:
            return not_applicable("the reference differs between the runs")
        return None

    def shown(self) -> tuple[Case, str, str]:
        """What a judge sees: the case, A's answer and B's.

        Swapping the runs swaps only the answers, so the judge's cached replies still apply.
        """
        a, b = self.a, self.b
        assert a is not None and b is not None
        # One side's chunks alone would make the other side's facts look invented.
        texts = sorted({chunk.text for case in (a, b) for chunk in case.contexts or ()})
        common = replace(
            b,
            question=_trimmed(b.question),
            reference=_trimmed(a.reference) or _trimmed(b.reference),
            contexts=tuple(Chunk(text) for text in texts if text.strip()),
            answer=None,
        )
        return common, _trimmed(a.answer), _trimmed(b.answer)


@runtime_checkable
class PairwiseJudge(Judge, Protocol):
    """A judge that can compare two answers: every language model, and any judge with `prefer`.

    An exception, or a rating outside 0 to 1, makes the pair `judge_failed`.
    """

    async def prefer(self, case: Case, first: str, second: str) -> Rating | Unjudged:
        """1 where `first` is the better answer, 0 where `second` is, and 0.5 for a tie."""
        ...


class JudgedOrders(Struct, frozen=True):
    """One judge's two verdicts on a pair. A rating is 1 for the answer that was shown first."""

    score: Score
    order_changed: bool | None
    a_first: Rating | Unjudged
    b_first: Rating | Unjudged


class PairResult(Struct, frozen=True):
    pair: AnswerPair
    score: Score
    """1 where B's answer is better, 0 where A's is."""
    judges: dict[str, JudgedOrders] = {}
    """Empty where no judge was asked."""

    @property
    def id(self) -> str:
        return self.pair.case.id


class PanelReport(Struct, frozen=True):
    """Who judged, and at what cost."""

    judges: tuple[JudgeIdentity, ...] = ()
    usage: tuple[Usage, ...] = ()
    caveats: tuple[str, ...] = ()
    idle: tuple[str, ...] = ()
    """Judges in the settings that cannot compare answers."""


class Preference(Struct, frozen=True):
    value: float
    """1 where B is better in both orders, and 0 where A is."""
    order_changed: bool


def pair_cases(a: Results, b: Results) -> list[AnswerPair]:
    """A pair for every id of either run: B's in their order, then those that only A has."""
    earlier = {case.id: case for case in _answered_cases(a)}
    pairs = [AnswerPair(earlier.pop(case.id, None), case) for case in _answered_cases(b)]
    return pairs + [AnswerPair(case, None) for case in earlier.values()]


async def judge_pairs(
    pairs: Sequence[AnswerPair],
    judge_set: JudgeSet,
    progress: Callable[[str, int, int], None],
    *,
    dry_run: bool,
) -> tuple[list[PairResult], PanelReport]:
    """Each pair's result, and who judged at what cost."""
    panel = [judge for judge in judge_set.judges if isinstance(judge, PairwiseJudge)]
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
        return list(results.values()), PanelReport()
    # A judge that cannot compare answers does not count as a second model family.
    identities, independence = await judge_set.identify_panels(
        {_PAIRS: panel}, {_PAIRS: [PREFERENCE]}
    )
    if dry_run:  # Only the providers' models know how to estimate instead of calling.
        panel = [judge for judge in panel if judge.name in judge_set.models]
    if not panel:
        return list(results.values()), PanelReport()

    async def compare(at: int) -> None:
        with replies_about([case for case in (pairs[at].a, pairs[at].b) if case]):
            given = await gather_or_cancel(_ask(judge, pairs[at]) for judge in panel)
        judges = {judge.name: orders for judge, orders in zip(panel, given, strict=True)}
        scores = {name: orders.score for name, orders in judges.items()}
        score = (
            panel_score(scores, judge_set.settings.disagreement) if panel[1:] else given[0].score
        )
        results[at] = PairResult(pairs[at], score, judges)
        progress("Comparing", len(results), len(pairs))

    concurrency = max(judge_set.models.get(judge.name, judge).concurrency for judge in panel)
    await for_each(pending, compare, concurrency)
    report = PanelReport(
        await judge_set.refresh_identities(identities),
        judge_set.take_usage(),
        independence.caveats,
        tuple(idle),
    )
    return [results[at] for at in range(len(pairs))], report


async def _ask(judge: PairwiseJudge, pair: AnswerPair) -> JudgedOrders:
    case, a, b = pair.shown()
    a_first, b_first = await gather_or_cancel(
        checked_preference(case, partial(judge.prefer, case, *order)) for order in ((a, b), (b, a))
    )
    if isinstance(a_first, Rating) and isinstance(b_first, Rating):
        preference = average_orders(a_first.value, b_first.value)
        return JudgedOrders(scored(preference.value), preference.order_changed, a_first, b_first)
    reason = next(each.reason for each in (a_first, b_first) if isinstance(each, Unjudged))
    return JudgedOrders(Score("judge_failed", None, reason), None, a_first, b_first)


def average_orders(a_first: float, b_first: float) -> Preference:
    """Average a judge's two verdicts, so that always picking the same position gives a tie.

    Each verdict is 1 for the answer that was shown first, 0 for the other and 0.5 for a tie.
    """
    return Preference((1 - a_first + b_first) / 2, 1 - a_first != b_first)


def _answered_cases(run: Results) -> list[Case]:
    cases = [] if run.record.kind == "retrieval" else [result.case for result in run.read_cases()]
    if not any(case.answer is not None or case.failure for case in cases):
        raise InputError(
            f"Run {run.id} holds no answers to compare. Name a run that `doryang run` or "
            "`doryang score` made from cases with answers."
        )
    return cases


def _trimmed(text: str | None) -> str:
    return (text or "").strip()
