from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace
from playwright.sync_api import expect
from support.gate_results import AWKWARD, candidate, failed, passed, proof, undecided
from support.stored_runs import stored_run

import doryang
from doryang.experiments.views import comparison_page
from doryang.gate.views.decision import gate_page
from doryang.gate.views.proof import proof_page
from doryang.records.cases import Case, Chunk
from doryang.records.runs import Note
from doryang.records.scores import scored
from doryang.runs import reports


def show(page, html):
    Path("page.html").write_text(html, encoding="utf-8")
    page.goto(Path("page.html").absolute().as_uri())


def test_a_blamed_case_opens_in_full_even_where_the_run_is_abridged(page, monkeypatch):
    monkeypatch.setattr(reports, "MOST_FULL_CASES", 2)
    finding = replace(failed().findings[0], cases=tuple(f"c{at}" for at in range(29, 17, -1)))
    show(page, gate_page(replace(failed(), findings=(finding,)), candidate()))
    expect(page.locator("h1")).to_have_text("Gate failed")
    page.locator("a.blamed").first.click()
    expect(page.locator("#case")).to_contain_text("When does the last ferry leave? (29)")
    expect(page.locator("#case")).to_contain_text("The last ferry leaves at six.")
    page.keyboard.press("Escape")
    page.get_by_text("List all 12 cases").click()
    expect(page.locator("#list tbody tr")).to_have_count(12)


def test_every_verdict_has_a_page_on_which_text_stays_text(page):
    run = candidate(AWKWARD)
    for result in (failed(AWKWARD), undecided(AWKWARD)):
        show(page, gate_page(result, run))
        expect(page.locator("#findings")).to_contain_text("<script>alert(1)</script>")
    show(page, gate_page(passed(), run))
    expect(page.locator("#rules .tag.good")).to_have_count(2)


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
    expect(page.locator(".notice code, .finding code")).to_have_text(["doryang baseline"] * 2)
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
