"""A real server and model. The model is too small to judge well, so only form is checked."""

from msgspec.structs import replace
from support.llama import llama_server
from support.model_judges import CASE, CORE, using

from doryang.records.verdicts import (
    ABSTENTION,
    ANSWER_SUPPORT,
    CHUNK_USEFULNESS,
    REFERENCE_SUPPORT,
    RELEVANCY,
    Grounding,
    Rating,
    Usefulness,
)

# Left alone, a model this small repeats itself until the token limit. These favour the tokens
# that open a question and that close a string, an object or a list; the schema does the rest.
BRIEF = {"What": 8, '.",': 6, '?",': 4, '"}': 10, "]": 5, "],": 5}


def test_all_three_calls_on_llama_server(server, tmp_path):
    case = replace(CASE, contexts=CASE.contexts[:1], answer="The ferry leaves at 06:40.")
    overlong = replace(case, answer="The ferry is late. " * 1000)

    async def work(judge):
        tasks = [(case, CORE), (overlong, frozenset({"rubric:tone"}))]
        return await judge.identify(), await judge.judge(tasks)

    with llama_server(tmp_path / "llama.log", context_tokens=2048) as url:
        options = {"temperature": 0, "logit_bias": BRIEF}
        identity, (verdicts, refused) = using(server, work, base_url=url, options=options)

    assert identity.served.endswith(".gguf")
    assert {aspect: type(verdict) for aspect, verdict in verdicts.items()} == {
        ANSWER_SUPPORT: Grounding,
        REFERENCE_SUPPORT: Grounding,
        CHUNK_USEFULNESS: Usefulness,
        RELEVANCY: Rating,
        ABSTENTION: Rating,
    }
    assert {(c.start, c.end) for c in verdicts[ANSWER_SUPPORT].claims} == {(0, len(case.answer))}
    assert refused["rubric:tone"].status == "judge_failed"
    assert "context" in refused["rubric:tone"].reason
