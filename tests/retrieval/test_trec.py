import gzip
import json
from pathlib import Path
from unicodedata import normalize

import polars as pl
import pytest

from doryang.records.errors import InputError
from doryang.retrieval import lines as trec_lines
from doryang.retrieval.reading import read_qrels, read_run

RUN = "007 Q0 010 1 2.5 bm25\n007 Q0 d#2 2 -1 bm25\n8 Q0 NA 1 0.125 bm25\n"
RESULTS = [("007", "010", 2.5), ("007", "d#2", -1.0), ("8", "NA", 0.125)]
QRELS = "007 0 010 2\n007 0 d#2 0\n8 0 NA -1\n"
JUDGMENTS = [("007", "010", 2.0), ("007", "d#2", 0.0), ("8", "NA", -1.0)]


@pytest.fixture(params=[2**20, 30], ids=["one block", "many blocks"], autouse=True)
def block_size(request, monkeypatch):
    monkeypatch.setattr(trec_lines, "_BLOCK", request.param)


def saved(content, name):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def results(content, name="run.txt"):
    return pl.concat(read_run(saved(content, name))).rows()


def judgments(content, name="qrels.txt"):
    return read_qrels(saved(content, name)).rows()


SPELLINGS = {
    "as it is": lambda text: text,
    "tabs": lambda text: text.replace(" ", "\t"),
    "padded tabs": lambda text: text.replace(" ", " \t  "),
    "several spaces": lambda text: text.replace(" ", "   "),
    "one stray space": lambda text: text.replace("d#2 ", "d#2  "),
    "one stray tab": lambda text: text.replace("d#2 ", "d#2\t"),
    "one stray space among tabs": lambda text: text.replace(" ", "\t").replace("8\t", "8 "),
    "indented": lambda text: "  " + text.replace("\n", " \n\t"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": str.strip,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n \n"),
    "comments": lambda text: "# 1 2 3 4 5 6\n" + text.replace("\n8", "\n  # more\n8"),
    "trailing words": lambda text: text.replace("\n", " see notes 2\n"),
    "dos end mark": lambda text: text + "\x1a",
    "byte-order marks": lambda text: "\ufeff" + text.replace("\n8", "\n\ufeff8"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "decimal comma": lambda text: text.replace(".", ","),
}


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_clean_result(spell):
    assert results(spell(RUN)) == RESULTS
    assert judgments(spell(QRELS)) == JUDGMENTS


def table(header, rows, separator):
    return "\n".join(separator.join(map(str, row)) for row in [header.split(), *rows])


@pytest.mark.parametrize(
    ("name", "header", "separator"),
    [
        ("test.tsv", "query-id corpus-id score", "\t"),
        ("test", "QID DocNo Score", " "),
        ("test.csv", "query_id doc_id score", ","),
        ("test.csv", "Query Document Score", ";"),
    ],
)
def test_tables_with_a_header(name, header, separator):
    assert results(table(header, RESULTS, separator), name) == RESULTS
    assert judgments(table(header, JUDGMENTS, separator), name) == JUDGMENTS


def test_a_header_above_trec_lines():
    assert results("qid Q0 docno rank score tag\n" + RUN) == RESULTS
    assert judgments("topic iteration docno relevance\n" + QRELS) == JUDGMENTS


def test_parquet_with_the_text_of_the_query_beside_its_id():
    frame = pl.DataFrame(RESULTS, schema=["qid", "docno", "score"], orient="row")
    frame.with_columns(query=pl.lit("ferry times")).write_parquet("run.parquet")
    assert pl.concat(read_run(Path("run.parquet"))).rows() == RESULTS


def test_ranks_stand_in_for_scores():
    assert results("qid\tpid\trank\nq\ta\t2\nq\tb\t1\n", "run.tsv") == [
        ("q", "a", -2.0),
        ("q", "b", -1.0),
    ]


def test_nested_json():
    nested = {"007": {"010": 2.5, "d#2": -1}, "empty": {}, "8": {"NA": 0.125}}
    assert results(json.dumps(nested, indent=1), "run.json") == RESULTS
    assert results('{"q": ["b", 7]}', "run.json") == [("q", "b", 0.0), ("q", "7", -1.0)]
    assert judgments('{"q": ["b"], "r": {"a": 2}}', "q.json") == [("q", "b", 1), ("r", "a", 2)]


def test_between_tabs_ids_may_hold_spaces_and_quotes():
    assert results("q 1\tQ0\tchapter 2\t1\t0.5\ttag\n") == [("q 1", "chapter 2", 0.5)]
    assert judgments("q\tchapter 2\t1\n \n") == [("q", "chapter 2", 1.0)]
    beir = 'query-id\tcorpus-id\tscore\nq\t"The ""A"" team"\t1\n'
    assert judgments(beir) == [("q", 'The "A" team', 1.0)]


def test_korean_ids_in_a_legacy_encoding():
    names = ["환불정책안내", "배송조회방법", "회원가입절차", "비밀번호변경"]
    content = "".join(f"질문 0 {name} 1\n" for name in names).encode("cp949")
    assert judgments(content) == [("질문", name, 1.0) for name in names]


@pytest.mark.parametrize("content", ["질문 0 환불 1", '{"질문": ["환불"]}'])
def test_ids_are_composed(content):
    assert judgments(normalize("NFD", content)) == [("질문", "환불", 1.0)]


def test_a_repeated_judgment_counts_once():
    assert judgments(QRELS + QRELS) == JUDGMENTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RUN + "\n# note\n8 Q0 x 2 NaN t\n", r"line 6, query '8', document 'x': the score 'NaN'"),
        (RUN + "8 Q0 x 2 high t\n", r"line 4.*'high' is not a usable number"),
        (RUN + "8 Q0 x\n", r"line 4: expected the fields 'query Q0 document rank score'"),
        (RUN + "8 Q0 chapter 2 2 0.1 t\n", r"line 4.*part the fields with tabs"),
        ("q Q0 a 1 1,234 t\nq Q0 b 2 999 t\n", r"line 1.*'1,234' is ambiguous"),
        ("q Q0 a 1 1,234 t\nq Q0 b 2 99.5 t\n", r"line 1.*'1,234' is not a usable number"),
        (QRELS, r"line 1.*swapped"),
        ("q\ta\t1\n", r"line 1.*a score or a rank, add a header"),
        ("# nothing\n", "holds no results"),
        ("", "holds no results"),
        ('{"q": {"a": NaN}}', r"query 'q', document 'a': the score 'nan'"),
        ('{"q": {"a": null}}', r"query 'q', document 'a'.*not a usable number"),
        ('{"q": {"a": 1}, "r": 2}', r"query 'r': expected"),
        ('{"q": {"a": 1},\n', r"line 2: not valid JSON"),
        (RUN.encode() * 3000 + b"8 Q0 caf\xe9 2 0 t\n", r"line 9001: this is not UTF-8"),
        (gzip.compress(RUN.encode())[:-9], "gzip data is damaged"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "bytes",
)
def test_a_bad_run_is_refused_with_its_place(content, message, monkeypatch):
    if len(content) > 1000:
        monkeypatch.setattr(trec_lines, "_BLOCK", 2**15)
    with pytest.raises(InputError, match=r"^run\.txt.*" + message):
        results(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (QRELS + "007 0 010 1\n", r"line 4, query '007', document '010': graded 1 here but 2"),
        ('{"q": {"a": 1, "a": 2}}', "graded 2 here but 1 before"),
        (RUN, r"line 1.*swapped"),
        ("query-id\tcorpus-id\tscore\nq\ta\t0.83\n", r"line 2.*not 0.83.*swapped"),
        ("q\tmy doc\t1\nmy q\t\t1\n", "line 2: expected the fields 'query document grade'"),
        ("q 0 a yes\n", r"line 1.*the grade 'yes'"),
        ("q 0 a inf\n", r"line 1.*not inf"),
        ("q 0 chapter 2 1\n", "line 1.*more fields"),
        ("query-id\tcorpus-id\tscore\n", "holds no judgments"),
    ],
)
def test_bad_judgments_are_refused_with_their_place(content, message):
    with pytest.raises(InputError, match=r"^qrels\.txt.*" + message):
        judgments(content)


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (judgments, "qid,docno,rank,score\nq,a,1,3\n", "swapped"),
        (results, "qid,docno,relevance\nq,a,1\n", "swapped"),
        (results, "qid,docno,score\nq,a,1\nq,b,\n", "row 3, column 'score': the number is missing"),
        (results, "qid,docno,score\nq,,1\n", "row 2, column 'docno': the id is missing"),
        (results, "qid,title,score\nq,a,1\n", "The columns are 'qid', 'title', 'score'"),
    ],
)
def test_a_bad_table_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, "table.csv")


def test_a_missing_file_is_named():
    with pytest.raises(InputError, match=r"absent\.txt"):
        read_qrels(Path("absent.txt"))


@pytest.mark.parametrize("value", ["score", "rank"])
@pytest.mark.parametrize(
    "row", ["q,e,1.234", " q ,e,2", "q,'=e,2", "q,e,5%", 'q,"e,f",2', "q,e,2,", "", "q,한,1e-3"]
)
def test_a_csv_reads_the_same_with_and_without_a_title(value, row):
    content = f"query_id,doc_id,{value}\n007,NA,3\n{row}\n"
    assert results(content, "run.csv") == results(f"My run\n{content}", "run.csv")


@pytest.mark.parametrize("row", ["q,e,inf", "q,e", "q,e,1,2", "q,1.23457E+17,2", "q, ,2"])
def test_a_bad_row_late_in_a_csv_is_refused(row):
    with pytest.raises(InputError, match="row 3"):
        results(f"query_id,doc_id,score\nq,d,3\n{row}\n", "run.csv")
