from doryang.production.intake.masking import Mask
from doryang.records.cases import Case
from doryang.records.samples import Exchange
from doryang.text.redaction import Redactor


def test_an_answer_that_happens_to_equal_a_short_user_id_stays():
    case = Case(id="a", question="Days in a week?", answer="7", metadata={"owner": "7"})
    masked = Mask(Redactor(), "7").exchange(Exchange(case=case, user="7"))
    assert masked.case.answer == "7"
    assert masked.case.metadata["owner"] == masked.user != "7"
