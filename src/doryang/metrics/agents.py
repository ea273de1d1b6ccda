"""An agent's tool calls and route, against those that were expected."""

from collections.abc import Hashable, Iterable
from typing import Any

from doryang.metrics.declaration import ComputedMetric, case_by_case
from doryang.records.cases import Case, ToolCall
from doryang.records.scores import Score, scored

_Key = tuple[str, Hashable]
_CALLS = ("tool_calls", "expected_tool_calls")


def _comparable(value: Any) -> Hashable:
    """The order of keys does not matter, and 5, 5.0 and "5" are the same."""
    if isinstance(value, dict):
        return frozenset((key, _comparable(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(_comparable, value))
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "no tool"


def _wrong_arguments(made: ToolCall, expected: ToolCall) -> list[str]:
    given = made.arguments or {}
    if expected.arguments == {}:
        return list(given)
    return [
        name
        for name, value in (expected.arguments or {}).items()
        if name not in given or _comparable(given[name]) != _comparable(value)
    ]


def _accuracy(case: Case) -> Score:
    made, expected = case.tool_calls or (), case.expected_tool_calls or ()
    names, expected_names = [call.name for call in made], [call.name for call in expected]
    if names != expected_names:
        return scored(0.0, f"called {_listed(names)}; expected {_listed(expected_names)}")
    lost, faults = 0.0, []
    for call, wanted in zip(made, expected, strict=True):
        if wrong := _wrong_arguments(call, wanted):
            lost += len(wrong) / len(wanted.arguments or wrong)
            faults.append(f"{call.name}({', '.join(wrong)})")
    if not faults:
        return scored(1.0)
    return scored(1 - lost / len(expected), f"wrong arguments: {', '.join(faults)}")


def _f1(case: Case) -> Score:
    expected: set[_Key] = {
        (call.name, None if call.arguments is None else _comparable(call.arguments))
        for call in case.expected_tool_calls or ()
    }
    made: set[_Key] = set()
    for call in case.tool_calls or ():
        exact, by_name = (call.name, _comparable(call.arguments or {})), (call.name, None)
        made.add(by_name if exact not in expected and by_name in expected else exact)
    if made == expected:
        return scored(1.0)
    missed, surplus = ({name for name, _ in keys} for keys in (expected - made, made - expected))
    faults = {
        "not called": missed - surplus,
        "not expected": surplus - missed,
        "wrong arguments": missed & surplus,
    }
    reason = "; ".join(f"{how}: {_listed(sorted(names))}" for how, names in faults.items() if names)
    return scored(2 * len(made & expected) / (len(made) + len(expected)), reason)


def is_expected_route(case: Case, route: str) -> bool:
    return route.casefold() in map(str.casefold, case.expected_route or ())


def _routing(case: Case) -> Score:
    if is_expected_route(case, case.route or ""):
        return scored(1.0)
    # In one letter case and order, so that equal confusions can be counted by their reason.
    expected = " or ".join(sorted({route.casefold() for route in case.expected_route or ()}))
    return scored(0.0, f"took {(case.route or 'no route').casefold()}; expected {expected}")


AGENT_METRICS = (
    ComputedMetric(
        name="tool_call_accuracy",
        description="Share of right arguments, if the expected tools were called in order; else 0",
        needs=_CALLS,
        compute=case_by_case(_accuracy),
    ),
    ComputedMetric(
        name="tool_call_f1",
        description="F1 of the distinct tool calls against the expected ones, in any order",
        needs=_CALLS,
        compute=case_by_case(_f1),
    ),
    ComputedMetric(
        name="routing_accuracy",
        description="Share of cases that took an expected route",
        needs=("route", "expected_route"),
        compute=case_by_case(_routing),
    ),
)
