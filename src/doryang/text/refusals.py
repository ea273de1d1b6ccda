"""Recognises sentences that refuse to answer, send the reader elsewhere, or say only yes or no.

These state nothing that a source could support, so judges do not treat them as claims. Neither
does a stock non-answer: a whole text such as "N/A", which a program writes in place of an answer.
"""

import re
import unicodedata

_SOURCES = (
    r"(?:context|documents?|documentation|passages?|sources?|texts?|articles?|information|data"
    r"|materials?|excerpts?|results|knowledge base|help cent(?:er|re))"
)
_TELL = (
    r"(?:contain|mention|provide|specify|say|state|include|cover|address|discuss|answer|give|offer"
    r"|have|explain|define|describe|indicate|list|detail)"
)
_ENGLISH = "|".join(
    (
        r"\bi(?:'m| am| was| have|'ve)? (?:\w+ly |just |still )?(?:do not|don't|did not|didn't"
        r"|cannot"
        r"|can not|can't|could not|couldn't|unable to|not able to|wasn't able to|won't be able to)"
        r" (?:\w+ly |seem to )?(?:know|have|find|answer|help|assist|say|tell|provide|determine|see"
        r"|locate|confirm|give|access|comment|share|verify|offer)",
        r"\bwe (?:could not|couldn't|cannot|can't|were unable to) (?:find|answer|determine)",
        r"\bi(?:'m| am) (?:not (?:sure|certain|aware)|unsure)|^(?:sorry, )?not sure\b",
        r"^(?:sorry,? )?(?:i have )?no (?:idea|clue)\b|\bi (?:have|found) no\b",
        r"^(?:sorry,? )?(?:unable to|cannot|can't|could not|couldn't|don't) (?:answer|find|know)",
        rf"\b(?:the|these|this|provided|given|available|retrieved|my|your) {_SOURCES}"
        rf"(?: \w+){{0,3}} (?:do not|don't|does not|doesn't|did not) (?:\w+ly )?{_TELL}\b",
        rf"\b(?:passage|document|source)s? \d (?:and \d )?(?:do|does) not (?:\w+ly )?{_TELL}\b",
        r"\bnone of the (?:\w+ )?(?:passages|documents|sources)\b",
        rf"\b{_SOURCES} (?:contains?|provides?|gives?|makes?|says?) (?:no|nothing)\b",
        r"(?:^|, |\b(?:there is|there's|there was|there|is|but) )(?:no|not enough|insufficient"
        r"|isn't enough|isn't any)"
        r" (?:(?:specific|relevant|direct|explicit|further|clear) )?(?:information|mention|answer)"
        r"(?: (?:is|was|about|on|in|of|regarding|available|provided|found|to|given)\b|\W*$)",
        r"(?:\bnot|n't) (?:\w+ly |be )?(?:mentioned|specified|stated|provided|found|covered"
        r"|available"
        rf"|addressed|determined|answered|included) (?:in|from|by|based on) "
        rf"(?:\w+ ){{0,3}}{_SOURCES}",
        r"\bquestion cannot be answered|\b(?:not possible|impossible|unable) to answer",
        r"^(?:unknown|unanswerable|not found|no results? found|no relevant \w+ found)\W*$",
    )
)
_KOREAN_SOURCES = "(?:자료|문서|문맥|본문|지문|컨텍스트|정보|내용)"
_KOREAN = "|".join(
    (
        r"(?:찾을|알|답변?할|답변?(?:을 |해 ?)?드릴|도와 ?드릴|말씀 ?드릴) ?수[가는]? ?없(?:습"
        r"|어요|다|음|네|었|으나|지만)",
        r"찾지 못[했하]|모르겠(?!으면|다면)|모릅니다|몰라요|알지 못합|답변?(?:을 |이 )?"
        r"(?:드리기|하기)?가? ?어렵",
        r"(?:정보|내용|언급|자료)[가이은는]? ?(?:없(?:습|어요|다|음|으나|지만)|부족)",
        rf"{_KOREAN_SOURCES}(?:에|만으로).{{0,60}}(?:(?:나와|포함되어|언급되어"
        rf"|명시되어) ?있지 않|확인(?:할 수 없|되지 않))",
        r"(?:자료|문서|문맥)에는? ?없",
    )
)
_CHINESE_AND_JAPANESE = "|".join(
    (
        r"(?:^|我|抱歉.?)(?:也|并)?不(?:知道|清楚|确定|確定)|[无無]法(?:回答|找到|[确確]定"
        r"|得知)|我[无無]法",
        r"(?:[没沒]有?|未能?)(?:找到|提供|提及|提到|包含).{0,30}(?:信息|资料|資料|資訊|内容"
        r"|答案)|[没沒]有相[关關]",
        r"(?:文档|文檔|资料|資料|上下文|文中).{0,6}(?:[没沒]有|未提|找不到)|找不到.{0,20}"
        r"(?:信息|答案|资料)",
        r"[わ分]かりません|[わ分]かりかね|(?:お答え|回答)(?:することが|は)?でき(?:ません|かね)",
        r"(?:情報|記載|記述)[はがも]?(?:ありません|ございません|見つかりません|見当たりません"
        r"|されていません|含まれていません)",
        r"(?:資料|文書).{0,20}見つかりません",
    )
)
_OTHER_LANGUAGES = "|".join(
    (
        r"\bich wei(?:ß|ss) (?:\w+ ){0,2}nicht|\bwei(?:ß|ss) ich (?:\w+ )?nicht|keine ahnung",
        r"keine (?:\w+ )?(?:informationen|angaben)|nicht beantworten|\bich konnte .{0,40}"
        r"(?:nicht|nichts) finden",
        r"\bje ne (?:le )?(?:sais|peux|trouve|dispose) pas|\bje n'ai pas (?:trouvé|pu|d'info"
        r"|cette|assez)",
        r"aucune (?:idée|information)|ne (?:contien|mentionn|précis)\w+ pas (?:d'info|cette info)",
        r"\bno (?:lo )?sé\b|\bno (?:puedo|pude) (?:respon|encontr|ayud)|\bno encontré|\bni idea",
        r"\bno (?:tengo|hay|dispongo de|contienen?) (?:\w+ )?información",
        r"\bnão (?:sei|encontrei|posso responder|tenho informaç)|\bnon (?:lo so|ho trovato"
        r"|posso rispondere)",
        r"\bik weet het niet|\bне знаю|\bне могу (?:ответить|найти)|\bнет информации"
        r"|\bне удалось найти",
        r"لا أعرف|لا أعلم|لا توجد معلومات|मुझे नहीं पता|ไม่ทราบ|ไม่พบข้อมูล|ไม่มีข้อมูล",
        r"\btôi không biết|không tìm thấy thông tin|\bsaya tidak tahu|\bbilmiyorum",
    )
)
# The full patterns are slow. Each comes after cheap ones that every match of it also satisfies.
_REFUSALS = [
    [re.compile(step) for step in steps]
    for steps in (
        (
            r"no[tn]?\b|nothing|n't|una[bn]|unkn|unsure|insuff|imposs",
            rf"\b(?:i|we)\b|idea|clue|sure|answer|find|found|know|mention|{_SOURCES}",
            _ENGLISH,
        ),
        ("[없못모몰렵족않]", _KOREAN),
        ("[不无無没沒未]|ません|かね", _CHINESE_AND_JAPANESE),
        (
            r"nicht|kein|pas\b|aucun|no (?:lo|sé|pu|enc|ten|hay|dis|con)|ni idea|não|non |niet"
            r"|tidak|bilm|không|[нل\u0900-\u0e7f]",
            _OTHER_LANGUAGES,
        ),
    )
]

