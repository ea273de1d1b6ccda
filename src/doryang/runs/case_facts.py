"""Details of a case that a terminal and a page word alike."""

from collections.abc import Sequence

import msgspec

from doryang.records.cases import Case, ToolCall


def case_facts(case: Case) -> dict[str, str | None]:
    return {
        "cost": None if case.cost is None else f"${case.cost:g}",
        "conversation": case.conversation,
        "answerable": None if case.answerable is None else "yes" if case.answerable else "no",
        "route": "none" if case.route == "" else case.route,
        "expected route": " or ".join(case.expected_route or ()) or None,
        "tool calls": _calls(case.tool_calls),
        "expected tool calls": _calls(case.expected_tool_calls),
    }


def _calls(calls: Sequence[ToolCall] | None) -> str | None:
    return None if calls is None else " → ".join(map(_call, calls)) or "none"


def _call(call: ToolCall) -> str:
    if call.arguments is None:
        return call.name
    given = (f"{name}={msgspec.json.encode(v).decode()}" for name, v in call.arguments.items())
    return f"{call.name}({', '.join(given)})"
