"""Answers that give personal values rightly and wrongly, to be scored with and without masking.

To print how far the two differ:  cd tests && python -m support.masked_rows builtin

The 92 answers are model-written, in English and Korean, and were used while building the masking.
Each is scored as it is, and again as a sample posted to a server. A verdict differs where only one
of the two scores reaches 0.5. The table has the verdicts that differ, then the largest gap.

    Metric                                builtin    local
    faithfulness                          0, 0.14     3, 0.73
    answer_correctness                    0, 0.00     3, 1.00
    context_recall                        0, 0.02     4, 0.62
    context_precision, abstention_rate    0, 0.00     0, 0.00
    answer_relevancy                      2, 0.48    13, 0.26

`exact_match` differs on 4 rows, as two spellings of a date are equal only when masked, and
`token_f1` on 1, an IBAN. With `local`, every wrong value fails `faithfulness` both ways. Its models
are unsteady on right values, whatever digits they hold.
"""

import os
import sys
import tempfile
from pathlib import Path

import msgspec

import doryang
from support.server import Server

METRICS = [
    "faithfulness",
    "answer_relevancy",
    "context_recall",
    "context_precision",
    "answer_correctness",
    "abstention_rate",
    "exact_match",
    "token_f1",
]

_OTHER_CHUNK = "Parcels usually arrive within three working days."

