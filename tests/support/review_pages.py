"""A served project with answers to review, and a reviewer's hands on the page."""

import doryang
from support.commands import wait_until, write_jsonl
from support.server import Server

SETTINGS = 'cases = "cases.jsonl"\n\n[review]\ndouble = 0\n'
FIRST_CASE = {"id": "first", "question": "Is there a first case?", "reference": "There is."}


def answers(count):
    """Every other one states a price that its chunks do not."""
    return [
        {
            "id": f"q{number}",
            "question": f"What does the pass for zone {number} cost?",
            "contexts": [
                {"id": "helmets", "text": "Helmets are lent free of charge at every station."},
                {"id": f"zone-{number}", "text": f"The pass for zone {number} costs $12."},
            ],
            "answer": f"The pass for zone {number} costs ${95 if number % 2 else 12}.",
            "segment": "billing",
        }
        for number in range(count)
    ]


def _write_project(folder, settings):
    config = folder / "doryang.toml"
    config.write_text(SETTINGS + settings, encoding="utf-8")
    write_jsonl(folder / "cases.jsonl", [FIRST_CASE])
    return config


def served_traffic(folder):
    """Every answer that is posted to it is sampled and queued."""
    _write_project(folder, "share = 1\n\n[production]\nsample = 1\n")
    return Server(folder)


def served_queue(folder, rows, settings=""):
    config = _write_project(folder, settings)
    run = doryang.evaluate(rows, config=config, progress=False)
    doryang.queue_for_review(run.id, config=config)
    return Server(folder)


def served_to_two(folder, rows, source):
    """Two reviewers are to label each row, which is of a `run` or of `production`."""
    config = folder / "doryang.toml"
    config.write_text(
        'cases = "cases.jsonl"\nmetrics = ["faithfulness", "answer_relevancy"]\n'
        '[[judges]]\nmodel = "builtin"\n[review]\ndouble = 1\nshare = 1\n[production]\nsample = 1\n'
    )
    if source == "run":
        run = doryang.evaluate(rows, config=config, progress=False)
        doryang.queue_for_review(run.id, config=config)
        return Server(folder)
    server = Server(folder)
    server.client.post("/api/cases", json=rows)
    wait_until(lambda: doryang.review_progress(config=config).queued == len(rows))
    return server


def question_on(page):
    """Wait until an item takes keys, and give its question."""
    page.locator('#item-panes[aria-busy="false"]').wait_for()
    return page.locator("#question").inner_text()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def label(page, keys="3 3"):
    question = question_on(page)
    with page.expect_response("**/review/label"):
        press(page, f"{keys} Enter")
    return question
