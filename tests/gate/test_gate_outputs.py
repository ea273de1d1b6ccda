import re
from math import nan
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace
from rich.cells import cell_len
from support import gated
from support.commands import doryang
from support.gate_results import (
    AWKWARD,
    DEFECTS,
    candidate,
    failed,
    passed,
    proof,
    regression,
    rule,
    undecided,
)
from support.healthy_runs import trials_of
from support.stored_runs import stored_run

from doryang.gate.deciding.checks import check_rules
from doryang.gate.records import EarlierCase, Finding, RuleCheck
from doryang.gate.views import ci
from doryang.gate.views.blame import DOUBTS
from doryang.gate.views.ci import gate_tests, junit_xml
from doryang.gate.views.decision import gate_view
from doryang.gate.views.proof import proof_view
from doryang.records.cases import Case
from doryang.records.runs import MetricInfo, Note
from doryang.records.scores import scored
from doryang.render.terminal import plain_text
from doryang.render.view import one_line
from doryang.render.wording import show_command
from doryang.runs import CAUSES


def verdicts(result):
    return {test.name: test.verdict for test in gate_tests(result)}


KOREAN = "마지막 여객선은 여섯 시에 떠납니다. " * 40


def shown(result, run, **options):
    lines = plain_text(gate_view(result, run, **options)).splitlines()
    return "\n".join(line.rstrip() for line in lines)


def assert_in_order(text, *parts):
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


def doubt(rule, message, **fields):
    return Finding(rule=rule, verdict="undecided", message=message, **fields)


def test_nine_findings_of_one_cause_are_one_group_that_leads_with_the_cause():
    result, run = regression(accepted=(Note("Cheaper. It covers: a new judge."),))
    text = shown(result, run)
    assert_in_order(
        text,
        "Gate failed. 14 cases to blame",
        "Accepted: Cheaper. It covers: a new judge.",
        "Evidence not retrieved: 14 cases, mostly in billing",
        "Their scores: retrieval_recall 1.00 → 0.25, answer_relevancy 1.00 → 0.25",
        "• c15 [routes] When?",
        "Before: retrieval_recall 1.00 · chunks: times (gold)",
        "“At six.",
        "After:  retrieval_recall 0.25 · chunks: pets",
        "“No idea.",
        "the tokenizer",
        '$ doryang accept --reason "…"',
    )
    assert "fell." not in text and "`doryang gate --full`" in text.splitlines()[-1]


def test_the_full_view_has_every_finding_case_and_rule():
    text = shown(*regression(notes=(Note("Mind this."),) * 9), full=True)
    assert text.count(" fell. ") == 9 and all(f"• c{at} " in text for at in range(2, 16))
    assert_in_order(text, "faithfulness floor 0.8", "9 notes", "Judge: builtin")
    assert "--full" not in text


def test_two_faults_are_two_groups_and_each_shows_its_worst_case():
    lost, invented = ("c2", "c3", "c4"), ("c20", "c21")
    causes = dict.fromkeys(lost, "not_retrieved") | dict.fromkeys(invented, "claim_invented")
    result, run = regression(causes | {"c5": "ranked_low", "c6": None})
    first, second = result.findings[:2]
    findings = replace(first, cases=invented), replace(second, cases=(*lost, "c5", "c6"))
    assert_in_order(
        shown(replace(result, findings=findings), run),
        "Evidence not retrieved: 3 cases in billing\n  Their scores: ndcg@1 1.00 → 0.25.",
        "Claim not confirmed: 2 cases in routes\n  Their scores: answer_relevancy 1.00 → 0.25.",
        "Other causes: ranked too low (1), no clear cause (1).",
        "• c2 ",
        "• c20 ",
        "Claim not confirmed: Read the claims",
    )


def test_the_case_that_fell_furthest_comes_first_unless_its_old_answer_is_missing():
    result, run = regression(dict.fromkeys(["c2", "c3", "c4"], "not_retrieved"))
    before = result.before | {
        "c2": replace(result.before["c2"], case=None),
        "c3": replace(result.before["c3"], scores={"retrieval_recall": 0.5}),
    }
    text = shown(replace(result, before=before), run)
    assert_in_order(text, "• c4 ", "• c3 ", "• c2 ", "Before: retrieval_recall 1.00\n  After:")


