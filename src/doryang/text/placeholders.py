"""Placeholders such as `<PHONE_kqzmrt>`: the kind of a value, and a keyed hash of it."""

import hmac
import re

from msgspec import Struct

# Without digits and vowels, a suffix is neither read as a number nor spells a word.
_LETTERS = "bcdfghjklmnpqrstvwxz"
_LENGTH = 6
_PSEUDONYM_LENGTH = 20

USER = "user"

KIND = "[A-Z][A-Z0-9_]{0,39}"
PLACEHOLDER = re.compile(rf"<({KIND})_[{_LETTERS}]{{{_LENGTH}}}>")
PLACEHOLDER_OR_PSEUDONYM = re.compile(
    rf"{PLACEHOLDER.pattern}|{USER}-[{_LETTERS}]{{{_PSEUDONYM_LENGTH}}}"
)
"""A placeholder, or the pseudonym that replaces a user's id within a text."""


class HashedValue(Struct, frozen=True, order=True, array_like=True, gc=False):
    """Keyed hashes of a masked value, kept so that it is also found in the rest of its sample."""

    placeholder: str
    keys: tuple[str, ...]
    """Hashes of the value as it was written, and as its pattern normalised it."""
    spellings: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    """Hashes of parts that may appear alone: a first name, a town, the last four digits."""
    words: tuple[str, ...] = ()
    """Hashes of its words. A value with only some of another's words is a part of that value."""


def is_masked(text: str) -> bool:
    return ("<" in text or f"{USER}-" in text) and PLACEHOLDER_OR_PSEUDONYM.search(text) is not None


def _keyed_letters(text: str, key: bytes, length: int) -> str:
    digest = hmac.digest(key, text.encode(errors="surrogatepass"), "sha256")
    return "".join([_LETTERS[byte % len(_LETTERS)] for byte in digest[:length]])


def placeholder(kind: str, value: str, key: bytes) -> str:
    return f"<{kind}_{_keyed_letters(f'{kind}:{value}', key, _LENGTH)}>"


def pseudonym(kind: str, value: str, key: bytes) -> str:
    return f"{kind}-{_keyed_letters(f'{kind}:{value}', key, _PSEUDONYM_LENGTH)}"


def without_values(text: str) -> str:
    """`<PHONE>` for `<PHONE_kqzmrt>`, so that texts that differ only in values are equal."""
    return PLACEHOLDER.sub(r"<\1>", text) if "<" in text else text
