"""Turns text into terms, the units that the key-free judges look for in another text.

A term is a word's stem where a script has spaces, and a character where it has none. Korean goes
by syllable, without endings. Each term lists its `forms`: the spellings that count as finding it.
A text contains a term if `forms_of(text)` has any of those forms. The terms of a quantity also
have its value among their forms, so "120 minutes" contains both terms of "2 hours".
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import attrgetter, iadd
from sys import intern
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from doryang.text import lexicon
from doryang.text.han import SIMPLIFIED
from doryang.text.numbers import NUMBER_PATTERN, join_groups, join_numbers, may_join, number_values
from doryang.text.quantities import Quantity, quantities_in, role_of, stretches

# Kinds of term. Those from WORD on carry content.
PAUSE, FUNCTION, NEGATION, TRAILING_NEGATION, WORD, CHARACTER, NAME, NUMBER = range(8)

NEGATED = "¬"
"""The form of every negation, and of every word that implies one."""


class Term(Struct, frozen=True, gc=False):
    text: str
    key: str
    """What stays the same when the term is inflected."""
    kind: int
    weight: float = 0.0
    """How much content it carries, where an ordinary word has 1."""
    forms: tuple[str, ...] = ()
    """A text with any of these forms contains the term."""
    loose: str = ""
    """Shared with related terms, such as other words from the same root."""
    word: str = ""
    """For a Korean syllable, the word that it is part of, without its ending."""
    quantity: Quantity | None = None
    """The quantity that it is part of."""


_HAN = "\u3400-\u9fff々"
_SOUTH_EAST_ASIAN = "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
EMAIL_PATTERN = r"(?a:\w[\w.+-]{0,63}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,6})"
_TOKEN = re.compile(
    r"(?P<skip>\[(?:\^|[a-zA-Z]{1,8}[ _:-]?)?\d{1,3}(?:[,-]\d{1,3}){0,9}\]|^\[\d{1,3},$|^\d{1,3}\]"
    r"|【[^】]{1,40}】|\]\([^)]{1,300}\)|</?[a-z]{1,6}/?>|"
    r"-(?i:[lr][rs]b)-|\\n|(?<=\d):00?(?!\d)"
    r"|(?<=\d)(?:st|nd|rd|th)\b)"
    rf"|(?P<email>{EMAIL_PATTERN})"
    rf"|(?P<number>{NUMBER_PATTERN})"
    r"|(?P<hangul>[가-힣]+)"
    rf"|(?P<han>(?:(?![零〇一二两兩三四五六七八九十])[{_HAN}])+)"
    r"|(?P<hiragana>[ぁ-ゖ]+)|(?P<katakana>[ァ-ヺー]+)"
    rf"|(?P<unspaced>[{_SOUTH_EAST_ASIAN}]+)"
    rf"|(?P<word>(?:[^\W\d_가-힣ぁ-ー{_HAN}{_SOUTH_EAST_ASIAN}]|[{_MARKS}])+(?:['’]t\b)?|[%$€£¥₩₹])"
    r"|(?P<pause>[,;:、。()|])"
)
_INITIALS = re.compile(r"\b[A-Za-z](?:\.[A-Za-z]\b){1,4}|(?<=\d)[ap]\.m\b")
_CONTRASTING = ("am", "he", "him", "his", "she", "her")
_NEGATIVE_PREFIX = re.compile(
    r"un(?!der|i[tfov])(?=[a-z]{2,}(?:able|ed)$|(?:able|clear|likely|safe|necessary|true)$)"
    r"|im(?=possible)|in(?=eligible|valid$|correct|active$|compatible|effective)|il(?=legal)",
    re.IGNORECASE,
)
_ISO_MONTH = re.compile(r"(?<=\d{4}[-/])(?:0[1-9]|1[0-2])(?=[-/]\d\d)")
_IDENTIFIER_DIGITS = 9
_NUMERAL, _UNIT = "a numeral", "a unit"
"""Marks among a word's forms. Numbers and quantities are looked for only in a text with them."""
_JOINS = "j"
"""Follows the role of a word that may be part of a longer number."""
_WORD = re.compile(r"\S+")
_ACRONYMS = ("US", "WHO", "UN", "LA")
_SUFFIX = re.compile(
    r"(?:ations?|ments?|ingly|ings?|ie[sd]|ed|e[snmr]|ers|ly|ung(?:en)?|[aoi]s|(?<!s)s|[eaoy]"
    r"|ами|ого|ому|[аоеыи][мйхв]|ая|ые|[аяуюыиеоь])$"
)
_ACCENTS = re.compile("[\u0300-\u036f]|^[وب]?ال(?=...)")
VOWEL_MARKS = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0640\u064b-\u065f\u0670]"
)
"""Of Hebrew and Arabic, with the stroke that stretches a word. Writers mostly leave them out."""

