"""What the review pages show."""

from typing import Any

from doryang.records.reviews import Item, Revealed
from doryang.reports import wording


def item_view(item: Item) -> dict[str, Any]:
    case = item.case
    chunks, gold = case.contexts or (), case.relevant_ids or {}
    return {
        "key": item.key,
        "shown": item.shown,
        "id": case.id,
        "run": item.run,
        "segment": case.segment,
        "history": case.history,
        "question": case.question,
        "chunks": chunks,
        "answer": case.answer,
        "failure": case.failure,
        "rubric": item.rubric,
        "promoted": item.promoted,
        "seenJudge": item.seen_judge,
        "draft": {
            "values": {},
            "note": "",
            "flagged": False,
            "reference": case.reference or "",
            "gold": [at for at, chunk in enumerate(chunks) if gold.get(chunk.id or "", 0) > 0],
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
