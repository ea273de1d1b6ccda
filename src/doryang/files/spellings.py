"""Numbers and times, as programs and spreadsheets in different countries write them.

`1,234` and `01/02/2026` have two meanings, so each function returns every possible reading, keyed
by its convention. `tables.py` then lets the rest of the column choose.

Numbers: `0.5`, `0,5`, `1.234,5`, `1 234,5`, `85%`, `$0.02`, `1e-3`. Times: ISO 8601, `25/03/2026`,
`Mar 25, 2026 2:05 PM`, `2026년 3월 25일 오후 2:05`, Unix time and Excel's day numbers. A time
without a zone is UTC.
"""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import Any

from doryang.files.cells import CellError, quoted

POINT, COMMA = "a decimal point", "a decimal comma"
_LONGEST_NUMBER = 400

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = _ORDERS = (
    "the day first",
    "the month first",
    "the year first",
)

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_CLOCK = re.compile(
    r"(?:t|\bat )?(?P<before>오전|오후|上午|下午|午前|午後)? ?"
    r"(?P<hour>\d\d?)(?::|시 ?|時|时)(?P<minute>\d\d?)[분分]?"
    r"(?:[: ]?(?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?[초秒]?)?"
    r" ?(?P<after>[ap]\.?m\.?)? ?(?P<zone>z|utc|gmt|kst|jst)?"
    r" ?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?$"
)
_YEAR_LAST = re.compile(r"(\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$")  # as `date` and ctime print it
_AFTERNOON = ("오후", "下午", "午後", "p")
_ZONE_HOURS = {"kst": 9, "jst": 9}
_FILLER = re.compile(
    r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b"
    r"|[월화수목금토일]요일|\([월화수목금토일]\)|[년월일年月日]"
)
_EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_LONGEST_TIME = 80


def _number_pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"\d*+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}"
    return re.compile(rf"([-+]?)\$?({whole})(?:[{decimal}](\d*+))?([eE][-+]?\d++)?( ?%)?")


_NUMBER_PATTERNS = {POINT: _number_pattern(".", ","), COMMA: _number_pattern(",", ".")}


def number_readings(value: Any) -> dict[str, float]:
    """The number that the value means under each convention that it fits."""
    readings = {}
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, int | float):
        readings = dict.fromkeys(_NUMBER_PATTERNS, float(value) if abs(value) < 1e308 else math.inf)
    elif isinstance(value, str) and len(value) <= _LONGEST_NUMBER:
        text = unicodedata.normalize("NFKC", value).strip().replace("−", "-")
        if text.lower() in ("true", "false"):
            return number_readings(text.lower() == "true")
        for convention, spelling in _NUMBER_PATTERNS.items():
            if (match := spelling.fullmatch(text)) and (match[2] or match[3]):
                sign, whole, fraction, exponent, percent = match.groups("")
                digits = "".join(filter(str.isdigit, whole))
                power = int(exponent[1:] or 0) - (2 if percent else 0)
                readings[convention] = float(f"{sign}{digits}.{fraction}e{power}")
    if not readings or not all(map(math.isfinite, readings.values())):
        raise CellError(f"expected a number such as 0.5, found {quoted(value)}.")
    return readings


def time_readings(value: Any) -> dict[str, datetime]:
    """What the value means, in UTC, under each order of day and month that it fits."""
    with suppress(ValueError, OverflowError, OSError):
        if moment := _unambiguous(value):
            return dict.fromkeys(_ORDERS, _in_utc(moment))
        if (
            isinstance(value, str)
            and len(value) <= _LONGEST_TIME
            and (readings := _written_times(value))
        ):
            return readings
    raise CellError(
        f"expected a time such as 2026-03-31 or 2026-03-31T14:05Z, found {quoted(value)}."
    )


def usual_order(value: Any) -> str | None:
    """The order to assume if the column does not settle it. Dates with dots put the day first."""
    return DAY_FIRST if re.match(r"\s*\d\d?\. ?\d\d?\. ?\d{4}", str(value)) else None


def _unambiguous(value: Any) -> datetime | None:
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time())
    if isinstance(value, int | float):
        return _time_from_number(value)
    if not isinstance(value, str):
        return None
    if re.fullmatch(r"\d{5,19}([.,]\d+)?", value := value.strip()):
        return _time_from_number(float(value.replace(",", ".")))
    try:
        return datetime.fromisoformat(value)
    except ValueError:
        return None


def _time_from_number(number: float) -> datetime | None:
    """An Excel day number, digits such as 20260331, or Unix time. Their ranges do not overlap."""
    if 30_000 <= number < 80_000:
        return _EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
    for digits, pattern in ((8, "%Y%m%d"), (12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S")):
        if 19 <= number // 10 ** (digits - 2) <= 20:
            return datetime.strptime(f"{int(number)}Z", f"{pattern}%z")
    for per_second in (1, 10**3, 10**6, 10**9):
        if 5e8 <= number / per_second < 5e9:
            return datetime.fromtimestamp(number / per_second, UTC)
    return None


def _written_times(text: str) -> dict[str, datetime]:
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    text = _YEAR_LAST.sub(r"\2 \1", text)
    clock = _CLOCK.search(text)
    parts = re.findall(r"\d+|[^\W\d]+", _FILLER.sub(" ", text[: clock.start()] if clock else text))
    readings = {}
    for order, (year, month, day) in _date_orders(parts).items():
        with suppress(ValueError):
            named = [n for n, name in enumerate(_MONTHS, 1) if name.startswith(month.ljust(3))]
            century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
            when = date(century + int(year), named[0] if named else int(month), int(day))
            readings[order] = _in_utc(datetime.combine(when, _clock(clock) if clock else time()))
    return readings


def _date_orders(parts: list[str]) -> dict[str, tuple[str, str, str]]:
    """The year, month and day, for each order that the parts fit."""
    first, second, third = parts
    if len(first) == 4 and first.isdigit():
        return dict.fromkeys(_ORDERS, (first, second, third))
    if len(third) not in (2, 4):
        return {}
    orders = {DAY_FIRST: (third, second, first), MONTH_FIRST: (third, first, second)}
    if first.isalpha() or second.isalpha():
        return dict.fromkeys(_ORDERS, orders[MONTH_FIRST if first.isalpha() else DAY_FIRST])
    if len(first) == len(third) == 2:
        orders[YEAR_FIRST] = first, second, third
    return orders


def _clock(clock: re.Match[str]) -> time:
    part = clock.groupdict("")
    hour = int(part["hour"])
    if (half := part["before"] or part["after"]) and hour <= 12:
        hour = hour % 12 + (12 if half.startswith(_AFTERNOON) else 0)
    offset = timedelta(
        hours=int(part["hours"] or _ZONE_HOURS.get(part["zone"], 0)),
        minutes=int(part["minutes"] or 0),
    )
    microsecond = int(part["fraction"][:6].ljust(6, "0"))
    zone = timezone(-offset if part["sign"] == "-" else offset)
    return time(hour, int(part["minute"]), int(part["second"] or 0), microsecond, zone)


def _in_utc(moment: datetime) -> datetime:
    # Rebuilding turns a pandas Timestamp into a plain datetime.
    zone = moment.tzinfo or UTC
    return datetime.combine(moment.date(), moment.time(), zone).astimezone(UTC)
