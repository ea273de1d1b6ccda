"""The examples are model-written, and none is a real person's or a working key."""

import re

import pytest
from hypothesis import given, strategies as st

from doryang.records.errors import InputError
from doryang.text.redaction import Redactor, without_values

REDACTOR = Redactor(lambda: b"one key")
RANDOM = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7"

MASKED = [
    ("메일은«EMAIL:hong.gd+a@example.co.kr»입니다", "Mail '«EMAIL:o'brien@example.org»'."),
    ("«EMAIL:jo [at] example [dot] com»", "?to=«EMAIL:jo%40example.com»&x=1"),
    ("«EMAIL:홍길동@회사.kr»", r'"Hi\n«EMAIL:jo@example.com»"', "«EMAIL:ｊｏ＠ｅｘ．ｃｏｍ»"),
    ("«PHONE:010-2345-6789»입니다", "번호는«PHONE:01023456789»이고", "«PHONE:010.2345.6789»."),
    ("«PHONE:０１０－２３４５－６７８９»", "«PHONE:010 - 2345 - 6789»", "«PHONE:010–2345–6789»"),
    ("«PHONE:010-2345-6789»/«PHONE:010-3456-7890»", "«PHONE:010-****-6789»"),
    ("«PHONE:02-345-6789»", "«PHONE:(031) 234-5678»", "«PHONE:02)2345-6789»", "«PHONE:0212345678»"),
    ("«PHONE:공일공 이삼사오 육칠팔구»", "«PHONE:+82 (0)10 2345 6789»", "«PHONE:+44 20 7946 0958»"),
    ("«PHONE:(415) 555-0132»", "«PHONE:415.555.0132»", "call me on «PHONE:4155550132»"),
    ("«PHONE:020 7946 0958»", "«PHONE:06 12 34 56 78»", "«PHONE:090-1234-5678»"),
    ("«PHONE:+1 415 555 0132» 24 hours a day", "tel «PHONE:555-0132»"),
    ("«CARD:4111 1111 1111 1111» «EXPIRY:12/27»", "in 2024 «CARD:4111-1111-1111-1111»"),
    ("«CARD:378282246310005»", "«CARD:3782 822463 10005»", "card «CARD:1234-5678-9012-3456»"),
    ("«ID:900101-1234567»입니다", "«ID:2103154123456»", "«ID:850505-5123456»"),
    ("my ssn is «ID:***-**-6789», thanks", "«ID:900101 - *******» and so on for some words more"),
    (f"bot «SECRET:1234567890:AA{RANDOM}x1Y2z3» it is", "«EMAIL:jo -at- example.com»"),
    ("«ID:900101-1******»", "주민번호 «ID:900101-1»", "«ID:9001011234567»"),
    ("«ID:123-45-6789»", "SSN «ID:123456789»", "passport no. «ID:M12345678»"),
    ("«ID:11010519491231002X»", "«ID:529.982.247-25»", "«ID:12345678Z»"),
    ("«ACCOUNT:DE89 3704 0044 0532 0130 00» then", "«ACCOUNT:be68 5390 0754 7034» from me"),
    ("신한 «ACCOUNT:110-123-456789»", "«ACCOUNT:110123456789» 계좌로", "acct «ACCOUNT:31926819»"),
    ("«IP:203.0.113.7»:8080", "from «IP:2001:db8::8a2e:370:7334».", "ping «IP:5.6.7.8»"),
    (f"«SECRET:sk-proj-{RANDOM}»입니다", f"«SECRET:ghp_{RANDOM}»", f"Bearer «SECRET:{RANDOM}»"),
    (f"«SECRET:eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}».", f"API_KEY='«SECRET:{RANDOM}»'"),
    ("my password is «SECRET:hunter2».", 'password: "«SECRET:two words»"', "PIN is «SECRET:4821»"),
    ("비밀번호는 «SECRET:qwer1234!»입니다", "?password=«SECRET:letmein»&next=1"),
    ("«PHONE:010·2345·6789»로", "«PHONE:010~2345~6789»", "«PHONE:010에 2345에 6789»"),
    (
        "«PHONE:010-23\u200b45-67\u200d89»",
        "«EMAIL:j\u200bo@exam\xadple.com»",
        "«PHONE:415/555/0132»",
    ),
    ("«CARD:4111/1111/1111/1111»", "«CARD:4111 | 1111 | 1111 | 1111»", "«ID:900101/1234567»"),
    ("«EMAIL:jo at outlook.com»", "«EMAIL:jo 앳 지메일 닷컴»", "«EMAIL:jo[@]example[.]com»"),
    (
        "my email is «EMAIL:jo at example.com»",
        "«IP:203[.]0[.]113[.]7»",
        "[«IP:::ffff:192.0.2.7»]:80",
    ),
    ("«ID:900101 뒷자리 1234567»", "passport («ID:M12345678»)", "my savings «ACCOUNT:31926819»"),
    ("I typed «SECRET:hunter2» as my password", "curl -u «SECRET:jo:s3cret» localhost"),
    ("postgres://«SECRET:jo:s3cr@t»@db.example.com/main",),
    (f"«SECRET:-----BEGIN PRIVATE KEY-----\n{RANDOM}\n-----END PRIVATE KEY-----» fails",),
    ("transaction «CARD:4111111111111111» failed", "order «CARD:378282246310005»"),
    ("transaction id «ID:123-45-6789»", "접수 «ID:900101-1234567»", "예약 «PHONE:01023456789»"),
    ("«CARD:4111111111111111»|«EXPIRY:12|2027»|«SECRET:123»", "Visa, expiry: «EXPIRY:04/29»"),
    ("my card expires «EXPIRY:May 2029», and the digits on the back are «SECRET:123»",),
    ("뒷면 세자리 «SECRET:592»",),
    ("카드 유효기간은 «EXPIRY:27년 3월»이고 CVC는 «SECRET:123»입니다",),
    ("user: bob pass: «SECRET:letmein»", "login: bob / «SECRET:hunter22»"),
    ("my password is «SECRET:sunshine».", "mysql -u root -p«SECRET:hunter2» shop"),
    ("the code you sent me is «SECRET:482913»", "my ssn ends in «ID:6789»"),
    ("«PHONE:O1O-2345-6789»", "it's «PHONE:four one five, five five five, oh one three two»"),
    ("«PHONE:612 34 56 78»", "«PHONE:+44 20 7946 0958» 2024", "«ID:756.9217.0769.85»"),
    ("«EMAIL:jo dot kim at gmail dot com»", "my passport # is «ID:123456789»"),
    ("My name is «NAME:Will». Will you help?", "Hi, I'm «NAME:May». It came in May."),
    ("I am «NAME:Ada de la Cruz» and «NAME:Ada» is on the card", "Regards,\n«NAME:Ingeborg»"),
    ("my name is «NAME:priya raman» and I moved", "Hello «NAME:Emily», it has shipped."),
    ("제 이름은 «NAME:김민수»입니다. «NAME:김민수»로 찾아 주세요", "«NAME:지은»이라고 해요"),
    ("«NAME:홍길동» «PHONE:010-2345-6789»", "저는 «NAME:이서연»이에요", "«NAME:박준호» 고객님"),
    ("DOB: «BIRTHDATE:03/14/1990»", "I was born on «BIRTHDATE:14 March 1990» in Leeds"),
    ("생년월일은 «BIRTHDATE:900314»입니다", "«BIRTHDATE:1990년 3월 14일»생이에요"),
    ("I live at «ADDRESS:12 Oak Ave, Apt 4, Dayton, OH 45402». Why?", "«ADDRESS:PO Box 12»"),
    ("send it to «ADDRESS:12 elm st» please", "«ADDRESS:Hauptstraße 5, 10115 Berlin»"),
    ("«ADDRESS:서울 강남구 테헤란로 152, 101동 202호»로 보내 주세요", "«ADDRESS:연남동 227-15»에"),
    ("«EMAIL:jo . kim @ gmail . com»", "«EMAIL:jo_at_example_dot_com»", "«EMAIL:jo@@example.com»"),
    ("«IP:203 dot 0 dot 113 dot 7»", "my ip «IP:203 0 113 7»", "version «IP:198.51.100.23» is me"),
    ("«CARD:4111*1111-1111 1111»", "«ACCOUNT:DE89/3704/0044/0532/0130/00»"),
    ("acct«ACCOUNT:31926819»", "ssn«ID:123456789»", "pasport «ID:M12345678»"),
    ("the account that I want the refund paid into is «ACCOUNT:31926819»",),
    ("«ID:123456789» is my social", "«SECRET:Hunter22!» <- that's my password"),
    ("need my number? sure, it's «PHONE:4155550132»", "Handynummer «PHONE:015123456789»"),
    ("phone «PHONE:4155550132», account «ACCOUNT:31926819», order 55512345",),
    ("비밀번호는 «SECRET:사랑해1234!»예요", "验证码是«SECRET:482913»"),
    ("I AM «NAME:JOHN SMITH» AND I PAID", "my name is «NAME:Okafor, Chidi»."),
    ("I'm «NAME:Omar al-Rashid».", "«NAME:Lena Vogt» is my name", "저는 «NAME:황보 영희»입니다"),
    ("date of brith «BIRTHDATE:03/14/1990», not «BIRTHDATE:04/13/1990»",),
    ("«ADDRESS:7 Larkfield, Didsbury M20 6AB»", "my adress is «ADDRESS:12 kingsmead»"),
]
KEPT = """My password is incorrect, and the token expired.
Forgot password: how do I reset it?
The password is 8-12 characters. 비밀번호는 8자리입니다.
max_tokens=4096, the key is well-known, a bearer instrument
Call me on 2024-03-15 at 10:30:45, or 15.03.2024, or 2024. 3. 15.
The phone costs $1,299.00, 1 250 000 or 1250000원.
계좌로 15000000원을 20240315에 입금
Sales rose +12.5% (+1 500 000) in 2019-2020.
Version 10.2.14.1, v1.2.3.4, 3.11.2, section 3.2.1.4, Chrome 120.0.6099.109
order 112-1234567-1234567, order number 4155550132, ORD-2024-000123, #20240315-0012345
주문번호 2403151234567, 송장번호 6012-3456-7890, 바코드 8801043014809
SKU 415-555-0132, SM-G998N, AB-123-45-6789, ISBN 978-0-306-40615-7, 0-306-40615-2
550e8400-e29b-41d4-a716-446655440000 at 1700000000000, pi is 3.14159265358979
logo@2x.png, react@18.2.0, @support, items[1::2], std::vector, 00:1A:2B:3C:4D:5E
Look at outlook.com, or buy it at example.com. docker run -u 1000:1000 app
sk-learn-compatible-estimators, 1588-1234
I am happy. I'm Canadian. This is Tuesday. My name is spelled wrong. Product name: Blue Widget
저는 학생입니다. 저는 한국인입니다. 이름을 변경하고 싶어요. 카드로 3 번, 서울 강남구 맛집
Einstein was born on 14 March 1879. The birthday party is on March 12.
The 5 Star Drive, a 2 TB Hard Drive, a 10 minute drive down Oxford Street
Use 127.0.0.1, netmask 255.255.255.0, router 192.168.0.1 and DNS 8.8.8.8 or 1.1.1.1.
1.234.120.200 visitors, 12.150.200.100원
Expiry date: 04/29 is on the lid.
password manager 1Password, and is the password hashed with SHA256?
How do I close my account? We sold 12345678 of them.
Are phone lines open 0900-1700? The PIN was changed in 2023.
I am Using Safari. My address has 2 lines. 상품 이름은 한아름 선물세트예요
The coupon expires 12/27. The user can pass the test. IMEI 356938035643809""".splitlines()
MARK = re.compile("«([A-Z]+):([^»]*)»")
EXAMPLES = [example for group in MASKED for example in group]


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_value_goes_and_the_rest_stays(example):
    assert without_values(REDACTOR.redact(MARK.sub(r"\2", example))) == MARK.sub(r"<\1>", example)


