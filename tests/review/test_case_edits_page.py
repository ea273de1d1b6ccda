"""No reviewer's work is lost: edits of the set, resends, undos and flags, over HTTP."""

import json
import random
from pathlib import Path

import pytest
from support.review_pages import answers, served_to_two

import doryang

BEST = {"faithfulness": 2, "answer_relevancy": 2}
[ROW] = answers(1)
OTHER = b'{ "question": "Caf\\u00e9?",   "id": "other", "weight": 1.50 }\r\n'
CURATED = {"id": "curated", "question": ROW["question"], "reference": "Curated."}
SET = Path("cases.jsonl")


class Reviewer:
    """Holds an item as the page does."""

    def __init__(self, server, name):
        self.client = server.client_with(server.add_token(name, "reviewer"))
        self.post("next")

    def post(self, action, **body):
        reply = self.client.post(f"/review/{action}", json=body)
        self.said = reply.json()
        self.item = self.said.get("item") or self.item
        return reply.status_code

    def act(self, action, **body):
        return self.post(action, key=self.item["key"], shown=self.item["shown"], **body)

    def save(self, **changes):
        form = self.item["draft"]
        return self.act("promote", **{name: form[name] for name in ("reference", "gold")} | changes)


def write_set(*cases):
    SET.write_bytes(OTHER + "".join(json.dumps(case) + "\n" for case in cases).encode())


def labels():
    """Of each case after the first, whose line must not change."""
    first, *others = SET.read_bytes().splitlines(keepends=True)
    assert first == OTHER
    return [(case.get("reference"), case.get("relevant_ids")) for case in map(json.loads, others)]


@pytest.fixture
def server(tmp_path, each_store):
    write_set()
    with served_to_two(tmp_path, [ROW], "run") as running:
        yield running


def test_reviewers_add_correct_and_undo_in_turn(server):
    one, two = Reviewer(server, "one"), Reviewer(server, "two")
    # Text that does not compress is too long for an index of PostgreSQL.
    long = random.Random(0).randbytes(8000).hex()
    assert one.save(reference=long, gold=[1]) == 200
    assert (two.act("unpromote"), two.said["removed"]) == (200, False)
    assert labels() == [(long, ["zone-0"])]
    assert two.save(reference="Second.") == 200
    assert one.save(gold=[0]) == 409
    assert one.item["draft"]["reference"] == "Second."
    assert one.act("unpromote") == 400
    assert one.save(gold=[0]) == 200
    assert two.act("unpromote") == 400
    assert labels() == [("Second.", ["helmets"])]
    for reviewer, left in [
        (one, [("Second.", ["zone-0"])]),
        (two, [(long, ["zone-0"])]),
        (one, []),
    ]:
        assert (reviewer.act("unpromote"), labels()) == (200, left)

    # A case that a second reviewer saved as it was, or that was edited by hand, is theirs too.
    assert one.save(reference="Same.") == two.save(reference="Same.", gold=[]) == 200
    assert one.act("unpromote") == 400
    assert two.act("unpromote") == 200
    SET.write_bytes(SET.read_bytes().replace(b"billing", b"prices"))
    assert (one.act("unpromote"), labels()) == (400, [("Same.", None)])


def test_a_save_changes_what_was_changed_and_nothing_else(server):
    write_set(CURATED | {"relevant_ids": {"zone-0": 3, "unseen": 2}})
    one = Reviewer(server, "one")
    assert (one.item["draft"]["reference"], one.item["draft"]["gold"]) == ("Curated.", [1])
    before = SET.read_bytes()
    assert (one.save(), SET.read_bytes()) == (200, before)
    one.save(reference="")
    assert labels() == [(None, {"zone-0": 3, "unseen": 2})]
    one.save(gold=[])
    assert labels() == [(None, {"unseen": 2})]
    one.act("unpromote")
    assert labels() == [("Curated.", {"zone-0": 3, "unseen": 2})]

    write_set(CURATED | {"reference": "By hand.", "relevant_ids": ["zone-0"]})
    assert one.save(gold=[]) == 409
    shown = one.item
    assert one.save(gold=[]) == 200
    assert labels() == [("By hand.", {"zone-0": 0})]
    one.item = shown  # The reply was lost.
    assert one.save(gold=[]) == 200

    SET.write_text("{broken")
    assert one.post("next") == 200
    assert "cases.jsonl" in one.item["set"]["problem"]
    assert (one.save(reference="New."), SET.read_text()) == (400, "{broken")


def test_a_resend_adds_to_the_label_and_an_undo_gives_it_all_back(server):
    one, two = Reviewer(server, "one"), Reviewer(server, "two")
    one.act("label", values=BEST)
    one.act("label", values=BEST | {"faithfulness": 0}, note="Rude", flagged=True)
    one.act("label", values=BEST, note="Rude.")
    one.act("label", values=BEST)
    assert one.said["saved"] == {"values": BEST, "note": "Rude.", "flagged": True}
    assert [(each.value, each.note) for each in doryang.review_labels()] == [(1, "Rude.")] * 2

    for path in ("/review/flagged", "/review/flagged/sheet?format=csv"):
        assert "Rude." in server.client.get(path).text
        assert "Rude." not in two.client.get(path).text
    assert "wait for your own label: 1" in two.client.get("/review/flagged").text
    two.act("skip")
    assert "Rude." in two.client.get("/review/flagged").text

    two.post("undo")
    two.act("label", values={}, note="Too long.", flagged=True)
    two.act("label", values=BEST, note="Off topic.", flagged=True)
    assert len(doryang.review_labels()) == 4
    two.post("undo")
    draft = two.item["draft"]
    assert (draft["values"], draft["flagged"]) == (BEST, True)
    assert draft["note"] == "Too long.\nOff topic."
