import pytest
from support.proofs import Bench

import doryang
from doryang.files import case_row, read_cases, write_rows
from doryang.gate.rules.proposals import propose_rules
from doryang.metrics import agents
from doryang.metrics.registry import declared_in
from doryang.records.cases import ToolCall
from doryang.records.errors import InputError
from doryang.runs import case_hash
from doryang.runs.reports import case_detail

ACCURACY, F1, ROUTING = declared_in(agents)


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def case(**fields):
    return read_cases([{"question": "Q?", **fields}])[0]


@pytest.mark.parametrize(
    ("made", "expected", "accuracy", "f1"),
    [
        ([], [], 1, 1),
        (["a"], [], 0, 0),
        ([], ["a"], 0, 0),
        (["b", "a"], ["a", "b"], 0, 1),
        (["a", "b", "c"], ["a"], 0, 0.5),
        ([call("a", q=1), call("a", q=2)], ["a"], 0, 1),
        ([call("a", q=1)], ["a"], 1, 1),
        ([call("a", q=1)], [call("a")], 0, 0),
        (["a"], [call("a", q=1)], 0, 0),
        ([call("a", q=1, k=2), "b"], [call("a", q=1, k=3), "b"], 0.75, 0.5),
        ([call("a", q=1, k=2)], [call("a", q=1)], 1, 0),
        ([call("a", f={"x": 5.0, "y": [1]})], [call("a", f={"y": [1], "x": "5"})], 1, 1),
    ],
)
def test_tool_calls_against_the_expected(made, expected, accuracy, f1):
    cases = [case(tool_calls=made, expected_tool_calls=expected)]
    scores = [metric.compute(cases)[0] for metric in (ACCURACY, F1)]
    assert [score.value for score in scores] == [accuracy, f1]
    assert all(score.reason for score in scores if score.value < 1)


def test_any_expected_route_is_right_and_a_confusion_is_named():
    cases = [case(route=route, expected_route="SQL, graph") for route in ("sql", "Vector", "")]
    assert [(score.value, score.reason) for score in ROUTING.compute(cases)] == [
        (1, None),
        (0, "took vector; expected graph or sql"),
        (0, "took no route; expected graph or sql"),
    ]


@pytest.mark.parametrize(
    "calls",
    [
        [{"type": "function", "function": {"name": "find", "arguments": '{"q": "fares"}'}}],
        [
            {"type": "text", "text": "Hm"},
            {"type": "tool_use", "name": "find", "input": {"q": "fares"}},
        ],
        [{"name": "find", "args": {"q": "fares"}}],
        [{"name": "find", "input_parameters": {"q": "fares"}, "output": None}],
        "[{'name': 'find', 'arguments': {'q': 'fares'}}]",
        '{"name": "find", "arguments": {"q": "fares"}}',
    ],
)
def test_calls_are_read_in_each_librarys_shape(calls):
    assert case(tools_called=calls).tool_calls == (ToolCall("find", {"q": "fares"}),)


@pytest.mark.parametrize(
    "field",
    [
        {"tool_calls": [{"q": 1}]},
        {"tool_calls": "find(q=1, k=2)"},
        {"answerable": "maybe"},
        {"cost": -1},
        {"conversation": [{"role": "user"}]},
    ],
)
def test_a_cell_that_cannot_be_read_is_refused_by_its_column(field):
    with pytest.raises(InputError, match=f"row 1, column '{next(iter(field))}'"):
        case(**field)


def test_gold_data_is_in_the_hash_and_outputs_are_not():
    gold = [{}, {"expected_tools": []}, {"expected_route": "sql"}, {"answerable": False}]
    assert len({case_hash(case(**fields)) for fields in gold}) == 4
    assert case_hash(case(route="sql", tool_calls=["a"], cost=1)) == case_hash(case())


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv", "xlsx", "parquet"])
def test_the_fields_survive_every_format(tmp_path, suffix):
    calls = [call("=find", q="요금, 'x'", k=[1.5, None]), call("now"), "rank"]
    full = {"tool_calls": calls, "expected_tool_calls": calls, "route": "none", "cost": 0.00012}
    full |= {"expected_route": ["none", "a,b"], "answerable": False, "conversation": "007"}
    empty = {
        "tool_calls": [],
        "expected_tool_calls": [],
        "route": "",
        "answerable": True,
        "cost": 0,
    }
    cases = read_cases([{"question": "Q?"} | fields for fields in (full, empty, {})])
    write_rows(map(case_row, cases), tmp_path / f"cases.{suffix}")
    assert read_cases(tmp_path / f"cases.{suffix}") == cases


def test_an_application_that_omits_its_calls_has_made_none(tmp_path):
    def agent(question):
        used = {"tool_calls": ["find"], "route": "SQL", "cost": 0.5} if question == "A?" else {}
        return {"answer": "Yes.", **used}

    rows = [
        {"question": q, "expected_tools": "find", "expected_route": "sql"} for q in ("A?", "B?")
    ]
    run = doryang.run_app(agent, rows, store=tmp_path / "s.db")
    assert [run.metrics[metric.name].mean for metric in declared_in(agents)] == [0.5] * 3
    assert [result.case.cost for result in run.cases] == [0.5, None]
    facts = dict(case_detail(run.cases[0], {})["facts"])
    assert (facts["tool calls"], facts["expected route"], facts["cost"]) == ("find", "sql", "$0.5")


def test_planted_defects_prove_the_agents_rules():
    rows = [
        {"question": f"Q{n}?", "answer": "Yes.", "tool_calls": [way], "expected_tools": [way]}
        | {"route": way, "expected_route": way}
        for n, way in enumerate(["sql", "graph"] * 20)
    ]
    bench = Bench(read_cases(rows))
    _, defects = bench.prove(*propose_rules(bench.healthy))
    assert all(defects[name].caught_by for name in ("wrong_tool", "wrong_route"))
