"""An agent's tool calls and route, against those that were expected. They need no judge."""

from collections.abc import Hashable, Iterable
from typing import Any

from doryang.metrics.declaration import metric
from doryang.records.cases import Case, ToolCall
from doryang.records.scores import Score, scored

_Key = tuple[str, Hashable]


@metric(reads=("tool_calls", "expected_tool_calls"))
def tool_call_accuracy(case: Case) -> Score:
    """Share of right arguments, if the expected tools were called in order; else 0.

    It is the mean, over the calls, of the share of expected arguments that are right. Further
    arguments cost nothing. An expected call without `arguments` accepts any, and one with `{}`
    accepts none. Values are compared as text, so `5`, `5.0` and `"5"` are equal, and the order of
    keys does not matter. Calling no tool where none is expected scores 1.
    """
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


@metric(reads=("tool_calls", "expected_tool_calls"))
def tool_call_f1(case: Case) -> Score:
    """F1 of the distinct tool calls against the expected ones, in any order.

    A call matches if its name and all its arguments do, compared as for `tool_call_accuracy`.
    Calling no tool where none is expected scores 1, where ragas gives 0.
    """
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


@metric(reads=("route", "expected_route"))
def routing_accuracy(case: Case) -> Score:
    """Share of cases that took an expected route.

    A case scores 1 if `route` is one of `expected_route`, in any letter case. The reason names the
    confusion. `--by expected_route` and `--by route` give each route's recall and precision.
    """
    if is_expected_route(case, case.route or ""):
        return scored(1.0)
    # In one letter case and order, so that equal confusions can be counted by their reason.
    expected = " or ".join(sorted({route.casefold() for route in case.expected_route or ()}))
    return scored(0.0, f"took {(case.route or 'no route').casefold()}; expected {expected}")


def is_expected_route(case: Case, route: str) -> bool:
    return route.casefold() in map(str.casefold, case.expected_route or ())


def _wrong_arguments(made: ToolCall, expected: ToolCall) -> list[str]:
    given = made.arguments or {}
    if expected.arguments == {}:
        return list(given)
    return [
        name
        for name, value in (expected.arguments or {}).items()
        if name not in given or _comparable(given[name]) != _comparable(value)
    ]


def _comparable(value: Any) -> Hashable:
    """The value in a form in which keys have no order, and 5, 5.0 and "5" are the same."""
    if isinstance(value, dict):
        return frozenset((key, _comparable(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(_comparable, value))
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "no tool"
