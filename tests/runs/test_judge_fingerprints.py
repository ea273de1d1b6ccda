"""What a run records about its judges, who may judge, and what stops the spending."""

import asyncio
from pathlib import Path

import pytest
from msgspec.structs import replace
from support.commands import doryang as command, write_jsonl
from support.model_server import ModelServer, Reply

import doryang
from doryang.records.runs import JudgeIdentity
from doryang.records.verdicts import RELEVANCY, Rating
from doryang.runs.fingerprints import scorer_differences
from doryang.runs.judge_set import JudgeSet
from doryang.runs.options import open_project
from doryang.runs.store import StoredRun


def rows(count=3, prefix=""):
    return [
        {
            "id": str(n),
            "question": f"Where does ferry {n} go?",
            "answer": f"{prefix}Ferry {n} goes to the old town.",
            "contexts": [f"Ferry {n} serves the old town."],
        }
        for n in range(count)
    ]


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def vectors():
    with ModelServer(model="first") as running:
        yield running


@pytest.fixture
def models(server, vectors):
    price = {"input": 1, "output": 1}
    return {
        "judges": [{"model": "openai:gpt-5", "base_url": server.base_url, "price": price}],
        "embedder": {"model": "openai:words", "base_url": vectors.base_url},
    }


def before_spending(run, models):
    """The run's fingerprint with its judges as they are known before any verdict."""
    project = open_project(models)

    async def identify():
        judge_set = JudgeSet(project)
        judges, _ = await judge_set.identify(project.metrics(",".join(run.metrics)))
        await judge_set.aclose()
        return judges

    return replace(run.fingerprint, judges=asyncio.run(identify()))


def test_the_served_embedder_is_recorded_and_remembered(server, vectors, models):
    first = doryang.evaluate(rows(), "answer_relevancy", **models)
    server.calls, vectors.calls = [], []
    cached = doryang.evaluate(rows(), "answer_relevancy", **models)
    assert len(server.calls + vectors.calls) == 1
    assert cached.fingerprint == first.fingerprint
    assert scorer_differences(first.fingerprint, before_spending(first, models)) == []
    vectors.model = "second"
    swapped = doryang.evaluate(rows(4), "answer_relevancy", **models)
    [difference] = scorer_differences(first.fingerprint, swapped.fingerprint)
    assert "served embedder: first (256 dimensions) → second" in difference
    assert {row["question"] for row in rows(4)} <= {t for c in vectors.calls for t in c.texts}


@pytest.mark.parametrize("served", ["first", "second"])
def test_a_resumed_run_keeps_to_its_embedder(vectors, models, monkeypatch, served):
    save = StoredRun.save_scores

    def interrupt(*arguments):
        monkeypatch.setattr(StoredRun, "save_scores", lambda *_: 1 / 0)
        save(*arguments)

    monkeypatch.setattr(StoredRun, "save_scores", interrupt)
    with pytest.raises(ZeroDivisionError):
        doryang.evaluate(rows(16), "answer_relevancy", cache=False, **models)
    monkeypatch.setattr(StoredRun, "save_scores", save)
    vectors.model = served
    run = doryang.evaluate(rows(16), "answer_relevancy", cache=False, **models)
    assert any("Resumed" in note.message for note in run.notes)
    assert run.metrics["answer_relevancy"].judge_failed == (0 if served == "first" else 8)
    assert run.fingerprint.judges[0].served_embedder.startswith("first")


def test_a_setting_dropped_in_mid_run_is_recorded(server, models):
    usual = doryang.evaluate(rows(), "faithfulness", cache=False, **models)
    refusal = Reply(status=400, error={"param": "temperature"})
    server.hook = lambda call: refusal if "temperature" in call.body and not call.is_probe else None
    run = doryang.evaluate(rows(), "faithfulness", **models)
    [difference] = scorer_differences(usual.fingerprint, run.fingerprint)
    assert "setting temperature: 0 → none" in difference
    assert scorer_differences(run.fingerprint, before_spending(run, models)) == []


def test_another_served_model_is_another_scorer_and_misses_the_cache(server, models):
    before = doryang.evaluate(rows(), "faithfulness", **models)
    server.model = "gpt-5-newer"
    after = doryang.evaluate(rows(), "faithfulness", **models)
    assert "served model" in scorer_differences(before.fingerprint, after.fingerprint)[0]
    assert len(server.chats) == 6


def test_what_the_metrics_leave_unused_neither_counts_nor_blocks(models):
    plain = doryang.evaluate(rows(), "faithfulness", judges=models["judges"])
    Path("own").mkdir()
    Path("own/rubric.txt").write_text("Be strict.")
    models["judges"][0]["prompts"] = "own"
    assert doryang.evaluate(rows(), "faithfulness", budget=1, **models).fingerprint == (
        plain.fingerprint
    )
    more = doryang.evaluate(rows(), "faithfulness,answer_relevancy,tone", **models)
    assert "rubric.txt" in more.fingerprint.judges[0].prompts
    assert scorer_differences(plain.fingerprint, more.fingerprint) == []
    with pytest.raises(doryang.InputError, match="price of openai:words is unknown"):
        doryang.evaluate(rows(), "answer_relevancy", budget=1, **models)


