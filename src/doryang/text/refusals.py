"""Sentences that state nothing about the world: refusals, courtesies, a bare yes or no."""

import re
import unicodedata

from doryang.text.lexicon import (
    CHINESE_AND_JAPANESE_PHATIC_PARTS,
    KOREAN_ENDING_SYLLABLES,
    KOREAN_PHATIC_STEMS,
    PHATIC_WORDS,
)
from doryang.text.speech_acts import (
    ENGLISH_OPENINGS,
    is_english_act,
    is_english_condition,
    is_korean_act,
)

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
# The patterns are slow, so each is tried only on a sentence with cues that all its matches hold.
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

_FURTHER = r"(?:questions?|queries|concerns?|help|assistance|anything|clarification|information)"
_COURTEOUS_ACT = re.compile(
    r"\b(?:thank|apolog|appreciate|grateful|sorry|pardon|afraid$|hello|hi\b|hey|greetings|dear"
    r"|(?:^|re |and |most |very )welcome|(?:sure|certainly|of course|absolutely"
    r"|unfortunately|sure thing)$|pleasure"
    r"|good (?:morning|afternoon|evening|day|night|luck)|(?:we|i) (?:\w+ )?(?:value|regret|wish)"
    r"|(?:great|good|excellent|interesting|fair|thoughtful|important|wonderful) (?:question|point)"
    r"|hop(?:e|ing)|wishing|(?:^|(?:i|we|team) (?:\w+ ){0,5})(?:glad|happy|pleased|delighted)"
    r"|happy to|glad to|love to|here (?:to|for you|if|whenever)"
    r"|i (?:\w+ )?(?:understand|see$|hear you)|(?:must be|be) frustrating|forward to|let (?:me|us)"
    rf"|(?:if|should|whenever) (?:you|there|any\w*) (?:\w+ ){{0,6}}(?:{_FURTHER}|unclear)"
    r"|anything else|(?:what else|how) (?:else )?(?:can|may) (?:i|we)|would you like|i can help"
    r"|(?:could|can) you (?:please )?(?:clarify|rephrase|specify)|(?:does|did) (?:this|that) "
    r"(?:help|answer|make)|have an? (?:\w+ ){1,4}(?:day|evening|night|time)|enjoy (?:your|the)"
    r"|take care|stay safe|regards|wishes|^(?:all the )?best$|sincerely|warmly|cheers|goodbye|bye"
    r"|best of luck|satisfaction is|(?:talk|speak|see) (?:to )?(?:you )?soon"
    r"|hallo|guten|geehrte|dank|leid|entschuldig|hoffe|gerne?\b|grüße|schönen|gute frage|weitere"
    r"|bonjour|bonsoir|salut|(?:re)?merci|désol|excus|espère|ravi|plaisir|disposition|bonne|souhait"
    r"|cordial|revoir|hola|buen|estimad|gracias|agrade|siento|lament|disculp|espero|encantado"
    r"|salud|atenta|si tiene|ayudar[lt]e|olá|bom dia|boa |obrigad|desculp|tenha|atencios|ciao|buon"
    r"|salve|grazie|dispiace|scusiamo|spero|goedem|bedankt|hoop|fijne|groet|здравств|привет|добр"
    r"|спасибо|благодар|извините|простите|надеюсь|рад|хорошего|уважением)"
)
_COURTEOUS_ASIDE = re.compile(
    r"(?:and |so |but )?(?:(?:please |just )+(?:ask|reach|contact|get in|tell|write)"
    r"|(?:ask|reach out|contact us|get in touch)|(?:if|should|wenn|falls|si) "
    r"|(?:oh|ah|well|ok|okay|alright|again|once again|as always|in the meantime|please|there|friend"
    r"|(?:valued )?customer|(?:the |your )?(?:customer )?(?:support|service|care) team)$"
    r"|das hilft|ich konnte|dass? )"
)
# Set phrases whose words would be a negation or content anywhere else.
_IDIOM = re.compile(
    r"\b(?:(?:do not|don t|never) hesitate|feel free|(?:no|not a) (?:problem|worries)(?: at all)?$"
    r"|(?:have|enjoy) (?:an?|your|the) (?:\w+ ){0,4}(?:week(?:end)?|one|trip|stay|journey)$"
    r"|n hésitez pas|no dudes?|zögern sie nicht|de nada$|de rien$)"
)
# What the thanks or the offer is about: a few words that name a subject and say nothing of it.
_SUBJECT = re.compile(
    r"\b((?:asking|questions?|inquiry|interest|out|more|details|information) (?:about|regarding|in)"
    r"|(?:to (?:help|assist)(?: you)?|need (?:\w+ )?help) with|for (?:contacting|choosing|using)"
    r"|(?:sorry|apologi[sz]e|apologies) (?:to hear )?(?:for|about) (?:the|your|any))"
    r"(?: (?!(?:is|are|was|were|has|have|will|can|not|no|but|and|which|that|because|as|since|it)\b)"
    r"[a-z]+){1,4}$"
)
_CLAUSE_BREAK = re.compile(r"[,;:!.?…—–]+| - ")
_WORD = re.compile(r"[^\W_]+")
_IDIOM_OPENINGS = frozenset(("no", "not", "don", "never", "free", "n", "zögern", "nada", "rien"))

