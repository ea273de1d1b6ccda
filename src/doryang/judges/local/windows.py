"""Text that is too long for a model is read a window at a time."""

from typing import Any


def token_windows(text: str, tokenizer: Any, size: int) -> list[str]:
    """Overlapping pieces of at most `size` tokens that together hold all of the text."""
    # Half an emoji, as a cut JSON string leaves behind, is no valid UTF-8.
    text = text.encode(errors="replace").decode()
    encoded = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    offsets = encoded["offset_mapping"]
    return [
        text[offsets[first][0] : offsets[last - 1][1]] if len(offsets) > size else text
        for first, last in overlapping(len(offsets), size)
    ]


def overlapping(length: int, size: int) -> list[tuple[int, int]]:
    """Ranges of `size` that cover `length`, each sharing at least a quarter with the next."""
    starts = [*range(0, length - size, size - size // 4), max(0, length - size)]
    return [(start, min(length, start + size)) for start in starts]