_KOREAN_NEGATION = re.compile(
    r"^(?:안|못)$|^안(?=[되돼됩된됐])|않|없|못[하해했합한할함]|아[니닙닌님녜닐]|불가(?!피)"
)
_KOREAN_ENDING = re.compile(
    r"(?:(?<=.)(?:[하되돼해했됐합됩한된할될함됨였입있었았겠습][가-힣]{0,4}(?<=[다요고며서면지는던게어여나까죠만데도야록기로])"
    r"|으[며나면]|다[고며는]|지[는도]?|[다고]"
    r"|니다|세요|[이예에어아]요|[어아]서|이[다며고라란]|[은는을를이에]"
    r"|(?:에서|에게|으로|부터|까지)[는도만]?|에[는도])"
    r"|(?<=..)(?:들?(?:에서|에게|으로|부터|까지|보다|처럼|마다|이나|라고|[로와과의에들])?[은는을를이가도만의]?"
    r"|[다요고며지게면한된할될함됨해인]))$"
)
_SAME_PARTICLE = {"이": "가", "을": "를", "은": "는", "과": "와", "으로": "로"}
_KOREAN_AUXILIARY = re.compile(
    r"[있하되돼해했됐합됩한된할될입이였것](?:[습었]?니다|[다요고며는을어지은이]|어요|었다|세요|입니다)?"
)
_JAPANESE_NEGATION = re.compile(
    r"(?<!少)(?<!ばなり)(?<!ばなら)(?<!ばいけ)(?<!もしれ)(?:ません|ない|なかっ|なく(?!な)|ずに|^ず$)"
)
_CHINESE_GRAMMAR = re.compile(
    r"(不[同仅过断少错久管但动]|非[常洲]|未来|无[论线料])"
    r"|([不没无未非勿])"
    r"|(根据(?:提供的)?(?:资料|文档|文章|上下文|信息)?|此外|因此|但是|如果|大约"
    r"|[的了是在和与及或也都就把被着之其这那个们吗呢吧我你他她它有为于])"
)
_UNSPACED_CLUSTER = re.compile(
    r"[เ-ไ]?.[\u0e30-\u0e3a\u0e45-\u0e4e\u0eb0-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b6-\u17d3]*"
)
_IMPLIED_NEGATION = re.compile("무료|금지|제외|휴[무관]|불[가필]|어렵|免费|禁止|無料|休|闭")

_weight: Callable[[Term], float] = attrgetter("weight")
_Value = TypeVar("_Value")


class _WordCache(dict[str, _Value]):
    """Quicker than `lru_cache`, which counts when every word of every chunk passes through."""

    def __init__(self, compute: Callable[[str], _Value]) -> None:
        self._compute = compute

    def __missing__(self, word: str) -> _Value:
        value = self._compute(word)
        if len(word) <= 32:
            if len(self) >= 200_000:
                self.clear()
            self[word] = value
        return value


def terms_of(text: str) -> list[Term]:
    """The terms in order, without markup and citation markers."""
    text = _with_contractions(text)
    words = text.split()
    roles = _roles_of(words)
    if _JOINS in roles and (joined := join_numbers(join_groups(text))) != text:
        roles = _roles_of(words := joined.split())
    terms: list[Term] = []
    done = 0
    for start, end, stretch in stretches(words, roles.replace(_JOINS, "")):
        reduce(iadd, map(_terms.__getitem__, words[done:start]), terms)
        terms += _stretch_terms[stretch]
        done = end
    return reduce(iadd, map(_terms.__getitem__, words[done:]), terms)


