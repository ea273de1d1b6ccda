"""What the `review` commands print, and the JSON that the review page's script draws."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from doryang.render import wording
from doryang.render.view import Text, View, paragraphs
from doryang.review.records import Flagged, Item, Progress, Revealed

_MOST_FLAGGED = 20


def progress_view(progress: Progress) -> View:
    if not progress.queued:
        return "Nothing is queued. `doryang review add RUN` queues answers of a run."
    total = (
        f"{progress.waiting:,} waiting, {progress.flagged:,} flagged, "
        f"{progress.promoted:,} saved in the case set."
    )
    return paragraphs(
        (f"{each.run}: {each.labelled:,} of {each.queued:,} labelled" for each in progress.runs),
        (f"{name} labelled {count:,}" for name, count in progress.reviewers.items()),
        [total],
    )


def flagged_view(found: Sequence[Flagged], written: Path | None) -> View:
    closing = f"Flagged: {len(found):,}."
    if written:
        closing += f" Wrote them to {written}."
    elif len(found) > _MOST_FLAGGED:
        closing += f" These are the newest {_MOST_FLAGGED}; --to FILE writes all."
    blocks: list[list[View]] = [
        [
            f"{each.case.id} in {each.run}, {each.time:%Y-%m-%d}",
            Text(each.case.question or "", limit=200),
            Text(f"{each.reviewer}: {each.note or 'no note'}", limit=400),
        ]
        for each in found[:_MOST_FLAGGED]
    ]
    return paragraphs(*blocks, [closing])


def item_json(item: Item) -> dict[str, Any]:
    case, form, answers = item.case, item.form, item.answers
    return {
        "key": item.key,
        "shown": item.shown,
        "id": case.id,
        "run": item.run,
        "segment": case.segment,
        "history": case.history,
        "question": case.question,
        "chunks": case.contexts or (),
        "answer": case.answer,
        "failure": case.failure,
        "rubric": item.rubric,
        "reference": case.reference,
        "set": {"id": form.case, "otherGold": form.other_gold, "problem": form.problem},
        "seenJudge": item.seen_judge,
        "draft": {
            "values": answers.values,
            "note": answers.note,
            "flagged": answers.flagged,
            "reference": form.reference,
            "gold": form.gold,
        },
    }


def revealed_json(revealed: Revealed) -> list[dict[str, Any]]:
    return [
        {
            "metric": each.metric,
            "level": each.level,
            "value": wording.number(each.value, 2),
            "judge": None if each.judge is None else wording.number(each.judge, 2),
            "agrees": each.agrees,
            "members": ", ".join(f"{n} {wording.number(v, 2)}" for n, v in each.members.items()),
            "reasoning": each.reasoning,
        }
        for each in revealed.judgements
    ]
