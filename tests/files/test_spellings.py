"""Cells and headers that once were read as something else, without a word."""

from pathlib import Path
from unicodedata import normalize

import pytest

from doryang.calibration.label_files import read_labels
from doryang.datasets.corpus import read_corpus
from doryang.files.cases import read_cases
from doryang.ingest import read_posted
from doryang.metrics import find_metric
from doryang.monitor.history import HistoryColumns, read_columns
from doryang.records.settings import ProductionSettings

NAME = "요금 café"
APART = normalize("NFD", NAME)


def case(columns=None, **cells):
    return read_cases([{"question": "When?", **cells}], columns)[0]


@pytest.mark.parametrize("header", ["latency_ms", "latencyMs", "Latency (ms)", "LATENCY MS"])
def test_a_latency_in_milliseconds_is_read_as_seconds(header):
    assert case(**{header: "1250"}).latency == 1.25


@pytest.mark.parametrize(
    ("header", "seconds"), [("took_ms", 0.25), ("tookMs", 0.25), ("took", 250), ("ITEMS", 250)]
)
def test_a_chosen_latency_has_the_unit_that_its_header_names(header, seconds):
    assert case({"latency": header}, **{header: 250}).latency == seconds


def test_seconds_are_preferred_to_milliseconds():
    both = case(latency_seconds=1.2, latency_ms=1234)
    assert (both.latency, both.metadata) == (1.2, {"latency_ms": 1234})


def test_a_cost_may_have_a_dollar_sign():
    assert case(**{"Cost (USD)": "$1,250.50"}).cost == 1250.5


@pytest.mark.parametrize("mark", ["N/A", " n/a ", "#N/A", "NA", "nan", "NULL", "-"])
def test_a_mark_for_an_unfilled_cell_is_no_reference_and_no_label(mark):
    assert case(reference=mark).reference is None
    rows = [{"id": "a", "metric": "faithfulness", "value": value} for value in (mark, "yes")]
    labels, blank = read_labels(rows, lambda name: find_metric(name).info, {})
    assert ([label.value for label in labels], blank) == ([1], 1)


@pytest.mark.parametrize("answer", ["None", "Na", "NaN", "null", "0", "N/A means not available."])
def test_a_short_reference_is_kept(answer):
    assert case(reference=answer).reference == answer


def test_names_are_the_same_however_their_letters_are_composed():
    def spelled(name):
        chunks = [{"id": name, "text": "At noon."}]
        ids = {"relevant_ids": name, "cited_ids": [name], "tool_calls": name, "route": name}
        return case(id=name, segment=name, conversation=name, contexts=chunks, **ids)

    assert spelled(APART) == spelled(NAME)


def test_a_posted_nan_is_no_user_and_no_version():
    body = b'[{"question": "When?", "event_id": NaN, "user_id": NaN, "version": NaN}]'
    (exchange,) = read_posted(body, ProductionSettings())
    assert (exchange.user, exchange.version) == (None, None)


def test_a_corpus_has_the_same_ids_on_every_system():
    Path(f"{APART}.md").write_text("At noon.")
    assert next(read_corpus(".")).id.startswith(f"{NAME}.md#")


def test_the_monitors_columns_hold_names_as_rows_do():
    path = Path("scores.csv")
    path.write_text(f"id,time,segment,faithfulness\n7.0,2026-03-01,{APART},1\n", encoding="utf-8")
    read = read_columns(path, HistoryColumns({}, ["segment"], []))
    assert read.select("id", "by segment").rows() == [("7", NAME)]
