"""The review page, in Chromium against the real server."""

import json

import pytest
from playwright.sync_api import expect
from support.browser import chromium
from support.commands import wait_until, write_jsonl
from support.review_pages import (
    answers,
    label,
    press,
    question_on,
    served_queue,
    served_to_two,
    served_traffic,
)

import doryang

HOSTILE = (
    "<img src=x onerror=alert(1)></textarea></script><script>alert(2)</script>\"'&lt;{{ 7*7 }}"
)


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=15_000)
    with chromium() as launched:
        yield launched


@pytest.fixture
def server(tmp_path):
    with served_queue(tmp_path, answers(8)) as running:
        yield running


def cases_of(server):
    return list(map(json.loads, (server.folder / "cases.jsonl").read_text("utf-8").splitlines()))


def lose_reply(route):
    route.fetch()
    route.fulfill(status=408)


def chosen(page):
    return page.locator(".choice:has(:checked) span").all_inner_texts()


def test_five_labels_and_a_promotion_by_keyboard_change_the_calibration(tmp_path, browser):
    with (
        served_traffic(tmp_path) as server,
        server.page(browser, "/review", server.add_token("mina", "reviewer")) as page,
        server.page(browser, "/calibration") as calibration,
    ):
        expect(calibration.locator("main")).to_contain_text("No person has checked the judge")
        expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
        server.client.post("/api/cases", json=answers(8)).raise_for_status()
        wait_until(lambda: doryang.review_progress(config=tmp_path / "doryang.toml").queued == 8)
        promoted = question_on(page)
        press(page, "Shift+Digit2 r")
        page.keyboard.type("It costs $12.")
        press(page, "Enter e")
        seen = [label(page, keys) for keys in ("3 3 f", "1 3", "2 3", "1 1", "3 3")]
        assert len(set(seen)) == 5
        expect(page.locator("#counts")).to_have_text("5 labelled · 3 waiting")
        expect(page.locator("#last")).to_contain_text(seen[-1])
        expect(page.locator("#last")).to_contain_text("You: Yes (1.00)")
        expect(page.locator("#last")).to_contain_text("Judge: ")

        _, added = cases_of(server)
        assert (added["question"], added["reference"]) == (promoted, "It costs $12.")
        assert list(added["relevant_ids"]) == [f"zone-{promoted.split()[-2]}"]

        calibration.reload()
        expect(calibration.locator("main")).to_contain_text("5 labels")

        calibration.goto(server.url + "/review/flagged")
        calibration.get_by_role("link", name="Case in full").click()
        expect(calibration.locator("main")).to_contain_text(promoted)


def test_skip_and_undo_bring_back_the_item_with_what_was_typed(server, browser):
    with server.page(browser, "/review") as page:
        question_on(page)
        press(page, "u")
        expect(page.locator("#status")).to_have_text("There is nothing to undo.")
        question_on(page)
        press(page, "n")
        page.keyboard.type("unsure 12 fsue")
        press(page, "Escape")
        labelled = label(page, "1 2")
        skipped = question_on(page)
        press(page, "s")
        assert question_on(page) not in (labelled, skipped)
        press(page, "u")
        assert question_on(page) == skipped
        press(page, "u")
        assert question_on(page) == labelled
        assert chosen(page) == ["No", "Partly"]
        expect(page.locator("#note")).to_have_value("unsure 12 fsue")
        expect(page.locator("#counts")).to_contain_text("0 labelled")
        expect(page.locator("#last")).not_to_contain_text("Judge: ")

        press(page, "c Escape e")
        expect(page.locator("#about")).to_contain_text("in the case set")
        assert len(cases_of(server)) == 2
        press(page, "Shift+KeyE")
        expect(page.locator("#status")).to_have_text("Taken out of the set.")
        assert len(cases_of(server)) == 1


def test_two_reviewers_share_the_queue_until_it_is_empty(server, browser):
    with (
        server.page(browser, "/review", server.add_token("mina", "reviewer")) as first,
        server.page(browser, "/review", server.add_token("omar", "reviewer")) as second,
    ):
        seen = [label(page) for _ in range(4) for page in (first, second)]
        assert sorted(seen) == [row["question"] for row in answers(8)]
        expect(second.get_by_text("Nothing is waiting for you")).to_be_visible()
        press(second, "u")
        assert question_on(second) == seen[-1]


