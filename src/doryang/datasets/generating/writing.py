"""A question as the model wrote it, and the faults that show without asking anyone."""

import re
from collections.abc import Sequence

from msgspec import Struct

from doryang.datasets.generating.corpus import Corpus
from doryang.datasets.generating.records import UNANSWERABLE
from doryang.judges import TEXT, Asker, numbered_sections, record
from doryang.text import PLACEHOLDER, foreign_language

_REPLY_TOKENS = 200
# Only the plainest cases: the model that reads the question catches other wordings and languages.
_POINTS_AT_A_TEXT = re.compile(
    r"\b(?:according to|based on|(?:mentioned|described|stated|discussed) in) "
    r"(?:the|this|these) (?:passage|text|chunk|excerpt|context|document|article)s?(?=\s?[,?.]|$)"
    r"|\b(?:the|this) (?:passage|excerpt|text) (?:say|mention|state|describe)"
    r"|\b(?:given|provided|above) (?:passage|text|chunk|excerpt|context)|\bchunk_\d"
    r"|(?:지문|본문|(?<!\w)[위이] (?:글|문서))에 ?(?:따르면|의하면|서 언급)"
    r"|根据(?:上文|本文|这段|文章)|本文によると|この文章",
    re.IGNORECASE,
)


class Draft(Struct, frozen=True):
    kind: str
    gold: tuple[int, ...]
    """The chunks that it was written from, and once it is checked, all that answer it."""
    question: str
    reference: str | None


async def write(
    asker: Asker, corpus: Corpus, kind: str, chunks: tuple[int, ...], earlier: Sequence[str]
) -> Draft:
    sections = numbered_sections("chunk", corpus.texts(chunks))
    sections += [("earlier_question", question) for question in earlier]
    fields = ("question",) if kind == UNANSWERABLE else ("question", "reference")
    reply = await asker.ask(kind, sections, record(**dict.fromkeys(fields, TEXT)), _REPLY_TOKENS)
    return Draft(kind, chunks, reply["question"], reply.get("reference"))


def plain_fault(draft: Draft, corpus: Corpus) -> str | None:
    if not draft.question or draft.reference == "":
        return "declined"
    texts = list(filter(None, (draft.question, draft.reference)))
    # A masked reference would be a false label, so such a case is replaced instead.
    if any(PLACEHOLDER.search(corpus.redactor.redact(text)) for text in texts):
        return "personal_data"
    if any(foreign_language(text, corpus.texts(draft.gold)) for text in texts):
        return "wrong_language"
    if any(map(_POINTS_AT_A_TEXT.search, texts)):
        return "not_standalone"
    return None
