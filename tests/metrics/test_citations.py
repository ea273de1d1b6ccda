import pytest
from support.model_judges import claim, replying
from support.model_server import ModelServer
from support.scoring import score

from doryang.gate.rules.defects import DEFECTS
from doryang.gate.rules.defects.donors import Donors
from doryang.records.cases import Case, Chunk

FERRY, PETS = "The ferry leaves the harbour daily at noon", "Dogs travel free on the upper deck"
CHUNKS = (
    Chunk(f"{FERRY}.", "doc-7"),
    Chunk(f"{PETS}.", "doc-8"),
    Chunk("The museum shows old maps and coins.", "doc-9"),
)
METRICS = ("citation_precision", "citation_recall")


def case(answer, **fields):
    return Case(id="a", answer=answer, **{"contexts": CHUNKS, **fields})


def scores(case):
    found = score([case], metrics=METRICS).cases[0].scores
    return [found[name] for name in METRICS]


def values(case):
    return [each.value for each in scores(case)]


@pytest.fixture(autouse=True)
def _own_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("answer", "precision", "recall"),
    [
        (f"{FERRY} [1]. {PETS} [2].", 1, 1),
        (f"{FERRY}. [doc-7] {PETS}. [doc-8]", 1, 1),
        (f"{FERRY}.【1】{PETS}.【2】", 1, 1),
        (f"{FERRY}. (Source 1) {PETS}. (Source 2)", 1, 1),
        (f"- [1] {FERRY}.\n- [2] {PETS}.", 1, 1),
        (f"{FERRY}.\n[1]\n{PETS}.\n[2]", 1, 1),
        (f"{FERRY} [2]. {PETS} [1].", 0, 0),
        (f"{FERRY} [1-3]. {PETS}.", 1 / 3, 0.5),
        (f"{FERRY} [1][1]. {PETS} [7].", 0.5, 0.5),
        (f"{FERRY} [1]. Cats pay forty dollars in Lisbon [2].", 0.5, 0.5),
        (f"{FERRY}. {PETS}.\n\nSources: doc-7, doc-9", 0.5, 0.5),
        (f"{FERRY} [2]. {PETS} [1].\n\nSources:\n[1] doc-8\n[2] doc-7", 1, 1),
        (f"{FERRY}. {PETS}.", None, 0),
        ("Sorry, I could not find an answer.", None, None),
    ],
)
def test_citations_are_held_to_their_sentences(answer, precision, recall):
    assert values(case(answer)) == [precision, recall]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("여객선은 매일 정오에 항구를 떠납니다.", "반려견은 위층 갑판에 무료로 탑승합니다."),
        ("渡轮每天中午离开港口。", "宠物狗可以免费乘坐上层甲板。"),
    ],
)
def test_in_korean_and_chinese(first, second):
    chunks = (Chunk(first), Chunk(second))
    assert values(case(f"{first}[1]{second}【2】", contexts=chunks)) == [1, 1]
    assert values(case(f"{first[:-1]}[2]{first[-1]} {second}[2]", contexts=chunks)) == [0.5, 0.5]


def test_either_of_two_supporting_chunks_may_be_cited():
    assert values(case(f"{FERRY} [4].", contexts=(*CHUNKS, Chunk(f"Note. {FERRY}.", "b")))) == [
        1,
        1,
    ]


def test_cited_ids_stand_in_for_markers():
    assert values(case(f"{FERRY}. {PETS}.", cited_ids=("doc-7", "doc-9"))) == [0.5, 0.5]


def test_reasons_name_the_sentence():
    precision, recall = scores(case(f"{FERRY} [2][9]. {PETS}."))
    assert precision.reason == f"[2] does not support “{FERRY}”; [9] names no chunk, in “{FERRY}”"
    assert recall.reason == f"no cited chunk supports “{FERRY}”; no citation for “{PETS}”"


def planted(name, healthy):
    [kind] = [kind for kind in DEFECTS if kind.name == name]
    return kind.plant([healthy], Donors([healthy])).get(0)


@pytest.mark.parametrize(
    "answer",
    [
        f"{FERRY} [1]. {PETS} (Source 2).",
        f"{FERRY} [doc-7]. {PETS} [here](doc-8).",
        f"{FERRY} [2]. {PETS} [1].\n\nSources:\n[1] doc-8\n[2] doc-7",
    ],
)
def test_only_the_defect_of_citations_moves_markers_off_their_chunks(answer):
    assert values(planted("wrong_citations", case(answer))) == [0, 0]
    assert values(planted("ranking_reversed", case(answer))) == [1, 1]
    assert planted("changed_numbers", case(answer)) is None


def test_a_language_model_is_asked_nothing_beyond_faithfulness(tmp_path, monkeypatch):
    monkeypatch.setenv("DORYANG_TEST_KEY", "unused")
    claims = [claim("supported", [1])]
    with ModelServer(replying(answer={"sentence_1": claims})) as server:
        (tmp_path / "doryang.toml").write_text(
            f'cache = false\n[[judges]]\nmodel = "openai:judge"\nbase_url = "{server.base_url}"\n'
            'api_key_env = "DORYANG_TEST_KEY"\n'
        )
        run = score([case(f"{FERRY} [1][2].")], metrics=["faithfulness", *METRICS])
        assert len([call for call in server.chats if not call.is_probe]) == 1
    assert [run.cases[0].scores[name].value for name in METRICS] == [0.5, 1]


@pytest.mark.parametrize(
    ("answer", "chunks", "expected"),
    [
        (f"{FERRY} [1].", CHUNKS, [("judge_failed", None)] * 2),
        (f"{FERRY} [1].", CHUNKS[:1], [("scored", 1)] * 2),
        (f"{FERRY} [7].", CHUNKS, [("scored", 0)] * 2),
    ],
)
def test_a_citation_is_not_wrong_because_the_judge_named_no_chunk(
    answer, chunks, expected, monkeypatch
):
    monkeypatch.setenv("DORYANG_TEST_KEY", "unused")
    with ModelServer(replying(answer={"sentence_1": [claim("supported")]})) as server:
        judge = {"model": "openai:judge", "base_url": server.base_url}
        judge["api_key_env"] = "DORYANG_TEST_KEY"
        run = score([case(answer, contexts=chunks)], metrics=METRICS, judges=[judge])
    assert [(each.status, each.value) for each in run.cases[0].scores.values()] == expected


LABELLED = (f"times.pdf#page=2: {FERRY}.", f"[반려동물 안내.hwp]\n{PETS}.")


@pytest.mark.parametrize("texts", [LABELLED, ["\n\n".join(LABELLED)]], ids=["apart", "joined"])
@pytest.mark.parametrize(
    ("answer", "value"),
    [
        (f"{FERRY} [times.pdf#page=2]. {PETS} [반려동물 안내.hwp].", 1),
        (f"{FERRY} (source: Times.pdf, p. 2).", 1),
        (f"{FERRY}.\n\nSources: times.pdf", 1),
        (f"{FERRY} [times.pdf#page=3].", 0),
        (f"{FERRY} [반려동물 안내.hwp].", 0),
        (f"{FERRY} [fares.pdf].", 0),
    ],
)
def test_a_file_is_cited_by_the_label_in_its_text(texts, answer, value):
    cited = case(answer, contexts=tuple(map(Chunk, texts)))
    assert values(cited) == [value, value]
    assert score([cited], metrics=["faithfulness"]).metrics["faithfulness"].mean > 0.9
