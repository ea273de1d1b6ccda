"""The call that compares the answer and the reference, both ways. It sees no chunk.

Where the two are too long for one request, each is checked as an answer is in `support.py`, with
the other as its only chunk.
"""

from msgspec.structs import replace

from doryang.judges.llm.asking import (
    Asker,
    Oversize,
    ask_halves,
    case_sections,
    has_text,
    numbered_sections,
)
from doryang.judges.llm.claims import (
    CLAIM_VERDICT,
    claims_in,
    sentences_of,
    verdict_tokens,
    wording,
)
from doryang.judges.llm.relevancy import is_plain_refusal
from doryang.judges.llm.replies import TEXT_SCHEMA, list_of, object_schema
from doryang.judges.llm.support import MOST_SENTENCES, check_answer
from doryang.providers import TooLong
from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import Claim
from doryang.text import is_refusal

_CLAIMS = list_of(
    object_schema(claim=TEXT_SCHEMA, reasoning=TEXT_SCHEMA, verdict=CLAIM_VERDICT)
) | {"minItems": 1}


async def check_correctness(asker: Asker, case: Case) -> list[list[Claim]]:
    """The answer's claims judged by the reference, and the reference's judged by the answer."""
    answer, reference = case.answer or "", case.reference or ""
    if not has_text(reference):
        return [[], []]
    if is_plain_refusal(answer) and is_plain_refusal(reference):
        return [[], []]
    if not has_text(answer) or is_plain_refusal(answer):
        sentences = sentences_of(reference)
        # Only the model can tell whether a reference that sounds like a refusal is one.
        if not any(is_refusal(wording(reference, sentence)) for sentence in sentences):
            return [[], [replace(s, reasoning="the answer gives no answer") for s in sentences]]
    try:
        return await _in_one_request(asker, case)
    except TooLong as error:
        cause = error

    async def one_way(texts: tuple[str, str]) -> list[Claim]:
        text, other = texts
        if not (has_text(text) and has_text(other)):
            return sentences_of(text)
        as_answer = replace(case, answer=text, contexts=(Chunk(text=other),))
        return (await check_answer(asker, as_answer, ())).claims

    # With the other text as its chunk, each can be split as far as the context demands.
    return await ask_halves(cause, one_way, [(answer, reference), (reference, answer)])


async def _in_one_request(asker: Asker, case: Case) -> list[list[Claim]]:
    texts = {"answer": case.answer or "", "reference": case.reference or ""}
    sentences = {field: sentences_of(text) for field, text in texts.items()}
    if sum(map(len, sentences.values())) > 2 * MOST_SENTENCES:
        raise Oversize("there are too many sentences")
    sections = {
        field: numbered_sections(field, [wording(text, each) for each in sentences[field]])
        for field, text in texts.items()
    }
    asked = sections["answer"] + sections["reference"]
    reply = await asker.ask(
        "correctness",
        case_sections(case, ["question"]) + asked,
        object_schema(**{key: _CLAIMS for key, _ in asked}),
        sum(verdict_tokens(sentence) for _, sentence in asked),
    )
    answer, reference = (
        [
            claim
            for (key, _), sentence in zip(sections[field], sentences[field], strict=True)
            for claim in claims_in(reply[key], text, sentence)
        ]
        for field, text in texts.items()
    )
    if not answer:  # An answer without claims supports nothing, whatever the model says.
        reference = [replace(claim, label="not_found", support=0.0) for claim in reference]
    return [answer, reference]