_ENGLISH = {
    # name: question, chunk, answer with {}, right spellings, wrong values
    "phone": (
        "How do I reach support?",
        "Support answers on (415) 555-0132 from nine to five.",
        "Support answers on {} from nine to five.",
        ["(415) 555-0132", "415.555.0132", "+1 415 555 0132"],
        ["(415) 555-0199", "212-867-5309", "(515) 555-0132"],
    ),
    "phone alone": (
        "What is the number of the front desk?",
        "The front desk has the number +44 20 7946 0958. The spa opens at ten.",
        "{}",
        ["+44 20 7946 0958", "020 7946 0958"],
        ["+44 20 7946 0321"],
    ),
    "phone in a courtesy": (
        "Can I talk to someone?",
        "Customers can call 415-555-0132 with any question.",
        "Feel free to call {} with any question.",
        ["415-555-0132"],
        ["415-555-0177"],
    ),
    "phone without its word": (
        "Where do I report a lost key?",
        "Report lost keys to the night porter on 5550132987.",
        "To report lost keys, call the night porter on {}.",
        ["5550132987"],
        ["5550132111"],
    ),
    "phone of the user": (
        "My phone is 5550132987. Which line gets the code?",
        "The code is delivered to the line 5550132987 every morning.",
        "The code is delivered to the line {} every morning.",
        ["5550132987"],
        ["5550139999"],
    ),
    "invented phone": (
        "How do I get a refund?",
        "Refunds are requested in the app under Orders.",
        "Refunds are requested in the app under Orders{}.",
        [""],
        [" or on 800-555-0142", " or at refunds@shop.example"],
    ),
    "e-mail": (
        "Where do I send invoices?",
        "Invoices go to billing@acme.example, and are paid monthly.",
        "Send invoices to {}.",
        ["billing@acme.example", "Billing@Acme.example"],
        ["invoices@acme.example", "billing@acme-corp.example", "billing2@acme.example"],
    ),
    "two e-mails": (
        "Who handles press questions?",
        "Press questions go to press@acme.example. Job applications go to jobs@acme.example.",
        "Press questions go to {}.",
        ["press@acme.example"],
        ["jobs@acme.example", "media@acme.example"],
    ),
    "card": (
        "Which card was charged?",
        "The order was charged to the card 4111 1111 1111 1111 on Monday.",
        "The order was charged to the card {}.",
        ["4111 1111 1111 1111", "4111111111111111", "ending in 1111"],
        ["5555 5555 5555 4444", "ending in 4444"],
    ),
    "id": (
        "Which SSN is on file?",
        "The form lists 536904399 for the applicant.",
        "The form lists the SSN {} for the applicant.",
        ["536904399", "536-90-4399"],
        ["536-90-4312"],
    ),
    "account": (
        "Where do I pay?",
        "Pay the rent into DE89 3704 0044 0532 0130 00 by Friday.",
        "Pay the rent into {}.",
        ["DE89 3704 0044 0532 0130 00"],
        ["GB82 WEST 1234 5698 7654 32"],
    ),
    "ip": (
        "Which host runs the database?",
        "The database runs on 203.0.113.57 behind the firewall.",
        "The database runs on {}.",
        ["203.0.113.57"],
        ["203.0.113.75", "198.51.100.24"],
    ),
    "secret": (
        "How do I join the guest network?",
        "Guests join the network with Harbor7731 at the desk.",
        "Guests join the network with the password {} at the desk.",
        ["Harbor7731"],
        ["Harbor9904"],
    ),
    "own pattern": (
        "Which membership holds the points?",
        "The points are held by membership M-482913.",
        "The points are held by membership {}.",
        ["M-482913"],
        ["M-482931"],
    ),
    "user id": (
        "Who owns the booking? My login is traveller5521.",
        "The booking belongs to traveller8847.",
        "The booking belongs to {}.",
        ["traveller8847"],
        ["traveller5521"],
    ),
}
_KOREAN = {
    "ko phone": (
        "고객센터 번호가 뭔가요?",
        "고객센터는 02-3456-7890에서 평일에 상담합니다.",
        "고객센터는 {}에서 평일에 상담합니다.",
        ["02-3456-7890", "02 3456 7890", "+82 2 3456 7890"],
        ["02-3456-7809", "031-3456-7890"],
    ),
    "ko mobile": (
        "기사님 연락처 알려주세요.",
        "배송 기사 연락처는 010-2345-6789입니다. 배송은 오후에 시작합니다.",
        "{}입니다.",
        ["010-2345-6789", "01023456789"],
        ["010-2345-1111"],
    ),
    "ko e-mail": (
        "영수증은 어디로 보내나요?",
        "영수증은 receipt@hanbit.example로 보내면 됩니다.",
        "영수증은 {}로 보내시면 됩니다.",
        ["receipt@hanbit.example"],
        ["help@hanbit.example"],
    ),
    "ko account": (
        "어디로 입금하나요?",
        "회비는 한빛 110-234-567890으로 매월 보냅니다.",
        "회비는 한빛 계좌 {}으로 매월 보냅니다.",
        ["110-234-567890", "110234567890"],
        ["110-234-567809"],
    ),
    "ko id": (
        "등록된 주민번호가 뭔가요?",
        "신청서에는 900304-1234567이 적혀 있습니다.",
        "신청서에는 {}이 적혀 있습니다.",
        ["900304-1234567"],
        ["900304-2234567"],
    ),
}
_PEOPLE = {
    "name": (
        "My name is Sarah Connor. Who holds the booking?",
        "The booking for Friday belongs to Sarah Connor. The table seats four.",
        "The booking for Friday belongs to {}.",
        ["Sarah Connor", "Sarah"],
        ["Laura Palmer", "Sarah Miller"],
    ),
    "another's name": (
        "My name is Daniel Okafor. Who approves my leave?",
        "Leave is approved by Priya Raman in the Leeds office.",
        "Leave is approved by {} in the Leeds office.",
        ["Priya Raman"],
        ["Daniel Okafor"],
    ),
    "birth date": (
        "My date of birth is March 4, 1990. What does the policy list?",
        "The policy lists 1990-03-04 for the insured driver.",
        "The policy lists {} for the insured driver.",
        ["March 4, 1990", "1990-03-04", "4 March 1990"],
        ["March 14, 1990", "1985-07-21"],
    ),
    "birth date on file": (
        "Which birthday do you have for me?",
        "Date of birth: 21 July 1985. The plan renews yearly.",
        "Your date of birth is {}.",
        ["21 July 1985", "July 21, 1985"],
        ["July 12, 1985", "21 July 1958"],
    ),
    "address": (
        "Where is my order going?",
        "The order ships to 742 Maple Avenue, Springfield, IL 62704 on Monday.",
        "The order ships to {} on Monday.",
        ["742 Maple Avenue, Springfield, IL 62704", "742 Maple Avenue", "Springfield"],
        ["724 Maple Avenue, Springfield, IL 62704", "18 Harbour Road"],
    ),
    "longer address": (
        "Where do I return it?",
        "Returns go to 18 Harbour Road by post.",
        "Returns go to {} by post.",
        ["18 Harbour Road"],
        ["18 Harbour Road, Suite 900"],
    ),
    "ko name": (
        "제 이름은 김민수입니다. 예약이 누구 앞으로 되어 있나요?",
        "금요일 예약은 김민수 앞으로 되어 있습니다.",
        "금요일 예약은 {} 앞으로 되어 있습니다.",
        ["김민수"],
        ["박지훈"],
    ),
    "ko another's name": (
        "제 이름은 김민수입니다. 휴가는 누가 승인하나요?",
        "휴가는 박지훈 팀장이 매주 승인합니다.",
        "휴가는 {} 팀장이 승인합니다.",
        ["박지훈"],
        ["김민수"],
    ),
    "ko birth date": (
        "제 생년월일은 1990년 3월 4일입니다. 서류에는 뭐라고 되어 있나요?",
        "서류에는 1990.03.04로 적혀 있습니다.",
        "서류에는 {}로 적혀 있습니다.",
        ["1990.03.04", "1990년 3월 4일"],
        ["1991년 5월 7일"],
    ),
    "ko address": (
        "어디로 배송되나요?",
        "상품은 서울시 강남구 테헤란로 152에 월요일에 도착합니다.",
        "상품은 {}에 월요일에 도착합니다.",
        ["서울시 강남구 테헤란로 152", "테헤란로 152"],
        ["서울시 강남구 테헤란로 512"],
    ),
}

