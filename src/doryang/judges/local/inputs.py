"""What the trained model is given for each of its three tasks. Training uses the same code."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from math import ceil
from typing import NamedTuple

from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Statement, read_statement
from doryang.judges.local.encoding import MOST_TOKENS, Encoded, Encoder
from doryang.judges.local.passages import Passages, with_full_stop
from doryang.records.cases import Chunk
from doryang.text import Span, in_one_spelling

_QUESTION_TOKENS = 48
"""Its last ones, since earlier turns and preambles come before what is asked."""
_GROUP_TOKENS = 130
"""Statements are read together up to about this length, and so share their evidence."""
_LEAST_ROOM = 170
_ROOM_PER_TOKEN = 1.5
_MOST_ROOM = 365
"""The most that the model was trained with."""
_CHUNK_TOKENS = 120
_REFERENCE_TOKENS = 96
_ANSWER_TOKENS = 200


class Piece(NamedTuple):
    """A statement, or a stretch of one that is too long to be read at once."""

    position: int
    statement: Statement
    text: str
    lead: str
    """What a list item stands under. It is read, but not judged."""


class Group(NamedTuple):
    """Pieces that are read together, after their question."""

    question: str
    pieces: list[Piece]
    room: int
    """How many tokens of evidence go with them."""
    most_room: int


class GroupInput(NamedTuple):
    encoded: Encoded
    texts: list[str]
    """Each piece as the model reads it."""

    def tokens_of(self, piece: int) -> slice:
        return self.encoded.hypothesis[2 + 2 * piece]


def group_statements(
    statements: Sequence[Statement], question: str | None, encoder: Encoder
) -> list[Group]:
    """In order, and in groups of like length."""
    asked = encoder.end_of(question or "", _QUESTION_TOKENS)
    pieces = list(_pieces(statements, encoder))
    sizes = [encoder.size(piece.text) + encoder.size(piece.lead) + 2 for piece in pieces]
    target = sum(sizes) / max(1, ceil(sum(sizes) / _GROUP_TOKENS))
    grouped: dict[int, list[int]] = {}
    before = 0
    for at, size in enumerate(sizes):
        grouped.setdefault(int((before + size / 2) / target), []).append(at)
        before += size
    groups = []
    for members in grouped.values():
        size = sum(sizes[at] for at in members)
        free = MOST_TOKENS - 3 - size - encoder.size(asked)
        room = min(free, int(_LEAST_ROOM + _ROOM_PER_TOKEN * size))
        groups.append(Group(asked, [pieces[at] for at in members], room, min(free, _MOST_ROOM)))
    return groups


def support_input(group: Group, premise: list[str], encoder: Encoder) -> GroupInput:
    """Equal quantities get one spelling, since the model is poor at converting them."""
    evidence, hypothesis, texts, lead = " ".join(premise), [with_full_stop(group.question)], [], ""
    for piece in group.pieces:
        has_quantity = any(term.quantity for term in piece.statement.content)
        texts.append(in_one_spelling(evidence, piece.text)[1] if has_quantity else piece.text)
        is_new = piece.lead not in ("", lead) and piece.lead not in hypothesis[-1]
        hypothesis += [f"{piece.lead}:" if is_new else "", with_full_stop(texts[-1])]
        lead = piece.lead
    return GroupInput(encoder.encode(premise, hypothesis), texts)


def relevancy_input(question: str, answer: Sequence[Statement], encoder: Encoder) -> Encoded:
    """Whether the answer addresses the question is read from the question's tokens."""
    asked = encoder.end_of(question, 2 * _QUESTION_TOKENS)
    stated = " ".join(with_full_stop(statement.text) for statement in answer)
    passages = Passages(Sources([Chunk(stated)]), encoder.size)
    places = passages.choose([read_statement(asked)], _ANSWER_TOKENS)
    return encoder.encode(passages.premise(places), [with_full_stop(asked)])


def usefulness_inputs(
    question: str, reference: Sequence[Statement], passages: Passages, chunk: int, encoder: Encoder
) -> Iterator[Encoded]:
    """The chunk's likeliest passages, then the question and the statements nearest to those."""
    asked = encoder.end_of(question, _QUESTION_TOKENS)
    for places in passages.evidence(reference, asked, _CHUNK_TOKENS, passages.of_chunk(chunk)):
        offered = set().union(*[passages.forms[place] for place in places])
        nearest = sorted(reference, key=lambda statement: -_share(statement, offered))
        said = " ".join(with_full_stop(statement.text) for statement in nearest)
        hypothesis = [with_full_stop(asked), encoder.start_of(said, _REFERENCE_TOKENS)]
        yield encoder.encode(passages.premise(places), hypothesis)


def positions_in(original: str, read: str) -> list[int | None]:
    """For each character of a text as it was `read`, where it stands in the original."""
    positions: list[int | None] = [None] * len(read)
    if (start := original.find(read)) >= 0:
        return [*range(start, start + len(read))]
    for ours, theirs, size in SequenceMatcher(None, read, original, False).get_matching_blocks():
        positions[ours : ours + size] = range(theirs, theirs + size)
    return positions


def token_spans(
    given: GroupInput, piece: int, statement: Statement, text: str
) -> list[Span | None]:
    """Where each token of a piece stands in the answer's `text`. Added headers stand nowhere."""
    positions = positions_in(text[statement.start : statement.end], given.texts[piece])
    spans: list[Span | None] = []
    for start, end in given.encoded.offsets[given.tokens_of(piece)]:
        found = [statement.start + at for at in positions[start:end] if at is not None]
        spans.append((found[0], found[-1] + 1) if found else None)
    return spans


def _pieces(statements: Sequence[Statement], encoder: Encoder) -> Iterator[Piece]:
    for index, statement in enumerate(statements):
        sentence = None if statement.rewording else statement.sentence
        lead = encoder.start_of(sentence.lead, _QUESTION_TOKENS // 2) if sentence else ""
        for start, end in encoder.pieces(statement.text, _GROUP_TOKENS):
            text = statement.text[start:end]
            whole = text == statement.text
            yield Piece(index, statement if whole else read_statement(text), text, lead)


def _share(statement: Statement, forms: set[str]) -> float:
    found = [term.weight for term in statement.content if not forms.isdisjoint(term.forms)]
    return sum(found) / statement.weight
