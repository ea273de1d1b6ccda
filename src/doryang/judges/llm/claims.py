"""Sentences as the model is shown them, and the claims that it makes of them."""

from collections.abc import Sequence
from typing import Any

from doryang.judges.llm.asking import tokens_in
from doryang.judges.llm.messages import has_text
from doryang.judges.llm.passages import Passage
from doryang.judges.llm.schemas import one_of
from doryang.judges.prose import without_gaps
from doryang.records.verdicts import Claim
from doryang.text import split_sentences

CLAIM_VERDICT = one_of(["supported", "contradicted", "not_found", "no_claim"])
VERDICT_TOKENS = 50
_UNSOURCED = " (The judge named no chunk that supports it.)"


def sentences_of(text: str) -> list[Claim]:
    """Each sentence, as a claim that nothing supports yet."""
    # An answer such as "✓" has no sentence, yet may say something.
    spans = (split_sentences(text) or [(0, len(text))]) if has_text(text) else []
    return [Claim(start, end, "not_found", 0.0) for start, end in spans]


def wording(text: str, statement: Claim) -> str:
    return statement.text or _sentence(text, statement)


def _sentence(text: str, statement: Claim) -> str:
    return without_gaps(text[statement.start : statement.end])


def verdict_tokens(statement: str) -> int:
    """About how long the verdict on it is: claims restate, reasons quote."""
    return VERDICT_TOKENS + 2 * tokens_in(statement)


def claims_in(
    entries: Sequence[dict[str, Any]], text: str, statement: Claim, passages: Sequence[Passage] = ()
) -> list[Claim]:
    """The claims that the reply lists for one statement of `text`."""
    sentence = _sentence(text, statement)
    found = [
        _claim(entry, sentence, statement, passages)
        for entry in entries
        if entry["verdict"] != "no_claim"
    ]
    # A model that repeats itself does not thereby give a claim more weight.
    return list({(claim.text, claim.label): claim for claim in found}.values())


def _claim(
    entry: dict[str, Any], sentence: str, statement: Claim, passages: Sequence[Passage]
) -> Claim:
    # Small models copy the prompt's "…" in place of a claim.
    is_reworded = entry["claim"] != sentence and any(map(str.isalnum, entry["claim"]))
    numbers = dict.fromkeys(entry.get("chunks", ()))
    is_unsourced = entry["verdict"] == "supported" and passages and not numbers
    return Claim(
        statement.start,
        statement.end,
        label=entry["verdict"],
        support=float(entry["verdict"] == "supported"),
        sources=tuple(passages[number - 1].source for number in numbers),
        reasoning=entry["reasoning"] + (_UNSOURCED if is_unsourced else ""),
        text=entry["claim"] if is_reworded else None,
    )
