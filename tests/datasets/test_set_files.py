import gzip
import json
import subprocess
import sys
from datetime import date

import pytest
from msgspec.structs import replace
from support.commands import write_jsonl

from doryang.datasets.records import CaseSet, Manifest, RetiredCase, Revision
from doryang.datasets.set_files import manifest_path, read_set, write_set
from doryang.records.cases import Case
from doryang.records.errors import InputError

DAY = date(2026, 3, 1)


def version(number):
    history = (Revision(DAY, "build", str(number)),)
    return CaseSet((Case(id="a", question=str(number)),), Manifest(history=history))


def test_a_set_comes_back_as_it_was_written(tmp_path):
    case = Case(id="007", question="환불", relevant_ids={"d": 2}, weight=0.5, metadata={"n": [1]})
    written = CaseSet((case,), Manifest(built=DAY, retired=(RetiredCase(DAY, "unasked", case),)))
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
        rows[1],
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


def edit(path, change):
    found = read_set(path)
    cases = tuple(change(*found.cases))
    write_set(replace(found, cases=cases), path)
    assert read_set(path).cases == cases


FIRST = '  { "x" : 1.50, "user_input":"caf\\u00e9 \\/", "n": NaN }  '
SECOND = '{"user_input": "환불?",  "ground_truth": "old", "z": [1e3], "todo": null}'
THIRD = '{"user_input": "c"}'
FILES = {
    "lines.jsonl": f"{FIRST}\n{SECOND}\n{THIRD}\n",
    "mixed endings.jsonl": f"\r\n{FIRST}\r\n\n{{}}\n{SECOND}\n \r\n{THIRD}\r\n\r\n",
    "no last newline.jsonl": f"{FIRST}\r\n{SECOND}\r\n{THIRD} ",
    "packed.jsonl.gz": f"{FIRST}\n{SECOND}\n{THIRD}\n",
    "list.json": f"[\n{FIRST},\n  {SECOND},\n  {THIRD}\n]\n",
    "one line.json": f"[{FIRST},{SECOND}, {THIRD}]",
    "wrapped.json": f'{{"v": [1, 2, 3],\n"cases": [\n{FIRST},\n{SECOND},\n{THIRD}\n], "by": "x"}}',
    "titled.csv": 'Our set\r\n\r\nid;query;reference\r\n1;"a\nb";\r\n;;\r\n2;"환불?";old\r\n3;c',
    "spaced.csv": 'id, query, reference\n1, "a, b",\n2, 환불?, old\n3, c,\n\n',
    "tabs.tsv": "id\tquery\treference\n1\t'=a\t\n2\t환불?\told\n3\tc\t\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("name", FILES)
def test_an_edit_and_its_undo_change_no_other_byte(tmp_path, name, encoding):
    path, text = tmp_path / name, "\ufeff" * (encoding == "utf-16-be") + FILES[name]
    pack, unpack = (gzip.compress, gzip.decompress) if name.endswith("gz") else (bytes, bytes)
    path.write_bytes(pack(text.encode(encoding)))
    edit(path, lambda a, b, c: (a, replace(b, reference="new"), c))
    assert unpack(path.read_bytes()) == text.replace("old", "new").encode(encoding)
    edit(path, lambda a, b, c: (a, b, c, Case(id="d", question='d, "é"')))
    edit(path, lambda a, b, c, d: (a, replace(b, reference="old"), c))
    assert unpack(path.read_bytes()) == text.encode(encoding)
    edit(path, lambda a, b, c: (Case(id="e", question="e"), c, a))
    edit(path, lambda e, c, a: (Case(id="f", question="f"),))


def test_new_text_follows_the_files_names_and_spacing(tmp_path):
    path = tmp_path / "cases.jsonl"
    path.write_bytes(f"{FIRST}\r\n\r\n{SECOND}\r\n{THIRD}".encode())
    new = Case(id="d", question="d", reference="r")
    edit(path, lambda a, b, c: (replace(b, reference=None, relevant_ids={"k": 1, "l": 1}), c, new))
    assert path.read_bytes().decode().split("\r\n") == [
        "",
        '{"user_input": "환불?", "z": [1e3], "todo": null,  "relevant_ids": ["k", "l"]}',
        THIRD,
        '{"id": "d", "user_input": "d", "ground_truth": "r"}',
    ]


def test_an_id_is_written_only_where_it_would_change(tmp_path):
    path = write_jsonl(tmp_path / "cases.jsonl", [{"query": text} for text in "aabc"])
    edit(path, lambda _, a, b, c: (a, replace(b, question="masked"), replace(c, reference="r")))
    assert ["id" in json.loads(line) for line in path.read_text().splitlines()] == [1, 1, 0]


def test_a_new_column_adds_an_empty_cell_to_the_other_rows(tmp_path):
    path = tmp_path / "cases.csv"
    path.write_bytes(b'"query","response"\n"a","x"\n"b","y"\n')
    edit(path, lambda a, b: (a, replace(b, reference="r"), Case(id="c", question="c")))
    assert path.read_bytes().splitlines() == [
        b'"query","response",reference,id,absent_fields',
        b'"a","x",,,',
        b'"b","y",r,,',
        b"c,,,c,response",
    ]


def test_a_legacy_encoding_stays_until_it_cannot_hold_the_text(tmp_path):
    path = tmp_path / "cases.csv"
    text = "question,reference\n환불은 어떻게 받을 수 있나요?,old\n배송은 얼마나 걸리나요?,이틀\n"
    path.write_bytes(text.encode("cp949"))
    edit(path, lambda a, b: (replace(a, reference="일주일"), b))
    assert path.read_bytes() == text.replace("old", "일주일").encode("cp949")
    edit(path, lambda a, b: (replace(a, reference="🙂"), b))
    assert path.read_bytes() == text.replace("old", "🙂").encode("utf-8-sig")


def test_a_row_that_holds_a_conversation_is_kept_whole(tmp_path):
    turns = [{"role": role, "content": role + n} for n in "12" for role in ("user", "assistant")]
    path = write_jsonl(tmp_path / "cases.jsonl", [{"turns": turns}, {"question": "q"}])
    first = path.read_text().splitlines()[0]
    edit(path, lambda a, b, c: (a, b, replace(c, reference="r")))
    with pytest.raises(InputError, match="row 1 holds a whole conversation"):
        edit(path, lambda a, b, c: (a, replace(b, reference="r"), c))
    assert path.read_text().splitlines()[0] == first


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
from doryang.datasets.set_files import read_set, write_set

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
