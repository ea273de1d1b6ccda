"""Whether a chunk helps towards the reference, and whether an answer is about its question."""

from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Reading, Statement
from doryang.records.verdicts import ChunkVerdict, Rating, Unjudged, Usefulness
from doryang.text.languages import foreign_language
from doryang.text.terms import Term, forms_of

_USEFUL = 0.5
_SHORT = 3.0


def _share(terms: list[Term], forms: set[str]) -> float:
    found = sum([term.weight for term in terms if not forms.isdisjoint(term.forms)])
    return found / sum([term.weight for term in terms])


def judge_chunks(reference: Reading, question: Statement, sources: Sources) -> Usefulness:
    """A chunk is useful if it has half the content of some statement of the reference."""
    forms: list[set[str]] = [set() for _ in sources.chunks]
    for (chunk, _, _), offered in zip(sources.spans, sources.forms, strict=True):
        forms[chunk] |= offered
    shares = [0.0] * len(forms)
    asked = {term.key for term in question.content}
    for statement in reference.statements:
        content = statement.content
        # What the reference adds to the question is the answer; the rest is only the topic.
        added = [term for term in content if term.key not in asked] or content
        topic = content + question.content if statement.weight <= _SHORT else content
        for chunk in {sources.spans[p][0] for term in added for p in sources.places_of(term)}:
            share = min(_share(added, forms[chunk]), 1.25 * _share(topic, forms[chunk]))
            shares[chunk] = max(shares[chunk], share)
    return Usefulness(
        tuple(
            ChunkVerdict(share >= _USEFUL, f"has {share:.0%} of a statement of the reference")
            for share in shares
        )
    )


def judge_relevancy(answer: Reading, question: Statement, sources: Sources) -> Rating | Unjudged:
    """The share of the question that the answer takes up, itself or through its source."""
    if answer.refuses:
        return Rating(0.0, "the answer declines to answer")
    if not answer.statements:
        return Unjudged("not_applicable", "the answer has no statement, as with a bare yes or no")
    if not question.content:
        return Unjudged("not_applicable", "the question has no words that name a topic")
    forms = set().union(*[forms_of(statement.text) for statement in answer.statements])
    share = _share(question.content, forms)
    if share < 0.5:
        if language := foreign_language(answer.text, [question.text]):
            if sum(statement.weight for statement in answer.statements) > _SHORT:
                return Unjudged(
                    "not_applicable",
                    f"the answer is in another language ({language}) than the question",
                )
    if sum(statement.weight for statement in answer.statements) <= _SHORT and share < 0.5:
        return Unjudged("not_applicable", "the answer is too short to show its topic")
    return Rating(
        round(min(1.0, share / 0.6), 4), f"takes up {share:.0%} of the question's content"
    )
