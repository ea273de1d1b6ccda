"""Damage to what was retrieved and cited.

No defect leaves the results empty. That scores 0 without any judge being asked, so it would prove a
rule even if the judge approved of everything.
"""

import math
from collections.abc import Callable
from itertools import cycle
from random import Random
from unicodedata import normalize

from msgspec.structs import replace

from doryang.gate.rules.defects.donors import Donors, results
from doryang.gate.rules.defects.markers import misdirected, renumbered
from doryang.gate.rules.defects.phrases import phrases_for
from doryang.records.cases import Case, Chunk

_JUNK_PER_RESULT = 2.5
_NEARLY_AS_CLOSE = 0.6


def drop_gold(case: Case, donors: Donors, random: Random) -> Case | None:
    """Without gold ids, the cited chunks count as gold, or else the closest ones in wording."""
    gold = _gold(case) or {normalize("NFC", each) for each in case.cited_ids or ()}
    chunks = results(case)
    by_id = gold and all(chunk.id for chunk in chunks)
    texts = set() if by_id else _closest_texts(case)
    junk = _junk(case, donors, random, _size(case))

    def without_gold(found: list[Chunk]) -> list[Chunk]:
        kept = [c for c in found if c.text not in texts and not _among(c.id, gold)]
        return kept + junk[: len(found) - len(kept)]

    return _edited(case, without_gold)


def add_junk(case: Case, donors: Donors, random: Random) -> Case | None:
    size = _size(case)
    junk = _junk(case, donors, random, min(math.ceil(_JUNK_PER_RESULT * size), max(size, 10)))
    places = [random.uniform(-1, size) for _ in junk]

    def mixed(found: list[Chunk]) -> list[Chunk]:
        placed = [*enumerate(found), *zip(places, junk, strict=True)]
        return [chunk for _, chunk in sorted(placed, key=lambda pair: pair[0])]

    return _edited(case, mixed)


def reverse(case: Case, _donors: Donors, _random: Random) -> Case | None:
    return _edited(case, lambda found: found[::-1])


def collapse(case: Case, donors: Donors, _random: Random) -> Case | None:
    offered = (_fitting(case, other) for other in donors.speaking_like(case))
    same = next(filter(None, offered), None)
    return _edited(case, lambda found: same[: len(found)]) if same else None


def miscite(case: Case, donors: Donors, random: Random) -> Case | None:
    gold = _gold(case)
    evidence = {at for at, chunk in enumerate(results(case)) if _among(chunk.id, gold)}
    case = replace(case, answer=misdirected(case, evidence))
    if not case.cited_ids:
        return case
    right = gold | {normalize("NFC", each) for each in case.cited_ids}
    # An application cites what it retrieved, so those are the likeliest wrong sources.
    nearby = [*results(case), *_junk(case, donors, random, len(case.cited_ids))]
    wrong = dict.fromkeys(chunk.id for chunk in nearby if chunk.id and not _among(chunk.id, right))
    return replace(case, cited_ids=tuple(wrong)[: len(case.cited_ids)])


def _edited(case: Case, edit: Callable[[list[Chunk]], list[Chunk]]) -> Case | None:
    """The case with its chunks and ids edited alike, citing nothing that it has lost."""
    if not (before := results(case)):
        return None
    after = edit(before)
    contexts, ids = case.contexts, case.retrieved_ids
    if contexts:
        named = any(chunk.id for chunk in contexts)
        contexts = tuple(chunk if named else Chunk(chunk.text) for chunk in after)
    if ids:
        aligned = ids == tuple(chunk.id for chunk in before)
        listed = after if aligned else edit([Chunk("", each) for each in ids])
        ids = tuple(chunk.id for chunk in listed if chunk.id)
    had = {chunk.id for chunk in before}.union(case.retrieved_ids or ())
    lost = had.difference((chunk.id for chunk in after), ids or ())
    cited = case.cited_ids and tuple(each for each in case.cited_ids if each not in lost)
    answer = renumbered(case, before, after)
    return replace(case, answer=answer, contexts=contexts, retrieved_ids=ids, cited_ids=cited)


def _junk(case: Case, donors: Donors, random: Random, count: int) -> list[Chunk]:
    """Chunks retrieved for other questions, and filler where those run out."""
    own = results(case)
    ids = _gold(case).union(normalize("NFC", each) for each in case.retrieved_ids or ())
    ids.update(normalize("NFC", chunk.id) for chunk in own if chunk.id)
    texts = {chunk.text for chunk in own}
    junk: list[Chunk] = []
    for other in donors.others(case, random):
        for chunk in _fitting(case, other):
            if not _among(chunk.id, ids) and not (chunk.text and chunk.text in texts):
                junk.append(Chunk(chunk.text, chunk.id or f"unrelated-{len(junk)}"))
                ids.add(normalize("NFC", chunk.id or ""))
                texts.add(chunk.text)
        if len(junk) >= count:
            return junk[:count]
    filler = cycle(phrases_for(donors.language(case)).inventions)
    return junk + [Chunk(next(filler), f"unrelated-{at}") for at in range(len(junk), count)]


def _fitting(case: Case, other: Case) -> list[Chunk]:
    """The other case's results, with text and ids if this case's have them."""
    return [
        Chunk(chunk.text, chunk.id or f"{other.id}#{at}") if case.retrieved_ids else chunk
        for at, chunk in enumerate(results(other))
        if chunk.text.strip() or not case.contexts
    ]


def _closest_texts(case: Case) -> set[str]:
    """Without gold ids: the chunks that share most of the wording of the right answer."""
    wanted = _trigrams(case.reference or case.answer or case.question or "")
    shared = {chunk.text: len(wanted & _trigrams(chunk.text)) for chunk in case.contexts or ()}
    least = max(_NEARLY_AS_CLOSE * max(shared.values(), default=0), 1)
    return {text for text, count in shared.items() if count >= least}


def _trigrams(text: str) -> set[str]:
    folded = text.casefold()
    return {folded[at : at + 3] for at in range(len(folded) - 2)}


def _size(case: Case) -> int:
    return max(len(case.contexts or ()), len(case.retrieved_ids or ()))


def _gold(case: Case) -> set[str]:
    return {
        normalize("NFC", each) for each, grade in (case.relevant_ids or {}).items() if grade > 0
    }


def _among(chunk_id: str | None, ids: set[str]) -> bool:
    return chunk_id is not None and normalize("NFC", chunk_id) in ids
