"""Placeholders such as `<PHONE_kqzmrt>`: the kind of a value, and a keyed hash of it."""

import hmac
import re

# Without digits and vowels, a suffix is neither read as a number nor spells a word.
_LETTERS = "bcdfghjklmnpqrstvwxz"
_LENGTH = 6

KIND = "[A-Z][A-Z0-9_]{0,39}"
PLACEHOLDER = re.compile(rf"<({KIND})_[{_LETTERS}]{{{_LENGTH}}}>")


def keyed_letters(text: str, key: bytes, length: int) -> str:
    digest = hmac.digest(key, text.encode(errors="surrogatepass"), "sha256")
    return "".join([_LETTERS[byte % len(_LETTERS)] for byte in digest[:length]])


def placeholder(kind: str, value: str, key: bytes) -> str:
    return f"<{kind}_{keyed_letters(f'{kind}:{value}', key, _LENGTH)}>"


def without_values(text: str) -> str:
    """`<PHONE>` for `<PHONE_kqzmrt>`, so that texts that differ only in values are equal."""
    return PLACEHOLDER.sub(r"<\1>", text) if "<" in text else text
