import csv
from pathlib import Path

import pytest

from doryang.files.cases import read_cases
from doryang.records.errors import InputError

HEADER = "id,question,answer,contexts\n"


def read(content):
    Path("t.csv").write_text(content, encoding="utf-8", newline="")
    return read_cases("t.csv")


@pytest.mark.parametrize("separator", [",", "\t", ";", ", "])
@pytest.mark.parametrize("between", ["", "2,Q2,A2,C2\n", "\n2,Q2,,\r\n"])
def test_stray_quotes_do_not_swallow_rows(separator, between):
    content = f'{HEADER}1,Q1,"Pro plan,C1\n{between}3,Q3,It is 27",C3\n4,Q4,A4,C4\n'
    with pytest.raises(InputError, match="row 2: the double quote before 'Pro plan"):
        read(content.replace(",", separator))


@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize(
    "answer",
    ["Yes.\nSadly, no.", "Price:\n1,000 won", "if x:\n\treturn", 'Say:\n"a",b', "a,b\nc,d", "a;\n"],
)
def test_real_cells_of_several_lines_are_read(separator, answer):
    with Path("t.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "answer"), ("1", answer)])
    assert [case.answer for case in read_cases("t.csv")] == [answer]


@pytest.mark.parametrize(("row", "lost"), [("2,Q2\n", "answer"), ("2,Q2,Take fi", "contexts")])
def test_a_row_that_ends_before_an_output_is_refused(row, lost):
    with pytest.raises(InputError, match=f"row 3: it ends before the column '{lost}'"):
        read(f"{HEADER}1,Q1,A1,C1\n{row}")


def test_optional_columns_may_be_dropped_from_the_end():
    [case] = read("id,question,answer,error,note\n1,Q1,A1\n")
    assert (case.answer, case.failure, case.metadata) == ("A1", None, {})


@pytest.mark.parametrize(
    ("gold", "retrieved", "grades"),
    [
        ("d1:2,d2:1", ["d2", "d9"], {"d1": 2, "d2": 1}),
        ("d1: 2, d2: 0", [], {"d1": 2, "d2": 0}),
        ("{d1:2, d2:1}", [], {"d1": 2, "d2": 1}),
        ("d1:2,d2:1", [], {"d1:2": 1, "d2:1": 1}),
        ("d1:2,d2:1", ["d1", "d2:7"], {"d1:2": 1, "d2:1": 1}),
        ('["d1:2"]', ["d1"], {"d1:2": 1}),
    ],
)
def test_grades_are_told_from_ids_with_colons(gold, retrieved, grades):
    [case] = read_cases([{"id": "a", "relevant_ids": gold, "retrieved_ids": retrieved}])
    assert case.relevant_ids == grades