@pytest.mark.parametrize(("model", "name"), [("builtin", "quick"), ("ollama:x", "builtin")])
def test_only_the_built_in_judge_bears_its_name(model, name):
    with pytest.raises(doryang.InputError, match=f'Remove name = "{name}"'):
        doryang.evaluate(rows(), judges=[{"model": model, "name": name}])


class Own:
    name, batch_size, concurrency = "own", 1, 1

    def __init__(self, preference=1.0, **declared):
        self.aspects = {RELEVANCY: ()}
        self.preference, self.declared = preference, declared

    async def identify(self):
        return JudgeIdentity(self.name, **self.declared)

    async def judge(self, tasks):
        return [{RELEVANCY: Rating(1.0)} for _ in tasks]

    async def prefer(self, case, first, second):
        return Rating(float(self.preference))

    async def close(self):
        pass


@pytest.mark.parametrize("declared", [{"family": "OpenAI"}, {"model": "o3"}, {"served": "gpt-4o"}])
def test_a_custom_judge_of_the_applications_family_may_not_judge_alone(declared):
    Path("doryang.toml").write_text('[app]\nmodel = "gpt-5"')
    a, b = doryang.evaluate(rows()), doryang.evaluate(rows(prefix="Well, "))
    judge = Own(**declared)
    with pytest.raises(doryang.InputError, match='"builtin" or "local"'):
        doryang.evaluate(rows(), "answer_relevancy", judges=[judge])
    with pytest.raises(doryang.InputError, match="must be a language model") as refusal:
        doryang.judge_pairwise(a, b, judges=[judge])
    assert "builtin" not in str(refusal.value)
    judge.same_family_reason = "One vendor."
    assert "One vendor." in repr(doryang.evaluate(rows(), "answer_relevancy", judges=[judge]))


def test_a_custom_judges_family_can_be_declared_in_the_settings():
    Path("own_judge.py").write_text("from doryang.judges.builtin import BuiltinJudge as make\n")
    Path("doryang.toml").write_text(
        '[app]\nmodel = "gpt-5"\n[[judges]]\nmodel = "python:own_judge:make"\nfamily = "openai"'
    )
    with pytest.raises(doryang.InputError, match="may not judge"):
        doryang.evaluate(rows())


@pytest.mark.parametrize("preference", [7, "nan", "not a number"])
def test_an_unusable_preference_is_a_failure(preference):
    a, b = doryang.evaluate(rows()), doryang.evaluate(rows(prefix="Well, "))
    result = doryang.judge_pairwise(a, b, judges=[Own(preference)])
    assert [case.score.status for case in result.cases] == ["judge_failed"] * 3


def test_a_bad_embedder_key_is_named_and_stops_the_spending(server, vectors, models):
    server.delay, vectors.hook = 0.02, lambda call: Reply(status=401)
    run = doryang.evaluate(rows(200), "faithfulness,answer_relevancy", **models)
    assert all("embedder openai:words" in s.reason for s in run.scores["answer_relevancy"])
    assert len(server.chats) < 150


def test_a_dry_run_refuses_what_a_run_refuses(models):
    Path("doryang.toml").write_text('[app]\nmodel = "gpt-5"')
    with pytest.raises(doryang.InputError, match="may not judge tone alone") as refusal:
        doryang.estimate_cost(rows(), "tone", **models)
    assert "builtin" not in str(refusal.value)


def test_a_dry_run_counts_the_probe_and_the_embeddings(server, vectors, models):
    estimate = doryang.estimate_cost(rows(20), "answer_relevancy", **models)
    assert server.calls == vectors.calls == []
    doryang.evaluate(rows(20), "answer_relevancy", **models)
    assert [usage.calls for usage in estimate] == [len(server.calls), len(vectors.calls)] == [21, 3]


def test_a_dry_run_says_when_the_budget_is_too_small():
    Path("doryang.toml").write_text('budget = 1e-6\n[[judges]]\nmodel = "openai:gpt-5-mini"')
    arguments = "score", write_jsonl("answers.jsonl", rows()), "--dry-run"
    assert "exceeds the budget" in command(*arguments).stdout
    assert "exceeds" not in command(*arguments, "--budget", 5).stdout


def test_a_model_judges_twice_inside_a_running_loop(server, models):
    async def notebook():
        return [doryang.evaluate(rows(), cache=False, **models).complete for _ in range(2)]

    assert asyncio.run(notebook()) == [True, True]
    assert len(server.chats) == 18
