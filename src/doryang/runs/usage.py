"""Add up what was spent."""

from collections.abc import Iterable

from doryang.records.runs import Usage


def total_usage(added: Iterable[Usage], less: Iterable[Usage] = ()) -> tuple[Usage, ...]:
    """One entry for each model. Its dollars are unknown if any part's are."""
    parts: dict[str, list[tuple[int, Usage]]] = {}
    for sign, entries in ((1, added), (-1, less)):
        for usage in entries:
            parts.setdefault(usage.model, []).append((sign, usage))
    return tuple(
        Usage(
            model,
            calls=sum(sign * usage.calls for sign, usage in each),
            cached=sum(sign * usage.cached for sign, usage in each),
            input_tokens=sum(sign * usage.input_tokens for sign, usage in each),
            output_tokens=sum(sign * usage.output_tokens for sign, usage in each),
            dollars=None
            if any(usage.dollars is None for _, usage in each)
            else sum(sign * (usage.dollars or 0.0) for sign, usage in each),
        )
        for model, each in parts.items()
    )
