"""Damage to an agent's choices."""

from random import Random

from msgspec.structs import replace

from doryang.gate.rules.defects.donors import Donors
from doryang.metrics import is_expected_route
from doryang.records.cases import Case, ToolCall


def call_wrong_tool(case: Case, donors: Donors, random: Random) -> Case | None:
    """One call goes to a tool that other cases use. Where there was no call, one is made."""
    if case.tool_calls is None:
        return None
    fitting = {call.name for call in (*case.tool_calls, *(case.expected_tool_calls or ()))}
    used = (call for other in donors.others(case, random) for call in other.tool_calls or ())
    wrong = next((call for call in used if call.name not in fitting), ToolCall("unrelated_tool"))
    at = random.randrange(len(case.tool_calls) or 1)
    return replace(case, tool_calls=(*case.tool_calls[:at], wrong, *case.tool_calls[at + 1 :]))


def take_wrong_route(case: Case, donors: Donors, random: Random) -> Case | None:
    if case.route is None:
        return None
    taken = (other.route for other in donors.others(case, random) if other.route != case.route)
    wrong = (route for route in taken if route and not is_expected_route(case, route))
    return replace(case, route=next(wrong, "unrelated_route"))