@pytest.mark.parametrize("source", ["run", "production"])
def test_two_reviewers_edit_one_case_and_neither_loses_work(tmp_path, browser, source):
    [row] = answers(1)
    curated = {"id": "curated", "question": row["question"], "reference": "Curated."}
    write_jsonl(tmp_path / "cases.jsonl", [curated | {"relevant_ids": ["zone-0", "unseen"]}])

    def labels():
        [case] = cases_of(server)
        return case.get("reference"), set(case["relevant_ids"])

    with (
        served_to_two(tmp_path, [row | {"reference": "Older."}], source) as server,
        server.page(browser, "/review", server.add_token("one", "reviewer")) as first,
        server.page(browser, "/review", server.add_token("two", "reviewer")) as second,
    ):
        question_on(first)
        expect(first.locator("#reference")).to_have_value("Curated.")
        expect(first.locator("#run-reference")).to_contain_text("Older.")
        expect(first.get_by_label("Chunk 2 is gold")).to_be_checked()
        first.locator("#reference").fill("Corrected.")
        press(first, "Escape e")
        expect(first.locator("#status")).to_contain_text("now has your corrections")

        question_on(second)
        press(second, "Shift+Digit1 e")
        expect(second.get_by_role("alert")).to_contain_text("reference is now: Corrected.")
        assert labels() == ("Corrected.", {"zone-0", "unseen"})
        question_on(second)
        press(second, "e")
        expect(second.locator("#status")).to_contain_text("now has your corrections")
        assert labels() == ("Corrected.", {"helmets", "zone-0", "unseen"})

        first.locator("#reference").fill("")
        press(first, "Escape Shift+KeyE")
        expect(first.get_by_role("alert")).to_contain_text("edited since")
        first.reload()
        expect(first.get_by_role("alert")).to_contain_text("gold chunks are now: 1, 2")
        expect(first.locator("#reference")).to_have_value("")
        question_on(first)
        press(first, "Shift+Digit1 Shift+Digit2 e")
        expect(first.locator("#status")).to_contain_text("now has your corrections")
        assert labels() == (None, {"unseen"})
        press(first, "Shift+KeyE")
        expect(first.locator("#reference")).to_have_value("Corrected.")
        assert labels() == ("Corrected.", {"helmets", "zone-0", "unseen"})


def test_a_note_outlasts_a_resend_and_an_undo_after_a_new_sign_in(server, browser):
    with server.page(browser, "/review") as page:
        page.route("**/review/label", lose_reply, times=1)
        first = label(page, "1 3")
        expect(page.get_by_role("alert")).to_contain_text("What you typed is kept")
        page.locator("#note").fill("Wrong price.")
        label(page, "Escape f")
        question_on(page)
        press(page, "f s")
        expect(page.locator("#status")).to_contain_text("A skip saves no flag or note")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()
        server.sign_in(page, "/review")
        for _ in range(2):
            question_on(page)
            press(page, "u")
        assert (question_on(page), chosen(page)) == (first, ["No", "Yes"])
        expect(page.locator("#note")).to_have_value("Wrong price.")
        label(page, "2")
        page.goto(server.url + "/review/flagged")
        expect(page.locator(".remark")).to_have_text("Wrong price.")


def test_keys_typed_ahead_never_label_an_unseen_item(server, browser):
    with server.page(browser, "/review") as page:
        # The page's clock stands still, so every key below comes before anyone could read.
        page.clock.install(time=0)
        page.reload()
        first = question_on(page)
        page.clock.pause_at(3600)
        held = []
        page.route("**/review/label", lambda route: held.append(route), times=1)
        press(page, "1 1 Enter 3 3 Enter s")
        expect(page.locator("#status")).to_contain_text("ignored")
        held.pop().continue_()
        expect(page.locator("#question")).not_to_have_text(first)
        for _ in range(3):
            page.clock.run_for(200)
            press(page, "3 3 Enter")
        page.clock.resume()
        question_on(page)
        assert chosen(page) == []
        expect(page.locator("#last")).to_contain_text("You: No")
        page.reload()
        expect(page.locator("#counts")).to_contain_text("1 labelled")


