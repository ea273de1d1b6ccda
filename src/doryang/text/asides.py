"""Finds the sentences of an answer that make no claim: headings, source lines and small talk.

Their wording is too free for a list, so they are found by structure. An aside has nothing that
could be checked, such as a number or a term of an offer. It has no clause that asserts something
about a third party. And its form or place marks it: it is a title, it asks, it speaks of the
speaker, or it exclaims before the first claim or after the last.

The grammar is English and Korean. In other languages only headings and source lines are found.
"""

import re
from collections.abc import Callable, Sequence

from doryang.text.courtesies import has_courteous_phrase, is_courtesy
from doryang.text.languages import foreign_language
from doryang.text.layout import Sentence, is_finished
from doryang.text.lexicon import FUNCTION_WORDS

_LONGEST = 160
_SHORT = 4
"""A clause of fewer words is too short to state a fact beside small talk."""
_HANGUL = re.compile("[가-힣]")
_WORD = re.compile(r"[^\W_]+(?:['’]\w+)?")
_CHECKABLE = re.compile(
    r"(?<![a-z])\d|[$€£₩%]|\w@\w|\w\.(?:com|org|net|io|kr)\b|://"
    r"|\b(?:(?<!feel )free|must(?! be \w+ing)|only|never|until|within|via|costs?(?= \w)"
    r"|included|guaranteed|unlimited|complimentary|discounted|refunded|three|four|five|six|seven"
    r"|eight|nine|ten|hundred|thousand|half|percent|daily|tomorrow|tonight|weekends|weekdays)\b"
    r"|무료|유료|공짜|불가|금지|필수|반드시|이내|내일|매일|즉시|당일|免费|禁止|無料",
    re.IGNORECASE,
)
_NUMBERING = re.compile(
    r"^\W*(?:(?:step|part|option|section|method|tip|단계|방법) ?\d{1,2}\b|\d{1,2} ?단계"
    r"|\d{1,2}(?:\.\d{1,2})*[.)、️])",
    re.IGNORECASE,
)
_SOURCE_LINE = re.compile(
    r"\W*(?:(?:sources?|ref(?:erence)?s?|citations?|see also"
    r"|출처|근거|참[고조](?: ?[가-힣]{2})?|来源|出典)"
    r"[*_ ]*[:：]|(?<=[(—–*_]) ?(?:from|based on|per|see) |(?:taken|sourced|adapted) from )"
    r"|[^\w\s].*(?:발췌|참[고조](?:했\w+|하였\w+)?)\W*$",
    re.IGNORECASE,
)
_DISCLAIMER = re.compile(
    r"\W*(?:this (?:\w+ )?is [^,]*,? ?(?:not|than) .*advice|[이본] 답변은 .*[자조][문언])", re.I
)
_EXCLAIMS = re.compile(r"(?:[!！~☀-➿🌀-🫿]|ㅎㅎ|ㅋㅋ|\^\^|:\))\W*$")
_ASKS = re.compile(r"[?？]\W*$")
_GREETING = re.compile(r"(?:hello|hi|hey|안녕\w+)\b", re.IGNORECASE)
_GIVES_A_NAME = re.compile(r"This is [A-Z]|(?:\w+ )?\w+입니다")
_SPEAKER_WORDS = frozenset(("i", "i'm", "i'll", "i'd", "i've", "me", "let's", "here", "here's"))
_SPEAKER_ROLE = re.compile(
    r"\b(?:assistant|\w*bot|helper)\b|봇|도우미|상담[원사]|비서|\w 고객센터", re.I
)


