"""The two calls that read the chunks: one with the reference, one with the answer.

The model splits each sentence into claims, and calls each supported, contradicted or not found.
A call is halved, repeatedly if need be, while it has too many sentences or chunks, would exceed
`context_tokens`, or is too long for the server.
"""

import math
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from doryang.judges.llm.asking import (
    MOST_PARTS,
    TOO_MANY_PARTS,
    Asker,
    Oversize,
    Section,
    Splitting,
    ask_halves,
    case_sections,
    numbered_sections,
    result_or_failure,
    tokens_in,
)
from doryang.judges.llm.claims import (
    CLAIM_VERDICT,
    VERDICT_TOKENS,
    CallFindings,
    Passage,
    Response,
    claims_in,
    halve_passages,
    merge_claim_parts,
    merge_passage_parts,
    merge_sentence_parts,
    passages_of,
    sentences_of,
    verdict_tokens,
    wording,
)
from doryang.judges.llm.replies import (
    TEXT_SCHEMA,
    Schema,
    enum_schema,
    list_of,
    number_up_to,
    numbered_keys,
    object_schema,
)
from doryang.providers import DRY_RUN, CallFailed, TooLong
from doryang.records.cases import Case
from doryang.records.verdicts import ChunkVerdict, Claim

# Models lose track of long lists, and providers limit the enum values in a schema.
MOST_SENTENCES = 15
MOST_CHUNKS = 25

_EARLIER_CHARACTERS = 400
_CHUNK_VERDICT = object_schema(reasoning=TEXT_SCHEMA, verdict=enum_schema(["useful", "not_useful"]))


class _Part(Struct, frozen=True):
    """What one request asks about."""

    statements: Sequence[Claim]
    """Sentences, or claims if `fixed_claims`. Only their place and wording are read."""
    passages: Sequence[Passage]
    responses: Sequence[str] = ()
    """The verdicts to choose from on how a short answer responds; none if that is not asked."""
    fixed_claims: bool = False
    """The claims come from an earlier request, and each needs exactly one verdict."""


async def check_reference(asker: Asker, case: Case) -> CallFindings:
    """A verdict on each chunk, and on each claim of the reference if there is one."""
    return await _Check(asker, case, "reference").run()


async def check_answer(asker: Asker, case: Case, responses: Sequence[str]) -> CallFindings:
    """A verdict on each claim of the answer and, from `responses` if any, on the whole."""
    return await _Check(asker, case, "answer").run(responses)


def _tokens_of(passages: Sequence[Passage]) -> int:
    return sum(tokens_in(passage.text) for passage in passages)