def test_a_failed_request_loses_nothing_and_a_retry_counts_once(server, browser):
    with server.page(browser, "/review") as page:
        first = question_on(page)
        page.route("**/review/label", lose_reply, times=1)
        page.route("**/review/promote", lambda route: route.fulfill(status=408), times=1)
        page.locator("#reference").fill("정기권은 12달러입니다.")
        press(page, "Escape e")
        expect(page.get_by_role("alert")).to_contain_text("408")
        page.reload()
        assert question_on(page) == first
        expect(page.locator("#reference")).to_have_value("정기권은 12달러입니다.")

        page.locator("#note").fill("가격이 틀림")
        label(page, "Escape 1 3 f")
        expect(page.get_by_role("alert")).to_contain_text("What you typed is kept")
        assert (question_on(page), chosen(page)) == (first, ["No", "Yes"])
        expect(page.locator("#note")).to_have_value("가격이 틀림")
        press(page, "Enter")
        assert question_on(page) != first
        expect(page.locator("#counts")).to_contain_text("1 labelled")
        expect(page.get_by_role("alert")).to_be_hidden()
        page.goto(server.url + "/review/flagged")
        expect(page.locator(".remark")).to_have_text("가격이 틀림")


def test_keys_go_by_place_and_rest_while_composing(server, browser):
    with server.page(browser, "/review") as page:
        keyboard = page.context.new_cdp_session(page)

        def strike(key, code):
            keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})

        first = question_on(page)
        press(page, "Enter")
        expect(page.locator("#status")).to_contain_text("Answer every row")
        press(page, "Shift+Slash 1")
        expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
        press(page, "Escape")
        assert chosen(page) == []

        strike("ㄹ", "KeyF")
        strike("٢", "Digit2")
        strike("3", "Numpad3")
        strike("ㅜ", "KeyN")
        expect(page.locator("#flag")).to_have_attribute("aria-pressed", "true")
        keyboard.send(
            "Input.imeSetComposition", {"text": "한", "selectionStart": 1, "selectionEnd": 1}
        )
        strike("Enter", "Enter")
        expect(page.locator("#note")).to_be_focused()
        assert (question_on(page), chosen(page)) == (first, ["Partly", "Yes"])


def test_the_mouse_alone_will_do_on_a_narrow_screen(tmp_path, browser):
    [row] = answers(1)
    row["contexts"].append({"id": "x" * 300, "text": "y" * 5000 + " مرحبا بالعالم" * 300})
    with (
        served_queue(tmp_path, [row]) as server,
        server.page(browser, "/review", viewport={"width": 360, "height": 700}) as page,
    ):
        question_on(page)
        assert page.evaluate("() => document.documentElement.scrollWidth") == 360
        for radio in page.get_by_role("radio", name="Partly").all():
            radio.click()
        page.get_by_role("button", name="Submit").click()
        expect(page.locator("#last")).to_contain_text("You: Partly")


def test_hostile_markup_in_every_field_shows_as_text(tmp_path, browser):
    row = dict.fromkeys(("id", "question", "answer", "reference", "segment"), HOSTILE)
    row["contexts"] = [{"id": HOSTILE, "text": HOSTILE}]
    row["history"] = [{"role": "user", "content": HOSTILE}]
    quoted = json.dumps(HOSTILE)
    rubric = f'[[review.rubric]]\nmetric = "faithfulness"\nquestion = {quoted}\n'
    with (
        served_queue(tmp_path, [row], f'{rubric}levels = [{quoted}, "Yes"]\n') as server,
        server.page(browser, "/review") as page,
    ):
        question_on(page)
        fields = "#about", ".turn", "#question", ".chunk code", ".chunk p", "#answer", ".row > p"
        for selector in (*fields, ".choices"):
            expect(page.locator(selector)).to_contain_text(HOSTILE)
        expect(page.locator("#reference")).to_have_value(HOSTILE)
        expect(page.locator("main img, main script")).to_have_count(0)
        page.locator("#note").fill(HOSTILE)
        label(page, "Escape e f 1")
        expect(page.locator("#last .gist")).to_have_text(HOSTILE)
        expect(page.locator("main img, main script")).to_have_count(0)

        page.goto(server.url + "/review/flagged")
        for selector in (".failure h2", ".failure h2 + p", ".remark", ".tag.accent"):
            expect(page.locator(selector)).to_have_text(HOSTILE)
        expect(page.locator("main img, main script")).to_have_count(0)
        page.get_by_role("link", name="Case in full").click()
        expect(page.locator("main .question")).to_have_text(HOSTILE)


def test_signing_out_leaves_no_draft_in_the_browser(server, browser):
    with server.page(browser, "/review") as page:
        question_on(page)
        press(page, "n")
        page.keyboard.type("private")
        assert "private" in page.evaluate("JSON.stringify(sessionStorage)")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()
        assert page.evaluate("sessionStorage.length") == 0
