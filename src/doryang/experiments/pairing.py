"""Match two runs' cases, and settle those that need no judge."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from doryang.records.cases import Case, Chunk
from doryang.records.errors import InputError
from doryang.records.scores import Score, not_applicable, scored
from doryang.runs import Results

IDENTICAL = scored(0.5, "the answers are identical")
A_FAILED = scored(1.0, "the application failed in A only, so B wins")
B_FAILED = scored(0.0, "the application failed in B only, so A wins")


class Pair(Struct, frozen=True):
    """One id's case in each run. At least one of them is there."""

    a: Case | None
    b: Case | None

    @property
    def case(self) -> Case:
        """The one whose weight and segment count."""
        case = self.b or self.a
        assert case is not None
        return case

    def settled(self) -> Score | None:
        """B's score, where no judge is needed to give one or none could."""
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
            return IDENTICAL
        if not _trimmed(a.question):
            return not_applicable("there is no question")
        if len({_trimmed(a.reference), _trimmed(b.reference)} - {""}) > 1:
            return not_applicable("the reference differs between the runs")
        return None

    def shown(self) -> tuple[Case, str, str]:
        """What a judge sees, with A's answer and B's. Swapping the runs swaps only the answers."""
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


def pair_cases(a: Results, b: Results) -> list[Pair]:
    """Every id of either run: B's in their order, then those that only A has."""
    earlier = {case.id: case for case in _answered(a)}
    pairs = [Pair(earlier.pop(case.id, None), case) for case in _answered(b)]
    return pairs + [Pair(case, None) for case in earlier.values()]


def _answered(run: Results) -> Iterator[Case]:
    found = False
    if run.record.kind != "retrieval":
        for result in run.read_cases():
            found = found or result.case.answer is not None or bool(result.case.failure)
            yield result.case
    if not found:
        raise InputError(
            f"Run {run.id} holds no answers to compare. Name a run that `doryang run` or "
            "`doryang score` made from cases with answers."
        )


def _trimmed(text: str | None) -> str:
    return (text or "").strip()
