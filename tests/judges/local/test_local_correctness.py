"""The default models, on model-written cases."""

import asyncio

from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import ANSWER_IN_REFERENCE, ANSWER_SUPPORT, REFERENCE_IN_ANSWER


def claims(judge, aspect, **fields):
    task = Case(id="", **fields), frozenset({aspect})
    return asyncio.run(judge.judge([task]))[0][aspect].claims


def test_the_texts_are_held_to_each_other(judge):
    def labels(aspect, answer, reference):
        found = claims(judge, aspect, answer=answer, reference=reference)
        return [claim.label == "supported" for claim in found]

    reference = "The museum is closed on Mondays. Tickets cost 12 euros."
    assert labels(ANSWER_IN_REFERENCE, "On Mondays the museum is shut.", reference) == [True]
    assert labels(REFERENCE_IN_ANSWER, "On Mondays the museum is shut.", reference) == [True, False]
    assert labels(REFERENCE_IN_ANSWER, "No idea, sorry.", reference) == [False, False]
    assert labels(REFERENCE_IN_ANSWER, "Paris", "The capital is Paris.") == [True]


def test_every_supporting_chunk_is_a_source(judge):
    said = "The museum opened in 1987."
    texts = said, "The museum opened in 1992.", "In 1987 the museum was opened.", "Maps are free."
    (claim,) = claims(judge, ANSWER_SUPPORT, answer=said, contexts=tuple(map(Chunk, texts)))
    assert {source.chunk for source in claim.sources} == {0, 2}
