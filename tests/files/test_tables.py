import csv
from datetime import UTC, datetime

import pytest
from hypothesis import given, strategies as st

from doryang.files.cells import as_list
from doryang.files.headers import Fields
from doryang.files.tables import TableReader
from doryang.records.errors import InputError

FIELDS = Fields({"key": ["name"], "value": []})


def column(cells, separator=";"):
    with open("t.csv", "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
        csv.writer(file, delimiter=separator).writerows([("Name", "Value"), *enumerate(cells)])
    return TableReader("t.csv", FIELDS)


def numbers(cells, separator=";"):
    return [row.number("value") for row in column(cells, separator)]


def times(cells):
    return [row.time("value") for row in column(cells)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0,5", "0.25", "0,125", "", "N/A"], [0.5, 0.25, 0.125, None, None]),
        (["1.234", "2,5"], [1234, 2.5]),
        (["1.234", "7", "2.5"], [1.234, 7, 2.5]),
        (["2.5", "1,234"], [2.5, 1234]),
        (["1.234,5", "1 234,5", "1'234.5", "1,234,567"], [1234.5, 1234.5, 1234.5, 1234567]),
        (["85%", "−2", "1,5E-3", ".5", "１２"], [0.85, -2, 0.0015, 0.5, 12]),
    ],
)
def test_numbers(cells, expected):
    assert numbers(cells) == expected


def test_commas_as_separators_imply_a_decimal_point():
    assert numbers(["1.234"], ",") == [1.234]
    assert numbers(["1.234", "2,5"], ",") == [1234, 2.5]


@pytest.mark.parametrize(
    ("cells", "separator"),
    [(["1.234"], ";"), (["1,234", "5"], ","), (["1.234", "2,5", "2.5"], ";")],
)
def test_an_ambiguous_number_is_refused(cells, separator):
    with pytest.raises(InputError, match=r"t.csv, row 2, column 'Value': '1.234' is ambiguous"):
        numbers(cells, separator)


@pytest.mark.parametrize("cell", ["high", "1.2.3", "1e999", "inf", "1_0", "12,34,5", "."])
def test_not_a_number(cell):
    with pytest.raises(InputError, match="row 2, column 'Value': expected a number"):
        numbers([cell])


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-04T14:05:00Z",
        "2026-03-04 23:05+09:00",
        "2026-03-04 23:05:00 KST",
        "2026/3/4 14:05",
        "04.03.2026 14:05",
        "4 March 2026 14:05 UTC",
        "Mar 4th, 2026 at 2:05 PM",
        "Wed, 04 Mar 2026 09:05:00 -0500",
        "Wed Mar  4 14:05:00 2026",
        "04-Mar-26 14:05",
        "2026. 3. 4. 오후 2:05",
        "2026년 3월 4일 (수) 14시 5분",
        "2026年3月4日 14:05",
        "1772633100",
        "1772633100000",
        "20260304140500",
        "46085.5868056",
    ],
)
def test_times(cell):
    assert times([cell]) == [datetime(2026, 3, 4, 14, 5, tzinfo=UTC)]


def test_the_column_settles_day_and_month():
    assert [t.month for t in times(["01/02/2024", "03/03/2024", "25/04/2024"])] == [2, 3, 4]
    assert [t.month for t in times(["04/25/2024", "01/02/2024"])] == [4, 1]


@pytest.mark.parametrize(
    "cells",
    [["01/02/2024"], ["01/02/2024", "25/04/2024", "04/25/2024"], ["24/03/25", "24/03/26"]],
)
def test_an_ambiguous_date_is_refused(cells):
    with pytest.raises(InputError, match=r"row 2, column 'Value'.* is ambiguous"):
        times(cells)


@pytest.mark.parametrize("cell", ["soon", "1.5", "14:05", "2026-02-30", "2026-03-04 14:05 CST"])
def test_not_a_time(cell):
    with pytest.raises(InputError, match="expected a time"):
        times([cell])


def test_looking_ahead_loses_no_row_of_a_generator():
    rows = ({"key": key, "value": cell} for key, cell in enumerate(["1,234", "5", "0,5", "6"]))
    read = [(row.id("key"), row.number("value")) for row in TableReader(rows, FIELDS)]
    assert read == [("0", 1.234), ("1", 5), ("2", 0.5), ("3", 6)]


def test_rows_are_streamed():
    rows = iter([{"key": 1}, {"key": 2}, {"key": 3}])
    assert next(iter(TableReader(rows, FIELDS))).id("key") == "1"
    assert len(list(rows)) == 2


@given(st.lists(st.text()))
def test_any_printed_list_of_texts_is_read(items):
    assert as_list(repr(items)) == items
    assert as_list(f"[{' '.join(map(repr, items))}]") == items


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_is_read_with_either_decimal_mark(value):
    rows = [{"value": "0,5"}, {"value": repr(value).replace(".", ",")}]
    assert [row.number("value") for row in TableReader(rows, FIELDS)] == [0.5, value]
    assert [row.number("value") for row in TableReader([{"value": repr(value)}], FIELDS)] == [value]
