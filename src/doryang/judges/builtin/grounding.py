"""How far the chunks support each statement of a text."""

from collections.abc import Sequence
from math import exp
from operator import mul

from doryang.judges.builtin.coefficients import INTERCEPT, WEIGHTS
from doryang.judges.builtin.conflicts import rejoin
from doryang.judges.builtin.features import Comparison, Features, compare
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Reading, Statement
from doryang.records.verdicts import Claim, Grounding, Unjudged
from doryang.text.languages import foreign_language
from doryang.text.terms import FUNCTION, NUMBER, Term, weight_of

SUPPORTED = 0.5

_WEIGHTS = [WEIGHTS[name] for name in Features._fields]
_CONFLICTS = {
    "changed_negation": "only one of it and its source is negated",
    "changed_number": "its source has another number",
    "changed_name": "its source has another name",
    "opposite": "its source has a word that excludes one of its own",
}


def ground(
    reading: Reading, question: Statement, sources: Sources, role: str
) -> Grounding | Unjudged:
    """`role` is what to call the text in a reason: "answer" or "reference"."""
    statements = reading.statements
    if reading.refuses:
        return Unjudged("not_applicable", f"the {role} declines to answer")
    if not statements:
        return Unjudged(
            "not_applicable", f"the {role} has no statement to look for, as with a bare yes or no"
        )
    comparisons = compare_all(statements, question, sources)
    if language := _foreign(reading, comparisons, sources):
        return Unjudged(
            "not_applicable", f"the {role} is in another language ({language}) than the chunks"
        )
    if reading.is_short and not comparisons[0].copied:
        return Grounding((_short_claim(statements[0], comparisons[0], question, sources),))
    return Grounding(
        tuple(
            _claim(statement, comparison, support_of(comparison), sources)
            for statement, comparison in zip(statements, comparisons, strict=True)
        )
    )


def compare_all(
    statements: list[Statement], question: Statement, sources: Sources
) -> list[Comparison]:
    sources.look_up([term for statement in statements for term in statement.content])
    asked = {form for term in question.content for form in term.forms}
    return [compare(statement, sources, asked) for statement in statements]


def support_of(comparison: Comparison) -> float:
    if comparison.copied:
        return 1.0
    return support_from(comparison.features, INTERCEPT, _WEIGHTS)


def support_from(features: Features, intercept: float, weights: Sequence[float]) -> float:
    """The fitted probability, scaled down where most of the content is in no chunk.

    People pass many such sentences as harmless, but this judge has not seen them supported.
    """
    probability = 1 / (1 + exp(-intercept - sum(map(mul, weights, features))))
    return probability * min(1.0, max(0.0, 2 * (1 - features.new_share)))


def _foreign(reading: Reading, comparisons: list[Comparison], sources: Sources) -> str | None:
    """Only a text with many words that no chunk has is worth the test."""
    missing = sum([weight_of(found.missing) for found in comparisons])
    if missing <= 0.3 * sum([statement.weight for statement in reading.statements]):
        return None
    return foreign_language(reading.text, sources.chunks)


def _short_claim(
    statement: Statement, comparison: Comparison, question: Statement, sources: Sources
) -> Claim:
    """ "42" is supported where it stands in the sentence that the question is about."""
    support = min(support_of(comparison), 1 - comparison.features.new_share)
    if any(term.kind == NUMBER for term in comparison.missing):
        support = 0.0
    own = {term.key for term in statement.content}
    topic = [term for term in question.content if term.key not in own]
    is_fragment = sum(term.kind == FUNCTION for term in statement.terms) < 3
    if not topic or not comparison.evidence or not is_fragment:
        return _claim(statement, comparison, support, sources)

    sources.look_up(topic)
    found = [
        term
        for term in statement.content
        if not sources.forms[comparison.evidence[0]].isdisjoint(term.forms)
    ]
    holders = [
        place
        for place in sources.places_of(min(found, key=lambda term: len(sources.places_of(term))))
        if not any(sources.forms[place].isdisjoint(term.forms) for term in found)
    ] or comparison.evidence[:1]
    holder = max(holders, key=lambda place: _aboutness(topic, place, sources))
    best = max([_aboutness(topic, place, sources) for place in [holder, *sources.closest(topic)]])
    fit = _aboutness(topic, holder, sources) / best if best else 0.7
    note = "its source is not the sentence closest to the question" if fit < 1 else ""
    comparison = comparison._replace(evidence=[holder])
    return _claim(statement, comparison, support * (0.2 + 0.8 * fit**3), sources, note)


def _aboutness(topic: list[Term], position: int, sources: Sources) -> float:
    """How much of the topic a sentence has, or takes over from the sentence before it."""
    forms, before = sources.forms[position], sources.before(position)
    score = 0.0
    for term in topic:
        credit = (
            1.0 if not forms.isdisjoint(term.forms) else 0.4 * (not before.isdisjoint(term.forms))
        )
        score += credit * term.weight / (len(sources.places_of(term)) or 1)
    return score


def _claim(
    statement: Statement, comparison: Comparison, support: float, sources: Sources, note: str = ""
) -> Claim:
    conflicts = []
    if support < SUPPORTED:
        features = comparison.features
        conflicts = [why for name, why in _CONFLICTS.items() if getattr(features, name) > 0.5]
    reasons = ["copied from its source"] if comparison.copied else [*conflicts]
    if note:
        reasons.append(note)
    if comparison.missing:
        reasons.append("in no chunk: " + ", ".join(rejoin(comparison.missing[:12]).split()))
    return Claim(
        statement.start,
        statement.end,
        "supported" if support >= SUPPORTED else "contradicted" if conflicts else "not_found",
        round(support, 4),
        tuple(map(sources.source, comparison.evidence)),
        "; ".join(reasons),
        weight=round(statement.weight, 2),
    )
