"""Training examples, from the model-written items and from the public sets that may be fitted on.

One source in ten is kept back for development. `chat/held-out.txt` is never read.
"""

import random
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from benchmarks.judges.chat_pairs import FOLDER, HELD_OUT, NO_CLAIM, PLACE, Item, read_items
from benchmarks.shared.data import read_rows
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import read_statements, without_questions_back
from doryang.judges.case_text import prose_of
from doryang.judges.local.encoding import Encoded, Encoder
from doryang.judges.local.inputs import (
    group_statements,
    relevancy_input,
    support_input,
    token_spans,
    usefulness_inputs,
)
from doryang.judges.local.passages import Passages
from doryang.records.cases import Case, Chunk
from doryang.text import split_sentences

PUBLIC = {
    "ragtruth/ragtruth": 750,
    "summedits/fit": 1200,
    "begin/begin": 900,
    "wice/wice": 400,
    "expertqa/expertqa_claims": 650,
}
"""How many rows of each set an epoch draws."""
_MARK = re.compile(f"{PLACE.pattern}|{NO_CLAIM.pattern}")
_WORD = re.compile(r"\w+|[^\w\s]")


class Mark(NamedTuple):
    """Characters of an answer. A dropped condition has none."""

    start: int
    end: int
    kind: str
    """`c` contradicted, `u` not found, `?` one of the two, `-` no claim, `*` wrong somewhere."""


@dataclass
class Answer:
    question: str | None
    contexts: list[str]
    text: str
    marks: list[Mark]


class Target(NamedTuple):
    """What one output should be, over some tokens of the hypothesis."""

    output: str
    tokens: slice
    value: float | list[float]


@dataclass
class Example:
    encoded: Encoded
    targets: list[Target] = field(default_factory=list)


def is_development(source: str) -> bool:
    return zlib.crc32(source.encode()) % 10 == 0


def written_items(development: bool) -> dict[str, list[Item]]:
    return {
        path.stem: [i for i in read_items(path) if is_development(i.contexts[0]) == development]
        for path in sorted(set(FOLDER.glob("*.txt")) - {HELD_OUT})
    }


def public_rows(name: str, development: bool) -> list[dict]:
    """BEGIN counts small talk as unfaithful, and Doryang as no claim, so that is left out."""
    return [
        row
        for row in read_rows(name)
        if is_development(row["source_id"]) == development
        and row["human"].get("label") != "Generic"
    ]


def marked(item: Item, wrong: set[int]) -> Answer:
    """The item's answer with the wrong wording in these places."""
    text, marks, done, places = "", [], 0, iter(item.places)
    for found in _MARK.finditer(item.marked_answer):
        text += item.marked_answer[done : found.start()]
        done = found.end()
        if found[4] is not None:
            words, kind = found[4], "-"
        elif next(places) in wrong:
            words, kind = found[3], found[2]
        else:
            words, kind = found[1], ""
        if kind:
            start = len(text) + len(words) - len(words.lstrip())
            marks.append(Mark(start, len(text) + len(words), kind))
        text += words
    return Answer(item.question, item.contexts, text + item.marked_answer[done:], marks)


def twins(item: Item, chance: random.Random) -> list[Answer]:
    """As few answers as use each place once, and show each sentence right once."""
    everything = marked(item, set(item.places))
    ends = [end for _, end in split_sentences(everything.text)]
    starts = [mark.start for mark in everything.marks if mark.kind != "-"]
    sentences = [
        list(places)
        for _, places in groupby(item.places, lambda at: sum(end <= starts[at] for end in ends))
    ]
    count = 1 + max(map(len, sentences), default=0)
    wrong: list[set[int]] = [set() for _ in range(count)]
    for places in sentences:
        for version, place in zip(chance.sample(wrong, len(places)), places, strict=True):
            version.add(place)
    return [marked(item, places) for places in wrong]


def from_public(row: dict) -> Answer:
    human, text = row["human"], row["answer"]
    if human["faithful"]:
        marks = []
    elif "spans" in human:
        marks = [
            Mark(span["start"], span["end"], "c" if "Conflict" in span["type"] else "u")
            for span in human["spans"]
        ]
    elif "original" in row:
        marks = _edits(row["original"], text)
    else:
        marks = [Mark(0, len(text), "*")]
    return Answer(row["question"], row["contexts"], text, marks)


def _edits(original: str, text: str) -> list[Mark]:
    """Edits in several sentences do not show which of those is wrong."""
    words = list(_WORD.finditer(text))
    edits = SequenceMatcher(None, _WORD.findall(original), [word[0] for word in words], False)
    starts = [*(word.start() for word in words), len(text) - 1]
    marks = [
        Mark(starts[a], words[b - 1].end() if b > a else starts[a], "?")
        for tag, _, _, a, b in edits.get_opcodes()
        if tag != "equal"
    ]
    touched = {at for at in split_sentences(text) for m in marks if at[0] <= m.start < at[1]}
    return marks if len(touched) == 1 else [Mark(0, len(text), "*")]