@pytest.mark.parametrize("text", KEPT)
def test_what_is_not_personal_stays(text):
    assert REDACTOR.redact(text) == text


@pytest.mark.parametrize(
    "spellings",
    [
        ["010-2345-6789", "01023456789", "+82 10-2345-6789", "８２-１０-２３４５-６７８９"],
        ["(415) 555-0132", "+14155550132", "1-415-555-0132"],
        ["Jo@Example.com", "jo(at)example.com", "j\u200bo@example[.]com"],
        ["900101-1234567", "900101 1234567"],
        ["4111111111111111", "4111-1111-1111-1111", " ".join("4111111111111111")],
        ["010-2345-6789", "O1O-2345-6789", "공일공 이삼사오 육칠팔구"],
        ["dob 1990-03-14", "dob 3/14/90", "dob 14 March 1990", "dob 1990년 3월 14일"],
        ["card exp 04/29", "card exp 4/2029"],
        ["12 Oak Avenue, Apt. 4", "12 oak ave apartment 4"],
        ["서울특별시 강남구 테헤란로 152", "서울 강남구 테헤란로152"],
        ["2001:db8::1", "2001:0DB8:0:0:0:0:0:1"],
    ],
)
def test_spellings_of_one_value_share_a_placeholder(spellings):
    assert len(set(REDACTOR.redact_all(spellings))) == 1


