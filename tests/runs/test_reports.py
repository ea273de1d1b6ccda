from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from support.browser import watched_page
from support.stored_runs import stored_run

import doryang
from doryang.records.cases import Case, Chunk, Turn
from doryang.records.runs import Fingerprint, JudgeIdentity, MetricInfo, Note
from doryang.records.scores import Score, not_applicable, scored
from doryang.records.verdicts import ChunkVerdict, Claim, Grounding, Rating, Source, Usefulness
from doryang.runs import reports
from doryang.runs.reports import notebook_view, run_page

HOSTILE = (
    "</script></style></title><!--<script>alert(1)</script>\"'>"
    "<img class=planted src=x onerror=alert(2)>{{ 7*7 }}&amp;"
)


def show(page, run, **view):
    page.goto(f"{run.report('report.html').absolute().as_uri()}#{urlencode(view)}")


def listed(page):
    return page.locator("#list a").all_text_contents()


def span(text, part):
    return text.index(part), text.index(part) + len(part)


@pytest.fixture
def ferries():
    rows = [
        ("good", "fares", "How much is a ticket?", scored(1.0), 0.0),
        ("weak", "fares", "배는 언제 떠나요?", scored(0.7 - 0.4), 0.0),
        ("wrong", "times", "When is the last boat?", scored(0.0), 0.0),
        ("shy", "pets", "May dogs come?", not_applicable("declines"), 1.0),
        ("lost", "times", "Is Sunday different?", Score("judge_failed", None, "timed out"), 0.0),
    ]
    cases = [
        Case(id=id, segment=segment, question=question, contexts=(Chunk(f"Pier {id[::-1]}"),))
        for id, segment, question, *_ in rows
    ]
    scores = {
        "faithfulness": [row[3] for row in rows],
        "abstention_rate": [scored(row[4]) for row in rows],
    }
    return stored_run(cases, scores)


@pytest.fixture
def hostile():
    text = HOSTILE
    case = Case(
        id=text,
        question=text,
        history=(Turn(text, text),),
        answer=text,
        reference=text,
        contexts=(Chunk(text, text),),
        relevant_ids={text: 2, "__proto__": 1},
        retrieved_ids=(text,),
        cited_ids=(text,),
        lookup_ids=(text,),
        error=text,
        segment=text,
        metadata={text: text, "__proto__": {text: [text]}},
    )
    grounding = Grounding((Claim(0, 60, "not_found", 0, (Source(0, 3, 70),), text, text),))
    verdicts = {
        "answer_support": grounding,
        "reference_support": grounding,
        "chunk_usefulness": Usefulness((ChunkVerdict(True, text),)),
        "relevancy": Rating(0.5, text),
    }
    return stored_run(
        [case, Case(id="__proto__", segment="constructor"), Case(id="failed")],
        {text: [scored(0.0, text), scored(1.0), Score("judge_failed", None, text)]},
        [{text: verdicts, "other": verdicts}, {}, {}],
        source=text,
        commit=text,
        notes=(Note(text, (text,)),),
        metrics=(MetricInfo(text, text),),
        fingerprint=Fingerprint(
            text, {text: 1}, (JudgeIdentity(text, text, {text: text}),), {text: text}
        ),
    )


def test_a_metric_shows_its_mean_interval_and_what_is_unscored(page, ferries):
    show(page, ferries)
    summary, card = ferries.metrics["faithfulness"], page.locator(".metric").first
    for text in ("0.433", f"{summary.low:.3f}–{summary.high:.3f}", "3/5 scored"):
        expect(card).to_contain_text(text)
    expect(card.locator(".unscored")).to_have_text(
        ["1 judge failed: timed out", "1 not applicable: declines"]
    )
    assert card.locator(".range").get_attribute("x1") == f"{summary.low * 100:.2f}%"


def test_the_worst_segment_follows_each_metrics_direction(page, ferries):
    show(page, ferries)
    assert page.locator(".worst b").all_text_contents() == ["1.00", "0.00"]
    page.locator(".worst a").first.click()
    assert listed(page) == ["shy"]
    page.locator(".worst a").last.click()
    assert listed(page) == ["wrong", "lost"]


