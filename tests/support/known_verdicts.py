"""Cases whose every verdict is drawn from a seed, and a judge that repeats those verdicts.

A draw is plain JSON, so that another tool can be given the very same verdicts.
"""

import random
import re

import numpy as np

import doryang
from doryang.judges.llm.relevancy import Guess, rate_guesses
from doryang.records import verdicts
from doryang.records.runs import JudgeIdentity
from doryang.records.verdicts import ChunkVerdict, Claim, Grounding, Source, Usefulness
from support.model_server import ModelServer, Reply

GUESSES = ["Guess 0?", "Guess 1?", "Guess 2?"]


def draw(seed):
    rng = random.Random(seed)
    chunks, said, true = rng.randint(1, 6), rng.randint(1, 6), rng.randint(1, 4)

    def flags(count, chance):
        return [rng.random() < chance for _ in range(count)]

    def call():
        names = rng.sample("xyz", rng.randint(0, 3))
        return {
            "name": rng.choice(["search", "sql"]),
            "args": {n: rng.randint(0, 1) for n in names},
        }

    expected = [call() for _ in range(rng.randint(1, 3))]
    made = [each if rng.random() < 0.6 else call() for each in expected]
    made = rng.choice([made, made, made, made[::-1], made[1:], [*made, call()]])
    row = {
        "id": str(seed),
        "user_input": f"Question {seed}?",
        "response": " ".join(f"Said{n} in {seed}." for n in range(said)),
        "reference": " ".join(f"True{n} in {seed}." for n in range(true)),
        "retrieved_contexts": [f"Chunk{n} in {seed}." for n in range(chunks)],
        "retrieved_context_ids": rng.sample("abcdefgh", chunks),
        "reference_context_ids": rng.sample("abcdefgh", rng.randint(1, 4)),
        "tool_calls": made,
        "reference_tool_calls": expected,
    }
    texts = [row["user_input"], row["response"], row["reference"], *GUESSES]
    return {
        "row": row,
        "said_in_chunks": [flags(chunks, 0.3) for _ in range(said)],
        "true_in_chunks": [flags(chunks, 0.25) for _ in range(true)],
        "said_in_reference": flags(said, 0.5),
        "true_in_answer": flags(true, 0.5),
        "useful": flags(chunks, 0.4),
        "vectors": {text: [rng.random() for _ in range(8)] for text in texts},
    }


def _grounding(text, support):
    claims = []
    for sentence, flags in zip(re.finditer(r"\S[^.]*\.", text), support, strict=True):
        sources = tuple(Source(at, 0, 1) for at, flag in enumerate(flags) if flag)
        label = "supported" if sources else "not_found"
        claims.append(Claim(*sentence.span(), label, float(bool(sources)), sources))
    return Grounding(tuple(claims))


class _Vectors(dict):
    async def embed(self, texts):
        vectors = np.array([self[text] for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class KnownVerdicts:
    name, batch_size, concurrency = "known", 100, 1
    aspects = dict.fromkeys([*verdicts.GROUNDED, verdicts.CHUNK_USEFULNESS, verdicts.RELEVANCY], ())

    def __init__(self, draws):
        self._draws = {each["row"]["id"]: each for each in draws}

    async def identify(self):
        return JudgeIdentity(self.name, version="1")

    async def judge(self, tasks):
        return [await self._verdicts(case, asked) for case, asked in tasks]

    async def _verdicts(self, case, asked):
        drawn = self._draws[case.id]
        guess = [case.question], Guess(False, "", GUESSES)
        known = {
            verdicts.ANSWER_SUPPORT: _grounding(case.answer, drawn["said_in_chunks"]),
            verdicts.REFERENCE_SUPPORT: _grounding(case.reference, drawn["true_in_chunks"]),
            verdicts.ANSWER_IN_REFERENCE: _grounding(case.answer, zip(drawn["said_in_reference"])),
            verdicts.REFERENCE_IN_ANSWER: _grounding(case.reference, zip(drawn["true_in_answer"])),
            verdicts.CHUNK_USEFULNESS: Usefulness(tuple(map(ChunkVerdict, drawn["useful"]))),
            verdicts.RELEVANCY: (await rate_guesses(_Vectors(drawn["vectors"]), [guess]))[0],
        }
        return {aspect: known[aspect] for aspect in asked}

    async def close(self):
        pass


def scores_of(draws, metrics, store):
    """Doryang's value of each metric for each draw."""
    vectors = {text: vector for each in draws for text, vector in each["vectors"].items()}

    def embed(call):
        data = [{"index": at, "embedding": vectors[text]} for at, text in enumerate(call.texts)]
        return Reply(body={"model": "known", "data": data})

    with ModelServer(embed) as server:
        run = doryang.evaluate(
            [each["row"] for each in draws],
            metrics,
            judges=[KnownVerdicts(draws)],
            embedder={"model": "openai:known", "base_url": server.base_url},
            store=store,
            progress=False,
        )
    return {metric: [score.value for score in run.scores[metric]] for metric in metrics}
