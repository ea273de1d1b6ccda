"""What each cause is called, and what to try against it."""

from collections.abc import Sequence
from typing import NamedTuple

from doryang.runs.diagnosis.records import Cause


class Wording(NamedTuple):
    title: str
    advice: str


CAUSES: dict[Cause, Wording] = {
    "app_failed": Wording(
        "Application failed", "Fix the error, or raise the timeout if it is only slow."
    ),
    "wrong_tool": Wording(
        "Wrong tool or route",
        "Sharpen the descriptions of the tools and routes, and show the router these questions.",
    ),
    "not_retrieved": Wording(
        "Evidence not retrieved",
        "Check that the evidence is in the index; then try hybrid search, query rewriting "
        "or other chunk sizes.",
    ),
    "ranked_low": Wording(
        "Ranked too low", "Add or tune a reranker, and check the order in which results are merged."
    ),
    "drowned_in_noise": Wording(
        "Drowned in noise", "Pass on fewer chunks: rerank, then cut by score or filter by metadata."
    ),
    "wrongly_refused": Wording(
        "Wrongly refused", "Loosen the instruction or the threshold that makes it decline."
    ),
    "question_missed": Wording(
        "Question missed",
        "Check that the question reaches the model intact. Ask for a direct answer first, "
        "or a refusal where the chunks hold none.",
    ),
    "claim_invented": Wording(
        "Claim invented",
        "Tell the model to state only what the chunks say and to decline otherwise, "
        "or check its claims before replying.",
    ),
    "evidence_unused": Wording(
        "Retrieved but unused",
        "Check that the prompt is not cut short, ask for a complete answer, "
        "or try a stronger model.",
    ),
    "wrong_citation": Wording(
        "Wrong citation",
        "Label each chunk in the prompt, ask for a source after each sentence, "
        "and check how labels map back to ids.",
    ),
    "unclear": Wording("Unclear", "Add the metric that each case names, or read the cases."),
}


def also(further: Sequence[Cause]) -> str:
    """A sentence on a case's further causes, or nothing."""
    return f"Also: {', '.join(CAUSES[each].title.lower() for each in further)}." if further else ""
