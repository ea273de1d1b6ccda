"""Whether a chunk helps towards the reference, and whether an answer is about its question."""

import asyncio

from doryang.judges.builtin import judge_case
from doryang.judges.builtin.reasons import TOO_SHORT
from doryang.judges.builtin.statements import read_statements
from doryang.judges.case_text import plain_answer, question_readings
from doryang.judges.local.grounding import Grounder
from doryang.providers import Embedder
from doryang.records.cases import Case
from doryang.records.verdicts import (
    CHUNK_USEFULNESS,
    ChunkVerdict,
    Rating,
    Unjudged,
    Usefulness,
)


async def judge_chunks(case: Case, grounder: Grounder) -> Usefulness | Unjudged:
    """By wording, which measured better; across languages, by support for the reference."""
    lexical = (await asyncio.to_thread(judge_case, case, [CHUNK_USEFULNESS]))[CHUNK_USEFULNESS]
    if isinstance(lexical, Usefulness):
        return lexical
    verdicts = []
    for chunk in case.contexts or ():
        found = await grounder.ground(case.reference or "", case.question, [chunk], "reference")
        if isinstance(found, Unjudged):
            return found
        count = sum(claim.label == "supported" for claim in found.claims)
        reasoning = f"supports {count} of the reference's {len(found.claims)} statements"
        verdicts.append(ChunkVerdict(count > 0, reasoning))
    return Usefulness(tuple(verdicts))


async def judge_relevancy(case: Case, embedder: Embedder) -> Rating | Unjudged:
    """The cosine of the question with what the answer states."""
    answer = read_statements(plain_answer(case), lambda _: False)
    if answer.refuses:
        return Rating(0.0, "the answer declines to answer")
    if not answer.statements or answer.is_short:
        return TOO_SHORT
    if not case.question or case.question.isspace():
        return Unjudged("not_applicable", "the question is empty")
    stated = " ".join(statement.text for statement in answer.statements)
    *readings, answered = await embedder.embed([*question_readings(case), stated])
    cosine = max(float(asked @ answered) for asked in readings)
    return Rating(round(min(1.0, max(0.0, cosine)), 4), f"cosine {cosine:.2f} with the question")
