"""Recognises sentences that only greet, thank, apologise, offer more help or say goodbye.

There are two tests, and either suffices:

- By vocabulary: the sentence has a courteous phrase, and all its words are in a list of words that
  carry no content (`lexicon.PHATIC_WORDS` and its counterparts).
- By grammar, for English and Korean: a clause opens (English) or ends (Korean) with a courteous
  speech act. Its other words are free, unless they state or promise something.
"""

import re
from functools import lru_cache

from doryang.text.lexicon import (
    CHINESE_AND_JAPANESE_PHATIC_PARTS,
    KOREAN_ENDING_SYLLABLES,
    KOREAN_PHATIC_STEMS,
    PHATIC_WORDS,
)
from doryang.text.refusals import LONGEST_SENTENCE, normalised

_HANGUL = re.compile("[가-힣]")
_HAN_OR_KANA = re.compile("[ぁ-ヿ一-鿿]")


@lru_cache(maxsize=256)  # A reading asks about each sentence several times.
def is_courtesy(sentence: str) -> bool:
    """Whether the sentence is only a courtesy, and so makes no claim."""
    if len(sentence) > LONGEST_SENTENCE:
        return False
    plain = normalised(sentence)
    if _HANGUL.search(plain):
        return _is_korean_courtesy(plain) or _is_korean_act(_WORD.findall(plain))
    if _HAN_OR_KANA.search(plain):
        return bool(_UNSPACED_PHRASE.search(plain)) and not _WORD.search(
            _UNSPACED_PART.sub("", plain)
        )
    opening = _WORD.findall(plain[:30])[:2]
    if (
        not PHATIC_WORDS.issuperset(opening)
        and _IDIOM_OPENINGS.isdisjoint(opening)
        and opening[0] not in _ENGLISH_OPENINGS
    ):
        return False
    courteous = False
    # Clause by clause, since "Sorry, there is a delay" has only courteous words too.
    for part in _CLAUSE_BREAK.split(plain):
        words = " ".join(_WORD.findall(part))
        if not words:
            continue
        clause = _SUBJECT.sub(r"\1", _IDIOM.sub("glad", words))
        listed = PHATIC_WORDS.issuperset(clause.split())
        if (listed and _COURTEOUS_PHRASE.search(clause)) or _is_english_act(words, sentence):
            courteous = True
        elif not (listed and _COURTEOUS_ASIDE.match(clause)) and not _is_english_condition(
            words, sentence
        ):
            return False
    return courteous


def has_courteous_phrase(clause: str) -> bool:
    """Whether it greets, thanks or apologises, whatever else it says."""
    words = _WORD.findall(normalised(clause))
    if _HANGUL.search(clause):
        return bool(_KOREAN_PHRASE.search("".join(words)))
    plain = " ".join(words)
    found = _COURTEOUS_PHRASE.match(plain)
    return bool(found and (f"{plain} "[found.end()] == " " or found[0] in ("thank", "apolog")))


# By vocabulary

