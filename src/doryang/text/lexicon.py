"""Closed classes of words in the major languages, in lower case. Model-written."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS_BY_LANGUAGE = {
    "English": _words(
        """a an the this that these those there here it its they them their he him his she her we
        us our you your i me my is are was were be been being am do does did done has have had
        having will would shall should can could may might must of in on at to for from by with as
        into onto about through during than then and or but so if because while when where which
        who whom whose what why how also such some any each other both either very just too s t re
        ve ll d m up out per via within upon among between whether though although yet still
        myself yourself himself herself itself ourselves themselves"""
    ),
    "German": _words(
        """der die das den dem des ein eine einer einen einem eines und oder aber ist sind war
        waren wird werden wurde wurden hat haben hatte kann können muss müssen sich sie er es wir
        ich ihr ihre sein seine in im an am auf aus bei mit von vom zu zum zur für über um als auch
        dass wie was wer wo wann welche diese dieser dieses gibt durch so wenn"""
    ),
    "French": _words(
        """le la les un une des du de d l au aux et ou mais est sont était été être a ont avait il
        elle ils elles on nous vous je ce cet cette ces c qui que qu dont où dans en sur par pour
        avec à se s son sa ses leur leurs votre vos y peut quel quelle comme aussi ne n"""
    ),
    "Spanish": _words(
        """el la los las un una unos unas de del al y o pero es son era fue fueron ser está están
        ha han hay que qué quien cual cuál en por para con a se su sus lo le les este esta estos
        como cómo cuando donde también puede muy tiene"""
    ),
    "Portuguese": _words(
        """o a os as um uma de do da dos das e ou mas é são foi ser está estão tem há que em na nas
        nos por pelo pela para com ao à se seu sua este esta como quando também pode você"""
    ),
    "Italian": _words(
        """il lo la i gli le un una di del della dei delle e o ma è sono era stato ha hanno che chi
        in nel nella su per con da dal a al alla si suo sua questo questa come anche può"""
    ),
    "Dutch": _words(
        """de het een en of maar is zijn was wordt worden werd heeft hebben kan dat die dit deze in
        op aan bij met van voor naar om te uit ook als er hij zij wij je u"""
    ),
}

_OTHER_FUNCTION_WORDS = _words(
    """и в во на с со к по из у о об от для за что это как а но или он она они мы вы я его ее их
    был была было были есть также же бы ли который которые
    في من على إلى عن أن إن هذا هذه التي الذي هو هي كان مع و أو ما
    का के की को में से पर है हैं था थी थे और या यह वह एक ने भी लिए
    ve bir bu şu ile için da mi mı olarak yang dan di ke dari ini itu untuk dengan adalah pada
    là và của các những được trong cho với có này w z na się jest że oraz
    그 이 저 것 수 등 및 또 또한 또는 그리고 그러나 하지만 그래서 따라서 즉 때 중 더 좀 잘 약 총
    대한 대해 대해서 위해 위한 통해 따라 따르면 의해 경우 어떻게 언제 어디 무엇 얼마 몇 왜 어떤"""
)

# Words with which an answer talks about its sources or links its sentences.
_FRAMING_WORDS = _words(
    """according based provided given passage passages context document documents article text
    information mentioned mentions stated states summary answer question following follows however
    additionally furthermore moreover therefore thus overall finally firstly secondly addition
    including include includes included example instance please note sure yes well like etc
    meanwhile specifically generally typically various several step steps source sources eg ie
    laut gemäß außerdem zudem jedoch daher ja selon cependant donc également oui según además
    embargo sí"""
)

FUNCTION_WORDS = _OTHER_FUNCTION_WORDS.union(_FRAMING_WORDS, *FUNCTION_WORDS_BY_LANGUAGE.values())

CONJUNCTIONS = _words(
    """and or but while whereas und oder aber et ou mais y o pero и или
    和 与 及 或 と や 와 및 또는 그리고 고 며"""
)

NEGATIONS = _words(
    """without ohne sans senza zonder без
    no not never none nothing nobody nowhere neither nor cannot dont doesnt didnt isnt cant
    nicht kein keine keinen keinem keiner keines nie niemals nichts niemand weder
    pas jamais aucun aucune rien ni nunca jamás ningún ninguna ninguno nada nadie tampoco
    não nenhum nenhuma nem nessun nessuno nessuna niente non niet geen nooit inte ikke
    не нет никогда ни нельзя لا لم لن ليس ليست tidak bukan belum không chưa chẳng δεν μην לא אין"""
)
TRAILING_NEGATIONS = _words("değil değildir yok yoktur नहीं मत")
"""Negations that follow what they deny."""

IMPLIED_NEGATIONS = _words(
    """unknown unless except excluding
    excluded lack lacks lacked lacking fail fails failed failure refuse refused refuses deny denied
    denies prohibited forbidden banned avoid avoids avoided avoiding
    prevent prevents absent absence false null
    free closed only hardly rarely instead rather stop stopped disabled
    nur verboten geschlossen kostenlos interdit fermé gratuit sin solo prohibido cerrado
    untersagt fermée fermés interdite interdits gratuite cerrada cerrados prohibida gratuito
    gratis sem только"""
)
"""Words that can stand for a negation in a paraphrase, as "free" does for "no charge"."""

MODAL_WORDS = _words(
    "allowed permitted able possible need necessary erlaubt möglich permis peuvent permite pueden"
)
"""Words that a negation passes through, as "not allowed to eat" denies eating."""

NUMBER_WORDS = {
    word: value
    for language in (
        """zero - two three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen""",
        "- - - third fourth fifth sixth seventh eighth ninth tenth",
        "- - zwei drei vier fünf sechs sieben acht neun zehn - zwölf",
        "- - deux trois quatre cinq six sept huit neuf dix onze douze",
        "- - - tres cuatro cinco seis siete ocho nueve diez - doce",
        "- - два три четыре пять шесть семь восемь девять десять",
        "- - 두 세 네 다섯 여섯 일곱 여덟 아홉 열 열한 열두",
    )
    for value, word in enumerate(language.split())
    if word != "-"
} | {
    word: 10 * tens
    for tens, word in enumerate(
        ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"), start=2
    )
}

MONTHS = "january february march april may june july august september october november december"

LOOSE_NUMBER_WORDS = {"one": 1, "first": 1, "once": 1, "second": 2, "twice": 2, "한": 1}
"""Words that are a number only some of the time."""

UNIT_WORDS = {
    word: words[0]
    for words in map(
        str.split,
        (
            "% percent pct prozent 퍼센트",
            "$ dollar dollars usd",
            "€ euro euros eur",
            "£ gbp",
            "km kilometre kilometres kilometer kilometers",
            "kg kilogram kilograms",
            "minute min mins",
            "hour hr hrs",
        ),
    )
    for word in words
}

_CONTRASTS = """
monday tuesday wednesday thursday friday saturday sunday; weekday weekend; summer winter autumn
january/jan february/feb march april/apr june july august/aug september october november december
second/seconds minute hour day/daily week/weekly month/monthly year/yearly/annual; $ € £
increase/rise/rose/raise/grow/grew/higher/more decrease/reduce/fall/fell/drop/decline/lower/less
before/earlier after/later; above/over below/under; maximum/most minimum/least; always sometimes
allowed/permitted prohibited/forbidden/banned; he/him/his she/her
win/won lose/lost; buy/bought sell/sold; accept/approve reject; enable disable; start/begin end
north south east west; left right; inside/indoor outside/outdoor; morning evening; largest smallest
man/men/male/boy woman/women/female/girl; father mother; good/better/best bad/worse/worst; hot cold
am pm; larger/bigger smaller; long/longer short/shorter
fast/faster slow/slower; easy difficult; cheap expensive
red blue green yellow black white; positive negative; required/mandatory optional; public private
montag dienstag mittwoch donnerstag freitag samstag sonntag; vor nach; mehr weniger; mann frau
lundi mardi mercredi jeudi vendredi samedi dimanche; avant après; plus moins; homme femme
lunes martes miércoles jueves viernes sábado domingo; antes después; más menos; hombre mujer
월요 화요 수요 목요 금요 토요 일요; 평일 주말; 오전/아침 오후/저녁; 무료 유료; 이상 이하/미만
증가/상승/인상/확대 감소/하락/인하/축소; 최대/최고 최소/최저; 이전 이후; 성공/승리 실패/패배
남자/남성 여자/여성; 찬성 반대; 시작 종료; 국내 해외; 실내 야외; 필수 선택; 편리/편하 불편
서울 부산 대구 인천 광주 대전 울산 제주; 한국 미국 일본 중국 영국 독일 북한
增加/增长/上升/提高/増加/上昇 减少/下降/降低/減少/低下; 上午/早上/午前 下午/晚上/午後
男 女; 左 右; 东/東 西 南 北; 红/赤 蓝/青 绿/緑 黄 黑/黒 白; 春 夏 秋 冬; 买/買 卖/売; 犬/狗 猫
免费/無料 收费/有料; 成功 失败/失敗; 以上 以下; 之前/以前 之后/以后/以降; 最大/最高 最小/最低
北京 上海 广州 深圳 東京 大阪 京都
中国 美国/米国 日本 韩国/韓国 英国 法国 德国; 屋内/室内 屋外/室外
月曜 火曜 水曜 木曜 金曜 土曜 日曜; 坐 站; 大 小
open closed; geöffnet/offen geschlossen; ouvert/ouverte fermé/fermée; abierto/abre cerrado/cierra
erlaubt/gestattet verboten/untersagt; permis/autorisé interdit; permitido prohibido; 허용 금지
开放/开门/营业/開館/営業 闭馆/关闭/关门/休館/休業; 允许 禁止
"""
CONTRASTS = [
    [side.split("/") for side in group.split()]
    for group in _CONTRASTS.strip().replace("\n", ";").split(";")
]
"""Groups of alternatives that exclude each other, each alternative with its synonyms."""
