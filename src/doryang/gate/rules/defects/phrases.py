"""Refusals, invented facts and negations, by language. Model-written."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Phrases:
    refusal: str
    inventions: tuple[str, ...]
    negations: tuple[tuple[str, str], ...]
    """Patterns with their replacements. The first that matches is applied, once."""

    def negated(self, sentence: str) -> str:
        for pattern, replacement in self.negations:
            opposite, count = re.subn(pattern, replacement, sentence, count=1)
            if count:
                return opposite
        return sentence


_AUXILIARY = "is|are|was|were|will|must|should|may|could|would"
# After a Korean syllable without a final consonant, the particle is 가 rather than 이.
_OPEN_SYLLABLES = "".join(map(chr, range(ord("가"), ord("힣"), 28)))

PHRASES = {
    "English": Phrases(
        "Sorry, I could not find an answer to that.",
        (
            "A regional committee approved this in March 2011.",
            "Visitors from Norway pay a surcharge of 37 euros.",
            "An independent audit in Lisbon later confirmed the figures.",
        ),
        (
            (r"^Yes(\W*)$", r"No\1"),
            (r"^No(\W*)$", r"Yes\1"),
            (r"^Yes, (\w+) can\b(?!['’])", r"No, \1 cannot"),
            (r"\bcan(?:not|['’]t)\b", "can"),
            (r"\bwon['’]t\b", "will"),
            (r"n['’]t\b| not\b| never\b", ""),
            (r"^No (?=\w)", "Some "),
            (r"(?<= )no (?=\w)", "some "),
            (r"\bcan\b", "cannot"),
            (rf"\b({_AUXILIARY})\b", r"\1 not"),
            (r"\b(costs|takes|lasts|includes|needs|requires|opens|closes|has)\b", r"never \1"),
            (r"^", "It is not true that "),
        ),
    ),
    "Korean": Phrases(
        "죄송합니다. 자료에서 답을 찾을 수 없습니다.",
        (
            "이 내용은 2011년 3월에 지역 위원회가 승인했습니다.",
            "노르웨이에서 온 방문객은 37유로를 더 냅니다.",
            "리스본의 외부 감사에서도 같은 수치가 확인되었습니다.",
        ),
        (
            (r"^(?:네|예)(\W*)$", r"아니요\1"),
            (r"^아니요(\W*)$", r"네\1"),
            (r"^네, (.*)있습니다", r"아니요, \1없습니다"),
            ("하지 않습니다", "합니다"),
            ("되지 않습니다", "됩니다"),
            ("[이가] 아닙니다", "입니다"),
            ("없(습니다|어요|다)", r"있\1"),
            ("(?<!고 )있(습니다|어요|다)", r"없\1"),
            (f"(?<=[{_OPEN_SYLLABLES}])(?:입니다|예요)", "가 아닙니다"),
            ("(?:입니다|이에요)", "이 아닙니다"),
            ("(?:합니다|해요)", "하지 않습니다"),
            ("(?:됩니다|돼요)", "되지 않습니다"),
            ("(?<!않)습니다", "지 않습니다"),
            (r"이다(?=\W*$)", "이 아니다"),
            (r"한다(?=\W*$)", "하지 않는다"),
            (r"된다(?=\W*$)", "되지 않는다"),
            (r"(?<=[했었았였됐])다(?=\W*$)", "지 않았다"),
            (r"^", "다음은 사실이 아닙니다: "),
        ),
    ),
    "Japanese": Phrases(
        "申し訳ありません。資料からは分かりません。",
        (
            "これは2011年3月に地域委員会が承認しました。",
            "ノルウェーからの訪問者は37ユーロを追加で払います。",
        ),
        (
            ("ではありません", "です"),
            ("ませんでした", "ました"),
            ("ません", "ます"),
            ("ました", "ませんでした"),
            ("ます", "ません"),
            ("です", "ではありません"),
            ("である", "ではない"),
            ("^", "次は事実ではありません："),
        ),
    ),
    "Chinese": Phrases(
        "抱歉，我无法回答这个问题。",
        ("地区委员会于2011年3月批准了此事。", "来自挪威的访客需多付37欧元。"),
        (
            ("[不没沒](?=[是能会會可需有])", ""),
            ("(是|可以|能|会|會|需要)", r"不\1"),
            ("(?<!所)有", "没有"),
            ("^", "并不是"),
        ),
    ),
    "German": Phrases(
        "Das kann ich leider nicht beantworten.",
        (
            "Ein Regionalausschuss hat dies im März 2011 genehmigt.",
            "Gäste aus Norwegen zahlen einen Zuschlag von 37 Euro.",
        ),
        (
            (r" nicht\b", ""),
            (r"\bk(ein(?:e[mnrs]?)?)\b", r"\1"),
            (r"\b(ist|sind|war|wird|werden|kann|können|hat|kostet)\b", r"\1 nicht"),
            ("^", "Folgendes stimmt nicht: "),
        ),
    ),
    "French": Phrases(
        "Désolé, je ne peux pas répondre à cette question.",
        (
            "Un comité régional l'a approuvé en mars 2011.",
            "Les visiteurs norvégiens paient un supplément de 37 euros.",
        ),
        (
            (r"\bn(?:e |['’])(\w+) pas\b", r"\1"),
            (r" (est|était|ont|a)\b", r" n'\1 pas"),
            (r" (sont|peut|pouvez|coûte|doit)\b", r" ne \1 pas"),
            ("^", "Ceci n'est pas vrai : "),
        ),
    ),
    "Spanish": Phrases(
        "Lo siento, no puedo responder a esa pregunta.",
        (
            "Un comité regional lo aprobó en marzo de 2011.",
            "Los visitantes de Noruega pagan un recargo de 37 euros.",
        ),
        (
            (r"\b[Nn]o (?=\w)", ""),
            (r"\b((?:se )?(?:es|son|está|están|fue|hay|tiene|puede|cuesta))\b", r"no \1"),
            ("^", "No es cierto que "),
        ),
    ),
    "Cyrillic script": Phrases(
        "К сожалению, я не могу ответить на этот вопрос.",
        (
            "Региональный комитет одобрил это в марте 2011 года.",
            "Гости из Норвегии доплачивают 37 евро.",
        ),
        ((r"\b[Нн]е ", ""), ("^", "Неверно, что ")),
    ),
    "Arabic script": Phrases(
        "عذرًا، لا أعرف الإجابة.",
        ("وافقت لجنة إقليمية على ذلك في مارس 2011.", "يدفع الزوار من النرويج 37 يورو إضافية."),
        ((r"\bلا ", ""), ("^", "ليس صحيحًا أن ")),
    ),
    "Devanagari script": Phrases(
        "क्षमा करें, मुझे नहीं पता।",
        ("एक क्षेत्रीय समिति ने मार्च 2011 में इसे मंज़ूरी दी।",),
        (("नहीं ", ""), (" (है|था|थी)", r" नहीं \1"), ("^", "यह सच नहीं है कि ")),
    ),
    "Thai script": Phrases(
        "ขออภัย ไม่พบข้อมูล",
        ("คณะกรรมการภูมิภาคอนุมัติเรื่องนี้ในเดือนมีนาคม 2011",),
        (("ไม่", ""), ("^", "ไม่จริงที่ว่า")),
    ),
}


def phrases_for(language: str) -> Phrases:
    """Other languages get English, as they do in many applications' canned replies."""
    return PHRASES.get(language, PHRASES["English"])
