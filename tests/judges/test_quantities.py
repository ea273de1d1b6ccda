"""Quantities are compared by value. The examples are model-written."""

import pytest

from doryang.judges.builtin import judge_case
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import read_statements
from doryang.judges.local.grounding import StatementScores, ground
from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import ANSWER_SUPPORT


def _pairs(table):
    """Each pair of spellings in its sentence, in both directions."""
    return [
        (frame.format(one), frame.format(other))
        for frame, lines in table.items()
        for pair in lines.strip().replace("\n", ";").split(";")
        for left, right in [map(str.strip, pair.split("|"))]
        for one, other in ((left, right), (right, left))
    ]


SAME = _pairs(
    {
        "The repair takes {} at our workshop.": """
            3 hours | 180 minutes; three weeks | 21 days; half an hour | 30 min
            48h | two days; 1 hour 45 minutes | 105 minutes; an hour and a half | 90 minutes
            a week | 7 days; two and a half hours | 150 minutes; 18 months | 1.5 years
            one year | 12 months; forty-five minutes | 45 mins; 1-2 hours | 60 to 120 minutes
            a fortnight | 14 days; 1½ hours | 90 minutes; 0.5 s | 500 ms
            5 business days | 5 working days""",
        "The council spent {} on the bridge.": """
            $2.4M | $2.4 million; $2.4M | 2,400,000 dollars; £3bn | 3 billion pounds
            $40k | $40,000; €1.250,50 | 1,250.50 euros; 12 345,60 € | EUR 12,345.60
            2,5 Mio. € | €2.5m; CHF 12'500 | 12,500 francs; ₩70,000 | 70,000 won; US$90 | $90
            75 cents | $0.75; half a million dollars | $500,000
            two hundred and fifty euros | €250; 3M USD | $3 million; 12% | twelve per cent""",
        "The crate holds {} of sand.": """
            2.5 kg | 2,500 g; 750 ml | 0.75 litres; 20 kg | 44 lb; 3 tonnes | 3000 kilograms
            9 kN | 9 kilonewtons; 4 bushels | 4 bu""",
        "The limit is {} for each site.": """
            2 GB | 2048 MB; 2 GB | 2,000 megabytes; 50 Mbps | 50 Mb/s; 8 km | 5 miles
            8 gb | 8 GB; 30 m² | 30 square metres; 80 km/h | 80 kph; 25 °C | 77°F
            25℃ | 25 degrees; 35k visits | 35,000 visits; 7M visits | 7 million visits
            1.2 kW | 1200 W""",
        "수리는 접수 후 {} 정도 걸립니다.": """
            일주일 | 7일; 2주 | 14일; 세 시간 | 180분; 한 시간 반 | 90분; 1시간 20분 | 80분
            이틀 | 48시간; 보름 | 15일; 석 달 | 3개월; 반년 | 6개월; 1년 | 열두 달
            하루 | 24시간; 삼십 분 | 30분; 스물네 시간 | 24시간; 사흘 | 3일; 두달 | 2개월""",
        "연회비는 {}입니다.": """
            7만 원 | 70,000원; 칠만 원 | 7만원; 만 원 | 10,000원; 2만 5천 원 | ₩25,000
            1.2억 원 | 1억 2천만 원; 3조 원 | 30,000억 원; 40달러 | $40; 15퍼센트 | 15%""",
        "维修需要{}。": """
            两个小时 | 120分钟; 一个半小时 | 90分钟; 三周 | 21天; 半年 | 6个月
            3万元 | 30000元""",
        "修理には{}かかります。": """
            2時間半 | 150分; 3週間 | 21日; 1年 | 12か月; 5千円 | ¥5,000""",
        "倉庫は{}に完成しました。": """
            平成10年 | 1998年; 令和元年 | 2019年""",
        "Die Reparatur dauert {}.": """
            zwei Wochen | 14 Tage; 1,5 Stunden | 90 Minuten""",
    }
)