_FURTHER = r"(?:questions?|queries|concerns?|help|assistance|anything|clarification|information)"
_COURTEOUS_PHRASE = re.compile(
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
# What the thanks or the offer is about, as in "thanks for asking about refunds". It states nothing.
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
_KOREAN_PHRASE = re.compile(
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
_UNSPACED_PHRASE = re.compile(
    "[您你]好|[谢謝]|歉|不起|不好意思|不客气|希望|如果?.{0,8}有|[欢歡]迎|高兴|乐意|祝|再见|好问题|帮.{0,4}吗"
    "|こんにちは|こんばんは|おはよう|ありがとう|申し訳|すみません|恐れ入|詫び|幸い|気軽|よろしく|良い一日"
    "|ましたら|あれば"
)


def _any_of(parts: frozenset[str]) -> re.Pattern[str]:
    return re.compile("|".join(sorted(parts, key=lambda part: (-len(part), part))))


_KOREAN_STEM = _any_of(KOREAN_PHATIC_STEMS)
_UNSPACED_PART = _any_of(CHINESE_AND_JAPANESE_PHATIC_PARTS)


def _is_korean_courtesy(plain: str) -> bool:
    words = _WORD.findall(_KOREAN_IDIOM.sub("편히", plain))
    return all(
        _KOREAN_STEM.match(word) and KOREAN_ENDING_SYLLABLES.issuperset(_KOREAN_STEM.sub("", word))
        for word in words
    ) and bool(_KOREAN_PHRASE.search("".join(words)))


# By English grammar

_ADVERBS = r"(?:(?:\w+ly|so|very|always|also|just|more than|only too|ever|still|again|do) ){0,3}"
_I = (
    rf"(?:i|we) {_ADVERBS}(?:(?:am|are|m|re|d|ll|would|will|be|remain|was|want to|like to) ){{0,3}}"
)
_TALK = (
    r"(?:help|assist|explain|clarify|elaborate|expand|answer|rephrase|summari[sz]e|chat|talk|hear"
    r"|listen|discuss|guide|be of|lend a hand|have (?:helped|been|had)|dig|dive"
    r"|look into|take a look"
    r"|go (?:over|through|into|deeper)|walk (?:you )?through|break (?:it|this|that|things) down"
    r"|(?:clear|sort) (?:\w+ )?(?:up|out)|point you|support you|try again"
    r"|(?:provide|give|offer|share|add) (?:you )?(?:\w+ )?(?:details?|help|information|context))\b"
)
_ASK = (
    r"(?:ask|let (?:me|us) know|tell me|reach (?:back )?out|get (?:back )?in touch|follow up"
    r"|(?:write|come|check) back|(?:contact|message|ping|write to|get back to) (?:me|us)"
    r"|(?:drop|send|give) (?:me|us) a (?:line|note|message|shout)|say (?:so|the word)|shout"
    r"|(?:send|share|bring|keep) (?:\w+ ){0,3}(?:questions?|thoughts|feedback))\b"
)
_QUESTION = r"(?:questions?|query|point|thing to (?:ask|wonder|check)|topic|one to ask)\b"
_ENGLISH_ACT = re.compile(
    rf"(?:(?:and|so|but|then|again|once again|as always) )?{_ADVERBS}(?:"
    rf"(?:{_I}|(?:many|my|our|a|big|huge|sincere|warm|heartfelt|special) ){{0,3}}{_ADVERBS}(?:"
    r"(?:thank you|thanks|apologi[sz]e|apologies|sorry|grateful|thankful)(?! to )"
    r"(?: (?:\w+ly|so|very|much|a|lot|million|again|once|more|in advance)){0,4} (?:for|about|if)"
    r"|sorry (?:to (?:hear|keep|have)|(?:that )?you)|appreciate|wish(?:ing)? you"
    r"|look(?:ing)? forward to|(?:glad|happy|pleased|delighted|grateful) (?:that )?(?:you"
    r"|i could|to see you)"
    rf"|(?:glad|happy|pleased|delighted|here|ready|around|love|honou?red) to "
    rf"(?:be able to )?{_TALK}"
    r"|(?:here|around) (?:for you|if|whenever|should)|do (?:my|our) (?:very )?best)"
    rf"|(?:{_I})?{_ADVERBS}(?P<hope>hop(?:e|ing|efully)|trust(?= th)|may(?= your| the rest))"
    r"(?: that)? (?:th(?:is|at|ese)|it|you|your|i|we|my|all|every\w+|things|to"
    r"|the (?:above|answer|info\w*|explanation|details|rest|day|week))"
    rf"|{_I}{_ADVERBS}(?<! to )(?:(?:can )?(?:know|understand|reali[sz]e|see"
    rf"|imagine) (?:how|why|your)"
    r"|value (?:you|your)|enjoyed|welcome (?:any |your |further |more ){1,2}(?:questions|feedback))"
    rf"|(?:i (?:can|could|ll|will)|let me|allow me to|(?:would|do) you (?:like"
    rf"|want) me to|shall i) "
    rf"{_ADVERBS}{_TALK}"
    r"|(?:just )?say the word$|(?:do not|don t) be shy|which is a (?:very )?(?:good"
    r"|great|fair) one$"
    r"|your question is an? (?:\w+ ){1,2}one$|one (?:that )?(?:\w+ ){1,3}(?:ask|wonder about)$"
    r"|(?:it|that) (?:is|s) (?:great|good|wonderful) (?:that )?you (?:are |re )?"
    r"(?:ask|look|think)\w*"
    r"|(?:please )?(?:do |just )?(?:(?:feel free|(?:do not|don t|never) hesitate|remember"
    rf"|you (?:are|re) {_ADVERBS}welcome) to |you can always ){_ASK}(?! for (?!more|help|clar))"
    r"|(?:please )?(?:do |just )?(?:let (?:me|us) know|ask me|reach out|get in touch)"
    r"(?= (?:if|whether|how|what|should|whenever|anything)\b)"
    r"|(?:(?:it|that|this) (?:is|s|was|has been|s been) |what )?(?:\w+ly |always |such )?"
    rf"(?:an?|my|our) (?:\w+ ){{0,3}}(?:{_QUESTION}(?= to ask| about|$)|pleasure|privilege to help)"
    r"|it (?:is|s|was|has been|s been) (?:\w+ly )?(?:great|good|nice|lovely|wonderful|kind) "
    r"(?:of you|to (?:hear|talk|chat|help|meet)|talking|chatting|speaking|helping|hearing)"
    rf"|you (?:ve |have )?(?:raised?|ask(?:ed)?|ma[kd]e|bring up) an? (?:\w+ ){{1,3}}{_QUESTION}"
    r"|you (?:are|re|were) (?:\w+ )?(?:right|wise|smart|not alone) (?:to|in) (?:ask"
    r"|check|wonder)\w*"
    r"|(?:many|lots of|a lot of|plenty of) (?:people|customers|users) (?:\w+ )?(?:ask|wonder)"
    r"(?= about| th(?:is|at)$| the same|$)"
    r"|your (?:feedback|satisfaction|questions?|time|trust|patience|opinion|business"
    r"|understanding) "
    r"(?:(?:is|are) (?:\w+ ){0,2}(?:important|appreciated|valued|valuable|welcome|priority)"
    r"|matters?|means|helps us)"
    r"|(?:have|enjoy) (?:an? (?:\w+ ){1,4}|the rest of (?:the|your) )"
    r"(?:day|week(?:end)?|evening|afternoon|morning|night|trip|journey)(?= ahead|$)"
    r"|(?:good|best of) luck|all the (?:very )?best|(?:best|warm|warmest) wishes"
    r"|take (?:good )?care$"
    r"|(?:is|was) there (?:anything|something) (?:else|more|further)"
    r")\b"
)
_CONDITION = re.compile(
    r"(?:and |but )?(?:if|should|whenever|in case) (?=.*\b(?:questions?|unclear|clear|help|helpful"
    r"|assistance|anything|something|else|more|further|details?|clarif\w+|explanation|doubts?)\b)"
)
_STATES_A_FACT = re.compile(
    r"\d|\b(?:but|because|since|as(?! (?:best|always|well|much|you)\b)|which|although|though"
    r"|however|while|now that|given|so(?! (?:much|long|\w+ly)\b)"
    r"|(?:and|that) (?:the|your|our|its|all|every|we|they|there)|(?:know|note|aware|say) that"
    r"|not?|never|t|only|must|until|within|before|after|by(?! the way)|via|at (?:the|our)|free"
    r"|costs?|takes|includ\w+|guarantee\w*|unlimited|instant\w*|complimentary|discount\w*|refunded"
    r"|two|three|four|five|six|seven|eight|nine|ten|hundred|thousand|half|percent|hours|daily"
    r"|tomorrow|tonight|weekends|weekdays|clock|www|https?)\b"
)
_FINITE_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|will|ll|can|s|re|comes(?! next| up| to mind)|offers|gets)\b"
)
# A verb about the reader, the speaker or the conversation states nothing about the product.
_ABOUT_THE_CONVERSATION = re.compile(
    r"\b(?:(?:i|you|we) (?:can|could) (?:help|assist|do|explain|clarify|answer|be of|think)"
    r"|(?:you|i) (?:may |might |still )?(?:have|had|ve)(?= (?:any|more|other|further|been|answered)"
    r"| (?:an? )?(?:\w+ )?(?:questions?|day|week\w*|time|trouble)|$)"
    r"|(?:you|i) (?:are|re|were|was) (?:\w+ing|able to help|well|after|curious|unsure)"
    r"|there (?:is|s|are) (?:any\w*|something|more|other)|can be|to have"
    r"|(?:is|are|was|were|s|has been|will be) (?:\w+ly |still |a bit |a little |now )?"
    r"(?:helpful|useful|(?:un)?clear(?:er)?|confusing|frustrating|what you|of "
    r"(?:some )?(?:help|use)"
    r"|going well|well|enough|on your mind))\b"
)
_NAME_OR_LINK = re.compile(r"[a-z] (?!I\b)[A-Z]|\w[.@/]\w|[$€£%]")
_MOST_WORDS = 16