def forms_of(text: str) -> set[str]:
    """All the forms in a text, among which another text's terms are looked up."""
    text = _with_contractions(text)
    words = text.split()
    forms = _forms_in(words)
    if _NUMERAL in forms:
        grouped = join_groups(text)  # Beside the text, so "ending in 6789" finds its group too.
        joined = join_numbers(text if grouped == text else f"{text}\n{grouped}")
        if joined != text:
            text, words = joined, joined.split()
            forms = _forms_in(words)
    if _UNIT in forms:
        for _, _, stretch in stretches(words, _roles_of(words).replace(_JOINS, "")):
            for _, _, quantity in quantities_in(stretch):
                forms.update(quantity.offers)
    return forms


def _forms_in(words: list[str]) -> set[str]:
    return set(reduce(iadd, map(_forms.__getitem__, words), []))


def _roles_of(words: list[str]) -> str:
    return "".join(map(_roles.__getitem__, words))


def _with_quantities(text: str) -> Iterator[Term]:
    ahead = list(reversed(quantities_in(text)))
    for word in _WORD.finditer(text):
        at, word_end = word.span()
        for term in _terms[word[0]]:
            start = text.find(term.text, at, word_end)
            at = max(at, start + len(term.text)) if start >= 0 else at
            while ahead and ahead[-1][1] <= start:
                ahead.pop()
            if ahead and start >= 0 and at > ahead[-1][0] and term.kind >= WORD:
                quantity = ahead[-1][2]
                yield replace(term, forms=quantity.forms + term.forms, quantity=quantity)
            else:
                yield term


def _with_contractions(text: str) -> str:
    """After joining what a tokeniser split: "ca n't"."""
    if "'" in text:
        text = text.replace(" n't", "n't").replace("n ' t ", "n't ")
    return text


def forms_in_terms(terms: Sequence[Term]) -> set[str]:
    """As `forms_of`, for terms. Implied negations are left out."""
    forms = {form for term in terms for form in term.forms}
    for term in terms:
        if term.kind == CHARACTER:
            forms.add(term.key)
        if term.quantity:
            forms.difference_update(term.quantity.forms)
            forms.update(term.quantity.offers)
    return forms


def is_identifier(term: Term) -> bool:
    """An e-mail address, or a number as long as a phone's. Neither can be paraphrased."""
    key = term.key
    long = len(key) >= _IDENTIFIER_DIGITS and key.isdigit() and not key.endswith("00000")
    return term.kind == NUMBER and (long or "@" in key)


def keys_of(terms: list[Term]) -> list[str]:
    return [term.key for term in terms if term.kind != PAUSE]


def weight_of(terms: list[Term]) -> float:
    return sum(map(_weight, terms))


def _read_forms(word: str) -> tuple[str, ...]:
    terms = _terms[word]
    forms = forms_in_terms(terms)
    if not lexicon.IMPLIED_NEGATIONS.isdisjoint([term.text.lower() for term in terms]) or (
        not word.isascii() and _IMPLIED_NEGATION.search(unicodedata.normalize("NFC", word))
    ):
        forms.add(NEGATED)
    if _JOINS in (role := _roles[word]):
        forms.add(_NUMERAL)
    if role[0] in "ub":
        forms.add(_UNIT)
    return tuple(forms)