DIFFERENT = _pairs(
    {
        "The limit is {} for each site.": """
            25 mg | 25 g; 25 mcg | 25 mg; 6 km | 6 miles; 100 Mb | 100 MB; 100 Mbps | 100 MB/s
            4 GB | 4 TB; 5 mW | 5 MW; 5 kW | 5 kWh; 60°C | 60°F; 9 ml | 9 L; 9 kg | 9 lb
            15% | $15; $30 | €30; ¥900 | ₩900; CA$30 | US$30; 30 cents | 30 dollars
            $2.4M | $2.4B; $8k | $80k; $2.4 million | $2.4 billion; 35k visits | 35M visits
            3 million visits | 3 billion visits; 35k visits | 35 visits
            two weeks | two months; 3-5 days | 3-5 weeks; 3 hours | 120 minutes
            2% | 2 percentage points; 5 business days | 5 weeks; 40 m | 40 m²
            **7** cm | **7** mm""",
        "수리는 접수 후 {} 정도 걸립니다.": """
            5일 | 5개월; 두 시간 | 2분; 일주일 | 한 달; 2주 | 2년; 사흘 | 3주; 3시간 | 120분""",
        "연회비는 {}입니다.": """
            7만 원 | 7천 원; 7만 원 | 7억 원; 500원 | 500엔; 40달러 | 40유로; 5mg | 5g""",
        "维修需要{}。": """
            5天 | 5个月; 两周 | 两年; 300元 | 300美元; 3万元 | 3亿元; 5克 | 5千克""",
        "修理には{}かかります。": """
            20分 | 20時間; 3日 | 3か月; 500円 | 500ドル""",
        "Die Reparatur dauert {}.": """
            3 Tage | 3 Wochen""",
    }
)


def claim(answer, context):
    case = Case(id="1", answer=answer, contexts=(Chunk(context),))
    return judge_case(case, [ANSWER_SUPPORT])[ANSWER_SUPPORT].claims[0]


@pytest.mark.parametrize(("answer", "context"), SAME)
def test_the_same_quantity_is_supported(answer, context):
    assert claim(answer, context).support > 0.8


@pytest.mark.parametrize(("answer", "context"), DIFFERENT)
def test_another_unit_scale_or_currency_is_contradicted(answer, context):
    found = claim(answer, context)
    assert found.label == "contradicted"
    assert found.support <= 0.1
    assert found.reasoning.startswith("it says")


@pytest.mark.parametrize(
    ("answer", "context"),
    [
        ("Never swallow more than 8 g of it.", "The ceiling for adults is 8 mg of it."),
        ("Each tablet has 8 g.", "Each tablet has 8 mg. The box weighs 8 g."),
        ("The dose is 8 g.", "Dose (mg): 8"),
        ("하루에 많아야 8g까지 드세요.", "성인의 상한은 8mg입니다."),
    ],
)
def test_a_wrong_unit_is_found_in_other_words(answer, context):
    assert claim(answer, context).label == "contradicted"


@pytest.mark.parametrize(
    ("answer", "context"),
    [
        ("The fan turns at 700 RPM.", "The fan turns at 700 Revolutions per minute."),
        ("The lamp gives 2700K light.", "The lamp gives 2700 kelvin light."),
        ("The chain is 14k gold.", "The chain is 14 karat gold."),
        ("The rope is 20 m long.", "The rope is 20 metrów long and weighs 20 kg."),
        ("The seat costs 9 pounds.", "The seat costs £9."),
        ("It takes 4 days, not 4 weeks.", "It takes 4 days."),
        ("두 분 모두 출석해야 합니다.", "부부가 모두 출석해야 하며 기한은 2년입니다."),
        ("요금은 한 달마다 출금합니다.", "요금은 매월 1일 출금합니다."),
    ],
)
def test_an_unknown_or_ambiguous_unit_contradicts_nothing(answer, context):
    assert claim(answer, context).label != "contradicted"


def test_a_rounded_conversion_does_not_blur_two_amounts_in_one_unit():
    assert claim("The trail is 101 miles long.", "The trail is 102 miles long.").support < 0.5


def test_traditional_and_simplified_chinese_match():
    assert claim("圖書館週一開門時間較長。", "图书馆周一开门时间较长。").support > 0.9


class _Credulous:
    size = staticmethod(len)

    def check(self, text, wanted, passages, among):
        return {at: StatementScores(1.0, 0.0, [0]) for at in wanted}


def local_claim(answer, context):
    reading, sources = read_statements(answer, lambda _: False), Sources([Chunk(context)])
    return ground(reading, "", sources, "answer", _Credulous()).claims[0]


@pytest.mark.parametrize(("answer", "context"), DIFFERENT[::8])
def test_rules_overrule_the_local_model_on_a_wrong_quantity(answer, context):
    found = local_claim(answer, context)
    assert (found.label, found.support) == ("contradicted", 0.1)


def test_local_leaves_a_sum_to_the_model():
    assert local_claim("Ten seats come to $90 in all.", "A seat costs $9.").label == "supported"