def test_a_placeholder_depends_on_the_value_and_the_key():
    redacted = [
        REDACTOR.redact("010-2345-6789"),
        REDACTOR.redact("010-2345-6780"),
        Redactor(lambda: b"another").redact("010-2345-6789"),
    ]
    assert len(set(redacted)) == 3
    assert set(map(without_values, redacted)) == {"<PHONE>"}


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_value_is_found_deep_in_a_long_text(example):
    filler = "\n" + "Nothing of note stands in this line.\n" * 20
    text = MARK.sub(r"\2", example)
    assert REDACTOR.redact(filler + text + filler) == filler + REDACTOR.redact(text) + filler


PIECES = [*(MARK.sub(r"\2", example) for example in EXAMPLES), *"-. 0<>@:\0", "password="]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map("".join))
def test_redacting_twice_changes_nothing(text):
    once = REDACTOR.redact(text)
    assert REDACTOR.redact(once) == once


def test_nested_data_is_redacted_with_its_keys_as_cues():
    data = {
        "jo@example.com": [{"phone": 4155550132, "password": "two words"}],
        "stays": (4155550132, 0.5, True, None, {"created_at": 1801011234567, "first_token": 12}),
    }
    redacted = REDACTOR.redact_value(data)
    assert without_values(repr(redacted)) == repr(
        {"<EMAIL>": [{"phone": "<PHONE>", "password": "<SECRET>"}], "stays": data["stays"]}
    )
    assert REDACTOR.redact_value(redacted) == redacted


def test_own_patterns_leave_placeholders_alone():
    redactor = Redactor(patterns={"member": r"member (?P<value>\d+)", "code": "[A-Z]{5}"})
    once = redactor.redact("member ４２, ABCDE, jo@example.com")
    assert without_values(once) == "member <MEMBER>, <CODE>, <EMAIL>"
    assert redactor.redact(once) == once


@pytest.mark.parametrize(
    ("name", "pattern", "message"),
    [
        ("code", "(", "no regular expression"),
        ("code", r"\d*", "empty text"),
        ("code", "\bA1", "backspace"),
        ("my code", "A", "ASCII letters"),
    ],
)
def test_a_bad_pattern_is_refused_by_name(name, pattern, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        Redactor(patterns={name: pattern})


def test_names_go_wherever_they_stand_as_words():
    redactor = Redactor(names=lambda text: ["Ann", "민수"])
    redacted = redactor.redact("Ann's annual plan, for ANN and 민수님")
    assert without_values(redacted) == "<NAME>'s annual plan, for <NAME> and <NAME>님"
