import numpy as np
import pytest
from support.browser import chromium, watched_page
from support.commands import doryang, doryang_json, write_jsonl
from support.model_server import ModelServer
from support.queries import ask, is_about, mixed

from doryang import InputError, check_drift

USUAL = {"parking": 4, "payroll": 3, "laptop": 2}
ADDRESS, MARKUP = "mina@example.com", "<img src=x onerror=alert(1)>"


@pytest.fixture
def files(tmp_path, monkeypatch):
    """A set of cases, and a log whose second month has a new topic."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    write_jsonl("cases.jsonl", [{"question": q} for q in mixed(USUAL, 300, rng)])
    visas = [f"{q} {ADDRESS} {MARKUP}" for q in ask("visa", 60, rng)]
    months = {"2026-05-10": mixed(USUAL, 300, rng), "2026-06-10": mixed(USUAL, 240, rng) + visas}
    rows = [{"asked": q, "time": day} for day, asked in months.items() for q in asked]
    write_jsonl("log.jsonl", rows)
    write_jsonl("may.jsonl", rows[:300])
    return "cases.jsonl", "log.jsonl", "--column", "question=asked"


def test_a_new_topic_fails_the_check_with_redacted_examples(files):
    result = doryang_json("drift", *files, "--since", "2026-06-01", status=1)
    (new,) = result["growing"]
    assert result["drifted"] and result["kl"] > result["chance_kl"] > 0
    assert new["window"] == pytest.approx(0.2, abs=0.01)
    assert all(is_about("visa", text) and "<EMAIL_" in text for text in new["examples"])
    assert ADDRESS not in str(result)


def test_steady_traffic_passes(files):
    shown = doryang("drift", "cases.jsonl", "may.jsonl", *files[2:]).stdout
    assert "No drift" in shown and "chance alone gives" in shown


def test_two_logs_share_the_column(files):
    assert "New: " in doryang("drift", "may.jsonl", *files[1:], status=1).stdout


def test_the_page_plots_both_mixes_and_keeps_queries_as_text(files, tmp_path):
    result = doryang_json("drift", *files, "--html", "drift.html", status=1)
    shares = result["mixes"][0]["shares"]
    rise = max(shares, key=lambda share: share["window"] - share["reference"])
    with chromium() as browser, watched_page(browser) as page:
        page.goto((tmp_path / "drift.html").as_uri())
        assert MARKUP in page.locator("#growing li").first.inner_text()
        assert page.locator("#mix-1 rect").count() == 2 * len(shares)
        first = page.locator("#mix-1 tbody tr").first
        assert first.locator("th").inner_text() == rise["name"]
        before, after = first.locator("rect").evaluate_all("all => all.map(r => r.getBBox().width)")
        assert before < after / 2


def test_the_projects_embedder_sees_only_redacted_text(files, tmp_path):
    with ModelServer() as server:
        settings = f'[embedder]\nmodel = "openai:embed"\nbase_url = "{server.url}"\n'
        (tmp_path / "doryang.toml").write_text(settings)
        result = doryang_json("drift", *files, status=1)
        sent = [text for call in server.embeddings for text in call.texts]
    assert result["embedder"] == "openai:embed"
    assert all(is_about("visa", text) for text in result["growing"][0]["examples"])
    assert len(sent) > 300 and ADDRESS not in " ".join(sent)


def test_rows_in_memory(files):
    def rows(topic):
        return ({"question": "Hello", "topic": topic, "user_id": at} for at in range(100))

    drift = check_drift(rows("cars"), rows("pay"), columns={"time": ""})
    assert [(change.topic, change.new) for change in drift.growing] == [("pay", True)]
    with pytest.raises(InputError, match="identifies people"):
        check_drift(rows("cars"), rows("pay"), by="user_id")
