import re
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from msgspec.structs import replace
from playwright.sync_api import expect
from support.gate_results import AWKWARD, candidate, failed, passed, proof, regression, undecided
from support.stored_runs import stored_run

import doryang
from doryang.experiments.views import comparison_page
from doryang.gate.views.ci import gate_markdown
from doryang.gate.views.decision import gate_view
from doryang.gate.views.page import gate_page
from doryang.gate.views.proof import proof_page
from doryang.records.cases import Case, Chunk
from doryang.records.runs import Note
from doryang.records.scores import scored
from doryang.render.terminal import plain_text
from doryang.runs import reports


def show(page, html):
    Path("page.html").write_text(html, encoding="utf-8")
    page.goto(Path("page.html").absolute().as_uri())


def test_the_page_the_terminal_and_markdown_say_the_same(page):
    def words(text):
        return re.findall(r"\w+", text.lower())

    result, run = regression(accepted=(Note("Cheaper. It covers: a new judge."),))
    terminal = plain_text(gate_view(result, run)).splitlines()[:-1]
    show(page, gate_page(result, run))
    on_page = page.locator("#summary").inner_text().replace("List the blamed cases", "")
    folds = page.locator("#folded > details:not([open]) > summary").all_inner_texts()
    show(page, "<meta charset=utf-8>" + MarkdownIt().render(gate_markdown(result, run)))
    in_markdown = page.locator("body").inner_text()
    assert words(on_page) == words(" ".join(terminal))
    assert words(in_markdown) == words(" ".join(["Doryang", *terminal, *folds]))


def test_a_blamed_case_opens_with_why_it_got_worse_even_in_an_abridged_run(page, monkeypatch):
    monkeypatch.setattr(reports, "MOST_FULL_CASES", 2)
    show(page, gate_page(*regression()))
    page.locator("#summary").get_by_role("link", name="c15").click()
    why = page.locator("#case section").nth(1)
    expect(why).to_contain_text("Evidence not retrieved. Less is retrieved")
    expect(why).to_contain_text("answer_relevancy 1.00 → 0.25")
    expect(why.locator(".sides > div")).to_contain_text(["At six.", "No idea."])
    expect(why.locator("summary")).to_have_text(["1 · times goldlost", "1 · pets new"])
    expect(why.get_by_text("Timetable.")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_text("List the blamed cases").click()
    expect(page.locator("#list tbody tr")).to_have_count(14)


def test_stepping_stays_among_the_blamed_cases_in_the_order_of_the_summary(page):
    show(page, gate_page(*regression(dict.fromkeys(["c9", "c3", "c20"], "not_retrieved"))))
    page.locator("#summary").get_by_role("link", name="c9").click()
    expect(page.locator("#previous")).to_be_disabled()
    for id in ("c3", "c20"):
        page.keyboard.press("ArrowRight")
        expect(page.locator("#case-title")).to_have_text(id)
    expect(page.locator("#case .place")).to_have_text("3 of 3 blamed")
    expect(page.locator("#next")).to_be_disabled()
    page.keyboard.press("Escape")
    page.locator("#list").get_by_role("link", name="c29").click()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#case .place")).to_have_text("2 of 27")
    expect(page.locator("#case")).not_to_contain_text("Why it got worse")


def test_every_verdict_has_a_page_on_which_text_stays_text(page):
    result, run = regression(text=AWKWARD)
    for each in (undecided(AWKWARD), failed(AWKWARD), result):
        show(page, gate_page(each, run))
        expect(page.locator("#summary")).to_contain_text("<script>alert(1)</script>")
    page.locator("#summary li a").first.click()
    expect(page.locator("#case .sides .text")).to_contain_text(["<script>alert(1)</script>"] * 4)
    show(page, gate_page(passed(), run))
    expect(page.locator("#folded .tag.good")).to_have_count(2)


def test_the_proof_has_the_matrix(page):
    show(page, proof_page(proof(AWKWARD)))
    expect(page.locator("#defects .tag.good")).to_have_count(18)
    expect(page.locator("#defects .tag.bad", has_text="○")).to_have_count(4)
    expect(page.locator(".notice").first).to_contain_text("Nothing catches refusals")
    expect(page.locator("#rules")).to_contain_text("<script>alert(1)</script>")


def test_the_proofs_tables_line_up_and_stand_apart(page):
    show(page, proof_page(proof()))
    table = page.locator("#rules table").first
    assert table.locator("tbody th").first.bounding_box()["width"] < 60
    headers, cells = (
        table.locator(row).first.evaluate(
            "row => [...row.cells].map(cell => getComputedStyle(cell).paddingLeft)"
        )
        for row in ("thead tr", "tbody tr")
    )
    assert headers == cells
    boxes = [each.bounding_box() for each in page.locator("#rules > *").all()]
    assert min(below["y"] - box["y"] - box["height"] for box, below in pairwise(boxes)) > 5


def test_commands_in_messages_are_set_as_code(page):
    message = "Run `doryang baseline`."
    show(page, gate_page(replace(undecided(message), notes=(Note(message),)), candidate()))
    expect(page.locator("#summary code")).to_have_text(["doryang baseline"] * 2)
    show(page, proof_page(replace(proof(), notes=(Note(message),))))
    expect(page.locator(".notice code")).to_have_text("doryang baseline")


def test_a_moved_case_shows_both_answers(page):
    def run(id, answer, value):
        case = Case(id=AWKWARD, segment=AWKWARD, answer=answer, contexts=(Chunk(f"On {answer}"),))
        return stored_run([case], {"faithfulness": [scored(value)]}, id=id)

    comparison = doryang.compare_runs(run("aaaa", "At six.", 1.0), run("bbbb", AWKWARD, 0.0))
    show(page, comparison_page(comparison))
    page.locator("summary").click()
    expect(page.locator(".sides > div").first).to_contain_text("On At six.")
    expect(page.locator(".sides > div").last).to_contain_text("<script>alert(1)</script>")
