import gzip
import json
import subprocess
import sys
from datetime import UTC, date, datetime
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

from doryang.files.cases import read_cases, read_scored_cases
from doryang.files.limits import MAX_ROW_CHARACTERS, MB
from doryang.records.cases import Case, Chunk
from doryang.records.errors import InputError

ROWS = [
    {"id": "007", "question": "주차는 무료인가요?", "answer": "두 시간 무료입니다."},
    {"id": "123", "question": "도서관은 언제 여나요?", "answer": "아홉 시에 엽니다."},
]
CASES = [Case(**row) for row in ROWS]
GRID = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
CSV = "".join(",".join(cells) + "\n" for cells in GRID)
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def read(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_cases(name)


def workbook(**sheets):
    with xlsxwriter.Workbook("t.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, grid in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(grid):
                sheet.write_row(row, 0, cells)
    return "t.xlsx"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(("name", "text"), [("t.csv", CSV), ("t.jsonl", JSONL)])
def test_encodings(name, text, encoding):
    assert read(name, text.encode(encoding)) == CASES
    assert read(f"{name}.gz", gzip.compress(text.encode(encoding))) == CASES


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
def test_korean_that_starts_late_in_the_file(encoding):
    header, rest = CSV.split("\n", 1)
    assert read("t.csv", f"{header}\n1,{'a' * MB},b\n{rest}".encode(encoding))[1:] == CASES


@pytest.mark.parametrize(
    "text",
    [
        *(CSV.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(CSV.replace("\n", end) for end in ("\r\n", "\r", "\n\n,,\n", ",,\n")),
        "sep=;\n" + CSV.replace(",", ";"),
        "Results, March; draft\nQuestion\n\n" + CSV,
        CSV.replace("id,question,answer", " ID ,User Input,RESPONSE"),
        CSV.replace("\n123", "\n\ufeffid,question,answer\n123"),
        CSV.replace("007", '="007"'),
        CSV.rstrip(),
    ],
)
def test_separated_text_as_people_save_it(text):
    assert read("t.csv", text) == CASES


def test_a_cell_of_several_megabytes():
    (case,) = read("t.csv", f'id,contexts\n1,"{["word, " * MB, "end"]}"\n')
    assert [len(chunk.text) for chunk in case.contexts] == [6 * MB, 3]


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
@pytest.mark.parametrize(
    "text",
    [
        "\n" + JSONL.replace("\n", "\r\n\r\n"),
        JSONL.replace("}", ', "weight": NaN}'),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps({"id": "suite", "cases": ROWS}, indent=2),
        *(pd.DataFrame(ROWS).to_json(orient=o) for o in ("columns", "split", "index", "table")),
        json.dumps({name: [row[name] for row in ROWS] for name in ROWS[0]}),
    ],
)
def test_shapes_of_json(name, text):
    read_back = [(case.id, case.question, case.answer) for case in read(name, text)]
    assert read_back == [tuple(row.values()) for row in ROWS]


def test_a_json_list_longer_than_the_read_buffer():
    rows = [{"id": str(n), "answer": "é" * n, "weight": 1.5} for n in range(1200)]
    assert read("t.json", json.dumps(rows, indent=1)) == read_cases(rows)


def test_a_workbook_with_a_title_notes_and_typed_cells():
    grid = [["Results"], [], ["", "ID", "Weight", "Time"], ["", 123, 1.234, date(2024, 2, 1)], []]
    grid.append(["", "007", "0,5", "2024-02-01"])
    time = datetime(2024, 2, 1, tzinfo=UTC)
    assert read_cases(workbook(Notes=[["Time"], ["Spring"]], Empty=[], Cases=grid)) == [
        Case(id="123", weight=1.234, time=time),
        Case(id="007", weight=0.5, time=time),
    ]


def test_a_merged_segment_belongs_to_each_row():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["segment", "id"])
        sheet.write_column(3, 2, [1, 2, 3])
        sheet.merge_range(3, 1, 4, 1, "parking")
    assert [case.segment for case in read_cases("t.xlsx")] == ["parking", "parking", None]


def test_workbook_refusals():
    with pytest.raises(InputError, match="'A' and 'B' each hold a table"):
        read_cases(workbook(A=GRID, B=GRID))
    with pytest.raises(InputError, match="sheet 'B', row 4, column 'weight'"):
        read_cases(workbook(A=[], B=[[], [], ["id", "weight"], [1, "heavy"]]))
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "id")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="XFD1048576"):
        read_cases("t.xlsx")


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows).convert_dtypes().set_index("id"),
        lambda rows: pa.Table.from_pylist(rows).to_pandas(),
        lambda rows: pd.DataFrame(rows).to_parquet("t.parquet") or "t.parquet",
        pl.DataFrame,
        pl.LazyFrame,
        pa.Table.from_pylist,
        lambda rows: SimpleNamespace(samples=[], to_list=lambda: rows),
    ],
)
def test_data_frames(frame):
    time = datetime(2026, 3, 4, tzinfo=UTC)
    rows = [
        {"id": 1, "answer": "x", "contexts": ["a", "b"], "relevant_ids": {"d": 2}, "time": time},
        {"id": 2, "answer": None, "contexts": None, "relevant_ids": {"d": 1}, "time": None},
    ]
    assert read_cases(frame(rows)) == read_cases(rows)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ragas.csv", ",user_input,retrieved_contexts,response\n0,Why?,\"['a', 'b']\",So.\n"),
        ("numpy.csv", "user_input,retrieved_contexts,response\nWhy?,\"['a'\n 'b']\",So.\n"),
        ("deepeval.csv", "input,actual_output,retrieval_context,context\nWhy?,So.,a|b,x|y\n"),
        (
            "deepeval.jsonl",
            '{"input": "Why?", "actual_output": "So.", "context": null, '
            '"retrieval_context": "a|deepeval_source=f.md,deepeval_context=b"}',
        ),
    ],
)
def test_exports_of_other_tools(name, text):
    (case,) = read(name, text)
    assert (case.question, case.answer, case.contexts) == ("Why?", "So.", (Chunk("a"), Chunk("b")))