_ENGLISH_OPENINGS = frozenset(
    re.findall(
        r"\w+",
        "i we thank thanks many my our hope hoping hopefully wishing may let allow would shall "
        "please do don feel you your if should whenever what that this it lots plenty have enjoy "
        "good best glad happy sorry apologies looking is",
    )
)


def _is_english_act(clause: str, sentence: str) -> bool:
    """Whether the clause, given as lower-case words, only thanks, wishes, invites or offers."""
    act = _ENGLISH_ACT.match(clause)
    return (
        act is not None
        and _states_nothing(clause[act.end() :], hoped=bool(act["hope"]))
        and not _NAME_OR_LINK.search(sentence)
    )


def _is_english_condition(clause: str, sentence: str) -> bool:
    """Whether the clause is the condition of an invitation, such as "if anything is unclear"."""
    return (
        bool(_CONDITION.match(clause))
        and _states_nothing(clause)
        and not _NAME_OR_LINK.search(sentence)
    )


def _states_nothing(rest: str, hoped: bool = False) -> bool:
    if rest.count(" ") > _MOST_WORDS or _STATES_A_FACT.search(rest):
        return False
    verbs = _FINITE_VERB.findall(_ABOUT_THE_CONVERSATION.sub("", rest))
    # A hope has one verb of its own: "I hope your day is a calm one".
    return len(verbs) <= hoped


