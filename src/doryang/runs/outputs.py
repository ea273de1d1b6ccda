"""Tell an output that came back empty from one that the application never gives."""

from collections.abc import Sequence

from msgspec.structs import replace

from doryang.records.cases import Case

_EMPTY = {
    "answer": "",
    "contexts": (),
    "retrieved_ids": (),
    "cited_ids": (),
    "tool_calls": (),
    "route": "",
}


def fill_omitted(cases: Sequence[Case]) -> list[Case]:
    """Count a field as empty where a reply omits what the application's other replies have.

    Otherwise an application that skips the answer whenever it is in trouble would look perfect.
    """
    given = [name for name in _EMPTY if any(getattr(case, name) is not None for case in cases)]
    filled = []
    for case in cases:
        omitted = {name: _EMPTY[name] for name in given if getattr(case, name) is None}
        filled.append(replace(case, **omitted) if omitted and not case.error else case)
    return filled


def fill_empty_rankings(cases: Sequence[Case]) -> Sequence[Case]:
    """Retrieving no chunk is an empty ranking, which scores 0, unless chunks never carry ids."""
    if any(case.contexts for case in cases) and all(case.retrieved_ids is None for case in cases):
        return cases
    return [
        replace(case, retrieved_ids=())
        if case.contexts == () and case.retrieved_ids is None and case.relevant_ids
        else case
        for case in cases
    ]
