"""Phrases that the views of a calibration share."""

from typing import TypeVar

from doryang.records.calibrations import (
    MOST_LABELS_ASKED,
    Agreement,
    Calibrated,
    Calibration,
    Estimate,
    PeopleAgreement,
)
from doryang.records.scores import Summary
from doryang.render.wording import counted, number, some

Found = TypeVar("Found", bound=Agreement)

HEADLINES = {
    "trusted": "The judge agrees with people",
    "untrusted": "The judge does not agree with people",
    "need_labels": "More labels are needed",
}
VERDICTS = {"trusted": "trusted", "untrusted": "untrusted", "need_labels": "needs labels"}
BASES = {"spearman": "Spearman", "balanced_accuracy": "balanced accuracy"}
_URGENCY = {"untrusted": 0, "need_labels": 1, "trusted": 2}


def conclusion(result: Calibration) -> str:
    """Which metrics have which verdict."""
    openings = {
        "untrusted": "Do not rely on its scores of",
        "need_labels": "The labels cannot yet decide",
        "trusted": "Its scores can be trusted for",
    }
    if _trusts_hand_picked(result):
        openings["trusted"] = "On labels that were picked by hand, it agrees on"
    if any(standing.state == "void" for standing in result.standings.values()):
        openings["trusted"] = "The labels are too old to count. At their time, it agreed on"
    return " ".join(
        f"{opening} {some(names)}."
        for verdict, opening in openings.items()
        if (names := [name for name, found in result.metrics.items() if found.verdict == verdict])
    )


def _trusts_hand_picked(result: Calibration) -> bool:
    return any(each.hand_picked and each.verdict == "trusted" for each in result.metrics.values())


def grounds(agreement: Agreement) -> str:
    more = agreement.more_labels
    if not more or more == MOST_LABELS_ASKED:
        return agreement.reason
    return f"{agreement.reason} About {counted(more, 'more label')} would decide."


def span(found: Estimate | Summary | None, digits: int = 2) -> str:
    if found is None or found.low is None:
        return ""
    joint = " to " if found.low < 0 else "–"
    return f"{number(found.low, digits)}{joint}{number(found.high, digits)}"


def estimate(found: Estimate | Summary | None, digits: int = 2) -> str:
    if found is None or found.mean is None:
        return "–"
    return f"{number(found.mean, digits)} ({span(found, digits)})"


def figures(agreement: Agreement) -> list[tuple[str, str]]:
    """Those beside the verdict's own statistic."""
    named = {
        "Spearman": None if agreement.basis == "spearman" else agreement.spearman,
        "Sensitivity": agreement.sensitivity,
        "Specificity": agreement.specificity,
        "Kappa": agreement.kappa,
        "AUROC": agreement.auroc,
        "Threshold": agreement.threshold,
    }
    return [(name, number(value, 2)) for name, value in named.items() if value is not None]


def means(found: Calibrated) -> list[tuple[str, Estimate | Summary | None, str]]:
    """The three estimates of the score, each with what it rests on."""
    scored, labels = counted(found.judge_mean.scored, "case"), counted(found.drawn, "label")
    return [
        ("Judge's own", found.judge_mean, f"the judge on {scored}"),
        (
            "Labels only",
            found.labels_only,
            f"people on {counted(found.drawn or found.labels, 'case')}",
        ),
        ("Corrected", found.corrected, f"what people would score on {scored}, from {labels}"),
    ]


def worst_first(parts: dict[str, Found]) -> list[tuple[str, Found]]:
    def rank(part: tuple[str, Found]) -> tuple[int, bool, float]:
        found = part[1]
        margin = found.statistic.mean - found.bar if found.statistic else 0.0
        return _URGENCY[found.verdict], found.statistic is None, margin

    return sorted(parts.items(), key=rank)


def next_step(result: Calibration, *, served: bool = False) -> str:
    """A `served` page has the review queue beside it, and calibrates by itself."""
    metrics = result.metrics.values()
    sheet = f"doryang sheet {result.run} --to labels.xlsx"
    how = "on the Review page" if served else f"from `{sheet}`, and calibrate again"
    if any(standing.state in ("due", "void") for standing in result.standings.values()):
        return f"These labels are old. Label fresh answers {how}."
    caused = any(found.causes for found in metrics if found.verdict == result.verdict)
    if result.verdict == "need_labels":
        asked = {found.more_labels or 0 for found in metrics}
        more = max(asked - {0, MOST_LABELS_ASKED} or asked)
        if all(found.labels == found.judge_mean.scored for found in metrics):
            return "Every answer is labelled. Score more cases, label some, and calibrate again."
        if more == MOST_LABELS_ASKED:
            instead = "Act on the first cause" if caused else "Try another judge or prompt"
            return (
                f"More labels may not decide. {instead}, or label a run with more bad answers. "
                "Then calibrate again."
            )
        amount = f"about {counted(more, 'more answer')}" if more else "more answers"
        otherwise = ", or act on the first cause" if caused else ""
        if served:
            return f"Label {amount} on the Review page{otherwise}. Each one counts at once."
        return f"Label {amount} from `{sheet}`{otherwise}. Then calibrate again."
    if result.verdict == "trusted" and _trusts_hand_picked(result):
        return f"For trust that lasts, label a random draw {how}."
    if result.verdict == "trusted":
        return "Calibrate again within 30 days, or when the judge or its prompt changes."
    if caused:
        return "Act on the first cause, then score and calibrate again."
    return (
        "Read the disagreements, change the judge's prompt or model, then score and calibrate "
        "again. The same labels will serve."
    )


def ceiling(people: PeopleAgreement) -> str:
    found = people.agreement
    return (
        f"{people.reviewers:,} reviewers agree with each other at {estimate(found.statistic)} "
        f"by {BASES[found.basis]}, on {counted(people.items, 'shared answer')}."
    )


def causes_title(found: Agreement) -> str:
    return "Worth knowing" if found.verdict == "trusted" else "Likely causes"