# By Korean grammar

_KOREAN_ACT = re.compile(
    r"(?:감사(?:합니다|해요|드립니다|드려요|했습니다|할 따름입니다)|고맙습니다|고마워요"
    r"|(?:감사|사과)의? (?:말씀|인사|마음)\w? ?(?:드립|전합|올립)니다"
    r"|(?:죄송|미안|송구)\w{2,5}|사과 ?드립니다|기쁩니다|기뻐요|반갑습니다|영광입니다|즐거웠\w{2,3}"
    r"|(?:[되됐]|풀[리렸]|보내|지내|이루|잘 ?마치|(?:가득|건강|행복|평안|편안|성공"
    r"|함께|유익)[하했])"
    r"[시셨었]?(?:기를?|길) (?:\w+ )?(?:바랍니다|바라요|바래요|바랄게요"
    r"|바라겠습니다|빕니다)|(?:기원|응원)(?:합니다|하겠습니다|할게요|드립니다)"
    r"|(?:되었|됐|되셨|풀리셨|해소되셨)(?:으면|다면) (?:\w+ )?(?:좋겠|합|다행|기쁘겠)\w{1,4}"
    r"|(?:하루|시간|주말|저녁|밤|한 주|날)\w? (?:\w+ )?(?:보내|되)(?:세요|십시오)"
    r"|(?:건강|감기) ?(?:\w+ )?(?:조심하|유의하|챙기)(?:세요|십시오)"
    r"|(?:궁금|질문|도움|설명|이해|문의 ?사항|알고 싶|언제든|편하게).{0,50}"
    r"(?:(?:물어|여쭤)\w? ?(?:보|주)|(?:말씀|질문|문의|연락)(?:해|을|를)? ?(?:주|하)"
    r"|(?:알려|남겨|찾아) ?주)"
    r"(?:세요|십시오|시기 바랍니다|셔도 (?:됩니다|좋습니다|돼요))"
    r"|(?:도와|(?:설명|안내|답변|답)(?:해|을)?) ?드(?:리겠습니다|릴게요|릴까요)|돕겠습니다"
    r"|(?:최선을 다|노력)(?:하겠습니다|할게요)|보답하겠습니다|뵙겠습니다"
    r"|(?:좋은|훌륭한|중요한|흥미로운|날카로운|멋진|하시는|받는) (?:질문|지적)"
    r"(?:입니다|이네요|이에요|이십니다|이세요|이군요|을 \w* ?주셨\w{2,3})"
    r"|많은 분들?이 (?:\w+ )?궁금해 ?하시는 (?:부분|내용|점)(?:입니다|이에요)"
    r"|(?:마음|심정)\w? (?:\w+ )?(?:이해|공감)(?:합니다|해요|됩니다)"
    r"|(?:의견|만족|관심)\w (?:\w+ ){0,3}(?:힘이 됩니다|소중합니다|중요합니다))$"
)
_KOREAN_STATES_A_FACT = re.compile(
    r"[\da-z]|무료|유료|공짜|할인|보장|불가|가능|이내|까지|내일|매일|즉시|당일|센터"
    r"|창구|홈페이지|말고"
    r"|(?<!부담 )(?<!부담)(?<!걱정 )없|(?<!주저하지 )않|못(?!해|한)|수 있(?!어|도록|기를|길)"
    r"|(?:지만|으나|므로|니까|는데|인데|니다|때문에|라서|이라|[이되하으]며"
    r"|[이되있]고|으니|하니|되니)\b"
    r"|(?<!앞으)(?<!추가)(?<!진심으)(?<!적으)(?<!마음으)(?<!성으)(?<!스)(?<!서비스)로\b"
    r"|(?<!도움이 )(?<!게 )(?:되어|돼)서?\b|(?<!고객)(?<!회원)님"
    r"|(?:환불|교환|취소|배송|결제|보상|지급|발송)(?:[은는]|[을를]? ?도와|해)"
)
_KOREAN_LAST_SYLLABLES = ("다", "요", "오")


def _is_korean_act(words: list[str]) -> bool:
    """Whether the sentence ends in thanks, a wish, an invitation or an offer, and has no fact."""
    if not words or len(words) > _MOST_WORDS or not words[-1].endswith(_KOREAN_LAST_SYLLABLES):
        return False
    sentence = " ".join(words)
    return bool(_KOREAN_ACT.search(sentence)) and not _KOREAN_STATES_A_FACT.search(sentence[:-1])
