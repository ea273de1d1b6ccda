"""ragas's scores, given drawn verdicts. Runs in ragas's environment; JSON in, JSON out."""

import asyncio
import json
import re
import sys
import warnings
from itertools import cycle

from ragas import SingleTurnSample
from ragas.embeddings.base import BaseRagasEmbedding
from ragas.llms.base import InstructorBaseRagasLLM
from ragas.messages import AIMessage, ToolCall
from ragas.metrics import collections
from ragas.metrics._context_precision import IDBasedContextPrecision
from ragas.metrics._context_recall import IDBasedContextRecall


class Model(InstructorBaseRagasLLM):
    """Finds the drawn case's sentences in a prompt, and replies with their drawn verdicts."""

    def __init__(self, drawn):
        self._drawn = drawn
        self._guesses = cycle(text for text in drawn["vectors"] if text.startswith("Guess"))

    async def agenerate(self, prompt, response_model):
        return self.generate(prompt, response_model)

    def generate(self, prompt, response_model):
        found = [(kind, int(n)) for kind, n in re.findall(r"(Said|True|Chunk)(\d) in", prompt)]
        # In every prompt, what is judged comes after what it is held to.
        claims = [each for each in found if each[0] == found[-1][0]]
        sources = [each for each in found if each not in claims]
        return response_model(**self._reply(response_model.__name__, claims, sources))

    def _reply(self, form, claims, sources):
        if form in ("StatementGeneratorOutput", "ClaimDecompositionOutput"):
            texts = [f"{kind}{number} in this." for kind, number in claims]
            return {"statements": texts, "claims": texts}
        if form == "AnswerRelevanceOutput":
            return {"question": next(self._guesses), "noncommittal": 0}
        if form == "ContextPrecisionOutput":
            [(_, chunk)] = sources
            return {"reason": "", "verdict": self._drawn["useful"][chunk]}
        held = [any(self._holds(*claim, *source) for source in sources) for claim in claims]
        listed = [{"statement": "", "reason": "", "verdict": h, "attributed": h} for h in held]
        return {"statements": listed, "classifications": listed}

    def _holds(self, kind, number, source, source_number):
        if source == "Chunk":
            return self._drawn[f"{kind.lower()}_in_chunks"][number][source_number]
        return self._drawn["said_in_reference" if kind == "Said" else "true_in_answer"][number]


class Embeddings(BaseRagasEmbedding):
    def __init__(self, vectors):
        super().__init__()
        self._vectors = vectors

    def embed_text(self, text, **_):
        return self._vectors[text]

    async def aembed_text(self, text, **_):
        return self._vectors[text]


async def scores(drawn):
    row = drawn["row"]
    llm, embeddings = Model(drawn), Embeddings(drawn["vectors"])
    calls = [ToolCall(**call) for call in row["tool_calls"]]
    agent = {
        "user_input": [AIMessage(content="", tool_calls=calls)],
        "reference_tool_calls": [ToolCall(**call) for call in row["reference_tool_calls"]],
    }
    asked, said, true, chunks = (
        {name: row[name]} for name in ("user_input", "response", "reference", "retrieved_contexts")
    )
    metrics = {
        "faithfulness": (collections.Faithfulness(llm), asked | said | chunks),
        "context_precision": (collections.ContextPrecision(llm), asked | true | chunks),
        "context_recall": (collections.ContextRecall(llm), asked | true | chunks),
        "answer_relevancy": (collections.AnswerRelevancy(llm, embeddings), asked | said),
        "correctness_precision": (collections.FactualCorrectness(llm, "precision"), said | true),
        "correctness_recall": (collections.FactualCorrectness(llm, "recall"), said | true),
        "answer_correctness": (collections.FactualCorrectness(llm, "f1"), said | true),
        "noise_sensitivity": (collections.NoiseSensitivity(llm), asked | said | true | chunks),
        "noise_sensitivity_irrelevant": (
            collections.NoiseSensitivity(llm, mode="irrelevant"),
            asked | said | true | chunks,
        ),
        "exact_match": (collections.ExactMatch(), said | true),
        "semantic_similarity": (collections.SemanticSimilarity(embeddings), said | true),
        "tool_call_accuracy": (collections.ToolCallAccuracy(), agent),
        "tool_call_f1": (collections.ToolCallF1(), agent),
    }
    wanted = [name for name in sys.argv[1:] if name in metrics]
    values = {name: (await metrics[name][0].ascore(**metrics[name][1])).value for name in wanted}
    sample = SingleTurnSample(**row)
    return values | {
        "retrieval_precision": await IDBasedContextPrecision().single_turn_ascore(sample),
        "retrieval_recall": await IDBasedContextRecall().single_turn_ascore(sample),
    }


async def main():
    warnings.simplefilter("ignore")
    json.dump([await scores(drawn) for drawn in json.load(sys.stdin)], sys.stdout)


if __name__ == "__main__":
    asyncio.run(main())
