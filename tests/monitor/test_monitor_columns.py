"""Reading a column at a time gives what reading row by row gives."""

from datetime import UTC, datetime, timedelta

import pytest

from doryang import InputError
from doryang.files import Table
from doryang.monitor.columnar import read_columns
from doryang.monitor.columns import Columns
from doryang.monitor.history import _read_rows, read_history

TIMES = [datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=51_473.25 * n) for n in range(60)]


def columns():
    return Columns({}, ["segment"], [])


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%dT%H:%M:%S.%f+05:30", "%Y-%m-%d %H:%M", "%Y-%m-%d", "%Y%m%d", "%Y/%m/%d %H:%M"),
        *("%d.%m.%Y %H:%M:%S", "%d/%m/%Y", "%m/%d/%y %I:%M:%S %p", "%b %d, %Y", "%c"),
        "%a, %d %b %Y %H:%M:%S GMT",
        "%Y년 %m월 %d일 오후 %I:%M",
    ],
)
def test_times_under_a_title(tmp_path, spelling):
    scores = ["0,5", "85%", "1", "", "12,5 %"] * 12
    rows = [f"{time:{spelling}};a;{score}" for time, score in zip(TIMES, scores, strict=True)]
    lines = ['"Scores of\nthe quarter";;', "", "Date;Segment;Faithfulness", *rows, ";;", ""]
    (path := tmp_path / "saved.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    fast, slow = read_columns(path, columns()), _read_rows(Table(path, columns().fields), columns())
    assert fast.select(slow.columns).rows() == slow.rows()


def test_a_doubtful_order_of_day_and_month_is_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text("time,faithfulness\n01/02/2026,1\n03/02/2026,1\n")
    with pytest.raises(InputError, match="ambiguous"):
        read_history(path, columns())