_ENGLISH_CUES = ("no", "n't", "una", "unk", "unsure", "insuff", "imposs")
_OTHER_ASCII_CUES = ("nich", "kein", "pas", "aucun", "idea", "niet", "tidak", "bilm")

_REFERRAL = re.compile(
    r"\b(?:contact|consult|refer to|check|ask|reach(?:ing)? out|rephras\w+|try|recommend|suggest)"
    r"|문의|확인해|질문해|联系|咨询|問い合わせ|wenden sie|contacte"
)
_BUT = re.compile(
    r"[,;] ?(?:but|however|although|though|aber|jedoch|mais|pero)\b,?|;|(?<=지만)|(?<=으나)"
    r"|[,，](?:但是?|不过)|(?<=が)、"
)
_YES_OR_NO = re.compile(
    r"(?:(?:yes|no|yeah|yep|nope|true|false|correct|incorrect|ok|okay|ja|nein|oui|non|sí|si|sim|não"
    r"|да|нет|네|예|응|아니요|아니오|아뇨|아닙니다|맞습니다|맞아요|그렇습니다|是的?|不是?|对"
    r"|否|可以|不可以"
    r"|はい|いいえ|そうです|نعم|لا|हाँ|नहीं|ใช่|ไม่ใช่|ไม่)(?:\W+|$)){1,2}(?:\d{1,2}\W*)?$"
)
_NONE = re.compile(
    r"none|nothing|empty|null|nil|nan|undefined|(?:not |un)available|없음|[无無]|なし"
)
"""Each of these is also the right answer to some question."""
_NO_ANSWER = re.compile(
    r"n a|unknown|unanswerable|nothing found"
    r"|not (?:applicable|answerable|found|known|specified|stated|mentioned|provided)"
    r"|(?:no|empty|insufficient|not enough) (?:relevant |matching )?"
    rf"(?:answer|response|reply|output|result|content|match|matches|{_SOURCES})"
    r"(?: (?:was |were )?(?:found|available|provided|given|generated|returned))?"
    r"|(?:answer|response|information|data) (?:not |un)(?:found|available)"
    r"|(?:관련 ?|검색 ?)?(?:해당(?: ?사항)?|답변?|응답|결과|정보|내용|자료|문서|데이터|확인) ?"
    r"(?:없음|불가능?|부족)|빈 ?(?:응답|답변)|알 ?수 ?없음|모름|該当なし|[无無]答案"
)
# These are matched as written: "NA" is a mark, and "Na" is sodium.
_MARK = re.compile(r"NA|[-–—.?]+|\[\]|\{\}|\"\"|''")
_ANSWER_LABEL = re.compile(r"^(?:final )?(?:answer|response|답변?) ?:")
_NOT_LETTERS = re.compile(r"[\W_]+")
_LONGEST_NON_ANSWER = 60
_CLAUSE_END = re.compile(r"[,;] |[，、]|지만")
_THERE_IS_NONE = re.compile(
    r"\b(?:no(?!\. ?\d)|none|nothing|zero)\b|(?<![\d.,:])0(?![.,:]?\d)|n[o']t\b.*\bany|없|[没沒]有"
)
LONGEST_SENTENCE = 600
"""Only this many characters of a sentence are matched, since the patterns are slow."""