_KOREAN_IDIOM = re.compile(
    r"부담 ?없이|(?:주저|망설이)(?:하지|지)? ?(?:마시고|말고)|주말(?= 보내| 되)"
)
_KOREAN_ACT = re.compile(
    r"(?:안녕|반[갑가]|환영합|감사[합해드했]|감사드|고[맙마]|죄송|미안|송구|사과[를]?드|유감|천만"
    r"|별말씀|물론|양해|이해(?:합|해)|수고|기[쁩뻐쁘]|기꺼이|도와드[리릴]|도움이"
    r"(?:되|됐|돼|될)|최선을"
    r"|(?:좋은|훌륭한)질문|(?:좋은|즐거운|행복한|편안한|건강한|오늘도).{0,8}(?:보내"
    r"|되[세시십])|건강하"
    r"|행복하|노력하겠|(?:답답|속상|당황|불편|걱정).{0,5}셨"
    r"|(?:궁금|질문|문의|필요|언제든|편하게|편히).{0,30}(?:[면든]|편하게"
    r"|편히).{0,20}(?:주세|주십|주시|보세|하세)"
    r"|(?:언제든|편하게|편히).{0,12}(?:주세|주십|주시|보세|하세)|(?:궁금"
    r"|필요).{0,12}(?:신가|실까|으세))"
    r".{0,12}$"
)
_UNSPACED_ACT = re.compile(
    "[您你]好|[谢謝]|歉|不起|不好意思|不客气|希望|如果?.{0,8}有|[欢歡]迎|高兴|乐意|祝|再见|好问题|帮.{0,4}吗"
    "|こんにちは|こんばんは|おはよう|ありがとう|申し訳|すみません|恐れ入|詫び|幸い|気軽|よろしく|良い一日"
    "|ましたら|あれば"
)
_HANGUL = re.compile("[가-힣]")
_HAN_OR_KANA = re.compile("[ぁ-ヿ一-鿿]")


def _any_of(parts: frozenset[str]) -> re.Pattern[str]:
    return re.compile("|".join(sorted(parts, key=lambda part: (-len(part), part))))


