import gzip
from pathlib import Path

import pytest

from doryang.files.cases import read_cases
from doryang.files.limits import MB
from doryang.files.streams import open_bytes
from doryang.files.writing import write_rows
from doryang.monitor.history import HistoryColumns, read_columns, read_history
from doryang.records.errors import InputError


def test_a_gzip_bomb_is_refused_on_opening_whatever_follows_it():
    path = Path("bomb.csv.gz")
    path.write_bytes(gzip.compress(bytes(4 * MB)) * 40 + bytes(MB))
    with pytest.raises(InputError, match="over 500 times its size"), open_bytes(path):
        pass


def test_a_row_of_endless_separators_is_refused():
    Path("cases.csv").write_text("question,answer\nq,a" + "," * 20_000)
    with pytest.raises(InputError, match="row 2: it has more than 16,384 columns"):
        read_cases("cases.csv")


def test_scores_whose_rows_have_keys_of_their_own_are_left_to_the_reader_of_rows():
    path = Path("scores.jsonl")
    rows = ({"time": "2026-03-01", "faithfulness": 1, f"k{n}": 1} for n in range(1000))
    write_rows(rows, path)
    assert read_columns(path, HistoryColumns({}, [], [])) is None
    assert read_history(path, HistoryColumns({}, [], [])).height == 1000
