"""Reading a column at a time gives what reading row by row gives."""

from datetime import UTC, datetime, timedelta

import pytest

from doryang import InputError
from doryang.files import TableReader
from doryang.monitor.history import HistoryColumns, _read_rows, read_columns, read_history

TIMES = [datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=51_473.25 * n) for n in range(60)]


def columns():
    return HistoryColumns({}, ["segment"], [])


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
    fast, slow = (
        read_columns(path, columns()),
        _read_rows(TableReader(path, columns().fields), columns()),
    )
    assert fast.select(slow.columns).rows() == slow.rows()


def test_a_doubtful_order_of_day_and_month_is_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text("time,faithfulness\n01/02/2026,1\n03/02/2026,1\n")
    with pytest.raises(InputError, match="ambiguous"):
        read_history(path, columns())


@pytest.mark.parametrize(
    "spelled",
    [
        lambda time: time.timestamp(),
        lambda time: round(time.timestamp() * 1000),
        lambda time: round(time.timestamp()) * 10**9,
        lambda time: time.timestamp() / 86_400 + 25_569,
        lambda time: f"{time:%Y%m%d%H%M%S}",
    ],
    ids=["seconds", "milliseconds", "nanoseconds", "Excel's days", "digits"],
)
@pytest.mark.parametrize("segments", [["'=a", "é ", "b"], ['"=""007"""', "8", "9"]])
def test_counted_times_and_spreadsheets_spellings(tmp_path, spelled, segments):
    scores = ["TRUE", "n/a", "0.25", "50%", "NaN"] * 12
    cells = zip(map(spelled, TIMES), segments * 20, scores, strict=True)
    lines = ["time,segment,faithfulness", *(",".join(map(str, row)) for row in cells)]
    (path := tmp_path / "a.csv").write_text("\n".join(lines), encoding="utf-8")
    slow = _read_rows(TableReader(path, columns().fields), columns())
    assert read_history(path, columns()).select(slow.columns).rows() == slow.rows()
    assert (read_columns(path, columns()) is None) == ("8" in segments)
