import csv
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from unicodedata import normalize

import pytest
from hypothesis import given, strategies as st

from doryang.files.cases import read_cases, read_scored_cases
from doryang.files.cells import text_unless_placeholder
from doryang.files.writing import atomic_path, case_row, write_rows
from doryang.records.cases import Case, Chunk, ToolCall, Turn
from doryang.records.errors import InputError

FORMATS = ["jsonl", "json", "csv", "tsv", "xlsx", "parquet"]
AWKWARD = ["=1+1", "'=x", "-", "007", "1,5", '["a"]', "a|b", "NaN", "한\r\n글", "_x000D_", " a\t"]

TEXT = st.one_of(st.sampled_from(AWKWARD), st.text(min_size=1)).filter(str.strip)
ID = TEXT.map(lambda text: normalize("NFC", text).strip())
IDS = st.lists(ID, max_size=3).map(tuple)
AMOUNT = st.none() | st.integers(0, 10**7).map(lambda n: n / 1000)
MOMENT = st.datetimes(timezones=st.just(UTC))
NAME = st.sampled_from(["sql", "web search", "007", "검색", "a,b", "=x"])
ARGUMENTS = st.dictionaries(NAME, TEXT | st.integers(0, 9) | st.lists(TEXT, max_size=1), max_size=2)
CALLS = st.lists(st.builds(ToolCall, NAME, st.none() | ARGUMENTS), max_size=2).map(tuple)


@st.composite
def cases(draw):
    ids = draw(IDS)
    return Case(
        id=draw(ID),
        question=draw(st.none() | TEXT),
        history=tuple(Turn("user", text) for text in draw(st.lists(TEXT, max_size=2))),
        reference=draw(st.none() | TEXT.filter(text_unless_placeholder)),
        relevant_ids=draw(st.none() | st.dictionaries(ID, st.floats(0, 3), max_size=2)),
        answer=draw(st.just("") | TEXT),
        contexts=tuple(Chunk(draw(st.text()), chunk_id) for chunk_id in ids),
        retrieved_ids=ids,
        cited_ids=draw(IDS),
        conversation=draw(st.none() | NAME),
        answerable=draw(st.none() | st.booleans()),
        tool_calls=draw(st.none() | CALLS),
        expected_tool_calls=draw(st.none() | CALLS),
        route=draw(st.none() | st.just("") | NAME),
        expected_route=draw(st.none() | st.lists(NAME, min_size=1, max_size=2).map(tuple)),
        latency=draw(AMOUNT),
        cost=draw(AMOUNT),
        segment=draw(st.none() | ID),
        weight=draw(AMOUNT),
        time=draw(st.none() | MOMENT),
        metadata=draw(st.dictionaries(st.sampled_from(["team", "query", "answer", "=팀"]), TEXT)),
    )


def round_trip(written, suffix):
    path = Path(f"cases.{suffix}")
    write_rows(map(case_row, written), path)
    return read_cases(path)


@pytest.mark.parametrize("suffix", FORMATS)
@given(written=st.lists(cases(), min_size=1, max_size=3, unique_by=lambda case: case.id))
def test_any_cases_come_back(suffix, written):
    assert round_trip(written, suffix) == written


@pytest.mark.parametrize("suffix", FORMATS + [f"{suffix}.gz" for suffix in FORMATS])
def test_long_text_and_absent_columns_come_back(suffix):
    long = "word 말 " * 5000 + " " * 70_000 + "😀" * 40_000
    written = [
        Case(id="a", contexts=(Chunk(long),), question=long, error="timed out"),
        Case(id="b", contexts=(), time=datetime(2026, 3, 4, tzinfo=UTC)),
    ]
    assert round_trip(written, suffix) == written


@pytest.mark.parametrize("suffix", FORMATS)
def test_outputs_absent_on_some_rows_stay_absent(suffix):
    written = [
        Case(id="a", answer="x", contexts=(Chunk("y"),), cited_ids=()),
        Case(id="b", retrieved_ids=("d",)),
        Case(id="c", answer=""),
    ]
    assert round_trip(written, suffix) == written


@pytest.mark.parametrize("suffix", FORMATS)
def test_scores_come_back(suffix):
    scores = [0.125, None, 1, -0.5, 1.234]
    path = Path(f"scores.{suffix}")
    write_rows(({"id": n, "mrr": score} for n, score in enumerate(scores)), path)
    assert read_scored_cases(path, {"mrr": "mrr"}.get)[1] == {"mrr": scores}


def test_text_stays_text_in_a_spreadsheet():
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"]
    rows = [{"=name": text, "score": -1.5} for text in formulas]
    write_rows(rows, Path("t.csv"))
    content = Path("t.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(content.decode("utf-8-sig").splitlines())) == [
        ["'=name", "score"],
        *([f"'{text}", "-1.5"] for text in formulas),
    ]
    write_rows([*rows, {"=name": "{=1+1}"}, {"=name": "https://example.com"}], Path("t.xlsx"))
    with zipfile.ZipFile("t.xlsx") as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet


def test_text_that_looks_like_workbook_markup_stays_text():
    written = [Case(id="a", answer="<r>1 & <b></r>")]
    assert round_trip(written, "xlsx") == written


def test_a_failed_write_keeps_the_earlier_file(tmp_path):
    def rows():
        yield {"id": "new"}
        raise KeyboardInterrupt

    path = tmp_path / "deep" / "er" / "t.jsonl"
    write_rows([{"id": "old"}], path)
    with pytest.raises(KeyboardInterrupt):
        write_rows(rows(), path)
    assert read_cases(path) == [Case(id="old")]
    assert list(path.parent.iterdir()) == [path]


def test_replacing_keeps_links_and_permissions():
    real, link = Path("real.txt"), Path("link.txt")
    real.touch(0o600)
    link.symlink_to(real)
    with atomic_path(link) as temporary:
        temporary.write_text("new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


@pytest.mark.parametrize("name", ["folder.csv", "file/t.csv", "t.doc"])
def test_a_path_that_cannot_be_written(name):
    Path("folder.csv").mkdir()
    Path("file").touch()
    with pytest.raises(InputError, match=name):
        write_rows([{"id": 1}], Path(name))