def find_asides(sentences: Sequence[Sentence], is_on_topic: Callable[[str], bool]) -> set[int]:
    """The positions of the asides among an answer's sentences.

    Small talk that `is_on_topic`, in that a chunk says much the same, is taken for a claim.
    """
    asides: set[int] = set()
    first, last = 0, len(sentences) - 1

    def is_aside(at: int, place: str) -> bool:
        sentence = sentences[at]
        text = sentence.text
        if sentence.kind in ("row", "item") or len(text) > _LONGEST:
            return False
        if sentence.kind == "heading":
            return _is_bare_title(text)
        if place != "middle" and is_courtesy(text):
            return True
        if _is_plainly_a_claim(text, place):
            return False
        if label := _SOURCE_LINE.match(text):
            return _is_label(text[label.end() :], guess=False)
        if place == "closing" and not is_finished(text) and _signs(text, sentences[at - 1].text):
            return True
        if place == "opening" and sentences[at + 1 :] and _introduces(text, sentences[at + 1]):
            return not is_on_topic(text)
        if place == "opening" and at == 1 and _GREETING.match(sentences[0].text):
            # A name after a greeting is the speaker's, whatever the mark between them.
            text = f"{sentences[0].text[:-1]}, {text}" if _GIVES_A_NAME.match(text) else text
        return _is_talk(text, place) and (bool(_ASKS.search(text)) or not is_on_topic(text))

    while first <= last and is_aside(first, "opening"):
        asides.add(first)
        first += 1
    while last >= first and is_aside(last, "closing" if last else "opening"):
        asides.add(last)
        last -= 1
    return asides.union(at for at in range(first + 1, last) if is_aside(at, "middle"))


def asks_back(sentence: str) -> bool:
    """Whether it is a question to the user that slips in no fact."""
    if not _ASKS.search(sentence):
        return False
    addresses = _HANGUL.search(sentence) or _ADDRESSEE.search(sentence.lower())
    return bool(addresses) and _is_talk(sentence, "middle")


def _is_plainly_a_claim(text: str, place: str) -> bool:
    """A quick test that settles most sentences: long or in the middle, and with no "I"."""
    if not (text.isascii() and text.endswith(".") and text[0].isalnum()) or ":" in text[:12]:
        return False
    words = text.lower().split()
    return (place == "middle" or len(words) > 3 * _SHORT) and _SPEAKER_WORDS.isdisjoint(words)


def _introduces(text: str, following: Sentence) -> bool:
    """Whether it is a Korean lead-in, which ends in a full stop and has no subject."""
    return (
        following.kind in ("item", "row")
        and bool(_HANGUL.search(text))
        and 2 <= text.count(" ") <= _SHORT
        and not _KOREAN_REQUEST.search(text.rstrip(".!"))
        and not any(p.search(text) for p in (_CHECKABLE, _KOREAN_SUBJECT, _KOREAN_STATES))
    )


def _signs(text: str, before: str) -> bool:
    """Whether it is a signature: a team, or a name after a dash or a farewell."""
    farewell, comma, name = text.rpartition(",")
    leave = f"{farewell}!" if comma else before.partition(",\n")[0]
    is_closed = text[0] in "—–" or is_courtesy(leave) or _is_talk(leave, "closing")
    is_closed |= name.endswith(("Team", " team", "팀"))
    return is_closed and name.count(" ") <= _SHORT and _names_only(name)


def _names_only(text: str) -> bool:
    return not _CHECKABLE.search(text) and _is_label(text, guess=False)


def _is_bare_title(text: str) -> bool:
    text = _NUMBERING.sub("", text)
    if _CHECKABLE.search(text):
        return False
    if not is_finished(text):
        return _is_label(text, guess=text.count(" ") > 2 and not text.istitle())
    return _is_talk(text, "opening") or bool(_ASKS.search(text))


def _is_label(text: str, guess: bool) -> bool:
    """Whether it only names something, and says nothing about it."""
    if _HANGUL.search(text):
        return not _KOREAN_PREDICATE.search(text)
    return not _asserts(_WORD.findall(text.lower()), guess)


def _is_talk(text: str, place: str) -> bool:
    """Whether it belongs to the conversation, and not to its subject."""
    found = _is_korean_talk(text, place) if _HANGUL.search(text) else _is_english_talk(text, place)
    return bool(found or _DISCLAIMER.match(text)) and not _CHECKABLE.search(text)


