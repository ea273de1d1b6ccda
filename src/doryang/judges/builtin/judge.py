"""The built-in judge's verdicts on a case."""

from collections.abc import Collection, Mapping, Sequence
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
    Verdict,
    Verdicts,
)

ASPECTS: Mapping[str, tuple[str, ...]] = {
    **GROUNDED,
    CHUNK_USEFULNESS: ("reference", "contexts"),
    RELEVANCY: ("question", "answer"),
    ABSTENTION: ("answer",),
}


class _Hearing:
    """One case, each part of which is read once, when an aspect first needs it."""

    def __init__(self, case: Case) -> None:
        self._case = case

    @cached_property
    def _question(self) -> Statement:
        return read_statement(self._case.question or "")

    @cached_property
    def _readings(self) -> list[Statement]:
        return [self._question, *map(read_statement, question_readings(self._case)[1:])]

    @cached_property
    def _sources(self) -> Sources:
        return Sources(self._case.contexts or ())

    @cached_property
    def _answer(self) -> Reading:
        return read_statements(prose_of(self._case), self._is_quoted, self._sources.forms)

    @cached_property
    def _reference(self) -> Reading:
        return read_statements(self._case.reference or "", self._is_quoted, self._sources.forms)

    @cached_property
    def _reference_support(self) -> Grounding | Unjudged:
        found, case = self._ground(self._reference, "reference"), self._case
        chunks = [chunk.text for chunk in case.contexts or ()]
        return with_copies(found, case.reference or "", case.question, chunks)

    def _is_quoted(self, sentence: str) -> bool:
        return sentence in self._sources.positions

    def _ground(self, reading: Reading, role: str) -> Grounding | Unjudged:
        found = ground(reading, self._question, self._sources, role)
        return with_every_source(found, reading, self._question, self._sources)

    def _held(self, pair: TextPair) -> Grounding | Unjudged:
        if settled := pair.settled():
            return settled
        sources = Sources([Chunk(text=pair.other.text)], pair.other_role)
        found = ground(pair.reading, self._question, sources, pair.role)
        return pair.completed(found, self._question)

    def verdict(self, aspect: str) -> Verdict:
        if aspect == ANSWER_SUPPORT:
            return self._ground(without_questions_back(self._answer), "answer")
        if aspect == ABSTENTION:
            return Rating(1.0, "declines to answer") if self._answer.refuses else Rating(0.0)
        if aspect == RELEVANCY:
            return judge_relevancy(self._answer, self._readings)
        if aspect == REFERENCE_SUPPORT:
            return self._reference_support
        if aspect == CHUNK_USEFULNESS:
            if isinstance(self._reference_support, Unjudged):
                return self._reference_support
            return judge_chunks(self._reference, self._readings[-1], self._sources)
        if aspect in GROUNDED:
            return self._held(TextPair(self._case, aspect))
        raise ValueError(f"the built-in judge has no aspect {aspect!r}")


def judge_case(case: Case, aspects: Collection[str]) -> Verdicts:
    """The built-in judge's verdict on each of these aspects of one case."""
    stand_ins = StandIns(case)
    case = stand_ins.case
    # Every gate asks this, also of a retriever, and few answers need their chunks read for it.
    if len(aspects) == 1 and ABSTENTION in aspects and not may_refuse(prose_of(case)):
        return {ABSTENTION: Rating(0.0)}
    hearing, settled = _Hearing(case), verdicts_on_none(case)
    return {
        aspect: settled.get(aspect) or stand_ins.restore(hearing.verdict(aspect))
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