def support_examples(answer: Answer, encoder: Encoder) -> Iterator[Example]:
    chunks = tuple(map(Chunk, answer.contexts))
    text, sources = prose_of(Case(id="", answer=answer.text, contexts=chunks)), Sources(chunks)
    reading = read_statements(text, sources.positions.__contains__, sources.forms)
    statements = without_questions_back(reading).statements
    if len(statements) > 1 and any(mark.kind == "*" for mark in answer.marks):
        return
    errors = [mark for mark in answer.marks if mark.kind != "-"]
    # An error in a heading makes the items below it wrong, but the marks do not say which.
    if any(
        text[mark.start : mark.end].strip() in statement.sentence.lead
        and mark.start < mark.end <= statement.start
        for mark in errors
        for statement in statements
        if statement.sentence
    ):
        return
    passages = Passages(sources, encoder.size)
    for group in group_statements(statements, answer.question, encoder):
        said = [piece.statement for piece in group.pieces]
        places = next(passages.evidence(said, group.question, group.room))
        given = support_input(group, passages.premise(places), encoder)
        example = Example(given.encoded)
        for at, piece in enumerate(group.pieces):
            statement, tokens = statements[piece.position], given.tokens_of(at)
            spans = token_spans(given, at, statement, text)
            own = [m for m in errors if _touches(m, statement.start, statement.end)]
            wrong = [_is_within(span, own) for span in spans]
            asides = [m for m in answer.marks if m.kind == "-"]
            is_talk = sum(_is_within(span, asides) for span in spans) > 0.75 * len(spans)
            example.targets.append(Target("no_claim", tokens, float(is_talk)))
            if is_talk:
                continue
            example.targets.append(Target("unsupported", tokens, float(bool(own))))
            if not own or (any(wrong) and own[0].kind != "*"):
                example.targets.append(Target("wrong_word", tokens, list(map(float, wrong))))
            if own and own[0].kind in "cu":
                contradicted = any(mark.kind == "c" for mark in own)
                example.targets.append(Target("contradicted", tokens, float(contradicted)))
        yield example


def _touches(mark: Mark, start: int, end: int) -> bool:
    return (
        start < mark.start <= end
        if mark.start == mark.end
        else max(start, mark.start) < min(end, mark.end)
    )


def _is_within(span: tuple[int, int] | None, marks: list[Mark]) -> bool:
    return span is not None and any(max(m.start, span[0]) < min(m.end, span[1]) for m in marks)


def relevancy_example(question: str, answer: str, value: float, encoder: Encoder) -> list[Example]:
    stated = read_statements(answer, lambda _: False).statements
    if not stated:
        return []
    encoded = relevancy_input(question, stated, encoder)
    return [Example(encoded, [Target("answered", encoded.hypothesis[0], value)])]


def usefulness_examples(item: Item, stranger: str, encoder: Encoder) -> Iterator[Example]:
    """The item's chunks or, where it has no distractor, a `stranger` from another item."""
    reference = read_statements(item.reference or "", lambda _: False).statements
    chunks = list(zip(item.contexts, item.needed, strict=True))
    chunks += [(stranger, False)] if all(item.needed) else []
    passages = Passages(Sources([Chunk(text) for text, _ in chunks]), encoder.size)
    for at, (_, needed) in enumerate(chunks):
        encoded = next(usefulness_inputs(item.question or "", reference, passages, at, encoder))
        yield Example(encoded, [Target("useful", slice(-1), float(needed))])


def _of_item(
    answers: list[Item], other: Item, chance: random.Random, encoder: Encoder
) -> Iterator[list[Example]]:
    for item in answers:
        yield [e for twin in twins(item, chance) for e in support_examples(twin, encoder)]
    item, draw = chance.choice(answers), chance.random()
    question = item.question
    if not (question and item.reference):
        return
    if draw < 0.45:
        yield list(usefulness_examples(item, other.contexts[0], encoder))
    elif draw < 0.9:
        # A wrong answer still addresses its question.
        direct = chance.choice(
            [item.reference, item.answer(), chance.choice(twins(item, chance)).text]
        )
        beside = item.near_miss or chance.choice([other.answer(), other.reference or ""])
        yield [
            *relevancy_example(question, direct, 1.0, encoder),
            *relevancy_example(question, beside, 0.0, encoder),
        ]
    # A reference is judged too. So is an answer for which the wrong chunks were retrieved.
    if (draw := chance.random()) < 0.3:
        text = chance.choice([item.reference, item.reference, item.answer(claims_only=True)])
        rest = [c for c, needed in zip(item.contexts, item.needed, strict=True) if not needed]
        pair = [Answer(question, item.contexts, item.reference, [])]
        if len(split_sentences(text)) == 1:
            pair.append(Answer(question, rest or other.contexts, text, [Mark(0, len(text), "*")]))
        yield [example for answer in pair for example in support_examples(answer, encoder)]
    elif draw < 0.6 and item.decline:
        declined = Answer(question, item.contexts, item.decline, [Mark(0, len(item.decline), "-")])
        yield list(support_examples(declined, encoder))


def epoch(encoder: Encoder, seed: int, development: bool = False) -> dict[str, list[list[Example]]]:
    """By set. Examples that differ only where it matters stay together, and so share a step."""
    chance, sets = random.Random(seed), {}
    for name, items in written_items(development).items():
        blocks = [list(answers) for _, answers in groupby(items, lambda item: item.contexts)]
        sets[name] = [
            together
            for at, answers in enumerate(blocks)
            for together in _of_item(answers, blocks[at - 1][0], chance, encoder)
        ]
    for name, size in PUBLIC.items():
        rows = public_rows(name, development)
        drawn = []
        for side in (0, 1):
            alike = [row for row in rows if row["human"]["faithful"] == side]
            drawn += chance.sample(alike, min(len(alike), size // (8 if development else 2)))
        drawn.sort(key=lambda row: row["source_id"])
        examples = [e for row in drawn for e in support_examples(from_public(row), encoder)]
        sets[name] = [examples[at : at + 2] for at in range(0, len(examples), 2)]
    return {name: list(filter(None, together)) for name, together in sets.items()}
