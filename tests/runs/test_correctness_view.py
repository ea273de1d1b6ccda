from playwright.sync_api import expect

import doryang


def test_the_case_view_holds_each_text_to_the_other(page):
    leaves = "The ferry leaves from the north pier at 06:40."
    row = {
        "id": "ferry",
        "answer": f"{leaves} Dogs must stay <b>below</b> deck.",
        "reference": leaves,
        "contexts": [leaves, leaves],
    }
    run = doryang.evaluate([row], "answer_correctness,faithfulness", progress=False)
    page.goto(f"{run.report('report.html').absolute().as_uri()}#case=ferry")
    part = page.locator("section", has=page.locator("> h3", has_text="Answer against"))
    expect(part).to_contain_text("1 of 2 claims in the reference, by builtin")
    expect(part.locator(".claim.warn")).to_contain_text("Dogs must stay <b>below</b> deck.")
    expect(part.locator(".claim.good")).to_contain_text("Source · reference")
    expect(page.locator("body")).to_contain_text("1 of 1 claim in the answer")
    expect(page.locator("body")).to_contain_text("Source · chunks 2, 1")