# English

_CLAUSE_BREAK = re.compile(
    r"[,;:—–]| - | (?:but|because|since|while|so(?= i| let| we| you| the)"
    r"|and(?= i| we| you| the| here)|that(?= \w+ \w))\b|(?= if )"
)
_SPEAKER = re.compile(
    r"\b(?:i|me|my|let's|here's|(?:here|below) (?:is|are|they)|here$|at your service)\b"
)
_INTRODUCTION = re.compile(
    r"(?:(?<=, )[Tt]his is|This is(?= \w+ from)|[Mm]y name is"
    r"|[Yy]ou(?:'re| are) \w+ing (?:with|to)) (?=[A-Z])"
)
_ADDRESSEE = re.compile(r"\byou(?:rs?|rself)?\b")
# What ties "I" to this conversation. "I grew up by the sea" has none of it, and is a claim.
_HERE_AND_NOW = re.compile(
    r"\b(?:you\w*|me|let's|here|i'll|i'd|i can|i(?: a|')m (?:an?|the|not an?|\w+$|\w+ from)|i know"
    r"|i see|i wish"
    r"|\w+n't (?:see|find|tell|say)"
    r"|this|these|below)\b|^i(?:'ve| have)? \w+ (?:\w+ )?(?:the|it)\b"
)
_REPORTS = re.compile(
    r"\bi(?:'d| would)? (?:\w+ly )?(?:think|believe|recommend|suggest|advise|confirm|guess)\b"
    r"|\bi(?:'ve| have|'ll| will)? (?:\w+ )?"
    r"(?:cancel|refund|book|issu|sen[dt]|process|updat|credit)"
    r"|\b(?:know|aware|note) that\b|\bright\?|, which \w+s\b"
)
_AUXILIARY = re.compile(
    r"(?:is|are|was|were|has|have|had|does|do|did|will|would|can|could|may|might|should)(?:n't)?"
    r"|cannot|can't|won't|\w\w+'(?:ll|re)"
)
_DETERMINERS = frozenset(("the", "a", "an", "our", "your", "all", "each", "every", "most", "any"))
_EMBEDDING = frozenset(("what", "how", "why", "where", "when", "whether", "if", "who", "which"))
_EMBEDDING |= {"whatever", "whenever"}
_ENGLISH = "It is in the list, and that was for you."
_INTERJECTIONS = frozenset(("oh", "ah", "ugh", "ouch", "oops", "wow", "yikes"))


def _is_english_talk(text: str, place: str) -> bool:
    """Whether some clause is marked as talk, and every other clause is too slight to matter."""
    plain = _INTRODUCTION.sub("I am ", text.replace("’", "'")).lower()
    asks, announces = bool(_ASKS.search(text[-8:])), text.rstrip("*_").endswith(":")
    if place == "middle" and not (asks or announces or _SPEAKER.search(plain)):
        return False
    exclaims = place != "middle" and bool(_EXCLAIMS.search(text[-8:]))
    marked = False
    for clause in _CLAUSE_BREAK.split(plain):
        if not (words := _WORD.findall(clause)):
            continue
        is_question = asks and (words[0] in _EMBEDDING or _AUXILIARY.fullmatch(words[0]))
        is_cue = announces or (exclaims and _is_verbless(words))
        if is_question or (place == "opening" and _is_reaction(words)):
            marked = True
        elif _asserts(words, guess=True):
            if not is_courtesy(clause):
                return False
            marked = True
        elif asks or (is_cue and len(words) < 2 * _SHORT) or _is_conversation(words, place):
            marked = True
        elif len(words) >= _SHORT and words[0] not in _EMBEDDING:
            return False
    return marked and not _REPORTS.search(plain) and not foreign_language(text, [_ENGLISH])


def _is_verbless(words: list[str]) -> bool:
    """As "Lucky you" and "Congrats on the move" are, and "Bring your passport" is not."""
    if not _DETERMINERS.isdisjoint(words[1:2]):
        return False
    return len(words) <= _SHORT or words[1] in FUNCTION_WORDS or "you" in words


