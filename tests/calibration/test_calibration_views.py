from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect
from support.gate_results import AWKWARD
from support.stored_runs import stored_run

import doryang
from doryang.calibration.page import bubbles, calibration_page, window
from doryang.calibration.records import Point
from doryang.calibration.views import calibration_view
from doryang.records.calibrations import CalibrationStatus
from doryang.records.cases import Case, Chunk
from doryang.records.scores import scored
from doryang.render.terminal import plain_text
from doryang.runs import reports


def calibrated(labelled=120, lenient=False, text="", random=True):
    """People score 0 to 1 in quarters. So does the judge, unless it is lenient in `fares`."""
    cases, scores, labels = [], [], []
    for at in range(120):
        people, fares = at % 5 / 4, at % 2 == 0
        segment = f"fares{text}" if fares else "times"
        question, chunks = f"Question {at}?{text}", (Chunk(f"Chunk {at}.{text}"),)
        cases.append(
            Case(
                id=f"c{at}{text}",
                question=question,
                answer="Six.",
                contexts=chunks,
                segment=segment,
            )
        )
        scores.append(scored(1.0 if lenient and fares else people, f"Looks right.{text}"))
        time = datetime.now(UTC) - timedelta(days=at % 3)
        label = {"id": cases[-1].id, "metric": "faithfulness", "value": people, "time": time}
        labels += [label | {"reviewer": name + text, "note": f"Checked.{text}"} for name in "ab"]
    run = stored_run(cases, {"faithfulness": scores})
    return doryang.calibrate(labels[: 2 * labelled], run, random=random), run


def printed(*arguments, **options):
    return plain_text(calibration_view(*calibrated(*arguments, **options)))


def show(page, result, run):
    Path("page.html").write_text(calibration_page(result, run), encoding="utf-8")
    page.goto(Path("page.html").absolute().as_uri())


def test_a_trusted_judge_takes_one_screen():
    text = printed()
    assert text.startswith("The judge agrees with people.")
    assert len(text.splitlines()) <= 24
    assert "Ceiling: 2 reviewers" in text
    assert all(f"{mean}  " in text for mean in ("Judge's own", "Labels only", "Corrected"))


def test_an_untrusted_judge_gets_its_cause_its_disagreements_and_a_command():
    text = printed(lenient=True)
    assert text.startswith("The judge does not agree with people.")
    assert "1. The judge is more lenient in 'fares'" in text
    assert "c0 judge 1.00, people 0.00" in text
    assert "Judge: Looks right." in text
    assert "Reviewer: Checked." in text
    assert "doryang show 0123456789 c0" in text


def test_few_labels_picked_by_hand_get_no_corrected_mean_and_a_way_to_more():
    text = " ".join(printed(6, random=False).split())
    assert text.startswith("More labels are needed.")
    assert "Corrected – not given" in text
    assert "Next: Label about" in text


def test_old_labels_call_for_fresh_ones_whatever_the_verdict():
    result, run = calibrated()
    old = replace(
        result, calibration_statuses={"faithfulness": CalibrationStatus(state="void", reason="")}
    )
    assert "Next: These labels are old." in plain_text(calibration_view(old, run))


def test_text_stays_text_in_the_terminal():
    text = printed(lenient=True, text="[red]\x1b[2J\n::error::x")
    assert "fares[red]" in text
    assert "\x1b" not in text
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())


def test_points_and_causes_lead_to_their_cases_even_where_the_run_is_abridged(page, monkeypatch):
    monkeypatch.setattr(reports, "MOST_FULL_CASES", 12)
    show(page, *calibrated(lenient=True))
    expect(page.locator(".period circle")).to_have_count(3)
    page.locator(".bubble", has_text="judge 1.00, people 0.00").click()
    expect(page.locator("#list tbody tr")).to_have_count(12)
    page.locator("#list tbody tr").first.click()
    expect(page.locator("#case")).to_contain_text("Chunk 0.")
    expect(page.locator("#case")).to_contain_text("faithfulness, by people0.00")
    page.keyboard.press("Escape")
    page.get_by_text("See 48 cases").click()
    expect(page.locator("#count")).to_contain_text("48")


def test_a_lone_point_opens_its_case(page):
    show(page, *calibrated(4, random=False))
    page.locator(".bubble", has_text="c1:").click()
    expect(page.locator("#case")).to_contain_text("Question 1?")


def test_text_stays_text_on_the_page_which_fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    show(page, *calibrated(lenient=True, text=f" {AWKWARD}".rstrip()))
    for part in (".causes", ".disagreement >> nth=0"):
        expect(page.locator(part)).to_contain_text("<script>alert(1)</script>")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.locator(".disagreement").first.click()
    expect(page.locator("#case")).to_contain_text("Chunk 0.")


def test_thousands_of_points_become_few_bubbles_that_hold_them_all():
    places = np.random.default_rng(0).random((5000, 2)).tolist()
    drawn = bubbles([Point(f"c{at}", "", *place) for at, place in enumerate(places)])
    assert len(drawn) <= 21 * 21
    assert len({case for bubble in drawn for case in bubble.cases}) == 5000
    assert 8 >= drawn[0].radius > drawn[-1].radius


@pytest.mark.parametrize("ends", [[], [0.0], [1.0], [0.5], [0.31, 0.78]])
def test_the_means_are_drawn_on_a_stretch_that_holds_them(ends):
    low, high = window(ends)
    assert 0 <= low < high <= 1
    assert all(low <= end <= high for end in ends)


def test_a_calibration_shows_itself_by_its_verdicts():
    result, _ = calibrated()
    shown = repr(result)
    assert f"faithfulness: trusted. {result.metrics['faithfulness'].reason}" in shown
    assert "Point(" not in shown