def _read_terms(word: str) -> tuple[Term, ...]:
    word = unicodedata.normalize("NFKC", word)
    if word.isascii() and word.isalpha():
        return _spaced_words(word, "")
    word = VOWEL_MARKS.sub("", word)
    if "." in word and "@" not in word:
        word = _INITIALS.sub(lambda found: found[0].replace(".", ""), word)
    terms: list[Term] = []
    for found in _TOKEN.finditer(word):
        text, after = found[0], word[found.end() : found.end() + 1]
        match found.lastgroup:
            case "word":
                terms.extend(_spaced_words(text, after))
            case "email":  # As with a number, an address that is nearly right is wrong.
                terms.append(_number(text, (text.lower(),)))
            case "number" if _ISO_MONTH.match(word, found.start()):
                month = _spaced_word(lexicon.MONTHS.split()[int(text) - 1], "")
                terms.append(_number(text, (str(int(text)), month.key)))
            case "number":
                terms.extend(_numbers(text, after))
            case "hangul":
                terms.extend(_korean(text, after, attached=found.start() > 0 and bool(terms)))
            case "han":
                terms.extend(_han(text))
            case "hiragana":
                negated = _JAPANESE_NEGATION.search(word, found.start(), found.end())
                terms.append(_negation(text, TRAILING_NEGATION) if negated else _function(text))
            case "katakana":
                terms.append(Term(text, text, WORD, 1.0, (text.rstrip("ー"),), text[:3]))
            case "unspaced":
                terms.extend(_unspaced(text))
            case "pause":
                terms.append(Term(text, text, PAUSE))
    return tuple(terms)


def _function(text: str) -> Term:
    return Term(text, intern(text.lower()), FUNCTION)


def _negation(text: str, kind: int = NEGATION) -> Term:
    return Term(text, NEGATED, kind, forms=(NEGATED,))


def _number(text: str, readings: tuple[str, ...]) -> Term:
    return Term(text, readings[0], NUMBER, 1.0, readings)


def _numbers(text: str, after: str) -> list[Term]:
    if text == "一":  # As often an article or part of a word as a number.
        return [Term(text, "1", CHARACTER, 0.2, ("1",))]
    readings = number_values(text)
    if readings[0].count(".") + readings[0].count(",") > 1:  # A date, a version or a list.
        return [_number(part, number_values(part)) for part in re.findall(r"\d+", text)]
    if after in (":", "시", "時", "点") and text.isdecimal() and 12 < int(text) <= 24:
        readings += (str(int(text) - 12),)
    return [_number(text, readings)]


def _spaced_words(text: str, after: str) -> tuple[Term, ...]:
    """The terms of one word. "Unavailable" gives two, as "not available" does."""
    if prefix := _NEGATIVE_PREFIX.match(text):
        return _negation(prefix[0]), _spaced_word(text[prefix.end() :], after)
    return (_spaced_word(text, after),)


def _spaced_word(text: str, after: str) -> Term:
    lower = text.casefold()
    if lower in lexicon.NEGATIONS or lower.endswith(("n't", "n’t")):
        # "No," answers a question and "No." counts: neither denies what follows.
        interjection = lower in ("no", "non", "não", "нет") and after in (",", "!")
        return _function(text) if interjection or text + after == "No." else _negation(text)
    if lower in lexicon.TRAILING_NEGATIONS:
        return _negation(text, TRAILING_NEGATION)
    if lower in lexicon.NUMBER_WORDS:
        return _number(text, (str(lexicon.NUMBER_WORDS[lower]),))
    if lower in lexicon.LOOSE_NUMBER_WORDS:
        return Term(text, lower, WORD, 0.5, (lower, str(lexicon.LOOSE_NUMBER_WORDS[lower])))
    is_label = text.isupper() and text != "I" and len(text) == 1
    if lower in lexicon.FUNCTION_WORDS and not is_label and text not in _ACRONYMS:
        # In a text without capitals, "us" may be the "US"; "am" and "he" have opposites.
        findable = lower in _CONTRASTING or text.upper() in _ACRONYMS
        return Term(text, intern(lower), FUNCTION, forms=(lower,) if findable else ())
    stem = lexicon.UNIT_WORDS.get(lower, lower)
    if not stem.isascii():
        stem = _ACCENTS.sub("", unicodedata.normalize("NFD", stem))
        stem = VOWEL_MARKS.sub("", stem)  # NFD has parted the hamza from its letter.
    if suffix := _SUFFIX.search(stem, max(3, len(stem) - 6)):
        stem = stem[: suffix.start()]
    stem = stem[:6]
    stem = intern(stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem)
    is_name = text != text.lower() and lower not in lexicon.UNIT_WORDS
    return Term(text, stem, NAME if is_name else WORD, 1.0, (stem,), stem[:4])


