"""How far the chunks support each statement of a text, from 0 to 1.

The first of these that applies gives a statement's support:

1. A whole sentence copied from a chunk has support 1, whatever its markup and citations.
2. A statement that only repeats the question ("Yes, you can pay with cash.") needs one source
   sentence with nearly all its content. It fails if a sentence on the same subject is negated.
3. A text of up to three content words, such as "42", must stand in the sentence that is closest
   to the question.
4. Otherwise a logistic model weighs the statement's `Features`: new words, new word order, and
   conflicts with its closest source. `benchmarks/judges/fit_builtin.py` fits it, on English only,
   to people's labels and to planted defects and harmless edits.

A value from the wrong row or column of a table (`cells.py`) is a conflict in each case but a copy.
A changed unit, scale or currency is contradicted whatever the wording.

From 0.5 up the label is `supported`. Below that it is `contradicted` if there is a conflict, and
otherwise `not_found`. A refusal, a bare yes or no, and a text in another language than every chunk
are `not_applicable`.
"""

from collections.abc import Sequence
from math import exp, sqrt
from operator import mul

from msgspec.structs import replace

from doryang.judges.builtin.amounts import changed_quantity
from doryang.judges.builtin.coefficients import INTERCEPT, WEIGHTS
from doryang.judges.builtin.features import Features, SourceMatch, compare
from doryang.judges.builtin.reasons import declines, no_statement
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import (
    Reading,
    Statement,
    beyond_question,
    rejoin,
    without_lead_ins,
)
from doryang.records.verdicts import Claim, Grounding, Source, Unjudged
from doryang.text import (
    FUNCTION,
    NEGATED,
    NUMBER,
    Term,
    foreign_language,
    forms_in_terms,
    is_identifier,
    keys_of,
    weight_of,
)

SUPPORTED = 0.5
INVENTED = 0.1
"""The most support for a statement with a phone number, or the like, that is in no chunk,
or with a value from the wrong cell of a table."""
WRONG_CELL = "its source gives that value for another row or column"
_SUBJECT = 3
"""A sentence names its subject within this many terms."""

_WEIGHTS = [WEIGHTS[name] for name in Features._fields]
_CONFLICTS = {
    "changed_negation": "only one of it and its source is negated",
    "changed_number": "its source has another number",
    "changed_name": "its source has another name",
    "grafted": "it joins parts of different sentences",
    "swapped": "two things have changed places",
    "opposite": "its source has a word that excludes one of its own",
}


def ground(
    reading: Reading, question: Statement, sources: Sources, role: str
) -> Grounding | Unjudged:
    """`role` is what to call the text in a reason: "answer" or "reference"."""
    asked = forms_in_terms(question.content)
    statements = without_lead_ins(reading.statements, asked)
    if reading.refuses:
        return declines(role)
    if not statements:
        return no_statement(role)
    comparisons = compare_all(statements, sources)
    if language := _foreign(reading, comparisons, sources):
        reason = f"the {role} is in another language ({language}) than the "
        return Unjudged("not_applicable", reason + (sources.role or "chunks"))
    return Grounding(
        tuple(
            _judged(statement, comparison, reading, question, asked, sources)
            for statement, comparison in zip(statements, comparisons, strict=True)
        )
    )


def with_every_source(
    verdict: Grounding | Unjudged, reading: Reading, question: Statement, sources: Sources
) -> Grounding | Unjudged:
    """Adds to each supported claim the further chunks that would support it by themselves."""
    if isinstance(verdict, Unjudged) or len(sources.chunks) < 2:
        return verdict
    statements = {statement.start: statement for statement in reading.statements}
    claims = list(verdict.claims)
    for at, claim in enumerate(claims):
        if claim.label != "supported":
            continue
        statement = statements[claim.start]
        further: list[Source] = []
        for chunk in sources.chunks_like(statement, {source.chunk for source in claim.sources}):
            alone = sources.alone(chunk)
            (comparison,) = compare_all([statement], alone)
            asked = forms_in_terms(question.content)
            found = _judged(statement, comparison, reading, question, asked, alone)
            if found.label == "supported":
                further += [replace(source, chunk=chunk) for source in found.sources]
        if further:
            claims[at] = replace(claim, sources=(*claim.sources, *further))
    return Grounding(tuple(claims))


def _judged(
    statement: Statement,
    comparison: SourceMatch,
    reading: Reading,
    question: Statement,
    asked: set[str],
    sources: Sources,
) -> Claim:
    if comparison.copied:
        return _claim(statement, comparison, 1.0, sources)
    if _echoes(statement, asked):
        return _echo_claim(statement, comparison, sources)
    if reading.is_short:
        return _short_claim(statement, comparison, question, sources)
    return _claim(statement, comparison, support_of(comparison), sources)


def compare_all(statements: list[Statement], sources: Sources) -> list[SourceMatch]:
    sources.look_up([term for statement in statements for term in statement.content])
    return [compare(statement, sources) for statement in statements]


