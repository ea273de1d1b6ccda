"""Which terms are names, with or without capitals to show it."""

import re
from itertools import pairwise

from doryang.judges.builtin.statements import rejoin
from doryang.text import CHARACTER, NAME, WORD, Term, is_german, keys_of

_ORDINARY_ENDING = re.compile(r"(?:[^aeu]s|[^m]es|ing|ly|ed|ion|ment|ity|al|ce|ive|ple|one|ery)$")
_AFTER_SUBJECT = re.compile(
    r"[a-z]*(?:ed|s)|[A-Z][a-z]+|and|had|will|can|did|won|said|made|took|wrote|became|ist|hat|est"
)
_HAN_PERSON = re.compile(
    "[王李刘劉陈陳杨楊赵吴徐孙朱郭][\u4e00-\u9fff]{1,2}|[张張黄周胡林][\u4e00-\u9fff]{2}"
    "|(?:[佐伊加斎]藤|[山吉松前]田|田中|鈴木|高橋|渡辺|山本|[中木]村|小林|井上)[\u4e00-\u9fff]{0,2}"
)
_PERSON = re.compile(f"{_HAN_PERSON.pattern}|[ァ-ヺー]{{3,}}")
_SURNAME = "[김이박최정강조윤장임한오서신권황안송류홍전고문양손배백허유남심노하곽차]"
_GIVEN = (
    "[민서지현준영수은성진재철희미동상정승경혜길순호우훈연윤아하예도태석종광병주원빈환규선숙"
    "흥찬혁욱근용형나유소다건남명창식중인열범린]"
)
_KOREAN_NAME = re.compile(
    f"(?P<person>{_SURNAME}{_GIVEN}{{2}})[이씨님]?"
    "|(?P<firm>..+(?:전자|그룹|은행|증권|건설|화학|항공|카드사|통신))"
    "|(?P<school>..+(?:대학교|대학|고등학교|병원))"
    "|(?P<place>..+(?:[시군구동역]|공항|공원|호텔))"
)


def names_in(terms: list[Term]) -> list[Term]:
    """The terms whose capitals mark a name, rather than a start, a heading or a German noun."""
    names = [term for last, term in pairwise(terms) if term.kind == NAME and last.key != ":"]
    if not names:
        return names
    heading = len(names) > 2 and not any(term.kind == WORD for term in terms)
    if heading:
        return [term for term in names if term.text.isupper()]
    if is_german(keys_of(terms)):
        paired = {t for two in pairwise(terms[1:]) if two[0].kind == two[1].kind for t in two}
        return [term for term in names if term.text.isupper() or term in paired]
    if terms[0].kind == NAME and terms[1].kind == NAME and len(terms[0].text) > 1:
        return [terms[0], *names] if _may_be_name(terms[0]) else names
    return names


def _is_lower_case(term: Term) -> bool:
    return term.text.isascii() and term.text == term.text.lower()


def _may_be_name(term: Term) -> bool:
    return term.kind == NAME and not _ORDINARY_ENDING.search(term.text)


def abbreviates(short: list[Term], long: list[Term]) -> bool:
    """As "Gov" does "Governor", and "EU" does "European Union"."""
    spellings = ("".join(term.text[0] for term in long), long[0].text[: len(short[0].text)])
    return len(short) == 1 and len(short[0].text) > 1 and short[0].text in spellings


def are_names(new: list[Term], old: list[Term], terms: list[Term]) -> bool:
    """Whether one name stands for another in a statement of these `terms`."""
    first = terms[0]
    if len(new) == 1 and new[0] is first and first.kind == NAME:
        # A capital at the start shows nothing: "Click the button" begins with no name.
        is_subject = len(terms) < 2 or bool(_AFTER_SUBJECT.fullmatch(terms[1].text))
        if not is_subject:
            return False
    if any(term.kind == NAME for term in old) and not set(new).isdisjoint(names_in(terms)):
        return True
    if all(term.kind == NAME for term in old) and all(map(_is_lower_case, terms)):
        return _may_be_name(old[0])
    if new[0] is first and _may_be_name(first) and _may_be_name(old[0]):
        return True
    return all(_PERSON.fullmatch("".join(term.text for term in run)) for run in (new, old))


def might_be_names(new: list[Term], old: list[Term], terms: list[Term]) -> bool:
    if not {term.loose for term in new}.isdisjoint(term.loose for term in old):
        return False
    if all(term.kind == NAME for term in new + old):
        return is_german(keys_of(terms))
    return _is_one_word(new) and _is_one_word(old)


def _is_one_word(run: list[Term]) -> bool:
    """Whether these are two or more characters with nothing between them."""
    return len(run) > 1 and all(
        term.kind == CHARACTER and last.text + term.text in term.forms
        for last, term in pairwise(run)
    )


def replaces_uncased_name(absent: list[Term], terms: list[Term], source: list[Term]) -> bool:
    """Whether what is `absent` spells a name, and the source has another of the same sort."""
    if "".join([term.text for term in absent + source]).isascii():
        return False
    if any(map(_HAN_PERSON.fullmatch, rejoin(absent).split())):
        text = rejoin(terms)
        return any(name[:2] not in text for name in _HAN_PERSON.findall(rejoin(source)))
    said = {term.word or term.key for term in terms}
    replaced = [term for term in source if (term.word or term.key) not in said]
    ours, theirs = _sorts_of_name(absent), _sorts_of_name(replaced)
    # In a Korean sentence, a name in Latin letters may stand for a Korean one, or the reverse.
    return (
        not ours.isdisjoint(theirs)
        or ("person" in ours and any(map(_is_latin_name, replaced)))
        or ("person" in theirs and all(map(_is_latin_name, absent)))
    )


def _is_latin_name(term: Term) -> bool:
    return _may_be_name(term) and term.text.istitle()


def _sorts_of_name(terms: list[Term]) -> set[str | None]:
    words = {term.word for term in terms}
    return {found.lastgroup for found in map(_KOREAN_NAME.fullmatch, words) if found}