def test_long_answers_are_shown_from_where_they_differ():
    result, _ = regression({"c0": "claim_invented"})
    old, new = (Case(id="c0", answer=f"{KOREAN}{end}") for end in ("여섯 시.", "아홉 시."))
    run = stored_run([new], {"answer_relevancy": [scored(0.0)]})
    text = shown(replace(result, before={"c0": EarlierCase({}, old)}), run)
    assert_in_order(text, "여섯 시.”", "아홉 시.”")
    assert "The same answer." in shown(replace(result, before={"c0": EarlierCase({}, new)}), run)


def test_without_a_cause_the_findings_speak_for_themselves():
    assert_in_order(
        shown(failed(), candidate()),
        "Gate failed. 7 cases to blame; 1 of 2 rules held.",
        "Cases got worse: 7 cases",
        "below its floor of 0.8",
        "After:  faithfulness 0.00 · chunks: “The last ferry",
    )


def test_slowness_is_not_put_down_to_the_slow_cases_other_faults():
    result, _ = regression({"c0": "not_retrieved"})
    slow = MetricInfo("latency_p95", "", higher_is_better=False, percentile=95, unit="seconds")
    run = stored_run([Case(id="c0")], {slow.name: [scored(9.0)]}, metrics=(slow,))
    finding = Finding(rule="a", verdict="fail", metric=slow.name, cases=("c0",), message="Slow.")
    assert "Rules not met: 1 case\n  Slow." in shown(replace(result, findings=(finding,)), run)


def test_a_stated_rule_shows_its_reason_under_the_cause():
    stated = rule("ndcg@1", stated=True, reason="Wrong times strand people.")
    result, run = regression(checks=(RuleCheck(rule=stated, value=0.6, verdict="fail"),))
    findings = (result.findings[0], replace(result.findings[1], rule=stated.name))
    assert "Stated: Wrong times strand people." in shown(replace(result, findings=findings), run)


def test_a_change_that_waits_for_an_acceptance_shows_beside_a_failure_and_blames_no_case():
    result, run = regression()
    waiting = doubt("comparability", "2 cases were relabelled.", cases=("c20", "c21"))
    assert_in_order(
        shown(replace(result, findings=(waiting, *result.findings)), run),
        "14 cases to blame",
        "Evidence not retrieved",
        "Changed since the baseline\n  2 cases were relabelled. (c20, c21)",
    )
    alone = replace(result, verdict="undecided", findings=(waiting,))
    assert_in_order(shown(alone, run), "A change waits to be accepted", "$ doryang accept")
    assert result.accept_command in gate_tests(alone)[0].details
    assert "accept" not in shown(replace(alone, accept_command=None), run)


@pytest.mark.parametrize("text", [KOREAN, "word " * 400, "x" * 2000, AWKWARD * 9], ids=len)
def test_the_summary_fits_thirty_lines_and_still_names_every_kind_of_finding(text):
    causes = dict(zip((f"c{at}" for at in range(22)), [*CAUSES] * 2, strict=True))
    result, run = regression(causes, text)
    of_causes = [replace(result.findings[0], cases=(id,)) for id in causes]
    doubts = [doubt(rule, text) for rule in DOUBTS for _ in range(9)]
    waiting = RuleCheck(rule=rule(), value=None, verdict="skipped", message="Another judge.")
    crowded = replace(
        result,
        findings=(*of_causes, *doubts),
        checks=(waiting,),
        accepted=(Note("Cheaper. It covers: a new judge."),),
        notes=(Note(text),) * 9,
    )
    for each in (result, replace(result, findings=tuple(of_causes)), crowded):
        summary = shown(each, run)
        assert len(summary.splitlines()) <= 30 and max(map(cell_len, summary.splitlines())) <= 100
        assert "What to try" in summary and "$ doryang accept" in summary
        assert "Before: " in summary or each is crowded
    assert all(part in summary for part in (*DOUBTS.values(), "Cheaper.", "Another judge."))


def test_no_acceptance_is_cut_or_folded_however_many_there_are():
    accepted = tuple(Note(f"{'Because. ' * 99}It covers: floor-{at}-gone.") for at in range(40))
    result, run = regression(accepted=accepted)
    for text in (shown(result, run), ci.gate_markdown(result, run), junit_xml(result)):
        top = re.split("Evidence not retrieved|<testcase", text)[0]
        assert all(f"floor-{at}-gone" in top for at in range(40))