def test_a_deepeval_test_run_with_its_scores():
    test = {"input": "Why?", "actualOutput": "So.", "metricsData": [{"name": "M", "score": 0.75}]}
    run = {"testCases": [test], "conversationalTestCases": [], "metricsScores": [{"metric": "M"}]}
    Path("run.json").write_text(json.dumps({"testRunData": run}))
    cases, values = read_scored_cases("run.json", {"M": "m"}.get)
    assert (cases[0].answer, values) == ("So.", {"m": [0.75]})


def test_ragchecker_results():
    result = {"query_id": "0", "query": "Why?", "gt_answer": "As is.", "response": "So."}
    result["retrieved_context"] = [{"doc_id": "d", "text": "a"}]
    (case,) = read("t.json", json.dumps({"results": [result], "metrics": {}}))
    assert (case.id, case.reference, case.contexts) == ("0", "As is.", (Chunk("a", "d"),))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.doc", CSV, "which format"),
        ("t.csv", "", "no cases"),
        ("t.csv", "id,question\n", "no cases"),
        ("t.csv", "질문;답\n왜?;answer\n뭐?;그냥\n", "'질문', '답'.*--column"),
        ("t.csv", 'Title\n\nid,answer,weight\n1,"a\nb",1\n2,c,x\n', "row 5, column 'weight'"),
        ("t.csv", "id,answer\n1,yes, it is\n", "row 2: it has 3 cells"),
        ("t.csv", "id,question,answer\n1,a,b\nc\n", "row 3: it has 1 cell"),
        ("t.csv", 'id,answer\n1,"open\n2,b\n', "row 2: a double quote"),
        ("t.csv", "id,answer,answer\n1,a,b\n", "both give the answer"),
        ("t.csv", "a,b,c\n1,x,y\n2,query,answer\n3,x,y\n", "are .a., .b., .c."),
        ("t.csv", "id,answer,weight\n1,a,2\nTotal,,2\n", "row 3: .Total. sums up"),
        ("t.csv", "id\n1.23457E+17\n", "rounded"),
        ("t.csv", b"\x89PNG\r\n\x1a\n" + bytes(99), "not text"),
        ("t.csv.gz", gzip.compress(CSV.encode(), mtime=0)[:-12], "damaged"),
        ("t.jsonl", JSONL + '\n{"id": "cut', "row 4: this is not valid JSON"),
        ("t.json", '[\n{"id": 1}\n{"id": 2}]', "line 3: this is not valid JSON"),
        ("t.json", '[{"id": 1},', "not valid JSON"),
        ("t.json", json.dumps({"train": ROWS, "test": ROWS}), "each hold rows"),
        ("t.json", "[" * 100_000, "nested more than"),
        ("t.jsonl", '{"id": 1, "x": ' + "[" * 100_000 + "]" * 100_000 + "}", "nested more than"),
        ("t.jsonl", '{"id": 1, "x": ' + "[" * 70 + "]" * 70 + "}", "nested more than"),
        ("t.xlsx", CSV, "cannot be read as a workbook"),
        ("t.parquet", CSV, "cannot be read as Parquet"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_refusals_name_the_file(name, content, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        read(name, content)


def test_a_missing_file():
    with pytest.raises(InputError, match=r"gone\.csv: cannot be read: No such file"):
        read_cases("gone.csv")


def test_size_limits():
    with pytest.raises(InputError, match="unpacks to over 500 times"):
        read("t.jsonl.gz", gzip.compress(b"\n" * MB) * 2000)
    with pytest.raises(InputError, match="longer than 64 MB"):
        read("t.csv", "id,answer\n1," + "a" * MAX_ROW_CHARACTERS)


def test_text_formats_load_no_data_frame_library():
    Path("t.jsonl").write_text(JSONL, encoding="utf-8")
    script = (
        "import sys; from doryang.files.cases import read_cases; read_cases('t.jsonl');"
        "print([name for name in ('polars', 'pandas', 'numpy') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_ids_that_pandas_turned_into_floats():
    first, second = read("t.csv", "id,relevant_ids\n1.0,12.0\n2.0,\n")
    assert (first.id, first.relevant_ids, second.id) == ("1", {"12": 1}, "2")
    assert [case.id for case in read("t.csv", "id\n1.0\n1.1\n2.0\n")] == ["1.0", "1.1", "2.0"]


def test_a_lone_row_of_lists_is_not_taken_for_columns():
    (case,) = read("t.jsonl", '{"retrieved_ids": ["a", "b"], "relevant_ids": ["b", "c"]}')
    assert case.retrieved_ids == ("a", "b")
