import pytest

from doryang import InputError
from doryang.judges.families import PanelModel, check_independence, family_of
from doryang.records.settings import AppSettings, JudgeSettings


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("gpt-5", "openai"),
        ("openai:o3-mini", "openai"),
        ("ollama:gpt-oss:20b", "openai"),
        ("openai:anthropic/claude-sonnet-4", "anthropic"),
        ("us.anthropic.claude-3-haiku", "anthropic"),
        ("openai:meta-llama/Llama-3.3-70B-Instruct-GPTQ", "meta"),
        ("ollama:gemma3:4b", "google"),
        ("Mixtral-8x7B", "mistral"),
        ("ministral-8b", "mistral"),
        ("DeepSeek-R1-Distill-Qwen-7B", "deepseek"),
        ("ollama:my-model", None),
        ("openai:judge", None),
        ("azure:production-1", None),
    ],
)
def test_the_family_comes_from_the_model_and_not_the_provider(model, family):
    assert family_of(model) == family


def check(app, *judges, served=None):
    members = [PanelModel(judge["model"], JudgeSettings(**judge), served) for judge in judges]
    return check_independence(AppSettings(**app), {"faithfulness": members})


@pytest.mark.parametrize(
    ("app", "judges", "served"),
    [
        ({"model": "gpt-5"}, [{"model": "openai:gpt-5-mini"}], None),
        ({"model": "gpt-5"}, [{"model": "openai:gpt-5-mini"}, {"model": "openai:o3"}], None),
        ({"model": "gpt-5"}, [{"model": "azure:grader"}], "gpt-4o-2024-08-06"),
        ({"family": "OpenAI"}, [{"model": "openai:tuned", "family": "gpt"}], None),
        ({"model": "house-7b"}, [{"model": "ollama:house-7b"}], None),
    ],
)
def test_the_applications_own_family_may_not_judge_alone(app, judges, served):
    with pytest.raises(InputError, match=r'(?s)"builtin" or "local".*same_family_reason'):
        check(app, *judges, served=served)


def test_a_stated_exception_is_shown():
    found = check({"model": "gpt-5"}, {"model": "openai:o3", "same_family_reason": "One vendor."})
    assert "One vendor." in found.caveats[0]


def test_an_unknown_application_is_unchecked_unless_two_families_judge():
    assert check({}, {"model": "openai:gpt-5"}).unchecked == ("faithfulness",)
    assert check({}, {"model": "openai:gpt-5"}, {"model": "anthropic:claude-x"}).unchecked == ()
    assert check({"model": "gpt-5"}, {"model": "anthropic:claude-x"}).caveats == ()