def test_a_rule_without_a_finding_of_its_own_still_names_cases():
    result = replace(failed(), findings=failed().findings[1:])
    assert "Cases: c1, c3, c5" in gate_tests(result)[-1].details


def test_skipped_rules_are_counted_and_those_of_one_reason_share_a_line():
    scores = trials_of({"faithfulness": [[1.0] * 4], "mrr": [[nan] * 4], "hit@5": [[nan] * 4]})
    checks = check_rules([rule(name) for name in scores.rows], scores, scores)
    text = shown(passed(checks=tuple(checks)), candidate())
    assert "1 of 1 rule held." in text
    assert "Skipped 2 rules on mrr, hit@5: No case with a weight was scored." in text
    assert text.count("Skipped") == 1


def test_a_pass_is_short_and_has_what_moved_and_the_notes():
    result = passed(changes=failed().changes, notes=failed().notes)
    assert shown(result, candidate()).splitlines() == [
        "Gate passed. No case was shown to be worse, and 2 of 2 rules held.",
        "Net change, noise included: faithfulness 1.000 → 0.767.",
        "",
        "Note: Two cases were added. (c28, c29)",
        "",
        "`doryang gate --full` prints everything.",
    ]


def test_a_removed_case_is_named_without_a_command_that_would_fail():
    text = shown(undecided(), candidate())
    assert "(gone)" in text and "doryang show" not in text


def test_the_command_quotes_an_id():
    assert show_command("ab", "-x $(y)") == "doryang show ab -- '-x $(y)'"


def test_a_terminal_gets_no_commands_from_users_text():
    for view in (gate_view(*regression(text=AWKWARD), full=True), proof_view(proof(AWKWARD))):
        text = plain_text(view)
        assert "[red]" in text
        assert not re.search(r"\x1b|##\[|^\s*::", text, re.MULTILINE)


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

    def summary(text):
        waiting = (doubt("comparability", text), failed(text).findings[0])
        result, run = regression({"c20": "not_retrieved"}, text, accepted=(Note(text),))
        return ci.gate_markdown(replace(result, findings=(*result.findings, *waiting)), run)

    awkward = summary(text)
    # A longer text leaves room for fewer cases, so a plain one of its length is the measure.
    assert structure(awkward) == structure(summary(re.sub(r"\S", "x", one_line(text))))
    assert not re.search(r"http://|www\.|@someone|:tada:|#1|\$x", MarkdownIt().render(awkward))


@pytest.mark.parametrize("count", [200, 1])
def test_markdown_leaves_out_only_what_would_not_fit_a_comment(count):
    result, run = regression(text=KOREAN, accepted=(Note("It halves the cost."),))
    text = ci.gate_markdown(replace(result, findings=result.findings * count), run)
    assert len(text.encode()) <= ci.MOST_MARKDOWN_BYTES
    assert ("left out" in text) == (count > 1)
    assert_in_order(
        text, "It halves the cost.", "doryang accept", "<details>", "How it was decided"
    )
    assert text.count("<details>") == text.count("</details>")


def test_annotations_are_encoded_and_one_for_each_group():
    result, run = regression(text=AWKWARD, accepted=(Note("5% cheaper."),) * 25)
    lines = ci.annotations(result, run)
    assert [line.split()[0] for line in lines] == ["::warning"] * 10 + ["::error"]
    assert "5%25 cheaper" in lines[0] and "16 more" in lines[9]
    title = "Doryang fail%3A Evidence not retrieved%3A 14 cases%2C mostly in billing"
    assert lines[10].startswith(f"::error title={title}::answer_relevancy fell.")
    assert not re.search(r"[\r\n\x1b]|##\[", "".join(lines))
    assert ci.annotations(passed(), run) == []


def test_the_command_prints_the_summary_or_everything_and_writes_markdown(repository):
    repository.write(gated.app(broken=[7]))
    short = doryang("gate", "--markdown", "summary.md", status=1).stdout
    full = doryang("gate", "--full", status=1).stdout
    heading = "Evidence not retrieved: 1 case"
    assert all(heading in text for text in (short, full, Path("summary.md").read_text("utf-8")))
    assert "How it was decided" in full and "How it was decided" not in short