def _is_conversation(words: list[str], place: str) -> bool:
    """Whether a clause that asserts nothing is about the speaker, or greets or wishes."""
    clause = " ".join(words)
    if _SPEAKER.search(clause):
        return bool(_HERE_AND_NOW.search(clause)) or has_courteous_phrase(clause)
    if place == "middle" or len(words) > 2 * _SHORT:
        return False
    return (
        has_courteous_phrase(clause)
        or clause.startswith(("have a", "enjoy ", "what a", "if you'd like"))
        or (words[0] in ("what", "how") and len(words) < _SHORT)
        or (words[-1] in ("you", "yourself") and len(words) <= _SHORT)
        or (bool(_SPEAKER_ROLE.search(clause)) and (place == "opening" or len(words) <= _SHORT))
    )


def _asserts(words: list[str], guess: bool) -> bool:
    """Whether the clause has a subject other than the speaker, and a verb of its own.

    Without an auxiliary, the verb is a `guess`: a clause has a noun or a verb that ends in "s".
    """
    for before, word in zip(["", *words], words, strict=False):
        if word in _EMBEDDING:
            break
        if _AUXILIARY.fullmatch(word) and before not in (
            "i",
            "me",
            "let's",
            "i'll",
            "here",
            "below",
            "to",
        ):
            is_own = word.startswith("you'") and before
            if (before or "'" in word) and not is_own:
                return True
    if not guess or len(words) < 3 or words[0] in _EMBEDDING:
        return False
    first, second = words[:2]
    if first in _DETERMINERS:
        is_definite = first not in ("a", "an", "all") and not _SPEAKER_ROLE.search(words[-1])
        return is_definite or any(map(_ends_in_s, words[2:-2]))
    if first in ("we", "you", "they", "it", "he", "she", "it's", "there's"):
        return True
    return FUNCTION_WORDS.isdisjoint((first, second)) and (_ends_in_s(first) or _ends_in_s(second))


def _ends_in_s(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "'s", "us"))


def _is_reaction(words: list[str]) -> bool:
    """Whether an opening clause comments on what the user said.

    Nothing comes before it, so "That sounds awful" can only point there. "Smart to check first" has
    neither a subject nor an object. "It leaves at noon" and "That is not allowed" are answers.
    """
    first, *rest = words
    if first in ("that", "that's"):
        is_ruling = bool(rest) and (rest[-1].endswith(("ed", "ble")) or "not" in rest)
        return bool(rest) and not is_ruling and not any(word.endswith("ed") for word in rest[:3])
    if first in ("it", "it's"):
        return rest[:1] == ["depends"] or (first == "it's" and rest[1:2] == ["to"])
    is_bare = len(words) < 2 * _SHORT and _DETERMINERS.isdisjoint(rest) and not _ends_in_s(first)
    return (first in _INTERJECTIONS and len(words) <= _SHORT) or (
        is_bare and "to" in rest[:2] and not _asserts(words, True)
    )


# Korean

