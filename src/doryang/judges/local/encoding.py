"""A premise and a hypothesis as the trained model reads them. Training uses the same code."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tokenizers import Encoding, Tokenizer

from doryang.judges.local.windows import overlapping
from doryang.text import Span

MOST_TOKENS = 512
LONGEST_MATCH = 4
_START, _END = 1, 2
"""The ids of [CLS] and [SEP]."""


class Encoded(NamedTuple):
    """The tokens of a premise and then of a hypothesis, each of which has parts."""

    ids: list[int]
    hints: list[int]
    """For each token, the length of the run that ends with it and occurs in the other text too.

    That is 0 to `LONGEST_MATCH` in the premise, and counts on from there in the hypothesis.
    """
    split: int
    """Where the hypothesis starts."""
    premise: list[slice]
    hypothesis: list[slice]
    """The tokens of each part, counted from `split`."""
    offsets: list[Span]
    """The characters of each token of the hypothesis, within its part."""


class Encoder:
    def __init__(self, vocabulary: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(vocabulary))
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A "[SEP]" in an answer is only text.

    def size(self, text: str) -> int:
        return len(self._tokens(text))

    def pieces(self, text: str, size: int) -> list[Span]:
        """Overlapping stretches of about `size` tokens at most that together hold the text."""
        offsets = self._tokens(text).offsets
        if len(offsets) <= size:
            return [(0, len(text))]
        return [(offsets[a][0], offsets[b - 1][1]) for a, b in overlapping(len(offsets), size)]

    def start_of(self, text: str, size: int) -> str:
        return text[slice(*self.pieces(text, size)[0])]

    def end_of(self, text: str, size: int) -> str:
        return text[slice(*self.pieces(text, size)[-1])]

    def encode(self, premise: Sequence[str], hypothesis: Sequence[str]) -> Encoded:
        """The hypothesis must fit. What then has no room is cut from the end of the premise."""
        parts = [[self._tokens(text) for text in side] for side in (premise, hypothesis)]
        given, claimed = (Encoding.merge(side, growing_offsets=False) for side in parts)
        kept = min(len(given), MOST_TOKENS - len(claimed) - 3)
        theirs, ours = _spellings(given)[:kept], _spellings(claimed)
        hints = [0, *_matches(theirs, ours), 0]
        hints += [LONGEST_MATCH + 1 + match for match in [*_matches(ours, theirs), 0]]
        return Encoded(
            [_START, *given.ids[:kept], _END, *claimed.ids, _END],
            hints,
            kept + 2,
            _slices(parts[0], 1),
            _slices(parts[1], 0),
            claimed.offsets,
        )

    def _tokens(self, text: str) -> Encoding:
        # Half an emoji, as a cut JSON string leaves behind, is no valid UTF-8.
        valid = text.encode(errors="replace").decode()
        return self._tokenizer.encode(valid, add_special_tokens=False)


def _spellings(encoding: Encoding) -> list[str]:
    return [token.replace("▁", "").lower() for token in encoding.tokens]


def _matches(tokens: list[str], others: list[str]) -> list[int]:
    other, lengths, length = "".join(others), [], 0
    for end in range(1, len(tokens) + 1):
        length = min(length + 1, LONGEST_MATCH)
        while length and "".join(tokens[end - length : end]) not in other:
            length -= 1
        lengths.append(length)
    return lengths


def _slices(parts: Sequence[Encoding], start: int) -> list[slice]:
    return [slice(start, start := start + len(part)) for part in parts]
