"""Phrases that the views of alerts share."""

from doryang.actions import ActionTask, Alert
from doryang.render import wording

_SILENCES = {
    "no_traffic": "No traffic",
    "backlog": "Scoring falls behind",
    "judge_failing": "The judge is failing",
}
_TONES = {"open": "bad", "acknowledged": "warn", "recovered": "good"}


def title(alert: Alert) -> str:
    where = f" in {alert.segment}" if alert.segment else ""
    return _SILENCES.get(alert.kind) or f"{alert.metric} got worse{where}"


def state(alert: Alert) -> str:
    return alert.resolution or ("acknowledged" if alert.acknowledged else "open")


def tone(alert: Alert) -> str:
    return _TONES.get(state(alert), "")


def change(alert: Alert) -> str:
    if alert.drop is None:
        return ""
    return f"{wording.number(alert.before, 2)} → {wording.number(alert.after, 2)}"


def history(alert: Alert) -> list[tuple[str, str]]:
    steps = {
        "Began": alert.since,
        "Found": alert.at,
        "Acknowledged": alert.acknowledged,
        state(alert).capitalize() if alert.resolved else "": alert.resolved,
    }
    return [(step, f"{wording.moment(time)} UTC") for step, time in steps.items() if time]


def task(triggered: ActionTask) -> str:
    if triggered.receiver is None:
        return f"Command: {triggered.actions[0]}"
    about = "a command's trouble" if triggered.about_command else triggered.event.change
    return f"Message: {triggered.receiver} ({about})"


def task_tone(triggered: ActionTask) -> str:
    return {"done": "good", "failed": "bad", "skipped": ""}.get(triggered.state, "warn")
