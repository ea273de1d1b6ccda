import re
from pathlib import Path

import pytest
from support.commands import doryang as command, doryang_json
from support.model_server import ModelServer, Reply

import doryang
from doryang.experiments.pairs import Preference, average_orders

GOOD, POOR = "A good answer.", "A poor answer."


def fair(call):
    """Prefers "good" wherever it stands. The model `biased` prefers whatever stands first."""
    if call.is_probe:
        return None
    first, second = ("good" in text for text in re.findall(r"_answer>([^<\n]+)</", call.user))
    better = "tie" if first == second else "first" if first else "second"
    if call.body["model"] == "biased":
        better = "first"
    return {"reasoning": f"The {better} it is.", "better": better}


@pytest.fixture
def server():
    with ModelServer(fair) as running:
        settings(running, "gpt-5-mini")
        yield running


def settings(server, *models, app="claude-opus-4", more=""):
    judges = (
        f'[[judges]]\nmodel = "openai:{model}"\nbase_url = "{server.base_url}"\n{more}\n'
        for model in models
    )
    Path("doryang.toml").write_text(f'[app]\nmodel = "{app}"\n' + "".join(judges))


def run(*answers):
    """Each is an answer, or the fields of a case."""
    rows = [
        {"id": f"c{number}", "question": f"Question {number}?"}
        | (given if isinstance(given, dict) else {"answer": given})
        for number, given in enumerate(answers)
    ]
    return doryang.evaluate(rows, "abstention_rate", judges=["builtin"])


def values(result):
    return [case.score.value for case in result.cases]


@pytest.mark.parametrize(
    ("a_first", "b_first", "value", "changed"),
    [
        (0, 1, 1, False),
        (1, 0, 0, False),
        (0.5, 0.5, 0.5, False),
        (1, 1, 0.5, True),
        (0, 0, 0.5, True),
        (0.5, 1, 0.75, True),
    ],
)
def test_both_orders_are_averaged(a_first, b_first, value, changed):
    assert average_orders(a_first, b_first) == Preference(value, changed)


def test_the_win_rate_is_weighted_and_split_by_segment(server):
    extras = [{"weight": 5, "segment": "x"}, {"weight": 1, "segment": "y"}, {"weight": 2}]
    a, b = (
        run(*(extra | {"answer": text} for extra, text in zip(extras, texts, strict=True)))
        for texts in ([POOR, GOOD, GOOD], [GOOD, POOR, f" {GOOD}\n"])
    )
    result = doryang.judge_pairwise(a, b.id)
    assert values(result) == [1, 0, 0.5]
    assert result.win_rate.mean == 6 / 8
    assert (result.overall.wins, result.overall.ties, result.overall.losses) == (1, 1, 1)
    assert [result.segments[label].win_rate.mean for label in "xy"] == [1, 0]
    assert (result.overall.order_changed.mean, result.overall.order_changed.scored) == (0, 2)
    assert [case.id for side in "ba" for case in result.clearest(side)] == ["c0", "c1"]
    assert result.better is None
    assert len(server.chats) == 4


def test_a_judge_that_picks_by_place_gives_ties_and_is_shown_up(server):
    settings(server, "biased", "gpt-5-mini")
    result = doryang.judge_pairwise(run(POOR, POOR), run(GOOD, GOOD))
    assert values(result) == [0.75, 0.75]
    biased = result.by_judge["openai:biased"]
    assert (biased.win_rate.mean, biased.order_changed.mean) == (0.5, 1)
    assert result.overall.order_changed.mean == 0.5
    assert "The judges disagree (2 of 2 cases)" in repr(result)


def test_the_judge_sees_both_runs_chunks_so_swapping_them_mirrors_the_result(server):
    a = run({"answer": POOR, "contexts": ["Zebras run.", "Shared."], "reference": "Right."})
    b = run({"answer": GOOD, "contexts": ["Shared.", "Ants dig."]})
    assert values(doryang.judge_pairwise(a, b)) == [1]
    assert values(doryang.judge_pairwise(b, a)) == [0]
    assert len(server.chats) == 2
    for text in ("Zebras run.", "Ants dig.", "Shared.", "Right."):
        assert [call.user.count(text) for call in server.chats] == [1, 1]


