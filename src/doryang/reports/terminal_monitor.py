"""What the monitor found, for a terminal."""

from rich.console import RenderableType
from rich.text import Text

from doryang.actions.records import Alert, Monitoring
from doryang.render.terminal_parts import paragraphs, plain

_SHOWN_ALERTS = 30
_SHOWN_CASES = 5
_MINUTE = "%Y-%m-%d %H:%M UTC"


def monitor_view(result: Monitoring) -> RenderableType:
    count = len(result.alerts)
    if count:
        still_open = sum(alert.resolved is None for alert in result.alerts)
        verdict = Text(f"{count} alert{'s' * (count > 1)}, {still_open} still open.", "bold red")
    elif result.ready:
        verdict = Text("No alerts.", "bold green")
    else:
        verdict = Text("Cannot tell: the history is too short.", "bold yellow")
    extent = f"{result.series:,} series watched, {result.ready:,} with history enough"
    if result.first and result.last:
        extent += f", from {result.first:%Y-%m-%d} to {result.last:%Y-%m-%d}"
    ranked = sorted(result.alerts, key=lambda alert: alert.resolved is not None)
    notes = list(result.notes)
    if count > _SHOWN_ALERTS:
        notes.append(f"{count - _SHOWN_ALERTS} more alerts are in --json.")
    return paragraphs(
        [verdict, Text(f"{extent}.")],
        *map(_alert_lines, ranked[:_SHOWN_ALERTS]),
        [Text.assemble(plain(note, limit=1000), style="dim") for note in notes],
    )


def _alert_lines(alert: Alert) -> list[Text]:
    state = f"resolved {alert.resolved:{_MINUTE}}" if alert.resolved else "open"
    lines = [
        Text.assemble(plain(alert.message, limit=1000)),
        Text(f"  Found {alert.at:{_MINUTE}}; {state}."),
    ]
    if alert.cases:
        worst = ", ".join(alert.cases[:_SHOWN_CASES])
        lines.append(Text.assemble("  Worst cases: ", plain(worst, limit=1000)))
    return lines
