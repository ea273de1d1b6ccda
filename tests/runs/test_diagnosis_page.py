from playwright.sync_api import expect
from support.stored_runs import stored_run

from doryang.records.cases import Case
from doryang.records.scores import scored


def test_a_cause_filters_the_list_and_heads_its_cases(page):
    segments = {"fine": "fares", "lost": "fares", "<b>made-up": "fares", "far": "times"}
    cases = [Case(id=id, segment=segment, question="When?") for id, segment in segments.items()]
    scores = {"faithfulness": map(scored, (1, 1, 0.5, 0)), "mrr": map(scored, (1, 0, 1, 0))}
    run = stored_run(cases, {name: list(column) for name, column in scores.items()})
    page.goto(run.report("report.html").absolute().as_uri())

    expect(page.locator(".cause h3")).to_have_text(
        ["Evidence not retrieved", "Claim not confirmed"]
    )
    page.locator(".cost").first.click()
    expect(page.locator("#list a")).to_have_text(["far", "lost"])
    page.locator("#list a", has_text="far").click()
    expect(page.locator("#case .diagnosis")).to_contain_text("Also: claim not confirmed.")
    page.keyboard.press("Escape")
    page.locator(".by-cause tr", has_text="fares").locator(".costliest").click()
    expect(page.locator("#list a")).to_have_text(["lost"])
    page.get_by_label("Cause", exact=True).select_option("claim_invented")
    page.locator("#list a", has_text="<b>made-up").click()
    expect(page.locator("#case .diagnosis")).to_contain_text("the chunks (faithfulness 0.50).")
