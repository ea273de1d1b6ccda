"""The examples are model-written."""

import pytest

from doryang.judges.builtin import judge_case
from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import ABSTENTION, ANSWER_SUPPORT
from doryang.text.courtesies import is_courtesy

COURTESIES = """Hello there!
Good morning, and welcome!
Dear customer,
Thanks so much for getting in touch with us today.
Thank you for asking about our refund policy.
That's a really great question!
I'd be more than happy to help you with that.
We truly appreciate your patience and understanding.
I completely understand how frustrating this must be.
I'm so sorry for any inconvenience this may have caused.
Please accept our sincere apologies.
Let me look into that for you.
I hope this clears things up!
If you have any further questions, please don't hesitate to reach out.
Should you need anything else, just ask.
Don't hesitate to contact us if anything is unclear.
Feel free to ask more.
Is there anything else I can help you with today?
Could you please clarify your question?
Our team is always here to help.
No problem at all!
Have a wonderful rest of your day 😊
Have a great weekend!
Kind regards, the Support Team
Thank you for taking the trouble to describe the symptoms so carefully.
I really appreciate you flagging this.
I hope the rest of your afternoon is calm and productive.
Hopefully that points you in the right direction.
I hope this gives you a useful starting point.
Wishing you every success with your project!
Good luck with the move!
I apologise if my earlier wording was confusing.
If anything else puzzles you, feel free to send more questions my way.
Let me know if you would like me to go deeper on any part.
I'd be glad to walk you through the steps.
Would you like me to explain any part in plainer terms?
What a perceptive question!
That's a common question, and I'm glad you raised it.
Many people wonder about this.
It was a real pleasure chatting with you.
Your feedback helps us improve.
Thanks for your question, and have a restful evening.
바쁘신 와중에도 시간을 내어 주셔서 감사합니다.
제 설명이 궁금증 해소에 보탬이 되었으면 좋겠습니다.
준비하시는 일 모두 순조롭게 풀리시길 바랍니다.
이해가 어려운 대목이 있으면 다시 물어보세요.
정말 날카로운 질문이네요.
차근차근 설명해 드릴게요.
포근한 저녁 보내세요.
번거롭게 해 드려 죄송합니다.
안녕하세요, 고객님!
문의해 주셔서 진심으로 감사드립니다.
좋은 질문입니다.
이용에 불편을 드려 대단히 죄송합니다.
많이 답답하셨겠어요.
기꺼이 도와드리겠습니다.
답변이 도움이 되셨기를 바랍니다.
더 궁금하신 점이 있으시면 언제든지 편하게 말씀해 주세요.
부담 없이 연락 주세요.
오늘도 좋은 하루 보내세요!
즐거운 주말 보내세요.
양해 부탁드립니다.
您好，感谢您的提问。
如果您还有其他问题，请随时联系我们。
お問い合わせいただき誠にありがとうございます。
ご不明な点がございましたら、お気軽にお問い合わせください。
Vielen Dank für Ihre Anfrage.
Mit freundlichen Grüßen
N'hésitez pas à nous contacter si vous avez d'autres questions.
Muchas gracias por su paciencia.
Espero ter ajudado.
Спасибо за ваш вопрос!""".splitlines()

CLAIMS = """Thank-you cards cost $2.
Support is available on weekends.
Thanks to the new law the fee is waived.
Feel free to bring your dog.
Let me know by Friday.
Sorry, there is a delay.
Sorry, we do not provide that service.
I'm happy to say that shipping is free.
Thanks for asking about refunds which take a week.
If you have questions, call 555 0100.
If you need help, visit the front desk.
Please contact support.
You will get a reply today.
Customers are happy with the service.
Hello Kitty
Happy hour is in the evening.
A welcome drink is provided.
Thanks to our guarantee, refunds are instant.
I'm happy to confirm that parking is free.
I'm glad you asked, the pool is heated.
I'm sorry that the pool is closed.
Sorry for the wait, your parcel has shipped.
Thanks for waiting while the server was down.
I hope you enjoy the free breakfast.
I hope you know that pets are allowed.
We look forward to seeing you at the front desk.
Feel free to ask for a late checkout.
Let us know if you want a refund and we will pay it.
I can help you get your fee refunded.
If you need more towels, housekeeping brings them.
Please reach out via the app.
Thanks for flying with Northwind Air.
Let me know if help.example.com works.
I understand why you think the fee is refundable.
Many people ask for the vegan menu.
주차는 무료이니 편하게 문의해 주세요.
신분증을 지참하시기 바랍니다.
신분증을 지참해 주시면 감사하겠습니다.
매장에 방문하시길 바랍니다.
수영장이 폐쇄되어 죄송합니다.
환불을 도와드리겠습니다.
궁금한 점은 이메일로 문의해 주세요.
반려견 동반이 허용되며 이용해 주셔서 감사합니다.
감사 카드는 2천 원입니다.
죄송하지만 환불은 불가능합니다.
죄송하지만 오늘은 이용하실 수 없습니다.
주말에도 문의하실 수 있습니다.
언제든지 이용하실 수 있습니다.
궁금한 점은 고객센터로 문의해 주세요.
사과는 건강에 좋습니다.
운동은 건강에 도움이 됩니다.
抱歉，周一闭馆。
申し訳ありませんが、返金はできません。
Leider ist der Versand nicht kostenlos.""".splitlines()

FACT = "The ferry leaves at 06:40."


def judged(answer, aspect):
    case = Case(id="1", question="When does it leave?", answer=answer, contexts=(Chunk(FACT),))
    return judge_case(case, [aspect])[aspect]


@pytest.mark.parametrize("sentence", COURTESIES)
def test_a_courtesy_is_no_claim_and_does_not_hide_a_refusal(sentence):
    assert is_courtesy(sentence)
    assert [claim.label for claim in judged(f"{FACT}\n{sentence}", ANSWER_SUPPORT).claims] == [
        "supported"
    ]
    assert judged(f"{sentence}\nI don't know.", ABSTENTION).value == 1


@pytest.mark.parametrize("sentence", CLAIMS)
def test_courteous_words_do_not_hide_a_claim(sentence):
    assert not is_courtesy(sentence)


@pytest.mark.parametrize(("time", "label"), [("06:40", "supported"), ("09:15", "contradicted")])
def test_a_claim_between_courtesies_is_judged_alone(time, label):
    answer = f"Thanks so much for your patience, the ferry leaves at {time}, hope this helps!"
    [claim] = judged(answer, ANSWER_SUPPORT).claims
    assert (answer[claim.start : claim.end], claim.label) == (f"the ferry leaves at {time}", label)
