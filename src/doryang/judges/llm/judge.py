"""A language model as judge, with at most four calls a case, which are sent together.

| Call | Sees | Never sees | Gives |
|---|---|---|---|
| Reference | Chunks, question, reference | The answer | Chunk usefulness, reference support |
| Answer | Chunks, question, answer | The reference | Answer support |
| Questions | The answer | The question | Relevancy, abstention |
| Correctness | Question, answer, reference | The chunks | Each text's support in the other |

Each rubric is one more call. A request depends only on what its call sees, not on the metrics
chosen. So when only the answers change, the first call is cached and retrieval metrics cannot move.
A call that fails makes its own metrics `judge_failed`, and leaves the others.
"""

import math
from collections.abc import Awaitable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from doryang.judges.case_text import plain_answer, prose_of, question_readings
from doryang.judges.llm.asking import Asker, gather_or_cancel, has_text, result_or_failure
from doryang.judges.llm.correctness import check_correctness
from doryang.judges.llm.prompt_files import load_prompts
from doryang.judges.llm.ratings import compare, rate
from doryang.judges.llm.relevancy import (
    RESPONSES,
    Guess,
    guess_questions,
    is_plain_refusal,
    rate_guesses,
    responses_for,
)
from doryang.judges.llm.support import check_answer, check_reference
from doryang.judges.none_answers import verdicts_on_none
from doryang.judges.protocol import PREFERENCE, Judge, Task
from doryang.judges.registry import JUDGE_KINDS
from doryang.judges.stand_ins import StandIns, with_stand_ins
from doryang.providers import DRY_RUN, CallFailed, ChatModel, Embedder
from doryang.records.cases import Case
from doryang.records.hashes import short_hash
from doryang.records.runs import JudgeIdentity
from doryang.records.settings import JudgeSettings, RubricSettings
from doryang.records.verdicts import (
    ABSTENTION,
    ANSWER_IN_REFERENCE,
    ANSWER_SUPPORT,
    CHUNK_USEFULNESS,
    GROUNDED,
    REFERENCE_IN_ANSWER,
    REFERENCE_SUPPORT,
    RELEVANCY,
    ChunkVerdict,
    Claim,
    Grounding,
    Rating,
    Unjudged,
    Usefulness,
    Verdicts,
    rubric_aspect,
)
from doryang.text import without_thinking

_ASPECTS: Mapping[str, tuple[str, ...]] = {
    **GROUNDED,
    CHUNK_USEFULNESS: ("contexts",),
    ABSTENTION: ("answer",),
}
_RESPONSE_ASPECTS = frozenset({RELEVANCY, ABSTENTION})
_CORRECTNESS_ASPECTS = frozenset({ANSWER_IN_REFERENCE, REFERENCE_IN_ANSWER})
# Where nothing was retrieved, faithfulness depends on whether the answer declines.
_ANSWER_PROMPTS = ("answer", "short_answer", "questions")
_PROMPTS = {
    **dict.fromkeys((ANSWER_SUPPORT, RELEVANCY, ABSTENTION), _ANSWER_PROMPTS),
    REFERENCE_SUPPORT: ("reference",),
    CHUNK_USEFULNESS: ("reference", "chunks"),
    # Texts too long for one request are each checked as an answer, with the other as its chunk.
    **dict.fromkeys(_CORRECTNESS_ASPECTS, ("correctness", "answer")),
    PREFERENCE: ("pairwise",),
}
_NO_QUESTION = Unjudged("not_applicable", "no question")
_EMPTY_CHUNK = ChunkVerdict(False, "The chunk is empty.")
# Batches beyond those that fill the model's slots, to take over while others embed or finish.
_SPARE_BATCHES = 2


