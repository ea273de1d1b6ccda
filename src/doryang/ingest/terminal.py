"""A sampling plan in the terminal."""

from rich.console import RenderableType
from rich.text import Text

from doryang.ingest.plan_records import Need, Plan
from doryang.records.runs import Note
from doryang.render.terminal_parts import note_line, paragraphs, plain, table


def plan_view(plan: Plan) -> RenderableType:
    aim = f"To notice {plan.metric} getting worse by {plan.drop:g} within {_time(plan.within_days)}"
    odds = f"It is noticed {plan.power:.0%} of the time; one look gives {plan.false_alarms:.0%} "
    needs = table("Where", "Queries a day", "Mean", "Samples", "Rate", "sample =", "Cost a day")
    for column in needs.columns[1:]:
        column.justify = "right"
    for need in plan.needs:
        needs.add_row(
            plain(_name(need)),
            f"{need.queries_per_day:,.0f}",
            f"{need.mean:.2f}",
            f"{need.samples:,}" if need.samples else "too bad to drop so far",
            f"{need.rate * 100:.3g}%" if need.rate else Text("none", "yellow"),
            f"{need.setting:g}" if need.setting else "",
            "" if need.dollars_per_day is None else f"${need.dollars_per_day:,.2f}",
        )
    beyond = [
        plain(
            f"No rate suffices for {_name(need)}: "
            f"with every query scored, it takes {_time(need.shortest_days)}.",
            "yellow",
        )
        for need in plan.needs
        if need.shortest_days and not need.rate
    ]
    return paragraphs(
        [Text(aim, "bold"), Text(odds + "false alarms.", "dim")],
        [needs],
        [*beyond, *_advice(plan)],
        [note_line(Note(note)) for note in plan.notes],
    )


def _advice(plan: Plan) -> list[Text]:
    if plan.setting is None:
        return []
    cost = "" if plan.dollars_per_day is None else f", for ${plan.dollars_per_day:,.2f}"
    advice = (
        f"{'Set' if plan.feasible else 'For the rest, set'} sample = {plan.setting:g} "
        f"under [production]: about {plan.samples_per_day:,.0f} samples a day{cost}."
    )
    return [Text(advice, "bold")]


def _name(need: Need) -> str:
    return f"{need.dimension}: {need.segment}" if need.dimension else "all traffic"


def _time(days: float) -> str:
    amount, unit = (days, "day") if days >= 1 else (days * 24, "hour")
    figure = f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"
    return f"{figure} {unit}{'' if figure == '1' else 's'}"