def is_refusal(sentence: str) -> bool:
    """Whether the sentence says that the answer is not known or not in the sources."""
    plain = normalised(sentence)
    if plain.isascii() and not any(map(plain.__contains__, _ENGLISH_CUES + _OTHER_ASCII_CUES)):
        return False
    return any(all(step.search(plain) for step in steps) for steps in _REFUSALS)


def is_non_answer(text: str) -> bool:
    """Whether the whole text only stands in for an answer, as "N/A" and "Empty Response" do."""
    words = _bare_words(text)
    if words is None:
        return False
    return bool(
        _NONE.fullmatch(words) or _NO_ANSWER.fullmatch(words) or _MARK.fullmatch(text.strip())
    )


def is_bare_none(text: str) -> bool:
    """Whether it is a non-answer such as "None", which may also be meant as the answer."""
    return bool(_NONE.fullmatch(_bare_words(text) or ""))


def agrees_with_none(sentence: str, none: str) -> bool:
    """Whether the sentence opens by saying that there is none, or has the very word `none`."""
    clause = _CLAUSE_END.split(normalised(sentence), maxsplit=1)[0]
    has_word = re.search(rf"(?<![a-z]){_bare_words(none)}(?![a-z])", clause)
    return bool(has_word or _THERE_IS_NONE.search(clause)) and not (
        is_refusal(sentence) or (is_non_answer(sentence) and not is_bare_none(sentence))
    )


def _bare_words(text: str) -> str | None:
    """Without markup, punctuation or a label. `None` if it is too long for a non-answer."""
    if len(text := text.strip()) > _LONGEST_NON_ANSWER:
        return None
    return _NOT_LETTERS.sub(" ", _ANSWER_LABEL.sub("", normalised(text))).strip()


def is_referral(sentence: str) -> bool:
    """Whether the sentence sends the reader elsewhere, as refusals often go on to do."""
    return bool(_REFERRAL.search(normalised(sentence)))


def is_yes_or_no(sentence: str) -> bool:
    """Whether the sentence is only a yes or a no, perhaps with a citation number."""
    return len(sentence) < 30 and bool(_YES_OR_NO.match(normalised(sentence)))


def split_at_but(sentence: str) -> list[tuple[int, int]]:
    """The spans on either side of each "but", where a refusal may turn into an answer."""
    spans, start = [], 0
    for found in _BUT.finditer(sentence):
        spans.append((start, found.start()))
        start = found.end() + sentence.startswith(" ", found.end())
    return [*spans, (start, len(sentence))]


def normalised(sentence: str) -> str:
    """In lower case and without leading markup, as the patterns expect it."""
    text = unicodedata.normalize("NFKC", sentence[:LONGEST_SENTENCE]).lower()
    return text.replace("’", "'").lstrip("*_\"' ")