class ModelJudge(Judge):
    """Judges with a language model, and with an embedder for relevancy."""

    batch_size = 8

    def __init__(
        self,
        name: str,
        settings: JudgeSettings,
        model: ChatModel,
        embedder: Embedder | None,
        rubrics: Sequence[RubricSettings],
        root: Path,
    ) -> None:
        prompts = load_prompts(None if settings.prompts is None else root / settings.prompts)
        self._asker = Asker(model, prompts, settings.context_tokens)
        self._settings = settings
        self._embedder = embedder
        self._rubrics = {rubric_aspect(r.name): r for r in rubrics if r.criteria is not None}
        self.name = name
        self.concurrency = math.ceil(model.concurrency / self.batch_size) + _SPARE_BATCHES
        self.aspects: Mapping[str, tuple[str, ...]] = {
            **_ASPECTS,
            **({RELEVANCY: ("question", "answer")} if embedder else {}),
            **{aspect: rubric.reads for aspect, rubric in self._rubrics.items()},
        }

    def embeds(self, aspects: Collection[str]) -> bool:
        return RELEVANCY in aspects

    async def identify(self, aspects: Collection[str] | None = None) -> JudgeIdentity:
        aspects = [*self.aspects, PREFERENCE] if aspects is None else aspects
        used = {name for aspect in aspects for name in _PROMPTS.get(aspect, ("rubric",))}
        served = await self._asker.model.served()
        # The context's size decides where long input is split, which can move a verdict.
        context = self._settings.context_tokens
        return JudgeIdentity(
            self.name,
            version=JUDGE_KINDS["llm"].version,
            prompts={
                f"{name}.txt": short_hash(text.encode())
                for name, text in self._asker.prompts.items()
                if name in used
            },
            model=self._settings.model,
            served=served.model,
            settings=served.settings | ({"context_tokens": context} if context else {}),
            embedder=self._embedder.name if self._embedder and self.embeds(aspects) else None,
        )

    async def judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        return await with_stand_ins(self._judge, tasks)

    async def _judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        found = [_verdicts_on_plain_refusal(case) | verdicts_on_none(case) for case, _ in tasks]
        open_tasks = [
            (case, aspects.difference(verdicts), verdicts)
            for (case, aspects), verdicts in zip(tasks, found, strict=True)
        ]
        guessed = [
            (case, aspects, verdicts)
            for case, aspects, verdicts in open_tasks
            if aspects & _RESPONSE_ASPECTS and not responses_for(case)
        ]
        others = (
            _record(verdicts, aspects, call)
            for case, asked, verdicts in open_tasks
            for aspects, call in self._calls(case, asked)
        )
        # Guesses join the model's queue first, so that embedding overlaps the other calls.
        await gather_or_cancel([self._judge_by_guesses(guessed), gather_or_cancel(others)])
        return [
            {aspect: verdicts[aspect] for aspect in sorted(aspects)}
            for (_, aspects), verdicts in zip(tasks, found, strict=True)
        ]

    async def prefer(self, case: Case, first: str, second: str) -> Rating | Unjudged:
        """1 where `first` is the better answer, 0 where `second` is, and 0.5 for a tie."""
        stand_ins = StandIns(case)
        answers = [stand_ins.fill(without_thinking(answer)) for answer in (first, second)]
        rating = await result_or_failure(compare(self._asker, stand_ins.case, *answers))
        return _failed(rating) if isinstance(rating, CallFailed) else stand_ins.restore(rating)

    async def close(self) -> None:
        """The embedder is left open, as other judges may share it."""
        await self._asker.model.close()

    def _calls(
        self, case: Case, aspects: frozenset[str]
    ) -> Iterator[tuple[frozenset[str], Awaitable[Verdicts]]]:
        """Each call that is needed, other than the guess, with the aspects that it gives."""
        if wanted := aspects & {CHUNK_USEFULNESS, REFERENCE_SUPPORT}:
            yield wanted, self._judge_retrieval(case, wanted)
        responses = responses_for(case)
        if wanted := aspects & {ANSWER_SUPPORT, *(_RESPONSE_ASPECTS if responses else ())}:
            yield wanted, self._judge_answer(case, responses)
        if wanted := aspects & _CORRECTNESS_ASPECTS:
            yield wanted, self._judge_correctness(case)
        for aspect in sorted(aspects & self._rubrics.keys()):
            yield frozenset({aspect}), self._judge_rubric(case, aspect)

    async def _judge_retrieval(self, case: Case, wanted: frozenset[str]) -> Verdicts:
        if not has_text(case.reference) and not (
            CHUNK_USEFULNESS in wanted and has_text(case.question)
        ):
            return {
                REFERENCE_SUPPORT: _grounding([], "reference"),
                CHUNK_USEFULNESS: Unjudged("not_applicable", "no question or reference"),
            }
        findings = await check_reference(self._asker, case)
        chunks = (findings.chunks.get(i, _EMPTY_CHUNK) for i in range(len(case.contexts or ())))
        return {
            REFERENCE_SUPPORT: _grounding(findings.claims, "reference"),
            CHUNK_USEFULNESS: Usefulness(tuple(chunks)),
        }

    async def _judge_answer(self, case: Case, responses: Sequence[str]) -> Verdicts:
        findings = await check_answer(self._asker, _uncited(case), responses)
        if not (response := findings.response):
            return {ANSWER_SUPPORT: _grounding(findings.claims, "answer")}
        declines = response.verdict == "declines"
        return {
            ANSWER_SUPPORT: _grounding([] if declines else findings.claims, "answer"),
            RELEVANCY: Rating(RESPONSES[response.verdict], response.reasoning),
            ABSTENTION: Rating(float(declines), response.reasoning),
        }

    async def _judge_correctness(self, case: Case) -> Verdicts:
        answer, reference = await check_correctness(self._asker, _uncited(case))
        stated = "answer" if has_text(case.reference) else "reference"
        return {
            ANSWER_IN_REFERENCE: _grounding(answer, stated),
            REFERENCE_IN_ANSWER: _grounding(reference, "reference"),
        }

    async def _judge_rubric(self, case: Case, aspect: str) -> Verdicts:
        return {aspect: await rate(self._asker, self._rubrics[aspect], case)}

    async def _judge_by_guesses(
        self, tasks: Sequence[tuple[Case, frozenset[str], Verdicts]]
    ) -> None:
        guesses = await gather_or_cancel(
            result_or_failure(guess_questions(self._asker, case)) for case, _, _ in tasks
        )
        pairs: list[tuple[list[str], Guess]] = []
        waiting: list[Verdicts] = []
        for (case, aspects, verdicts), guess in zip(tasks, guesses, strict=True):
            if isinstance(guess, CallFailed):
                verdicts.update(dict.fromkeys(_RESPONSE_ASPECTS, _failed(guess)))
                if str(guess) == DRY_RUN and RELEVANCY in aspects and case.question:
                    # Texts of the question's length stand in, so that embedding is estimated too.
                    stand_ins = [f"{case.question} {case.id}.{n}" for n in range(3)]
                    pairs.append((question_readings(case), Guess(False, "", stand_ins)))
                    waiting.append({})
                continue
            verdicts[ABSTENTION] = Rating(float(guess.declines), guess.reasoning)
            if not has_text(case.question):
                verdicts[RELEVANCY] = _NO_QUESTION
            elif guess.declines:
                verdicts[RELEVANCY] = Rating(0.0, "declines to answer")
            elif not guess.questions:
                verdicts[RELEVANCY] = Rating(0.0, "answers no question: the judge wrote none")
            elif RELEVANCY in aspects:
                pairs.append((question_readings(case), guess))
                waiting.append(verdicts)
        if self._embedder:
            ratings = await rate_guesses(self._embedder, pairs)
            for verdicts, rating in zip(waiting, ratings, strict=True):
                verdicts[RELEVANCY] = _failed(rating) if isinstance(rating, CallFailed) else rating


def _uncited(case: Case) -> Case:
    return replace(case, answer=prose_of(case))


def _verdicts_on_plain_refusal(case: Case) -> Verdicts:
    if not is_plain_refusal(plain_answer(case)):
        return {}
    reason = "declines to answer"
    return {
        ANSWER_SUPPORT: _grounding([], "answer"),
        RELEVANCY: Rating(0.0, reason) if has_text(case.question) else _NO_QUESTION,
        ABSTENTION: Rating(1.0, reason),
    }


async def _record(verdicts: Verdicts, aspects: frozenset[str], call: Awaitable[Verdicts]) -> None:
    found = await result_or_failure(call)
    for aspect in aspects:
        verdicts[aspect] = _failed(found) if isinstance(found, CallFailed) else found[aspect]


def _failed(failure: CallFailed) -> Unjudged:
    return Unjudged("judge_failed", str(failure))


def _grounding(claims: Sequence[Claim], field: str) -> Grounding | Unjudged:
    if not claims:
        return Unjudged("not_applicable", f"the {field} makes no claim")
    return Grounding(tuple(claims))
