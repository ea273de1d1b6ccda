"""Phrases that every view of a run shares."""

import shlex
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from doryang.metrics import format_value
from doryang.records.runs import MetricInfo, Note, RunRecord, Usage
from doryang.records.scores import Summary
from doryang.records.verdicts import Claim
from doryang.render.view import Line, Text


def number(value: float | None, digits: int = 3, metric: str = "") -> str:
    """With `metric`, in its unit if it has one."""
    return "–" if value is None else format_value(metric, value, digits)


def interval(summary: Summary, digits: int = 3, metric: str = "") -> str:
    if summary.mean is None:
        return ""
    low, high = (number(end, digits, metric) for end in (summary.low, summary.high))
    return f"{low} or more" if summary.high is None else f"{low.removesuffix(' s')}–{high}"


def unsupported_words(text: str, claim: Claim) -> str:
    """A sentence that quotes them from the text that makes the claim; empty if none is named."""
    words = ", ".join(f"“{text[start:end]}”" for start, end in claim.unsupported)
    return words and f"Unsupported words: {words}."


def unscored(summary: Summary) -> str:
    """Why `scored` falls short of `total`."""
    counts = {
        "not applicable": summary.not_applicable,
        "app failed": summary.app_failed,
        "judge failed": summary.judge_failed,
    }
    return ", ".join(f"{count} {why}" for why, count in counts.items() if count)


def judge_names(record: RunRecord) -> str:
    return ", ".join(record.fingerprint.judge_names) or "none needed"


def usage(spent: Usage) -> str:
    cached = f" and {spent.cached:,} from the cache" if spent.cached else ""
    dollars = "cost unknown" if spent.dollars is None else f"${spent.dollars:,.4f}"
    tokens = f"{spent.input_tokens:,} tokens in, {spent.output_tokens:,} out"
    return f"{spent.model}: {counted(spent.calls, 'call')}{cached}; {tokens}; {dollars}"


def commit_name(record: RunRecord) -> str:
    changed = " with changes" if record.uncommitted_changes else ""
    return f"{record.commit[:8]}{changed}" if record.commit else ""


def compact(count: int) -> str:
    for size, suffix in ((10**6, "M"), (10**3, "k")):
        if count >= size:
            return f"{count / size:.{0 if count >= 10 * size else 1}f}{suffix}"
    return str(count)


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str], limit: int = 5) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def note(noted: Note) -> str:
    return noted.message + (f" ({some(noted.cases)})" if noted.cases else "")


def show_command(run: str, case: str) -> str:
    return shlex.join(["doryang", "show", run, *(["--"] if case.startswith("-") else []), case])


def note_line(noted: Note, label: str = "Note") -> Line:
    return Text(f"{label}: ", "warn"), Text(note(noted), limit=1000)


def spent_lines(spent: Iterable[Usage]) -> list[str]:
    return [f"Spent on {usage(each)}" for each in spent]


def marked_name(metric: MetricInfo) -> str:
    return metric.name + ("" if metric.higher_is_better else " ↓")
