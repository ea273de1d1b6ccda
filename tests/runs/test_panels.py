import time
from pathlib import Path

import pytest
from support.commands import doryang as command, doryang_json, write_jsonl
from support.model_server import ModelServer, Reply

import doryang
from doryang.records.runs import JudgeIdentity
from doryang.records.verdicts import CHUNK_USEFULNESS, ChunkVerdict, Rating, Unjudged, Usefulness

ROWS = [
    {"id": id, "question": "When does it leave?", "answer": text, "contexts": [text]}
    for id, text in (("a", "The ferry leaves at six."), ("b", "The bus leaves at noon."))
]


class Scripted:
    batch_size, concurrency = 10, 1

    def __init__(self, name, verdicts, aspect="rubric:clarity"):
        self.name, self.verdicts, self.aspects = name, verdicts, {aspect: ()}

    async def identify(self):
        return JudgeIdentity(self.name, "1")

    async def judge(self, tasks):
        return [dict.fromkeys(aspects, self.verdicts[case.id]) for case, aspects in tasks]

    async def close(self):
        pass


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


def settings(server, *, app="", judge="", more=""):
    Path("doryang.toml").write_text(
        f'[app]\n{app}\n[[judges]]\nmodel = "openai:gpt-5-mini"\n'
        f'base_url = "{server.base_url}"\n{judge}\n{more}'
    )


def test_a_panel_keeps_each_score_and_marks_disagreement():
    one = Scripted("one", {"a": Rating(1.0), "b": Rating(1.0)})
    two = Scripted("two", {"a": Rating(0.75), "b": Rating(0.25)})
    run = doryang.load_run(doryang.evaluate(ROWS, ["clarity"], judges=[one, two]).id)
    close, apart = run.scores["clarity"]
    assert (close.value, close.disagreement, close.review) == (0.875, 0.25, False)
    assert (apart.value, apart.judges["two"].value, apart.review) == (0.625, 0.25, True)
    assert run.panels["clarity"].judges["two"].mean == 0.5
    assert run.notes[0].cases == ("b",)
    assert run.to_polars()["clarity_by_two"].to_list() == [0.75, 0.25]
    assert "By judge" in repr(run)
    assert "By judge" in run.report("report.html").read_text()


def test_a_members_failure_leaves_no_aggregate():
    one = Scripted("one", {"a": Rating(1.0), "b": Rating(1.0)})
    two = Scripted("two", {"a": Rating(0.0), "b": Unjudged("judge_failed", "timed out")})
    run = doryang.evaluate(ROWS, ["clarity"], judges=[one, two])
    score = run.case("b").scores["clarity"]
    assert (score.status, score.value, score.reason) == ("judge_failed", None, "two: timed out")
    assert score.judges["one"].value == 1
    assert (run.metrics["clarity"].mean, run.complete) == (0.5, False)


def test_panel_members_judge_at_the_same_time():
    with ModelServer() as first, ModelServer() as second:

        def meet(other):
            def hook(call):
                for _ in range(500):
                    if call.is_probe or other.chats:
                        return None
                    time.sleep(0.01)
                return Reply(status=400)

            return hook

        first.hook, second.hook = meet(second), meet(first)
        judges = [
            {"model": "openai:gpt-5", "base_url": first.base_url},
            {"model": "openai:qwen3", "base_url": second.base_url},
        ]
        assert doryang.evaluate(ROWS[:1], ["tone"], judges=judges).complete


@pytest.mark.parametrize(
    ("metric", "aspect", "verdict"),
    [
        ("clarity", "rubric:clarity", Rating(2031)),
        ("clarity", "rubric:clarity", Rating(float("nan"))),
        ("clarity", "rubric:clarity", None),
        ("context_precision", CHUNK_USEFULNESS, Usefulness((ChunkVerdict(True),) * 2)),
    ],
)
def test_any_judges_unusable_verdict_is_a_failure(metric, aspect, verdict):
    run = doryang.evaluate(ROWS, [metric], judges=[Scripted("own", {"a": verdict}, aspect)])
    assert [score.status for score in run.scores[metric]] == ["judge_failed"] * 2