def support_of(comparison: SourceMatch) -> float:
    if comparison.copied:
        return 1.0
    return support_from(comparison.features, INTERCEPT, _WEIGHTS)


def support_from(features: Features, intercept: float, weights: Sequence[float]) -> float:
    """The fitted probability, scaled down where most of the content is in no chunk.

    People pass many such sentences as harmless, but this judge has not seen them supported.
    """
    probability = 1 / (1 + exp(-intercept - sum(map(mul, weights, features))))
    return probability * min(1.0, max(0.0, 2 * (1 - features.new_share)))


def claim_weight(content: float, support: float) -> float:
    """Long and supported sentences must not drown a short one without support.

    A factor above two would let a fall in one claim's support raise the mean.
    """
    return sqrt(content) * (2 - support)


def _foreign(reading: Reading, comparisons: list[SourceMatch], sources: Sources) -> str | None:
    """Only a text with many words that no chunk has is worth the test."""
    missing = sum([weight_of(found.missing) for found in comparisons])
    if missing <= 0.3 * sum([statement.weight for statement in reading.statements]):
        return None
    return foreign_language(reading.text, sources.chunks)


def _echoes(statement: Statement, asked: set[str]) -> bool:
    """Whether it only turns the question into a statement. A lead-in states nothing yet."""
    return (
        len(statement.content) > 1
        and not statement.text.endswith((":", "："))
        and not beyond_question(statement, asked)
    )


def _echo_claim(statement: Statement, comparison: SourceMatch, sources: Sources) -> Claim:
    """Chunks are retrieved for having the question's words, so one sentence must have them all."""
    support = support_of(comparison)
    if not comparison.evidence:
        return _claim(statement, comparison, support, sources)
    closest = comparison.evidence[0]
    lacking = sources.lacking(statement.content, closest)
    denials = (
        place
        for term in lacking
        for place in sources.places_of(term)
        if NEGATED in sources.keys(place) and term.key in sources.keys(place)[:_SUBJECT]
    )
    if (denial := next(denials, None)) is not None:
        comparison = compare(statement, sources, against=denial)
        if NEGATED in keys_of(statement.terms):
            return _claim(statement, comparison, support_of(comparison), sources)
        note = "it repeats the question, and a sentence on the same subject is negated"
        return _claim(statement, comparison, support_of(comparison) / 4, sources, note)
    before = sources.before(closest)
    unmet = sum(term.weight * (1 if before.isdisjoint(term.forms) else 0.5) for term in lacking)
    note = "it repeats the question, and no one sentence has all of it" if lacking else ""
    return _claim(
        statement, comparison, support * (1 - unmet / statement.weight) ** 3, sources, note
    )


def _short_claim(
    statement: Statement, comparison: SourceMatch, question: Statement, sources: Sources
) -> Claim:
    """ "42" is supported where it stands in the sentence that the question is about."""
    support = min(support_of(comparison), 1 - comparison.features.new_share)
    if any(term.kind == NUMBER for term in comparison.missing):
        support = 0.0
    own = {term.key for term in statement.content}
    topic = [term for term in question.content if term.key not in own]
    is_fragment = not _is_sentence(statement, question)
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


def _is_sentence(statement: Statement, question: Statement) -> bool:
    """As "Cash is not accepted" is, which names its own topic, and "42 seats" is not."""
    kinds = [term.kind for term in statement.terms]
    if kinds.count(FUNCTION) >= 3:
        return True
    names_topic = not set(keys_of(question.content)).isdisjoint(keys_of(statement.content))
    is_finished = statement.text.endswith((".", "。", "!"))
    grammar = len(keys_of(statement.terms)) - len(statement.content)
    return is_finished and NUMBER not in kinds and grammar >= (1 if names_topic else 2)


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
    statement: Statement, comparison: SourceMatch, support: float, sources: Sources, note: str = ""
) -> Claim:
    evidence = [term for place in comparison.evidence for term in sources.terms(place)]
    misstated = changed_quantity(statement.terms, evidence, sources.forms)
    if misstated or comparison.wrong_cell or any(map(is_identifier, comparison.missing)):
        support = min(support, INVENTED)
    conflicts = [WRONG_CELL] if comparison.wrong_cell else []
    if support < SUPPORTED:
        features = comparison.features
        conflicts += [why for name, why in _CONFLICTS.items() if getattr(features, name) > 0.5]
    if misstated and not comparison.wrong_cell:
        conflicts = [misstated]
    reasons = ["copied from its source"] if comparison.copied and not misstated else [*conflicts]
    if note:
        reasons.append(note)
    if comparison.missing:
        where = f"not in the {sources.role}: " if sources.role else "in no chunk: "
        reasons.append(where + ", ".join(rejoin(comparison.missing[:12]).split()))
    return Claim(
        statement.start,
        statement.end,
        "supported" if support >= SUPPORTED else "contradicted" if conflicts else "not_found",
        round(support, 4),
        tuple(map(sources.source, comparison.evidence)),
        "; ".join(reasons),
        statement.rewording,
        weight=round(claim_weight(statement.weight, support), 2),
    )