class _Check:
    """One call, which splits itself into as many requests as it needs."""

    def __init__(self, asker: Asker, case: Case, field: Literal["reference", "answer"]) -> None:
        self._asker = asker
        self._field = field
        self._text: str = getattr(case, field) or ""
        self._question = case_sections(case, ["question"])
        self._passages = passages_of(case.contexts or ())
        self._judges_chunks = field == "reference"
        self._splitting = Splitting()

    async def run(self, responses: Sequence[str] = ()) -> CallFindings:
        sentences = sentences_of(self._text)
        self._refuse_if_too_long(len(sentences))
        return await self._check(_Part(sentences, self._passages, responses))

    def _refuse_if_too_long(self, sentences: int) -> None:
        """Spends nothing on a call that is sure to need too many parts."""
        groups = len(self._passages) / MOST_CHUNKS
        if context := self._asker.context_tokens:
            groups = max(groups, _tokens_of(self._passages) / context)
        if math.ceil(groups) * max(1, math.ceil(sentences / MOST_SENTENCES)) > MOST_PARTS:
            raise CallFailed(TOO_MANY_PARTS)

    async def _check(self, part: _Part) -> CallFindings:
        try:
            return await self._ask(part)
        except TooLong as error:
            cause = error
        self._splitting.add_part()
        halves = halve_passages(part.passages)
        divisible = len(part.statements) > 1 and not part.responses
        if divisible and (not halves or self._is_mostly_statements(part)):
            return await self._split_statements(part, cause)
        if halves:
            return await self._split_passages(part, halves, cause)
        raise cause

    def _is_mostly_statements(self, part: _Part) -> bool:
        if len(part.statements) > MOST_SENTENCES or len(part.passages) > MOST_CHUNKS:
            return len(part.statements) > MOST_SENTENCES
        passages = _tokens_of(part.passages) + self._chunk_verdict_tokens(part)
        # Splitting the chunks can separate two facts that a claim needs, so it comes second.
        return 2 * self._statement_tokens(part) >= passages

    async def _split_statements(self, part: _Part, cause: TooLong) -> CallFindings:
        middle = len(part.statements) // 2
        halves = part.statements[:middle], part.statements[middle:]
        parts = [replace(part, statements=half) for half in halves]
        return merge_sentence_parts(*await ask_halves(cause, self._check, parts))

    async def _split_passages(
        self, part: _Part, halves: Sequence[Sequence[Passage]], cause: TooLong
    ) -> CallFindings:
        left, right = (replace(part, passages=half) for half in halves)
        if part.fixed_claims or not part.statements:
            return merge_passage_parts(*await ask_halves(cause, self._check, [left, right]))
        # Each request would word the claims anew, so the first fixes them for the rest.
        first = await result_or_failure(self._check(left))
        if isinstance(first, CallFailed):
            if str(first) == DRY_RUN:
                # The sentences stand in for the claims, so that the estimate counts every part.
                await self._check(replace(right, responses=(), fixed_claims=True))
            raise first
        if not first.claims and not self._judges_chunks:
            return first
        rest = _Part(first.claims, right.passages, fixed_claims=True)
        return merge_passage_parts(first, await self._check(rest))

    async def _ask(self, part: _Part) -> CallFindings:
        if len(part.statements) > MOST_SENTENCES or len(part.passages) > MOST_CHUNKS:
            raise Oversize("there are too many sentences or chunks")
        prompt, addition = str(self._field), ""
        if not part.statements:
            prompt = "chunks"
        elif not part.passages:
            prompt = "short_answer"
        elif part.responses:
            addition = self._asker.prompts["short_answer"]
        tokens = VERDICT_TOKENS + self._statement_tokens(part) + self._chunk_verdict_tokens(part)
        reply = await self._asker.ask(
            prompt, self._sections(part), self._schema(part), tokens, addition
        )
        return self._read(part, reply)

    def _wording(self, statement: Claim) -> str:
        return wording(self._text, statement)

    def _statement_tokens(self, part: _Part) -> int:
        return sum(verdict_tokens(self._wording(s)) for s in part.statements)

    def _chunk_verdict_tokens(self, part: _Part) -> int:
        return VERDICT_TOKENS * len(part.passages) if self._judges_chunks else 0

    def _sections(self, part: _Part) -> list[Section]:
        if not part.passages:
            return [*self._question, (self._field, self._text)]
        sections = numbered_sections("chunk", [passage.text for passage in part.passages])
        sections += self._question
        if part.statements and not part.fixed_claims:
            # A later part of the text needs what its pronouns refer to.
            start = part.statements[0].start
            earlier = self._text[max(0, start - _EARLIER_CHARACTERS) : start]
            if any(map(str.isalpha, earlier)):
                sections.append(("earlier_text", earlier))
        return sections + numbered_sections("sentence", list(map(self._wording, part.statements)))

    def _schema(self, part: _Part) -> Schema:
        fields: dict[str, Schema] = {}
        if self._judges_chunks:
            fields |= dict.fromkeys(numbered_keys("chunk", len(part.passages)), _CHUNK_VERDICT)
        if part.passages:
            chunks = list_of(number_up_to(len(part.passages)))
            claim = object_schema(
                claim=TEXT_SCHEMA, reasoning=TEXT_SCHEMA, chunks=chunks, verdict=CLAIM_VERDICT
            )
            # No sentence can be passed over in silence: "no_claim" must be said, with a reason.
            claims = list_of(claim) | {"minItems": 1}
            fields |= dict.fromkeys(numbered_keys("sentence", len(part.statements)), claims)
        if part.responses:
            fields["response"] = object_schema(
                reasoning=TEXT_SCHEMA, verdict=enum_schema(part.responses)
            )
        return object_schema(**fields)

    def _read(self, part: _Part, reply: dict[str, Any]) -> CallFindings:
        claims = []
        keys = numbered_keys("sentence", len(part.statements))
        for key, statement in zip(keys, part.statements, strict=True):
            found = claims_in(reply.get(key, ()), self._text, statement, part.passages)
            claims += [merge_claim_parts(statement, found)] if part.fixed_claims else found
        chunks = {}
        for key, passage in zip(
            numbered_keys("chunk", len(part.passages)), part.passages, strict=True
        ):
            if entry := reply.get(key):
                useful = entry["verdict"] == "useful"
                chunks[passage.source.chunk] = ChunkVerdict(useful, entry["reasoning"])
        response = Response(**reply["response"]) if part.responses else None
        return CallFindings(claims, chunks, response)
