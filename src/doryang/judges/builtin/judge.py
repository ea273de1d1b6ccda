"""The built-in judge's verdicts on a case."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

from doryang.judges.builtin.correctness import TextPair
from doryang.judges.builtin.grounding import ground, with_every_source
from doryang.judges.builtin.relevance import judge_chunks, judge_relevancy
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import (
    Reading,
    Statement,
    may_refuse,
    read_statement,
    read_statements,
    without_questions_back,
)
from doryang.judges.builtin.verbatim import with_copies
from doryang.judges.case_text import prose_of, question_readings
from doryang.judges.none_answers import verdicts_on_none
from doryang.judges.protocol import Task
from doryang.judges.registry import JUDGE_KINDS
from doryang.judges.stand_ins import StandIns
from doryang.records.cases import Case, Chunk
from doryang.records.runs import JudgeIdentity
from doryang.records.verdicts import (
    ABSTENTION,
    ANSWER_SUPPORT,
    CHUNK_USEFULNESS,
    GROUNDED,
    REFERENCE_SUPPORT,
    RELEVANCY,
    Grounding,
    Rating,
    Unjudged,
    Usefulness,
    Verdict,
    Verdicts,
)

ASPECTS: Mapping[str, tuple[str, ...]] = {
    **GROUNDED,
    CHUNK_USEFULNESS: ("reference", "contexts"),
    RELEVANCY: ("question", "answer"),
    ABSTENTION: ("answer",),
}


class CaseJudge:
    """One case, each part of which is read once, when an aspect first needs it.

    The local judge overrides `ground`, `relevancy` and `usefulness`.
    """

    def __init__(self, case: Case) -> None:
        self.case = case

    @cached_property
    def question(self) -> Statement:
        return read_statement(self.case.question or "")

    @cached_property
    def readings(self) -> list[Statement]:
        """The question and, for a follow-up, the same after the earlier questions."""
        return [self.question, *map(read_statement, question_readings(self.case)[1:])]

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.case.contexts or ())

    @cached_property
    def answer(self) -> Reading:
        return self._read(prose_of(self.case))

    @cached_property
    def reference(self) -> Reading:
        return self._read(self.case.reference or "")

    def ground(self, reading: Reading, sources: Sources, role: str) -> Grounding | Unjudged:
        found = ground(reading, self.question, sources, role)
        return with_every_source(found, reading, self.question, sources)

    def relevancy(self) -> Rating | Unjudged:
        return judge_relevancy(self.answer, self.readings)

    def usefulness(self) -> Usefulness | Unjudged:
        if isinstance(self._reference_support, Unjudged):
            return self._reference_support
        return judge_chunks(self.reference, self.readings[-1], self.sources)

    def held(self, pair: TextPair) -> Grounding | Unjudged:
        if settled := pair.settled():
            return settled
        sources = Sources([Chunk(text=pair.other.text)], pair.other_role)
        return pair.completed(self.ground(pair.reading, sources, pair.role), self.question)

    def verdict(self, aspect: str) -> Verdict:
        if aspect == ANSWER_SUPPORT:
            return self.ground(without_questions_back(self.answer), self.sources, "answer")
        if aspect == ABSTENTION:
            return Rating(1.0, "declines to answer") if self.answer.refuses else Rating(0.0)
        if aspect == RELEVANCY:
            return self.relevancy()
        if aspect == REFERENCE_SUPPORT:
            return self._reference_support
        if aspect == CHUNK_USEFULNESS:
            return self.usefulness()
        if aspect in GROUNDED:
            return self.held(TextPair(self.case, aspect))
        raise ValueError(f"this judge has no aspect {aspect!r}")

    @cached_property
    def _reference_support(self) -> Grounding | Unjudged:
        found, case = self.ground(self.reference, self.sources, "reference"), self.case
        return with_copies(found, case.reference or "", case.question, self.sources.chunks)

    def _read(self, text: str) -> Reading:
        return read_statements(text, self.sources.positions.__contains__, self.sources.forms)


def judge_case(
    case: Case, aspects: Collection[str], judge: Callable[[Case], CaseJudge] = CaseJudge
) -> Verdicts:
    """The verdict on each of these aspects of one case, by default the built-in judge's."""
    stand_ins = StandIns(case)
    case = stand_ins.case
    # Every gate asks this, also of a retriever, and few answers need their chunks read for it.
    if len(aspects) == 1 and ABSTENTION in aspects and not may_refuse(prose_of(case)):
        return {ABSTENTION: Rating(0.0)}
    verdict, settled = judge(case).verdict, verdicts_on_none(case)
    return {
        aspect: settled.get(aspect) or stand_ins.restore(verdict(aspect))
        for aspect in sorted(aspects)
    }


class BuiltinJudge:
    """Deterministic, and needs neither a download nor a network."""

    name = "builtin"
    aspects = ASPECTS
    batch_size = 256
    concurrency = 1

    async def identify(self) -> JudgeIdentity:
        return JudgeIdentity(self.name, JUDGE_KINDS[self.name].version)

    async def judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        return [judge_case(case, aspects) for case, aspects in tasks]

    async def close(self) -> None:
        """There is nothing to release."""