_KOREAN_STEM = _any_of(KOREAN_PHATIC_STEMS)
_UNSPACED_PART = _any_of(CHINESE_AND_JAPANESE_PHATIC_PARTS)
_REFERRAL = re.compile(
    r"\b(?:contact|consult|refer to|check|ask|reach(?:ing)? out|rephras\w+|try|recommend|suggest)"
    r"|문의|확인해|질문해|联系|咨询|問い合わせ|wenden sie|contacte"
)
_TURN = re.compile(
    r"[,;] ?(?:but|however|although|though|aber|jedoch|mais|pero)\b,?|;|(?<=지만)|(?<=으나)"
    r"|[,，](?:但是?|不过)|(?<=が)、"
)
_YES_OR_NO = re.compile(
    r"(?:(?:yes|no|yeah|yep|nope|true|false|correct|incorrect|ok|okay|ja|nein|oui|non|sí|si|sim|não"
    r"|да|нет|네|예|응|아니요|아니오|아뇨|아닙니다|맞습니다|맞아요|그렇습니다|是的?|不是?|对"
    r"|否|可以|不可以"
    r"|はい|いいえ|そうです|نعم|لا|हाँ|नहीं|ใช่|ไม่ใช่|ไม่)(?:\W+|$)){1,2}(?:\d{1,2}\W*)?$"
)
_LONGEST = 600


def _plain(sentence: str) -> str:
    text = unicodedata.normalize("NFKC", sentence[:_LONGEST]).lower()
    return text.replace("’", "'").lstrip("*_\"' ")


def is_refusal(sentence: str) -> bool:
    """Whether the sentence says that the answer is not known or not in the sources."""
    plain = _plain(sentence)
    if plain.isascii() and not any(map(plain.__contains__, _ENGLISH_CUES + _OTHER_ASCII_CUES)):
        return False
    return any(all(step.search(plain) for step in steps) for steps in _REFUSALS)


def is_courtesy(sentence: str) -> bool:
    """Whether the sentence only greets, thanks, apologises, offers more help or takes leave."""
    if len(sentence) > _LONGEST:
        return False
    plain = _plain(sentence)
    if _HANGUL.search(plain):
        return _is_korean_courtesy(plain) or is_korean_act(_WORD.findall(plain))
    if _HAN_OR_KANA.search(plain):
        return bool(_UNSPACED_ACT.search(plain)) and not _WORD.search(_UNSPACED_PART.sub("", plain))
    opening = _WORD.findall(plain[:30])[:2]
    if (
        not PHATIC_WORDS.issuperset(opening)
        and _IDIOM_OPENINGS.isdisjoint(opening)
        and opening[0] not in ENGLISH_OPENINGS
    ):
        return False
    acts = False
    # Clause by clause, since "Sorry, there is a delay" has only courteous words too.
    for part in _CLAUSE_BREAK.split(plain):
        words = " ".join(_WORD.findall(part))
        if not words:
            continue
        clause = _SUBJECT.sub(r"\1", _IDIOM.sub("glad", words))
        listed = PHATIC_WORDS.issuperset(clause.split())
        if (listed and _COURTEOUS_ACT.search(clause)) or is_english_act(words, sentence):
            acts = True
        elif not (listed and _COURTEOUS_ASIDE.match(clause)) and not is_english_condition(
            words, sentence
        ):
            return False
    return acts


def _is_korean_courtesy(plain: str) -> bool:
    words = _WORD.findall(_KOREAN_IDIOM.sub("편히", plain))
    return all(
        _KOREAN_STEM.match(word) and KOREAN_ENDING_SYLLABLES.issuperset(_KOREAN_STEM.sub("", word))
        for word in words
    ) and bool(_KOREAN_ACT.search("".join(words)))


def is_referral(sentence: str) -> bool:
    """Whether the sentence sends the reader elsewhere, as refusals often go on to do."""
    return bool(_REFERRAL.search(_plain(sentence)))


def is_yes_or_no(sentence: str) -> bool:
    return len(sentence) < 30 and bool(_YES_OR_NO.match(_plain(sentence)))


def clauses(sentence: str) -> list[tuple[int, int]]:
    """The spans on either side of each "but", where a refusal may turn into an answer."""
    spans, start = [], 0
    for turn in _TURN.finditer(sentence):
        spans.append((start, turn.start()))
        start = turn.end() + sentence.startswith(" ", turn.end())
    return [*spans, (start, len(sentence))]
