"""Alerts on pages, in the terminal and for Prometheus."""

from datetime import UTC, datetime

import pytest
from prometheus_client.parser import text_string_to_metric_families
from support.browser import chromium
from support.commands import doryang, doryang_json, wait_until
from support.incidents import add_incident, project_with
from support.samples import new_setup
from support.server import Server

from doryang.actions import Alert
from doryang.monitor.alerts import open_alert
from doryang.monitor.live import check_stored_traffic
from doryang.samples import backlog

HOSTILE = '<img src=x onerror=alert(1)>"\\ [red]{{7*7}}\x1b[2J\n환불'


@pytest.fixture
def project():
    project = project_with("[production]\nsample = 1.0")
    add_incident(project.database, segment=HOSTILE, question=HOSTILE, answer=HOSTILE)
    return project


def test_an_alert_leads_to_its_worst_query_and_is_acknowledged(project):
    [alert] = check_stored_traffic(project)
    phone = {"viewport": {"width": 390, "height": 800}}
    with (
        Server() as server,
        chromium() as browser,
        server.page(browser, "/alerts", **phone) as page,
    ):
        fits = "document.documentElement.scrollWidth <= innerWidth && !document.images.length"
        assert page.evaluate(fits)
        page.get_by_role("link", name="faithfulness got worse in <img src=x").click()
        facts = page.locator(".facts").inner_text()
        for text in ("{{7*7}}", "2.0", "Generation", f"{alert.before:.2f} → {alert.after:.2f}"):
            assert text in facts
        assert page.locator(".onset polyline").count() == 2 and page.evaluate(fits)
        with page.expect_navigation():
            page.get_by_role("button", name="Acknowledge").click()
        assert page.locator("#state").inner_text() == "acknowledged"
        page.locator(".queries a").first.click()
        page.wait_for_url(f"**/samples/{alert.cases[0]}")

        reader = server.client_with(server.add_token("one reader", "reader"))
        assert reader.get("/alerts/unknown").status_code == 404
        assert server.client.post("/alerts/%00/acknowledge").status_code == 404


def test_a_silence_has_a_page_too():
    project, now = project_with(), datetime.now(UTC)
    silence = Alert(id="quiet", kind="judge_failing", message=HOSTILE, at=now, since=now)
    with project.database.transaction() as connection:
        open_alert(connection, project.settings, silence)
    with Server() as server:
        for path in ("/alerts", "/alerts/quiet"):
            text = server.client.get(path).text
            assert "The judge is failing" in text and "&lt;img" in text and "<img src=x" not in text


def test_commands_list_show_acknowledge_and_resolve(project):
    [alert] = check_stored_traffic(project)
    listed, shown = doryang("alerts").stdout, doryang("alerts", "show", alert.id).stdout
    assert alert.id in listed and "[red]" in shown and alert.cases[0] in shown
    assert "\x1b" not in listed + shown
    assert doryang_json("alerts", "ack", alert.id)["alert"]["acknowledged"]
    assert "new usual level" in doryang("alerts", "resolve", alert.id).stdout
    assert doryang_json("alerts") == {"alerts": []}
    assert "accepted" in doryang("alerts", "list", "--all").stdout
    assert "no alert 'nope'" in doryang("alerts", "ack", "nope", status=2).stderr
    assert "after `list`" in doryang("alerts", "--store", "other.db", "list", status=2).stderr


def test_prometheus_reads_traffic_scores_and_alerts(each_store):
    project = project_with("[production]\nsample = 1.0")
    case = {"question": "When?", "answer": "It opens at nine.", "contexts": ["It opens at nine."]}

    def scraped(client):
        reply = client.get("/metrics")
        assert reply.headers["content-type"].startswith("text/plain; version=0.0.4")
        return {
            (
                sample.name.removeprefix("doryang_"),
                *dict(sorted(sample.labels.items())).values(),
            ): sample.value
            for family in text_string_to_metric_families(reply.text)
            for sample in family.samples
        }

    with Server() as server:
        reader = server.client_with(server.add_token("prometheus", "reader"))
        assert scraped(reader)["queries", "", ""] == 0
        name = 'a "b" \\ 환불'
        server.client.post("/api/cases", json=[{**case, "segment": name}] * 2 + [case])
        wait_until(lambda: not backlog(project.database))
        found = scraped(reader)
        assert (found["queries", "", ""], found["samples",], found["backlog",]) == (3, 3, 0)
        assert found["scores", "segment", "faithfulness", name] == 2
        assert found["score_mean", "segment", "faithfulness", name] == 1
        assert found["open_alerts", "drop"] == found["pending_deliveries",] == 0
        assert found["daily_budget_dollars",] == 10
        add_incident(project.database, setup=new_setup(project.database))
        wait_until(lambda: scraped(reader)["open_alerts", "drop"] == 1)
