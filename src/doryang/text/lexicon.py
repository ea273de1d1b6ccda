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
        "- - 두 세 네 다섯 여섯 일곱 여덟 아홉",
    )
    for value, word in enumerate(language.split())
    if word != "-"
} | {
    word: 10 * tens
    for tens, word in enumerate(
        ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"), start=2
    )
}

NUMBER_WORDS |= {"스무": 20} | {
    ten + one: 10 * tens + ones
    for tens, ten in enumerate(
        ("열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔"), start=1
    )
    for ones, one in enumerate(("", "한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉"))
    if ten + one != "쉰"  # More often "rested".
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

PHATIC_WORDS = _words(
    """i me my we us our you your yours it its this that these there here a an the any some all so
    am is are was be been being have has had do does did can could may might will would should shall
    s m re ve ll d to for of in on at with about from by as and or but if when whenever how what
    out up back just very really truly much many more most once again always ever also too well such
    today now else other another further additional anything something everything thing things way
    please kindly sincerely greatly deeply terribly genuinely absolutely definitely certainly surely
    totally completely fully course sure oh ah okay ok alright right unfortunately afraid than lot
    hello hi hey greetings dear welcome good great excellent wonderful fantastic lovely nice
    pleasant amazing awesome interesting thoughtful important fair valid kind kindest warm warmest
    warmly best morning afternoon evening night day rest ahead time moment soon future meantime
    thank thanks thanking appreciate appreciated appreciation grateful thankful gratitude value
    valued loyal loyalty customer customers friend sir madam everyone team support service care
    sorry apologise apologize apologies apology sincere deepest accept regret pardon excuse forgive
    inconvenience inconveniences confusion trouble frustration frustrating frustrated confusing
    disappointing upsetting annoying stressful difficulty difficulties misunderstanding delay wait
    waiting patience patient understanding understand cooperation interest trust feedback business
    cause caused causing hear hearing must feel feeling experience experienced experiencing having
    glad happy pleased delighted pleasure love like want wish wishes wishing hope hoping hopefully
    help helps helped helping helpful useful assist assisting assistance serve serving answer
    answers answered clear clears cleared clearer clarify clarifies clarified clarification explain
    explanation information info detail details response reply resolves resolve solves sort sorted
    question questions query queries inquiry inquiries enquiry enquiries concern concerns request
    message matter issue issues problem problems situation doubt doubts unclear follow point
    ask asks asked asking reach reaching reached contact contacting contacted write writing get
    getting got touch let letting know tell drop line shout bring bringing attention raising sharing
    take taking took choosing using bearing keeping look looking looked forward into through walk
    need needs needed require required come comes arise arises remain remains still ready anytime
    find finds found make makes sense give gives provide provided try go goes going doing enjoy
    stay safe luck regards cheers goodbye bye faithfully talk speak chat chatting see rephrase
    specify mean bit little satisfaction priority means matters hand run encounter opportunity
    read reading share shared along wanted wondering curious thrilled gladly happily utmost huge big
    heartfelt super perfect brilliant smooth whatever wherever however own possible continued
    prompt promptly messages note email conversation visiting stopping interested

    hallo guten tag morgen abend sehr geehrte geehrter liebe lieber damen herren kunde kundin vielen
    herzlichen besten dank danke danken ich wir sie ihnen ihre ihr ihren uns mir mich es das die der
    den eine einen für bei mit zu zur an und noch wenn falls gern gerne bitte tut leid entschuldigen
    entschuldigung unannehmlichkeiten frage fragen anfrage nachricht geduld verständnis hoffe hoffen
    hilft helfe helfen geholfen weiter weitere weiteren weiterhelfen konnte kann haben stehe stehen
    verfügung jederzeit melden sich schönen wünsche wünschen freundlichen freundliche viele grüße
    grüßen gute leider

    bonjour bonsoir salut cher chère madame monsieur merci beaucoup remercie remercions je j nous
    vous votre vos de la le l les pour à une un et si que cela ce cette ça suis sommes reste restons
    avez avoir contactés contacté contacter autres autre désolé désolée désolés excuses excuser
    veuillez gêne désagrément occasionnée occasionné compréhension espère aide aider aidera ravi
    plaisir avec disposition bonne belle excellente journée soirée souhaite cordialement bien revoir

    hola buenos buenas buen buena días día tardes noches estimado estimada cliente muchas gracias
    agradezco agradecemos por su tu sus el las los lo te se le nos con en y esto esta esté sea haya
    sido tiene tienes tenga tengas alguna otra cualquier más algo pregunta preguntas duda dudas
    consulta mensaje paciencia comprensión contactarnos contactarme preguntar escribirnos siento
    lamento lamentamos disculpe disculpa disculpas molestias espero ayude ayuda ayudar ayudarle
    ayudarte útil puedo estoy estamos aquí encantado gusto saludos saludo cordiales atentamente

    olá bom boa dia tarde muito obrigado obrigada pela pelo sua seu pergunta contato paciência
    desculpe transtorno ter ajudado isso ajude tenha um ótimo atenciosamente ciao buongiorno
    buonasera salve grazie mille per tua domanda averci contattato mi ci dispiace scusiamo il
    disagio spero che questo aiuti sia utile buona giornata cordiali saluti goedemorgen goedemiddag
    bedankt hartelijk u uw voor het vraag bericht ongemak onze ik hoop dat dit helpt fijne dag met
    vriendelijke groet groeten здравствуйте привет добрый день спасибо большое благодарим за ваш
    ваше вопрос обращение извините простите неудобства надеюсь это поможет рад рады помочь хорошего
    дня вам всего доброго с уважением"""
)
"""The words of courtesies, in scripts with spaces. Negations are left out on purpose."""

KOREAN_PHATIC_STEMS = _words(
    """안녕 반갑 반가 환영 감사 고맙 고마 죄송 미안 송구 사과 유감 양해 이해 불편 혼란 혼동
    번거 심려 걱정 답답 속상 당황 끼쳐 끼친 겪 드려 드리 드립 드릴 드린 드렸 문의 질문 연락 말씀
    궁금 의견 관심 요청 답변 안내 설명 정보 내용 사항 도움 도와 이용 찾아 기다 알려 물어 남겨
    보내 고객 회원 여러분 저희 제 저 우리 서비스 정말 진심 대단히 매우 너무 많 항상 늘 언제 얼마든
    다시 한번 한 번 또 더 추가 다른 그 이 기타 외 밖 편하 편히 편안 부담없 주저말 망설이지말
    좋 훌륭 멋진 즐거 행복 건강 소중 귀한 따뜻 평안 오늘 남은 하루 시간 저녁 앞으로 먼저 우선
    바라 바랍 바랄 바래 기원 기쁘 기쁩 기뻐 기꺼이 최선 다하 노력 부탁 필요 해결 충분 조금 혹시
    무엇 뭐든 어떤 점 것 게 거 부분 경우 때 수 있 되 돼 됐 된 될 됩 하 해 주 계 가세 가십 수고
    생기 생긴 네 물론 천만 별말씀 아주 참 모쪼록 부디 꼭 잘 오래 대해 관련 대하"""
)
KOREAN_ENDING_SYLLABLES = frozenset(
    "이가은는을를에께서도만과와의로으라나든지님들히게기길고며면어아여해하한할함합했되된될됩됐"
    "시신실셔셨세십습니다요오죠네까겠었았였주줘드려리립릴린렸러럽롭운울워웠것거점있데군입예인"
)

CHINESE_AND_JAPANESE_PHATIC_PARTS = _words(
    """您 你 好 我 们 們 的 了 很 非常 十分 再次 感谢 感謝 谢谢 謝謝 抱歉 对不起 對不起 不好意思
    不客气 提问 提問 问题 問題 疑问 咨询 联系 聯繫 耐心 等待 理解 支持 给 給 带来 帶來 不便 深表
    歉意 希望 这 這 些 个 以上 信息 回答 能 对 對 有 所 帮助 幫助 帮 到 如果 如 还 還 其他 任何 需要
    请 請 随时 隨時 欢迎 歡迎 告诉 高兴 乐意 为 為 服务 祝 生活 愉快 一天 再见 什么 可以 吗 是 亲
    こんにちは こんばんは おはよう ありがとう ございます ございました ございません ございましたら
    申し訳 ありません すみません 恐れ入ります お詫び 申し上げます いたします します して し お ご
    問い合わせ 問合せ 質問 連絡 利用 不明 迷惑 かけ 掛け 待たせ いただき いただきまして 誠に 大変
    いつも いつでも 気軽 ください 他 ほか 何か な 点 あれば ありましたら 役に立て 参考 なれば ば
    れば 幸いです よろしく 願い どうぞ 今後とも 良い 一日 過ごし が に を の は も"""
)
