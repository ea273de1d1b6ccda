"""The words that a judge marks in a claim, from its verdict to what people read."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from support.commands import doryang as command, doryang_json
from support.review_pages import label
from support.server import Server

import doryang
from doryang.judges.builtin.verbatim import with_copies
from doryang.render.markdown import markdown
from doryang.runs.views import case_view, score_reasoning

WORDS = "<img src=x onerror=alert(1)> *𝟡* euros"
SENTENCE = f"A ticket is {WORDS} on Sundays."
ANSWER = f"🚢 Boats run daily. {SENTENCE}"
LISTED = f"Unsupported words: “{WORDS}”, “Sundays”."


def span(part, text=ANSWER):
    return text.index(part), text.index(part) + len(part)


MARKS = span(WORDS), span("Sundays")


class Marking(doryang.Judge):
    name = "marking"
    aspects = {"answer_support": ("answer", "contexts")}  # noqa: RUF012

    def __init__(self, *claims):
        self.claims = claims

    async def judge(self, tasks):
        return [{"answer_support": doryang.Grounding(self.claims)} for _ in tasks]


def judged(marks=MARKS, answer=ANSWER, within=None, text=None):
    start, end = within or span(SENTENCE)
    claim = doryang.Claim(start, end, "not_found", 0.0, text=text, unsupported=marks)
    row = {"id": "a", "question": "How much?", "answer": answer, "contexts": ["It is 7 euros."]}
    return doryang.evaluate([row], "faithfulness", judges=[Marking(claim)])


def stored_marks(run):
    [claim] = doryang.load_run(run.id).case("a").verdicts["marking"]["answer_support"].claims
    return claim.unsupported


def test_they_are_stored_and_named_wherever_a_claim_is_printed():
    run = judged()
    assert stored_marks(run) == MARKS
    [claim] = doryang_json("show", run.id, "a")["verdicts"]["marking"]["answer_support"]["claims"]
    assert claim["unsupported"] == list(map(list, MARKS))
    for arguments in (["show", run.id, "a"], ["diagnose"]):
        assert LISTED in " ".join(command(*arguments).stdout.split())
    result = run.case("a")
    assert score_reasoning(result, "faithfulness") == f'"{SENTENCE}" is not confirmed. {LISTED}'
    assert "Unsupported words: “&#60;img" in markdown(case_view(run, result))


@pytest.mark.parametrize(
    "marks",
    [((-1, 4),), ((4, 4),), ((4, 999),), (4, 9), ((1.0, 4.0),), ((np.int64(1), 4),), ("ab",)],
)
def test_what_is_no_range_of_the_answer_fails_the_judgement(marks):
    score = judged(marks).case("a").scores["faithfulness"]
    assert score.status == "judge_failed"
    assert score.reason == "a claim's unsupported words are not (start, end) in the answer"


def test_they_are_put_in_order_and_cover_a_masked_value_whole():
    answer = "Call <PHONE_kqzmrt> on any day, or <PHONE_bwxdfg>."
    marks = [span(part, answer) for part in ("any day", "NE_k", "on any", "mrt")]
    run = judged(marks, answer, (0, len(answer)))
    assert stored_marks(run) == (span("<PHONE_kqzmrt>", answer), span("on any day", answer))


def test_a_reference_that_proves_to_be_a_copy_has_none():
    doubted = doryang.Grounding((doryang.Claim(0, 10, "not_found", 0.1, unsupported=((0, 5),)),))
    [claim] = with_copies(doubted, "north pier", "Where?", ["Meet at the north pier."]).claims
    assert (claim.label, claim.unsupported) == ("supported", ())


@pytest.mark.parametrize("rewording", [None, "The fare is nine euros."])
def test_the_report_marks_them_in_the_answer_and_in_the_claim(page, rewording):
    page.goto(judged(text=rewording).report("report.html").absolute().as_uri() + "#case=a")
    expect(page.locator("#case mark")).to_have_text([SENTENCE])
    expect(page.locator("#case mark u")).to_have_text([WORDS, "Sundays"])
    expect(page.locator("#case mark u").first).to_have_css("font-weight", "700")
    expect(page.locator(".claim .prose")).to_have_text([rewording or SENTENCE])
    expect(page.locator(".claim u")).to_have_text([] if rewording else [WORDS, "Sundays"])
    expect(page.locator(".claim .reasoning")).to_have_text(LISTED)
    expect(page.locator("img")).to_have_count(0)


def test_a_reviewer_sees_them_only_after_labelling(browser):
    Path("doryang.toml").write_text("[review]\ndouble = 0")
    run = judged()
    doryang.queue_for_review(run.id)
    with Server() as server, server.page(browser, "/review") as page:
        expect(page.locator("#answer")).to_contain_text(SENTENCE)
        expect(page.locator("u")).to_have_count(0)
        label(page, "1")
        expect(page.locator("#last u")).to_have_text([WORDS, "Sundays"])
        expect(page.locator("#last .reasoning")).to_contain_text(f'"{SENTENCE}" is not confirmed')
        page.goto(f"{server.url}/runs/{run.id}#case=a")
        expect(page.locator("#case mark u")).to_have_text([WORDS, "Sundays"])
        expect(page.locator("main img")).to_have_count(0)
