"""What the review pages show."""

from typing import Any

from doryang.render import wording
from doryang.review.records import Item, Revealed


def item_view(item: Item) -> dict[str, Any]:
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


def revealed_view(revealed: Revealed) -> list[dict[str, Any]]:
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