def test_a_function_is_a_rubric():
    def brevity(case):
        return {"a": (True, "short"), "b": 7, "c": None}[case.id]

    rows = [{**ROWS[0], "id": id} for id in "abcd"]
    scores = doryang.evaluate(rows, ["faithfulness", brevity]).scores["brevity"]
    assert [score.status for score in scores] == [
        "scored",
        "judge_failed",
        "not_applicable",
        "judge_failed",
    ]


def test_rubrics_in_the_settings_join_the_default_metrics(server):
    Path("checks.py").write_text("def cites(case):\n    return '[1]' in case.answer\n")
    rubrics = (
        '[[rubrics]]\nname = "polite"\ncriteria = "Is it courteous?"\n'
        '[[rubrics]]\nname = "cites"\npython = "checks:cites"\n'
    )
    settings(server, more=rubrics)
    document = doryang_json("score", write_jsonl("answers.jsonl", ROWS))
    assert document["metrics"]["polite"]["scored"] == document["metrics"]["cites"]["scored"] == 2
    assert sum("Is it courteous?" in call.text for call in server.chats) == 2
    assert "answer_relevancy" not in document["metrics"]
    assert any("[embedder]" in note["message"] for note in document["notes"])


def test_relevancy_without_an_embedder_is_refused_before_any_call(server):
    settings(server)
    with pytest.raises(doryang.InputError, match="embedder"):
        doryang.evaluate(ROWS, ["faithfulness", "answer_relevancy"])
    assert server.calls == []


def test_a_lone_judge_of_the_same_family_is_refused_before_any_call(server):
    settings(server, app='model = "gpt-5"')
    asked = []
    with pytest.raises(doryang.InputError, match="may not judge faithfulness alone"):
        doryang.run_app(asked.append, ROWS, ["faithfulness"])
    assert server.calls == asked == []
    settings(server, app='model = "gpt-5"', more='[[judges]]\nmodel = "builtin"')
    assert list(doryang.evaluate(ROWS, ["faithfulness"]).panels) == ["faithfulness"]


@pytest.mark.parametrize(
    ("changes", "shown"),
    [
        ({"app": 'model = "gpt-5"', "judge": 'same_family_reason = "One vendor."'}, "One vendor."),
        ({}, "Unchecked"),
    ],
)
def test_every_result_says_when_the_judge_may_be_kin(server, changes, shown):
    settings(server, **changes)
    run = doryang.evaluate(ROWS, ["faithfulness"])
    run.export("out.jsonl")
    views = repr(run), str(run.to_dict()), run._repr_html_(), run.report("r.html").read_text()
    assert all(shown in view for view in (*views, Path("out.jsonl").read_text()))


def test_a_dry_run_calls_nothing_and_counts_what_a_run_then_spends(server):
    settings(server, judge="price = { input = 1, output = 4 }")
    arguments = "score", write_jsonl("answers.jsonl", ROWS), "--metrics", "faithfulness,tone"
    [estimate] = doryang_json(*arguments, "--dry-run")["usage"]
    assert server.calls == []
    [spent] = doryang_json(*arguments)["usage"]
    assert spent["calls"] == len(server.calls) == 5
    assert estimate["calls"] == 5
    assert estimate["input_tokens"] == pytest.approx(spent["input_tokens"], rel=0.35)
    assert spent["dollars"] == pytest.approx(
        (spent["input_tokens"] + 4 * spent["output_tokens"]) / 1e6
    )


def test_a_budget_stops_cleanly_and_the_next_run_finishes(server):
    settings(server, judge="price = { input = 1000, output = 0 }")
    rows = [{**ROWS[0], "id": n, "answer": f"The ferry leaves from pier {n}."} for n in range(20)]
    arguments = "score", write_jsonl("answers.jsonl", rows), "--metrics", "faithfulness"
    stopped = doryang_json(*arguments, "--budget", 4, status=3)
    assert 0 < stopped["metrics"]["faithfulness"]["scored"] < 20
    assert stopped["usage"][0]["dollars"] <= 4
    assert "20/20" in command(*arguments).stdout
    assert len(server.chats) == 20
