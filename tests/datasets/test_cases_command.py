import json
from pathlib import Path

import pytest
from support.commands import doryang, doryang_json, write_jsonl
from support.model_server import ModelServer

import doryang as library
from doryang.datasets.set_files import read_set
from doryang.datasets.traffic import read_traffic
from doryang.files import Fields, TableReader, write_rows
from doryang.text import Redactor

APP = """
def answer(question):
    chunks = [{"id": "d1", "text": "Parcels ship daily."}, {"id": "007", "text": "=Fees are low."}]
    return {"answer": "Parcels ship daily.", "contexts": chunks}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("app.py").write_text(APP)
    Path("doryang.toml").write_text('cases = "cases.jsonl"\n[app]\npython = "app:answer"\n')
    subjects = ["where is parcel {}", "refund the fee of invoice {}", "비밀번호 오류 {}번"]
    rows = [
        {
            "id": n % 7,
            "timestamp": f"2026-01-{n % 28 + 1:02}",
            "user_id": f"person-{n % 5}",
            "handler": ["Quill", "Marlow"][n % 2],
            "plan": "enterprise" if n % 100 == 0 else "free",
            "query": subjects[n % 3].format(n) + (" kim@example.com" if n % 4 == 0 else ""),
            "error": "timed out" if n % 2 else None,
        }
        for n in range(2000)
    ]
    write_jsonl("log.jsonl", [*rows, {"query": "", "plan": "free"}])


def test_a_set_is_built_run_unlabelled_and_then_labelled():
    options = ["--size", 40, "--by", "plan", "--min", "enterprise=25%", "--without", "handler"]
    built = doryang_json("cases", "build", "log.jsonl", *options)
    strata = [(each["name"], each["share"], each["cases"]) for each in built["traffic"]["strata"]]
    assert strata == [("free", 0.99, 30), ("enterprise", 0.01, 10)]
    assert "Rows without a query: 1." in built["notes"]
    text = "".join(Path(built[name]).read_text(encoding="utf-8") for name in ("path", "manifest"))
    assert "<EMAIL_" in text
    assert not any(private in text for private in ("kim@", "person-", "Quill", "timed out"))

    metrics = ["--metrics", "faithfulness,recall@2"]
    assert doryang_json("run")["metrics"]["faithfulness"]["scored"] == 40
    assert "--from gold.xlsx" in doryang("cases", "label", "--size", 2, "--to", "gold.xlsx").stdout
    table = TableReader("gold.xlsx", Fields({"id": ()}))
    sheet = [{name: row.value(name) for name in ("id", *row.others)} for row in table]
    assert [row["chunk_id"] for row in sheet] == [None, "d1", "007"] * 2
    assert (sheet[2]["chunk"], sheet[3]["segment"]) == ("=Fees are low.", "enterprise")
    doryang("cases", "label", "--to", "gold.xlsx", status=2)

    before = Path("cases.jsonl").read_text(encoding="utf-8")
    sheet[0]["reference"], sheet[2]["relevant"], sheet[4]["relevant"] = "Low.", "x", "perhaps"
    write_rows(sheet, Path("gold.xlsx"))
    assert "row 6" in doryang("cases", "label", "--from", "gold.xlsx", status=2).stderr
    assert Path("cases.jsonl").read_text(encoding="utf-8") == before
    sheet[4]["relevant"] = None
    write_rows(sheet, Path("gold.xlsx"))
    assert doryang_json("cases", "label", "--from", "gold.xlsx")["changed"] == [sheet[0]["id"]]
    after = Path("cases.jsonl").read_text(encoding="utf-8")
    [line] = set(after.splitlines()) - set(before.splitlines())
    assert (json.loads(line)["relevant_ids"], json.loads(line)["reference"]) == (["007"], "Low.")
    assert library.label_cases("gold.xlsx").changed == ()
    scored = doryang_json("run", *metrics)["metrics"]
    assert (scored["faithfulness"]["scored"], scored["recall@2"]["scored"]) == (40, 1)


def test_topics_are_found_and_the_same_seed_gives_the_same_files():
    assert "users' text" in doryang("cases", "build", "log.jsonl", "--size", 30).stdout
    for name, seed in (("same.jsonl", 0), ("other.jsonl", 1)):
        library.build_cases("log.jsonl", name, size=30, seed=seed)
    first = read_set(Path("cases.jsonl"))
    assert first == read_set(Path("same.jsonl"))
    assert first.cases != read_set(Path("other.jsonl")).cases
    assert all("parcel" in case.segment for case in first.cases if "parcel" in case.question)
    assert sum(case.weight for case in first.cases) == pytest.approx(1)


def test_an_embedder_sees_only_redacted_text_and_topics_cross_with_columns():
    with ModelServer() as server:
        settings = f'[embedder]\nmodel = "openai:embed"\nbase_url = "{server.url}"\n'
        Path("doryang.toml").write_text(settings)
        library.build_cases("log.jsonl", size=30, by=["plan", "topic"])
        sent = " ".join(text for call in server.embeddings for text in call.texts)
    assert "where is parcel 0" in sent and "kim@" not in sent
    cases = read_set(Path("cases.jsonl")).cases
    assert all(case.segment.startswith(case.metadata["plan"] + " / ") for case in cases)


def test_a_set_reads_as_its_snapshot_or_else_as_its_weighted_cases():
    built = library.build_cases("log.jsonl", size=40, by="plan", minimums={"enterprise": 20})
    redactor = Redactor(lambda: b"k" * 32)
    snapshot = read_traffic("cases.jsonl", redactor)
    assert (snapshot.size, snapshot.columns["plan"].count("enterprise")) == (2000, 20)
    Path(built.manifest).unlink()
    assert read_traffic("cases.jsonl", redactor).size == pytest.approx(20 / (0.99**2 + 0.01**2))


def test_the_same_words_after_other_turns_are_another_case():
    rows = [{"query": "And abroad?", "history": [topic, "Yes."]} for topic in ("Fees?", "Cards?")]
    library.build_cases([*rows, rows[0]])
    cases = read_set(Path("cases.jsonl")).cases
    asked = {case.history[0].content: case.metadata["asked"] for case in cases}
    assert asked == {"Fees?": 2, "Cards?": 1}


def test_an_existing_set_is_never_replaced():
    Path("cases.jsonl").write_text("mine")
    assert "cases refresh" in doryang("cases", "build", "log.jsonl", status=2).stderr
    assert Path("cases.jsonl").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "user_id"], "identifies people"),
        (["--min", "enterprise"], "STRATUM=NUMBER"),
        (["--by", "plan", "--risk", "gold=2"], "strata are: free; enterprise"),
        (["--since", "01/02/2026"], "ambiguous"),
    ],
)
def test_bad_options_write_nothing(options, message):
    assert message in doryang("cases", "build", "log.jsonl", *options, status=2).stderr
    assert not list(Path().glob("*cases*"))
