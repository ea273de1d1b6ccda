"""What the review routes send."""

import csv
import io
import zipfile

import pytest
from support.review_pages import answers, served_queue

FORMULA = '=CONCAT("a","b")'
BEST = {"faithfulness": 2, "answer_relevancy": 2}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    rows = [row | {"question": f"{FORMULA} {row['id']}", "hint": "0.4321"} for row in answers(6)]
    with served_queue(tmp_path_factory.mktemp("review"), rows) as running:
        yield running


def desk_of(server, name):
    client = server.client_with(server.add_token(name, "reviewer"))
    item = client.post("/review/next").json()["item"]
    return client, {"key": item["key"], "shown": item["shown"]}


def test_only_the_reply_to_a_label_holds_the_judges_score(server):
    client, item = desk_of(server, "blind")
    replies = [
        client.post("/review/next"),
        client.post("/review/label", json={**item, "values": {}}),
        client.post("/review/skip", json=item),
        client.post("/review/undo", json={}),
    ]
    assert [reply.status_code for reply in replies] == [200, 400, 200, 200]
    for reply in replies:
        assert not any(word in reply.text for word in ('"judge"', "reasoning", "score", "0.4321"))

    labelled = client.post("/review/label", json={**item, "values": BEST}).json()
    assert [each["metric"] for each in labelled["revealed"]] == list(BEST)
    assert all(0 <= float(each["judge"]) <= 1 for each in labelled["revealed"])
    assert labelled["item"] == client.post("/review/next").json()["item"]


def test_bad_requests_are_refused_and_skip_gets_past_a_missing_item(server):
    client, item = desk_of(server, "clumsy")
    _, others = desk_of(server, "other")
    for action, body in [
        ("label", {**others, "values": BEST}),
        ("label", {**item, "key": 10**30, "values": BEST}),
        ("label", {**item, "values": BEST | {"faithfulness": 3}}),
        ("label", {**item, "values": BEST, "note": ["a list"]}),
        ("label", {**item, "shown": "other text", "values": BEST}),
        ("promote", {**item, "shown": "other text", "reference": "It costs $12.", "gold": []}),
        ("promote", {**item, "reference": "It costs $12.", "gold": [7]}),
        ("promote", {**item, "reference": "It costs $12.", "gold": [-1]}),
    ]:
        reply = client.post(f"/review/{action}", json=body)
        assert (reply.status_code, list(reply.json())) == (400, ["error"]), body
    assert client.post("/review/skip", json={"key": 999}).json()["item"]["key"] == item["key"]


def test_flagged_failures_are_exported_as_text(server):
    client, item = desk_of(server, "flagger")
    assert "Nothing is flagged" in client.get("/review/flagged").text
    assert client.get("/review/flagged/sheet").status_code == 200
    flag = {**item, "values": {}, "note": "@무례한 말투", "flagged": True}
    client.post("/review/label", json=flag).raise_for_status()

    text = client.get("/review/flagged/sheet?format=csv").content.decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(text))
    assert (row["note"], row["segment"], row["reviewer"]) == ("'@무례한 말투", "billing", "flagger")
    assert row["question"].startswith(f"'{FORMULA}")
    with zipfile.ZipFile(io.BytesIO(client.get("/review/flagged/sheet").content)) as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
        assert FORMULA in book.read("xl/sharedStrings.xml").decode()

    assert "Case in full" not in client.get("/review/flagged").text
    assert "Case in full" in server.client.get("/review/flagged").text
