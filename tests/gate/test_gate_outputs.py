import re
from math import nan
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace
from support.gate_results import AWKWARD, DEFECTS, candidate, failed, passed, proof, rule, undecided
from support.healthy_runs import trials_of

from doryang.gate.deciding.checks import check_rules
from doryang.gate.records import Finding
from doryang.gate.views import ci
from doryang.gate.views.ci import gate_tests, junit_xml
from doryang.gate.views.decision import gate_view
from doryang.gate.views.proof import proof_view
from doryang.render.terminal import plain_text
from doryang.render.wording import show_command


def verdicts(result):
    return {test.name: test.verdict for test in gate_tests(result)}


def test_a_failure_leads_with_the_cases_to_blame():
    shown = plain_text(gate_view(failed(), candidate()))
    in_order = [
        "Gate failed. 2 findings in 7 cases; 1 of 2 rules held.",
        "c0 [fares] When does the last ferry leave? (0)",
        "1 claim is unsupported",
        "and 2 more",
        "doryang show 0123456789 c0",
        "As above: c1, c3",
        "Rules not met",
        "worse -0.233",
        "it halves the cost",
        "Judge: builtin",
        "120 calls",
        "Two cases were added",
    ]
    places = [shown.index(text) for text in in_order]
    assert places == sorted(places)


def test_many_findings_are_listed_in_brief_but_a_new_doubt_is_not():
    result = failed()
    findings = (*result.findings * 5, *undecided().findings)
    shown = plain_text(gate_view(replace(result, findings=findings), candidate()))
    assert shown.count("below its floor") == 3 and shown.count("FAIL ") == 10
    assert "served model: m-1 → m-2" in shown


def test_a_rule_without_a_finding_of_its_own_still_names_cases():
    result = replace(failed(), findings=failed().findings[1:])
    assert "Cases: c1, c3, c5" in gate_tests(result)[-1].details


def test_skipped_rules_are_counted_and_those_of_one_reason_share_a_line():
    scores = trials_of({"faithfulness": [[1.0] * 4], "mrr": [[nan] * 4], "hit@5": [[nan] * 4]})
    checks = check_rules([rule(name) for name in scores.rows], scores, scores)
    shown = plain_text(gate_view(passed(checks=tuple(checks)), candidate()))
    assert "1 of 3 rules held (2 skipped)." in shown
    assert "Skipped 2 rules on mrr, hit@5: No case with a weight was scored." in shown
    assert shown.count("Skipped") == 1


def test_a_pass_is_short():
    lines = plain_text(gate_view(passed(), candidate())).splitlines()
    assert lines[0].startswith("Gate passed") and len(lines) <= 8


def test_a_removed_case_is_named_without_a_command_that_would_fail():
    shown = plain_text(gate_view(undecided(), candidate()))
    assert "gone (not in this run)" in shown and "doryang show" not in shown


def test_the_command_quotes_an_id():
    assert show_command("ab", "-x $(y)") == "doryang show ab -- '-x $(y)'"


def test_a_terminal_gets_no_commands_from_users_text():
    for view in (gate_view(failed(AWKWARD), candidate(AWKWARD)), proof_view(proof(AWKWARD))):
        shown = plain_text(view)
        assert "[red]" in shown
        assert not re.search(r"\x1b|##\[|^\s*::", shown, re.MULTILINE)


def test_a_large_proof_fits_a_hundred_columns():
    shown = plain_text(proof_view(proof()))
    assert "…" not in shown and max(map(len, shown.splitlines())) <= 100
    assert shown.startswith("20 rules: 18 sound, 1 too tight, 1 cannot fail. Caught 9 of 10")
    assert "Nothing catches refusals" in shown and all(name in shown for name in DEFECTS)
    assert re.search(r"floor 0.99 +0.983, 0.967, 0.950 +0.033 +0.950 +28% +too tight", shown)
    assert re.search(r"precision@6 floor 0.8( +·){5} +●( +·){3} +○ +20%", shown)
    assert "1–18, 20  Judged by a model" in shown and "take mrr out of the gate" in shown


def test_junit_tells_a_breach_from_what_is_undecided():
    def outcomes(result):
        suite = ElementTree.fromstring(junit_xml(result).encode()).find("testsuite")
        return {
            case.get("name"): [part.tag for part in case if part.tag != "system-out"]
            for case in suite.iter("testcase")
        }, [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")]

    cases, counts = outcomes(failed())
    assert cases["faithfulness floor 0.8"] == cases["cases_got_worse"] == ["failure"]
    assert counts == [4, 2, 0, 0]
    cases, counts = outcomes(undecided())
    assert (cases["comparability"], cases["mrr floor 0.8"]) == (["error"], ["skipped"])
    assert counts == [4, 0, 3, 1]
    assert outcomes(passed())[1] == [4, 0, 0, 0]


def test_junit_is_valid_whatever_the_text():
    root = ElementTree.fromstring(junit_xml(failed(AWKWARD + "\ud800")).encode())
    assert "]]><script>" in root.find(".//failure").text and "한글" in root.find(".//failure").text


def test_with_another_scorer_no_rule_passes_or_fails():
    findings = (*failed().findings, *undecided().findings)
    result = replace(failed(), verdict="undecided", findings=findings)
    assert set(verdicts(result).values()) == {"undecided"}


@pytest.mark.parametrize("rule", ["baseline_version", "judge_failed"])
def test_a_finding_outside_the_rules_is_never_lost(rule):
    finding = Finding(rule=rule, verdict="undecided", message="Why.")
    found = verdicts(passed(verdict="undecided", findings=(finding,)))
    assert found["comparability"] == found["cases_got_worse"] == "undecided"


@pytest.mark.parametrize(
    "text", [AWKWARD, "1. a", "2) a", "- a", "---", "# a", "> a", "    a", "_a_ ~~b~~ &amp; \\"]
)
def test_users_text_stays_text_in_the_summary(text):
    def structure(markdown):
        blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
        return [part.type for block in blocks for part in (block, *(block.children or ()))]

    run = candidate(text)
    summary = ci.step_summary(failed(text), run)
    plain_run = candidate("Plain", id="9876543210")
    assert structure(summary) == structure(ci.step_summary(failed("Plain"), plain_run))
    assert not re.search(r"http://|www\.|@someone|:tada:|#1|\$x", MarkdownIt().render(summary))


def test_the_summary_keeps_within_githubs_limit():
    result = failed("<" * 5000)
    summary = ci.step_summary(replace(result, findings=result.findings * 200), candidate())
    assert len(summary.encode()) <= ci.MOST_SUMMARY_BYTES + 2 < 2**20
    assert "it halves the cost" in summary and "stops here" in summary


def test_annotations_are_encoded_and_few():
    finding = Finding(rule="mrr floor 1 in a, b: 5%", verdict="fail", message=AWKWARD)
    lines = ci.annotations(replace(failed(), findings=(finding,) * 25))
    assert [line.split()[0] for line in lines] == ["::error"] * 10 + ["::warning"]
    assert lines[0].startswith("::error title=Doryang fail%3A mrr floor 1 in a%2C b%3A 5%25::")
    assert "100%25" in lines[0] and not re.search(r"[\r\n\x1b]|##\[", "".join(lines))
    assert "16 more" in lines[9]
    assert ci.annotations(passed()) == []
