import json
import subprocess
import sys
from datetime import date

import pytest
from msgspec.structs import replace
from support.commands import write_jsonl

from doryang.evalsets.set_files import manifest_path, read_set, write_set
from doryang.records.cases import Case
from doryang.records.casesets import CaseSet, Manifest, Retired, Revision
from doryang.records.errors import InputError

DAY = date(2026, 3, 1)


def version(number):
    history = (Revision(DAY, "build", str(number)),)
    return CaseSet((Case(id="a", question=str(number)),), Manifest(history=history))


def test_a_set_comes_back_as_it_was_written(tmp_path):
    case = Case(id="007", question="환불", relevant_ids={"d": 2}, weight=0.5, metadata={"n": [1]})
    written = CaseSet((case,), Manifest(built=DAY, retired=(Retired(DAY, "unasked", case),)))
    write_set(written, tmp_path / "cases.jsonl")
    assert read_set(tmp_path / "cases.jsonl") == written
    assert len(list(tmp_path.iterdir())) == 2


def test_a_hand_made_file_keeps_its_headers_and_columns(tmp_path):
    rows = [
        {"query_id": 7, "query": "a", "ground_truth": None, "owner": {"team": "x"}, "todo": None},
        {"query": "b", "reference_context_ids": "d1|d2", "time": "Mar 25, 2026"},
    ]
    path = write_jsonl(tmp_path / "cases.jsonl", rows)
    found = read_set(path)
    first, second = found.cases
    cases = (replace(first, reference="Yes."), second, Case(id="c", question="c"))
    write_set(replace(found, cases=cases), path)
    assert list(map(json.loads, path.read_text().splitlines())) == [
        rows[0] | {"ground_truth": "Yes."},
        rows[1] | {"query_id": second.id},
        {"query_id": "c", "query": "c"},
    ]
    assert read_set(path).cases == cases


def test_a_csv_with_mapped_headers_survives_a_label(tmp_path):
    path, columns = tmp_path / "cases.csv", {"question": "물음"}
    path.write_text("id,물음,memo,empty\n007,환불?,'=1+1,\n008,배송?,,\n", encoding="utf-8")
    found = read_set(path, columns)
    cases = (replace(found.cases[0], relevant_ids={"a,b": 1.0}), found.cases[1])
    write_set(replace(found, cases=cases), path)
    assert read_set(path, columns).cases == cases
    assert path.read_text(encoding="utf-8-sig").startswith("id,물음,memo,empty,relevant_ids\n007,")


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"format": 2, "novel": 1}', "Upgrade Doryang"), ("<<<<<<< HEAD", "is damaged")],
)
def test_a_manifest_that_cannot_be_read_is_not_replaced(tmp_path, content, message):
    path = tmp_path / "cases.jsonl"
    write_set(version(1), path)
    manifest_path(path).write_text(content)
    with pytest.raises(InputError, match=message):
        read_set(path)
    with pytest.raises(InputError, match=message):
        write_set(version(2), path)
    assert manifest_path(path).read_text() == content


def test_a_workbook_is_not_rewritten(tmp_path):
    with pytest.raises(InputError, match="other sheets"):
        write_set(version(1), tmp_path / "cases.xlsx")


DYING_WRITER = """
import os, sys
from pathlib import Path
from msgspec.structs import replace
from doryang.evalsets.set_files import read_set, write_set

path, moves = Path(sys.argv[1]), iter(range(int(sys.argv[2]), -1, -1))
old = read_set(path)
history = (replace(old.manifest.history[0], summary="2"),)
new = replace(old, cases=(replace(old.cases[0], question="2"),))
sys.addaudithook(lambda event, _: event == "os.rename" and not next(moves) and os._exit(9))
write_set(replace(new, manifest=replace(old.manifest, history=history)), path)
"""


@pytest.mark.parametrize(("moves", "survivor"), [(0, 1), (1, 1), (2, 1), (3, 2)])
def test_a_writer_that_dies_leaves_the_old_set_or_the_new(tmp_path, moves, survivor):
    path = tmp_path / "cases.jsonl"
    write_set(version(1), path)
    assert subprocess.run([sys.executable, "-c", DYING_WRITER, path, str(moves)]).returncode == 9
    assert read_set(path) == version(survivor)
    write_set(version(3), path)
    assert read_set(path) == version(3)
    assert not list(tmp_path.glob("*.pending"))