def test_one_missing_order_of_one_member_fails_the_case(server):
    settings(server, "gpt-5-mini", "gemini-pro")

    def failing(call):
        ours = call.body["model"] == "gemini-pro" and "Question 1" in call.user
        return Reply("No JSON.") if ours and f"<first_answer>{GOOD}" in call.user else fair(call)

    server.hook = failing
    runs = run(POOR, POOR).id, run(GOOD, GOOD).id
    document = doryang_json("pairwise", *runs, status=3)
    assert [case["score"]["status"] for case in document["cases"]] == ["scored", "judge_failed"]
    assert (document["win_rate"]["scored"], document["win_rate"]["total"]) == (1, 2)
    server.hook = fair
    server.calls.clear()
    assert doryang_json("pairwise", *runs)["win_rate"]["scored"] == 2
    assert len(server.chats) == 1


def test_every_case_that_is_not_judged_is_named_with_its_cause(server):
    crash, good = {"error": "crashed"}, {"answer": GOOD}
    a = run(GOOD, crash, crash, POOR, {"answer": POOR, "reference": "One."}, POOR, POOR)
    b = run(
        crash, POOR, crash, good | {"question": "Other?"}, good | {"reference": "Two."}, GOOD,
        good | {"id": "new"},
    )  # fmt: skip
    result = doryang.judge_pairwise(a, b)
    assert values(result) == [0, 1, None, None, None, 1, None, None]
    notes = {note.cases: note.message for note in result.notes}
    for id, cause in {
        "c0": "failed in B only, so A wins; most often with: crashed",
        "c1": "failed in A only",
        "c2": "failed in both",
        "c3": "question or its history differs",
        "c4": "reference differs",
        "new": "in B only",
        "c6": "in A only",
    }.items():
        assert cause in notes[id,]
    assert notes[()] == "Where both runs answered, B's win rate is 1.000."
    assert len(server.chats) == 2


def test_runs_with_nothing_in_common_cannot_tell(server):
    shown = command("pairwise", run(GOOD).id, run({"id": "z", "answer": POOR}).id, status=3)
    assert "no case could be compared" in shown.stdout
    assert not server.calls


def test_the_command_shows_the_winner_with_its_cases_and_reasons(server):
    rows = [{"answer": f"{GOOD} [red]\x1b[2J", "team": f"t{n % 2}"} for n in range(12)]
    runs = run(*[POOR] * 12).id, run(*rows).id
    estimate = doryang_json("pairwise", *runs, "--dry-run")
    assert (estimate["usage"][0]["calls"], server.calls) == (25, [])
    shown = command("pairwise", *runs, "--by", "team").stdout
    for text in ("B's answers are better", "12/0/0", "t1", "shown B first: The first", "[red]"):
        assert text in shown
    assert "\x1b" not in shown
    command("pairwise", *runs, "--no-cache")
    assert len(server.chats) == 48


def test_a_spent_budget_leaves_cases_unjudged(server):
    settings(server, "gpt-5-mini", more="price = { input = 1000, output = 1000 }")
    result = doryang.judge_pairwise(run(POOR), run(GOOD), budget=0.01)
    assert not result.complete
    assert "budget" in result.cases[0].score.reason


def test_the_applications_own_family_may_not_judge_alone(server):
    a, b = run(POOR), run(GOOD)
    settings(server, "gpt-5-mini", app="gpt-5", more='[[judges]]\nmodel = "builtin"')
    with pytest.raises(doryang.InputError, match="second judge must be a language model"):
        doryang.judge_pairwise(a, b)
    assert not server.calls
    settings(server, "gpt-5-mini", app="gpt-5", more='same_family_reason = "Only one allowed"')
    assert "Only one allowed" in repr(doryang.judge_pairwise(a, b))
    settings(server, "gpt-5-mini", app="unheard-of")
    assert doryang.judge_pairwise(a, b).caveats[0].startswith("Unchecked")


def test_what_cannot_be_compared_is_refused_before_any_call(server):
    a, b = run(POOR), run(GOOD)
    with pytest.raises(doryang.InputError, match="takes a language model; builtin cannot"):
        doryang.judge_pairwise(a, b, judges=["builtin"])
    with pytest.raises(doryang.InputError, match="no column 'nope'"):
        doryang.judge_pairwise(a, b, by="nope")
    ranked = doryang.evaluate(
        [{"question": "Q?", "retrieved_ids": ["a"], "relevant_ids": ["a"]}], "mrr"
    )
    with pytest.raises(doryang.InputError, match="holds no answers"):
        doryang.judge_pairwise(a, ranked)
    assert not server.calls
