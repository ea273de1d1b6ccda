"""What `plan` and `forget` print."""

import shlex
from collections.abc import Mapping

from doryang.ingest.planning import Plan, SegmentNeed
from doryang.ingest.retention import Forgotten
from doryang.records.runs import Note
from doryang.render.view import Column, Line, Table, Text, View, paragraphs
from doryang.render.wording import counted, note_line

_FIGURES = ("Queries a day", "Mean", "Samples", "Rate", "sample =", "Cost a day")


def plan_view(plan: Plan) -> View:
    aim = f"To notice {plan.metric} getting worse by {plan.drop:g} within {_time(plan.within_days)}"
    odds = (
        f"It is noticed {plan.power:.0%} of the time; "
        f"one look gives {plan.false_alarms:.0%} false alarms."
    )
    columns = [Column("Where"), *(Column(name, "figure") for name in _FIGURES)]
    out_of_reach = [
        Text(
            f"No rate suffices for {_name(need)}: "
            f"with every query scored, it takes {_time(need.shortest_days)}.",
            "warn",
        )
        for need in plan.needs
        if need.shortest_days and not need.rate
    ]
    return paragraphs(
        [Text(aim, "strong"), Text(odds, "muted")],
        [Table(columns, [_need_row(need) for need in plan.needs])],
        [*out_of_reach, *_advice(plan)],
        [note_line(Note(note)) for note in plan.notes],
    )


def forgotten_message(forgotten: Forgotten, options: Mapping[str, object]) -> str:
    """`options` are repeated in the commands that the message suggests."""
    lines = [
        f"Erased {counted(forgotten.samples, 'sample')}, with their scores and reviews."
        if forgotten.samples
        else "No sample of this user is stored."
    ]
    lines += [f"Erased {counted(n, 'case')} of run {run}." for run, n in forgotten.runs.items()]
    lines.append("Your files are not changed: exports, reports, sheets, case sets and backups.")
    lines += [f"This file holds the user's text: {file}" for file in forgotten.files]
    if forgotten.set_cases:
        lines.append(f"Remove these cases from the set: {', '.join(forgotten.set_cases)}")
    if forgotten.manifest_lines:
        numbers = ", ".join(map(str, forgotten.manifest_lines))
        lines.append(f"Overwrite the user's text on these lines of the set's manifest: {numbers}")
    if forgotten.set_runs:
        # A store's URL may hold a password.
        place = "".join(
            f" {name} {shlex.quote(str(value))}"
            for name, value in options.items()
            if value and "://" not in str(value)
        )
        lines.append("These runs of the set hold them too. To delete the runs:")
        lines += [f"  doryang delete {run}{place}" for run in forgotten.set_runs]
    return "\n".join(lines)


def _need_row(need: SegmentNeed) -> list[Line]:
    return [
        _name(need),
        f"{need.queries_per_day:,.0f}",
        f"{need.mean:.2f}",
        f"{need.samples:,}" if need.samples else "too bad to drop so far",
        f"{need.rate * 100:.3g}%" if need.rate else Text("none", "warn"),
        f"{need.setting:g}" if need.setting else "",
        "" if need.dollars_per_day is None else f"${need.dollars_per_day:,.2f}",
    ]


def _advice(plan: Plan) -> list[Text]:
    if plan.setting is None:
        return []
    cost = "" if plan.dollars_per_day is None else f", for ${plan.dollars_per_day:,.2f}"
    advice = (
        f"{'Set' if plan.feasible else 'For the rest, set'} sample = {plan.setting:g} "
        f"under [production]: about {plan.samples_per_day:,.0f} samples a day{cost}."
    )
    return [Text(advice, "strong")]


def _name(need: SegmentNeed) -> str:
    return f"{need.dimension}: {need.segment}" if need.dimension else "all traffic"


def _time(days: float) -> str:
    amount, unit = (days, "day") if days >= 1 else (days * 24, "hour")
    figure = f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"
    return f"{figure} {unit}{'' if figure == '1' else 's'}"
