import json
import time
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect
from support.browser import chromium
from support.server import Server

import doryang
from doryang.ingest import SampleScorer
from doryang.project import Project
from doryang.records.cases import Case, Chunk, Turn
from doryang.render import links
from doryang.review import Reviewer
from doryang.samples import Sample, add_samples

HOSTILE = "</title></script></svg>\"'><img src=x onerror=alert(1)>{{7*7}}"
KOREAN = "일일권은 12달러입니다."
CASES = 230


def hostile_sample(number):
    case = Case(
        id=f"{HOSTILE}/한글/{number}",
        question=f"{HOSTILE} 일일권은 얼마인가요?",
        history=(Turn(HOSTILE, HOSTILE),),
        answer=f"{KOREAN} {HOSTILE} The moon has {number} rivers.",
        contexts=(Chunk(f"{KOREAN} {HOSTILE}", HOSTILE),),
        segment=HOSTILE,
        time=datetime.now(UTC),
        metadata={HOSTILE: HOSTILE},
    )
    return Sample(
        case=case, user=HOSTILE, version=HOSTILE, segments={HOSTILE: HOSTILE}, probability=1
    )


def rows(ending):
    return [
        {
            "id": f"{HOSTILE}/{n}",
            "question": f"{HOSTILE} What does pass {n} cost?",
            "answer": f"Pass {n} costs {n} dollars. {ending}",
            "contexts": [f"Pass {n} costs {n} dollars. The keyword is w{n}w. {HOSTILE}"],
            "segment": f"{HOSTILE}{n % 2}",
        }
        for n in range(CASES)
    ]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    (settings := folder / "doryang.toml").write_text('cases = "cases.jsonl"\n[review]\nshare = 1')
    (folder / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows("")))
    project = Project.open(settings)
    with project.database.transaction() as connection:
        add_samples(connection, [hostile_sample(number) for number in range(12)])
    with SampleScorer(project) as scorer:
        scorer.score_due(time.time() + 1)
    desk = Reviewer(project, HOSTILE)
    while item := desk.next():
        levels = {each.metric: item.key % len(each.levels) for each in item.rubric}
        desk.label(item.key, levels, note=HOSTILE)
    runs = [doryang.evaluate(rows(end), config=settings).id for end in ("", "The moon is cheese.")]
    with Server(folder) as started:
        started.runs = runs
        yield started


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


def test_hostile_markup_stays_text_and_fits_a_phone(server, browser):
    before, after = server.runs
    paths = [
        "/scores",
        "/scores?dimension=segment",
        "/samples",
        links.to("/samples", dimension=HOSTILE, segment=HOSTILE, metric="faithfulness"),
        links.case("production", hostile_sample(0).case.id),
        links.run(after),
        links.case(after, f"{HOSTILE}/1"),
        links.to("/compare", a=before, b=after),
        "/calibration",
        "/drift",
        links.to("/scores", metric=HOSTILE),
    ]
    with server.page(browser, viewport={"width": 390, "height": 800}) as page:
        for path in paths:
            page.goto(server.url + path)
            expect(page.locator("main")).to_contain_text(HOSTILE[:38], timeout=30_000)
            assert page.locator("img, main script").count() == 0, path
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, path


def test_a_point_leads_to_a_sample_with_its_claims_and_sources(server, browser):
    with server.page(browser, "/scores") as page:
        page.locator("#segments .trend a").first.click()
        expect(page.locator("select[name=segment]")).to_have_value(HOSTILE)
        page.locator("a.asked").first.click()
        expect(page.locator(".claim").first).to_contain_text("rivers")
        expect(page.locator(".chunk mark").first).to_contain_text(KOREAN)
        assert page.locator(".question").get_attribute("lang") == "ko"


def test_a_choice_filters_at_once(server, browser):
    with server.page(browser, "/samples") as page:
        page.get_by_label("Order").select_option("faithfulness")
        expect(page.locator("th[aria-sort]")).to_have_text("faithfulness")


def test_a_runs_text_is_fetched_and_searched_to_its_last_case(server, browser):
    with server.page(browser, links.run(server.runs[0])) as page:
        expect(page.locator("#list .asked")).to_have_count(25)
        page.get_by_label("Search").fill("keyword")
        expect(page.locator("#count")).to_have_text(f"{CASES} cases")
        page.get_by_label("Search").fill(f"w{CASES - 1}w")
        expect(page.locator("#count")).to_have_text(f"1 of {CASES} cases")
        page.locator("#list tbody tr").click()
        expect(page.locator("#case .chunk")).to_contain_text(f"w{CASES - 1}w")
        page.keyboard.press("Escape")
        page.locator(".places").get_by_text("Runs").click()
        expect(page.locator("h1")).to_contain_text("Runs")


def test_a_disagreement_opens_with_what_people_said(server, browser):
    with server.page(browser, "/calibration") as page:
        page.locator("a.disagreement").first.click()
        expect(page.locator("#case")).to_contain_text("by people")


def test_a_comparison_queues_its_cases(server, browser):
    with server.page(browser, "/runs") as page:
        page.get_by_role("button", name="Compare").click()
        page.get_by_role("button", name="Queue B's cases for review").click()
        expect(page.locator(".action [role=status]")).to_have_text("Queued 100 cases.")
    item = Reviewer(Project.open(server.folder / "doryang.toml"), "next").next()
    assert item.run == server.runs[1]