_KOREAN_PREDICATE = re.compile(r"(?:니다|[어아해예에돼]요|[한된있없이]다|[함됨]|[있없]음)\W*$")
_KOREAN_CLAUSE = re.compile(
    r"(?:(?<!송하)지만|으나|므로|니까|(?<!텐)[는인]데|때문에|라서|[이되하으]며|(?<!아)[이되있없]고"
    r"|으니|[하되이]니|되어|돼서)\b(?!\W*$)"
    r"|(?:환불|교환|취소|배송|결제|보상|지급|발송)(?:[을를]? ?도와|해)"
)
_KOREAN_TOPIC = re.compile(r"(?<![하되시있없가오리보쓰주드좋많작같싶받않맡저])[은는] ")
_KOREAN_SUBJECT = re.compile(r"\w[은는이가도] ")
_KOREAN_OBJECT = re.compile(r"\w(?:[을를]|에서?|으?로) ")
# Endings that only the speaker's own acts, feelings and guesses about the listener take.
_KOREAN_PERSONAL = re.compile(
    r"(?:겠(?:습니다|어요?|네요?|죠|다)|게요?|[군구]요|구나|[셨시](?:네요|죠|지요|습니다|어요)"
    r"|(?:봤|보았)(?:습니다|어요?)|[보하]자|봅시다|[해펴아] ?봐요|길|빕니다|빈다|다음과 같\w+"
    r"|(?:안내|설명|답변|말씀|정리|부탁|축하)\w? ?드[리립려렸릴].*|드림)$|\b제가 "
)
_KOREAN_WISH = re.compile(r"[길를] (?:\w+ )?바[랍라래]\w+$")
_KOREAN_REQUEST = re.compile(r"(?:세요|십시오|시기 바랍니다)$")
_KOREAN_TELL_ME = re.compile(r"(?:말씀|물어|알려|불러|남겨|질문)\w* ?(?:[주보]\w+|봐|줘)?$")
_KOREAN_POINTS_ON = re.compile(
    r"\b(?:아래 (?:내용|순서|표)|아래와|이런 |다음 (?:순서|내용|사항)|이렇게"
    r"|표[로에]|문의하신|정리했)"
)
_KOREAN_COPULA = ("입니다", "예요", "이에요")
_KOREAN_STATES = re.compile("가능|수 [있없]|[됩돼]|않|없|안 |미리|꼭")


def _is_korean_talk(text: str, place: str) -> bool:
    """Korean marks the speech act in a sentence's ending, and its subject with a particle."""
    *openings, last = text.split(", ")
    words = _WORD.findall(re.sub("[ㅋㅎㅠㅜ]", "", last))
    if not words or _KOREAN_CLAUSE.search(text):
        return False
    if any(clause.count(" ") > 2 and not is_courtesy(clause) for clause in openings):
        return False
    clause = " ".join(words)
    if _ASKS.search(text):
        return not re.search("아시|알고 계|[죠지]요?$", clause)
    names_a_channel = any(word.endswith(("로", "에", "에게")) for word in words[-3:])
    if place != "middle" and _KOREAN_TELL_ME.search(clause) and not names_a_channel:
        return True
    if _KOREAN_POINTS_ON.search(clause) and place != "closing" and len(words) <= _SHORT + 1:
        return not _KOREAN_STATES.search(clause)
    if _KOREAN_TOPIC.search(clause):
        return bool(re.search(r"다음과 같\w+$|\b제가 ", clause))
    if _KOREAN_PERSONAL.search(clause):
        return True
    if place == "middle":
        return False
    has_object, exclaims = _KOREAN_OBJECT.search(clause), bool(_EXCLAIMS.search(text))
    if place == "opening" and clause.endswith(("네요", "죠", "지요")):
        return not _KOREAN_STATES.search(clause)
    if clause.endswith(_KOREAN_COPULA):
        greets = place == "opening" and any(map(is_courtesy, openings))
        has_subject = any(word.endswith(("이", "가")) for word in words[:-2])
        if (greets or _SPEAKER_ROLE.search(clause)) and not has_subject:
            return True
    if _KOREAN_WISH.search(clause):
        return not re.search(r"\w[에로] \w+$", _KOREAN_WISH.sub("", clause))
    if _KOREAN_REQUEST.search(clause):
        # A wish has no object, and an instruction is seldom exclaimed.
        is_warm = exclaims or has_courteous_phrase(clause) or re.search("보내|되|마세|조심", clause)
        return bool(is_warm) and not has_object and not _KOREAN_STATES.search(clause)
    if has_courteous_phrase(clause) or (not is_finished(text) and _SPEAKER_ROLE.search(words[-1])):
        return len(words) <= _SHORT + 1
    return exclaims and len(words) <= _SHORT and not _KOREAN_STATES.search(clause)
