"""A query's segment, and the columns of a log that a set's segments are made of."""

from collections.abc import Iterable, Sequence
from itertools import permutations

from doryang.datasets.drawing.strata import JOINER
from doryang.datasets.records import PROVENANCE, Recipe, was_drawn
from doryang.datasets.traffic.traffic import Traffic
from doryang.files import as_text, plain
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.runs import NO_SEGMENT

_MOST_PARTS = 6


def segment_names(parts: Iterable[Sequence[str | None]]) -> list[str]:
    """One for each query, from its value in each stratifying column."""
    values = zip(*parts, strict=True)
    return [JOINER.join([value or NO_SEGMENT for value in own]) for own in values]


def case_column(header: str) -> str:
    """The name under which a case carries a column of the log."""
    return f"log_{header}" if plain(header) in (*PROVENANCE, "segment") else header


def segment_columns(
    cases: Sequence[Case], traffic: Traffic, recipe: Recipe | None = None
) -> tuple[str, ...]:
    """Found by name, since unrelated columns share values such as yes and no. May be none."""
    if recipe and recipe.by and not recipe.clustered:
        headers = {plain(name): name for name in traffic.columns}
        if all(plain(name) in headers for name in recipe.by):
            return tuple(headers[plain(name)] for name in recipe.by)
    segments = {case.segment for case in cases if case.segment} - {NO_SEGMENT}
    stated = () if segments.isdisjoint(traffic.columns.get("segment", ())) else ("segment",)
    # A drawn case carries only the columns that it was stratified by; others may carry any.
    if stated and not any(map(was_drawn, cases)):
        return stated
    found = _spelling_segments(cases, traffic.columns)
    if found[1:]:
        raise InputError(
            f"The cases' segments could come from several columns of {traffic.source}: "
            f"{'; '.join(map(JOINER.join, found[:5]))}. Say which with --column segment=HEADER."
        )
    return found[0] if found else stated


def _spelling_segments(cases: Sequence[Case], headers: Iterable[str]) -> list[tuple[str, ...]]:
    """The orders of columns whose values, in the cases that carry any, spell the segment."""
    segmented = [case for case in cases if case.segment]
    rows = [{plain(name): cell for name, cell in case.metadata.items()} for case in segmented]
    segments, parts = [case.segment or "" for case in segmented], {}
    for header in headers:
        cells = (row.get(plain(case_column(header))) for row in rows)
        values = [as_text(cell) if isinstance(cell, str | int | float) else "" for cell in cells]
        if any(values) and all(v in s for v, s in zip(values, segments, strict=True)):
            parts[header] = values
    found = []
    for count in range(1, _MOST_PARTS + 1):
        blank = JOINER.join([NO_SEGMENT] * count)
        for columns in permutations(list(parts)[:_MOST_PARTS], count):
            spelt = zip(segment_names(parts[name] for name in columns), segments, strict=True)
            if all(name in (segment, blank) for name, segment in spelt):
                found.append(columns)
    return found
