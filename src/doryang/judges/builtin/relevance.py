"""Whether a chunk helps towards the reference, and whether an answer is about its question.

Chunks need a reference, because shared words do not show whether a chunk answers a question. A
useful chunk has enough of one of its statements, and of what that statement adds to the question.

Relevancy is the share of the question's content that the answer repeats. A refusal scores 0. A bare
yes or no is `not_applicable`. So is an answer that repeats little of the question, if it is only a
few words or is in another language.
"""

from doryang.judges.builtin.reasons import TOO_SHORT
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Reading, Statement
from doryang.records.verdicts import ChunkVerdict, Rating, Unjudged, Usefulness
from doryang.text import Term, foreign_language, forms_of, weight_of

_USEFUL = 0.4
"""The share of a statement of the reference that makes a chunk useful."""
_WHOLE_TOPIC = 0.6
"""The share of a question's content that a direct answer repeats."""


def _share(terms: list[Term], forms: set[str]) -> float:
    found = [term for term in terms if not forms.isdisjoint(term.forms)]
    return weight_of(found) / weight_of(terms)


def judge_chunks(reference: Reading, question: Statement, sources: Sources) -> Usefulness:
    """A chunk is useful if it has enough of any one statement of the reference."""
    forms: list[set[str]] = [set() for _ in sources.chunks]
    for (chunk, _, _), offered in zip(sources.spans, sources.forms, strict=True):
        forms[chunk] |= offered
    shares = [0.0] * len(forms)
    asked = {term.key for term in question.content}
    for statement in reference.statements:
        # What the reference adds to the question is the answer; the rest is only the topic.
        added = [term for term in statement.content if term.key not in asked] or statement.content
        whole = statement.content + question.content if reference.is_short else statement.content
        for chunk, offered in enumerate(forms):
            share = min(_share(added, offered), _share(whole, offered))
            shares[chunk] = max(shares[chunk], share)
    return Usefulness(
        tuple(
            ChunkVerdict(share >= _USEFUL, f"has {share:.0%} of a statement of the reference")
            for share in shares
        )
    )


def judge_relevancy(answer: Reading, readings: list[Statement]) -> Rating | Unjudged:
    """How much of the question's content the answer takes up, on the best reading of it."""
    question = readings[-1]
    if answer.refuses:
        return Rating(0.0, "the answer declines to answer")
    if not answer.statements:
        return Unjudged("not_applicable", "the answer has no statement, as with a bare yes or no")
    if not question.content:
        return Unjudged("not_applicable", "the question has no words that name a topic")
    stated = forms_of(" ".join(found.text for found in answer.statements))
    share = max(_share(reading.content, stated) for reading in readings if reading.content)
    if share < _WHOLE_TOPIC / 2:
        if answer.is_short_but_for_units:
            return TOO_SHORT
        if language := foreign_language(answer.text, [question.text]):
            reason = f"the answer is in another language ({language}) than the question"
            return Unjudged("not_applicable", reason)
    value = round(min(1.0, share / _WHOLE_TOPIC), 4)
    if len(readings) > 1 and readings[0].content:
        # The earlier subject alone is half an answer: repeating the last answer has it too.
        own = _share(readings[0].content, stated)
        if value > (most := round(max(0.5, own / _WHOLE_TOPIC), 4)):
            return Rating(most, f"takes up the subject, but {own:.0%} of what the follow-up adds")
    return Rating(value, f"takes up {share:.0%} of the question's content")
