"""A peer's four core metrics on cases.jsonl, at its fastest. Runs in the peer's environment.

`ragas_extended` adds factual correctness and one mode of noise sensitivity.
Usage: cost_peer.py PEER BASE_URL. Fails unless every score arrives.
"""

import asyncio
import json
import math
import sys
from functools import partial
from pathlib import Path

from openai import AsyncOpenAI, DefaultAsyncHttpxClient

MODEL, EMBEDDER = "gpt-4o-mini", "text-embedding-3-small"
# More than the server has slots, so that a peer is never held back by this script.
SCORES_UNDER_WAY = 24


def ragas(url: str, extended: bool = False):
    from ragas.embeddings import OpenAIEmbeddings
    from ragas.llms import llm_factory
    from ragas.metrics import collections

    client = AsyncOpenAI(base_url=url, api_key="unused")
    llm = llm_factory(MODEL, client=client)
    faithfulness = collections.Faithfulness(llm=llm)
    relevancy = collections.AnswerRelevancy(
        llm=llm, embeddings=OpenAIEmbeddings(client=client, model=EMBEDDER)
    )
    on_reference = collections.ContextPrecision(llm=llm), collections.ContextRecall(llm=llm)

    async def value(metric, case, **fields):
        return (await metric.ascore(user_input=case["question"], **fields)).value

    async def correctness(pair):
        return (await collections.FactualCorrectness(llm=llm).ascore(**pair)).value

    def scores(case):
        chunks = {"retrieved_contexts": case["contexts"]}
        yield value(faithfulness, case, response=case["answer"], **chunks)
        yield value(relevancy, case, response=case["answer"])
        for metric in on_reference:
            yield value(metric, case, reference=case["reference"], **chunks)
        if extended:
            pair = {"response": case["answer"], "reference": case["reference"]}
            yield correctness(pair)
            yield value(collections.NoiseSensitivity(llm=llm), case, **pair, **chunks)

    return scores


def deepeval(url: str):
    from deepeval import metrics
    from deepeval.models import OpenAIModel
    from deepeval.test_case import LLMTestCase

    shared = DefaultAsyncHttpxClient()
    model = OpenAIModel(MODEL, api_key="unused", base_url=url, async_http_client=shared)
    kinds = (
        metrics.FaithfulnessMetric,
        metrics.AnswerRelevancyMetric,
        metrics.ContextualPrecisionMetric,
        metrics.ContextualRecallMetric,
    )

    async def value(kind, test):
        return await kind(model=model, include_reason=False).a_measure(test, _show_indicator=False)

    def scores(case):
        test = LLMTestCase(
            input=case["question"],
            actual_output=case["answer"],
            expected_output=case["reference"],
            retrieval_context=case["contexts"],
        )
        return (value(kind, test) for kind in kinds)

    return scores


async def main(peer: str, url: str) -> None:
    peers = {"ragas": ragas, "ragas_extended": partial(ragas, extended=True), "deepeval": deepeval}
    scores, each = peers[peer](url), 6 if peer == "ragas_extended" else 4
    cases = list(map(json.loads, Path("cases.jsonl").read_text(encoding="utf-8").splitlines()))
    waiting = (score for case in cases for score in scores(case))
    values = []

    async def work():
        for score in waiting:
            values.append(await score)

    await asyncio.gather(*(work() for _ in range(SCORES_UNDER_WAY)))
    if len(values) != each * len(cases) or not all(map(math.isfinite, values)):
        sys.exit(f"{peer} left scores missing.")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
