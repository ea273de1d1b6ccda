"""Text cut to a length."""


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
