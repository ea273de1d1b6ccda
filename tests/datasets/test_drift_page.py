import time

from playwright.sync_api import expect
from support.server import Server

from doryang.datasets import stored_drift
from doryang.project import Project


def test_reading_the_page_starts_no_measurement(tmp_path):
    (settings := tmp_path / "doryang.toml").write_text("")
    with Server(tmp_path) as server:
        # A running or finished measurement would no longer be due.
        assert all(" data-due>" in server.client.get("/drift").text for _ in range(10))
        assert stored_drift(Project.open(settings).database) is None

        server.client.post("/drift").raise_for_status()
        deadline = time.monotonic() + 30
        while "No cases are set" not in (text := server.client.get("/drift").text):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert " data-due>" not in text


def test_a_browser_asks_for_the_measurement_that_is_due(tmp_path, browser):
    with Server(tmp_path) as server, server.page(browser, "/drift") as page:
        expect(page.locator("main")).to_contain_text("No cases are set", timeout=30_000)