def test_one_click_leads_from_a_figure_to_its_cases(page, ferries):
    show(page, ferries)
    assert listed(page) == ["shy", "wrong", "weak", "good", "lost"]
    for figure, cases in {
        ".headline >> nth=0": ["wrong", "weak", "good", "shy", "lost"],
        "[aria-label='0.3 to 0.4: 1 case']": ["weak"],
        ".unscored.not_applicable": ["shy"],
        ".note a": ["lost"],
    }.items():
        page.click(figure)
        assert listed(page) == cases
        expect(page.locator("#list")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#list a")).to_have_text(["shy"])
    page.click("#clear")
    assert len(listed(page)) == 5


def test_cases_are_searched_filtered_and_sorted(page, ferries):
    show(page, ferries)
    page.keyboard.press("/")
    page.keyboard.type("LAST when")
    assert listed(page) == ["wrong"]
    for words, cases in {"언제": ["weak"], "pier doog": ["good"], "zebra": [], ".*": []}.items():
        page.fill("[name=search]", words)
        assert listed(page) == cases
    page.click("#clear")
    page.select_option("[name=segment]", label="fares")
    page.click("#sort-0")
    assert listed(page) == ["weak", "good"]
    page.click("#sort-0")
    assert listed(page) == ["good", "weak"]
    page.click("#clear")
    page.select_option("[name=sort]", "id")
    assert listed(page) == ["good", "lost", "shy", "weak", "wrong"]
    page.select_option("[name=status]", "judge_failed")
    assert listed(page) == ["lost"]


def test_cases_open_by_address_and_by_keyboard(page, ferries):
    show(page, ferries, case="wrong")
    page.keyboard.press("ArrowRight")
    page.reload()
    expect(page.locator("#case .question")).to_have_text("배는 언제 떠나요?")
    assert page.get_attribute("#case .question", "lang") == "ko"
    page.keyboard.press("Escape")
    expect(page.locator("#list a:focus")).to_have_text("weak")
    page.keyboard.press("Enter")
    expect(page.locator("#case-title")).to_have_text("weak")
    show(page, ferries, case="absent")
    expect(page.locator("#count")).to_contain_text("no case “absent”")


def test_sentences_are_marked_by_code_point_and_linked_to_their_sources(page):
    answer = "🚢🚢 Boats run daily. Tickets cost 𝟡 euros and include lunch."
    chunk = "𠮷😀 Boats run daily. " + "Filler.\n" * 200 + "Tickets cost 7 euros."
    daily, price = span(answer, "Boats run daily."), (answer.index("Tickets"), len(answer))
    fare = Source(0, *span(chunk, "Tickets cost 7 euros."))
    claims = (
        Claim(*daily, "supported", 1, (Source(0, *span(chunk, "Boats run daily.")),)),
        Claim(*price, "not_found", 0, text="Lunch is included."),
        Claim(*price, "contradicted", 0, (fare,), "7, not 9", "A ticket is 9 euros."),
    )
    verdicts = {
        "a strict judge": {"answer_support": Grounding(claims)},
        "lenient": {"answer_support": Grounding((Claim(*price, "supported", 1),))},
    }
    case = Case(id="a", answer=answer, contexts=(Chunk(chunk),))
    run = stored_run([case], {"faithfulness": [scored(0.3)]}, [verdicts])
    show(page, run, status="unsupported")
    page.click("#list tbody tr")

    left, source = page.locator(".pane").first, page.locator(".chunk mark.bad")
    assert left.locator("mark").all_text_contents() == [answer[slice(*daily)], answer[price[0] :]]
    assert page.locator(".chunk .prose").text_content() == chunk
    expect(left.locator(".claim.warn .prose")).to_have_text(["Lunch is included."])
    expect(left.locator(".claim.bad p")).to_have_text(
        ["A ticket is 9 euros.", "Tickets cost 7 euros.", "7, not 9"]
    )
    left.locator("mark.good").hover()
    assert page.locator(".chunk .lit").all_text_contents() == ["Boats run daily."]
    expect(source).not_to_be_in_viewport()
    left.locator("mark.bad").click()
    expect(source).to_be_in_viewport()

    page.get_by_role("button", name="lenient").click()
    expect(page.locator("#case mark.good")).to_have_text([answer[price[0] :]])
    expect(page.locator("#case mark.bad")).to_have_count(0)


@pytest.mark.parametrize("by", ["segment", HOSTILE], ids=["segment", "metadata"])
def test_markup_in_any_field_stays_text(page, hostile, by):
    show(page, hostile.split_by(by))
    assert page.title().startswith(HOSTILE)
    page.click(".worst a")
    assert listed(page) == [HOSTILE]
    page.click("#list a")
    page.reload()
    assert page.text_content("#case-title") == HOSTILE
    assert page.text_content(".chunk .prose") == HOSTILE
    assert page.locator(".planted, img").count() == 0
    assert page.locator("script").count() == 4
    page.goto("about:blank")
    show(page, hostile, case="__proto__")
    expect(page.locator("#case > header")).to_contain_text("__proto__constructor")


def test_the_policy_stops_scripts_and_requests_that_are_not_the_pages_own(browser, ferries):
    planted = "<script>document.title = 'ran'</script><img src='beside.svg'>"
    Path("beside.svg").write_text("<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>")
    path = Path("tampered.html").absolute()
    path.write_text(run_page(ferries).replace("<main>", f"<main>{planted}"), encoding="utf-8")
    with browser.new_page() as page:
        page.goto(path.as_uri())
        assert page.title() != "ran"
        assert page.evaluate("document.images[0].naturalWidth") == 0
        assert len(listed(page)) == 5


def test_a_large_run_keeps_every_score_and_the_text_of_the_worst(page, monkeypatch):
    monkeypatch.setattr(reports, "MOST_FULL_CASES", 10)
    cases = [Case(id=f"it's {n}", question=f"Question {n}?") for n in range(60)]
    scores = {
        "mrr": [scored(n / 59) for n in range(60)],
        "map": [scored(n / 59) for n in range(60)],
        "abstention_rate": [scored(float(n == 58)) for n in range(60)],
    }
    run = stored_run(cases, scores)
    assert "Question 58?" in run_page(run)
    assert "Question 30?" not in run_page(run)
    show(page, run)
    expect(page.locator("#abridged")).to_contain_text("all 60 cases but the text of only the 10")
    page.click("#last-page")
    assert len(listed(page)) == 10
    page.click("#list a >> nth=-1")
    expect(page.locator(".command")).to_have_text("doryang show 0123456789 'it'\\''s 59'")
    expect(page.locator("#case .score")).to_have_text(["1.00", "1.00", "0.00"])


def test_long_texts_count_against_the_size_of_the_page(monkeypatch):
    monkeypatch.setattr(reports, "MOST_TEXT_BYTES", 25_000)
    cases = [Case(id=str(n), contexts=(Chunk(str(n) * 10_000),)) for n in range(9)]
    run = stored_run(cases, {"mrr": [scored(n / 9) for n in range(9)]})
    assert "the text of only the 3 worst" in run_page(run)


def test_thousands_of_segments_are_cut_to_the_worst_and_stay_reachable(page, monkeypatch):
    cases = [Case(id=str(n), segment=f"shop-{n:04}") for n in range(2000)]
    run = stored_run(cases, {"mrr": [scored(1 - n / 2000) for n in range(2000)]})
    show(page, run)
    expect(page.locator(".segments bdi")).to_have_count(40)
    expect(page.locator(".segments bdi").first).to_have_text("shop-1999")
    page.fill("[name=search]", "shop-0007")
    assert listed(page) == ["7"]
    monkeypatch.setattr(reports, "MOST_SEGMENTS", 1999)
    assert "2,000 different values are too many" in run_page(run)


def test_retrieval_and_imported_runs_show_what_they_have(page):
    Path("qrels").write_text("q1 0 a 1\nq2 0 b 1\n")
    Path("results").write_text("q1 Q0 a 1 2.0 x\nq2 Q0 c 1 2.0 x\n")
    retrieval = doryang.evaluate_retrieval("qrels", "results", "mrr")
    imported = doryang.import_scores([{"id": "q2", "question": "Why?", "mrr": 0}], "elsewhere")
    for run in (retrieval, imported):
        page.goto("about:blank")
        show(page, run, case="q2")
        expect(page.locator("#case .score")).to_have_text(["0.00"])
        expect(page.locator("#segments, .chunk, mark")).to_have_count(0)
        assert not {"undefined", "null", "None", "NaN"} & set(page.inner_text("body").split())


def test_a_phone_needs_no_sideways_scrolling_and_the_theme_switches(browser, hostile):
    options = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"}
    with watched_page(browser, **options) as page:
        show(page, hostile)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        expect(page.locator("body")).to_have_css("background-color", "rgb(15, 17, 22)")
        page.click("#theme")
        expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")
        page.click("#list a >> nth=0")
        assert page.eval_on_selector(".case-body", "body => body.scrollWidth") == 360


def test_the_notebook_view_has_no_script_and_styles_only_itself(page, hostile):
    page.set_content(notebook_view(hostile))
    assert page.locator("script, img, a, link").count() == 0
    expect(page.locator("tbody tr").first).to_contain_text(HOSTILE)
    expect(page.locator("tbody tr").first).to_contain_text("2/3 1 judge failed")
    selectors = page.evaluate("[...document.styleSheets[0].cssRules].map(r => r.selectorText)")
    assert all(selector.startswith((".doryang", "div.doryang")) for selector in selectors)