def _characters(run: Sequence[str], weight: float, word: str = "") -> Iterator[Term]:
    """A term for each character. Its forms are the pairs that it makes with its neighbours."""
    pairs = [run[index] + run[index + 1] for index in range(len(run) - 1)]
    for index, character in enumerate(run):
        forms = tuple(pairs[max(0, index - 1) : index + 1]) or (character,)
        yield Term(character, character, CHARACTER, weight, forms, character, word)


def _korean(text: str, after: str, *, attached: bool) -> Iterator[Term]:
    if text in lexicon.NUMBER_WORDS and not after:
        yield _number(text, (str(lexicon.NUMBER_WORDS[text]),))
    elif text in lexicon.LOOSE_NUMBER_WORDS or text in lexicon.UNIT_WORDS:
        yield _spaced_word(text, after)
    elif (
        text in ("네", "예", "아니요", "아니오", "아뇨", "아니라") or text in lexicon.FUNCTION_WORDS
    ):
        yield _function(text)
    elif negation := _KOREAN_NEGATION.search(text):
        if negation.start():
            yield from _korean(text[: negation.start()], after, attached=attached)
        yield _negation(text, NEGATION if negation[0] in ("안", "못") else TRAILING_NEGATION)
    elif _KOREAN_AUXILIARY.fullmatch(text) or (attached and _is_korean_ending(text)):
        yield _function(text)
    else:
        # Only the last few syllables can be an ending, however long the run.
        ending = _KOREAN_ENDING.search(text, max(0, len(text) - 7))
        stem = text[: ending.start()] if ending else text
        yield from _characters(_without_tense(stem, text), 0.5, stem if stem[1:] else text)
        if stem != text:
            # What looks like an ending may be the end of a noun, as in 편지.
            rest, seam = text[len(stem) :], text[len(stem) - 1 : len(stem) + 1]
            yield Term(rest, _SAME_PARTICLE.get(rest, rest), FUNCTION, forms=(seam,))


def _is_korean_ending(text: str) -> bool:
    """Whether this is all grammar, as what follows "PDF" in "PDF에서" is."""
    return bool(_KOREAN_ENDING.fullmatch("명사" + text, 2))


def _without_tense(stem: str, word: str) -> str:
    """Drop the final consonant that an ending put on the stem: 걸립니다, 걸린다 → 걸리."""
    final = (ord(stem[-1]) - ord("가")) % 28
    ending = word[len(stem) :]
    if final == 20 or (final, ending) in ((17, "니다"), (4, "다")):
        return stem[:-1] + chr(ord(stem[-1]) - final)
    return stem


def _han(text: str) -> Iterator[Term]:
    start = 0
    for found in _CHINESE_GRAMMAR.finditer(text.translate(SIMPLIFIED)):
        if not found[1]:
            yield from _han_characters(text[start : found.start()])
            yield _negation(found[0]) if found[2] else _function(found[0])
            start = found.end()
    yield from _han_characters(text[start:])


def _han_characters(run: str) -> Iterator[Term]:
    """A traditional character also has the key and the forms of its simplified one."""
    terms = _characters(run, 0.55)
    if (simplified := run.translate(SIMPLIFIED)) == run:
        return terms
    return (
        replace(term, key=plain.key, forms=tuple(dict.fromkeys(plain.forms + term.forms)))
        for term, plain in zip(terms, _characters(simplified, 0.55), strict=True)
    )


def _unspaced(text: str) -> Iterator[Term]:
    for index, run in enumerate(text.split("ไม่")):
        if index:
            yield _negation("ไม่")
        yield from _characters(_UNSPACED_CLUSTER.findall(run), 0.4)


_terms = _WordCache(_read_terms)
_forms = _WordCache(_read_forms)
_stretch_terms = _WordCache(lambda stretch: tuple(_with_quantities(stretch)))
_roles = _WordCache(lambda word: role_of(word) + _JOINS * may_join(word))