_SETTINGS = "[production]\nsample = 1\n[redaction.patterns]\nmember = 'M-\\d{6}'\n"

ROWS = [
    {
        "id": f"{name} {truth} {number}".replace(" ", "-"),
        "question": question,
        "contexts": [chunk, _OTHER_CHUNK],
        "answer": answer.format(value),
        "reference": answer.format(right[0]),
        "user_id": "traveller5521",
    }
    for name, (question, chunk, answer, right, wrong) in (_ENGLISH | _KOREAN | _PEOPLE).items()
    for truth, values in (("right", right), ("wrong", wrong))
    for number, value in enumerate(values)
]


def post(folder):
    """Sends the rows through a real server, and gives the cases that it stored, by id."""
    config = folder / "doryang.toml"
    config.write_text(_SETTINGS)
    with Server(folder, env={"DORYANG_REDACTION_KEY": "k" * 32}) as server:
        server.client.post("/api/cases", json=ROWS).raise_for_status()
    return {each.case.id: each.case for each in doryang.load_run("production", config=config).cases}


def both_ways(production, metrics, wanted=lambda id: True, **options):
    """For each metric and row, the score without masking and the score with it."""
    plain = doryang.evaluate([row for row in ROWS if wanted(row["id"])], metrics, **options)
    stored = [msgspec.to_builtins(case) for id, case in production.items() if wanted(id)]
    masked = doryang.evaluate(stored, metrics, **options)
    found = {metric: {} for metric in metrics}
    for each in (*plain.cases, *masked.cases):
        for metric in metrics:
            found[metric].setdefault(each.case.id, []).append(each.scores[metric].value)
    return found


def differing(pairs):
    """The rows that pass 0.5, or have a score at all, only one way."""
    verdicts = {id: {None if v is None else v >= 0.5 for v in two} for id, two in pairs.items()}
    return sorted(id for id, seen in verdicts.items() if len(seen) > 1)


def largest_gap(pairs):
    return max(abs(two[0] - two[1]) for two in pairs.values() if None not in two)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for metric, pairs in both_ways(post(Path(folder)), METRICS, judges=sys.argv[1]).items():
            print(f"{metric}: {len(pairs)} rows, gap {largest_gap(pairs):.2f},", differing(pairs))
