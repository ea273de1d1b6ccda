"""Other cases of the same run, from which realistic wrong material is taken."""

from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

from doryang.records.cases import Case, Chunk
from doryang.text import Span, foreign_language, is_courtesy, is_refusal, split_sentences

_MOST_DONORS = 300
_MOST_TRIED = 60
# No answer is in runes, so beside them every language is foreign, and is named.
_RUNES = ("ᚠᚢᚦ",)


class Donors:
    def __init__(self, cases: Sequence[Case]) -> None:
        # Every defect asks these of the same texts.
        self._language = cache(_language)
        self.statements = cache(_statements)
        self._by_language: dict[str, list[Case]] = {}
        for case in Random(0).sample(cases, min(len(cases), _MOST_DONORS)):
            if not case.failure:
                self._by_language.setdefault(self.language(case), []).append(case)

    def language(self, case: Case) -> str:
        """The answer's language or script. The question helps where the answer is too short."""
        language = self._language(case.answer or "")
        if language in ("", "Latin script"):
            language = self._language(f"{case.question or ''} {case.answer or ''}")
        return "English" if language in ("", "Latin script") else language

    def speaking_like(self, case: Case) -> list[Case]:
        """The cases in the same language as this one."""
        return self._by_language.get(self.language(case), [])

    def others(self, case: Case, random: Random) -> Iterator[Case]:
        """Some cases in the same language with another question, from a random start."""
        alike = self.speaking_like(case)
        start = random.randrange(len(alike) or 1)
        for other in (alike[start:] + alike[:start])[:_MOST_TRIED]:
            if other.id != case.id and (case.question is None or other.question != case.question):
                yield other


def results(case: Case) -> list[Chunk]:
    """The chunks with their ids where those are known; for a pure retriever, ids without text."""
    chunks, ids = case.contexts or (), case.retrieved_ids or ()
    if not chunks:
        return [Chunk("", each) for each in ids]
    if len(ids) == len(chunks):
        return [
            Chunk(chunk.text, chunk.id or each) for chunk, each in zip(chunks, ids, strict=True)
        ]
    return list(chunks)


def _language(text: str) -> str:
    return foreign_language(text, _RUNES) or ""


def _statements(answer: str | None) -> list[Span]:
    """The sentences that claim something; none in a refusal."""
    text = answer or ""
    return [
        (start, end)
        for start, end in split_sentences(text)
        if not is_refusal(text[start:end]) and not is_courtesy(text[start:end])
    ]
