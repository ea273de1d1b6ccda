"""A blamed case in a few lines: its score, chunks and answer, before the change and after."""

from os.path import commonprefix
from urllib.parse import urlencode

from doryang.gate.views.blame import Blame, Group
from doryang.records.cases import Case
from doryang.render.terminal import WIDTH, clipped
from doryang.render.view import Text, View
from doryang.render.wording import counted

_ROOM = WIDTH - len("• Before: ")
_CHUNK_START = 26
_LEAD_IN = 25
"""How much of their shared start two texts keep."""


def case_lines(blame: Blame, group: Group, case: Case) -> list[View]:
    """Five lines at most, none of which wraps at `WIDTH`."""
    id = clipped(case.id, 40)
    about = f" [{clipped(case.segment, 24)}]" if case.segment else ""
    title = clipped(f"{id}{about} {case.question or ''}", WIDTH - 2)
    link = f"#{urlencode({'case': case.id})}"
    lines: list[View] = [(Text(id, "strong", link=link), title[len(id) :])]

    earlier, moves = blame.earlier(case.id), blame.moves(case.id, group)
    old_score = f"{moves[0].metric} {moves[0].before}" if moves and moves[0].before else ""
    new_score = f"{moves[0].metric} {moves[0].after}" if moves else ""
    room = _ROOM - max(len(old_score), len(new_score)) - len(" · 10 chunks: ")
    old_chunks, new_chunks = _where_they_differ(_chunks(earlier), _chunks(case), room)
    old_answer, new_answer = _where_they_differ(_answer(earlier), _answer(case), _ROOM)
    if old_answer and _answer(earlier) == _answer(case):
        new_answer = "The same answer."
    sizes = [
        len(each.retrieved_ids or each.contexts or ()) if each else 0 for each in (earlier, case)
    ]
    for label, score, size, chunks, answer in (
        ("Before: ", old_score, sizes[0], old_chunks, old_answer),
        ("After:  ", new_score, sizes[1], new_chunks, new_answer),
    ):
        name = counted(size, "chunk") if all(sizes) and sizes[0] != sizes[1] else "chunks"
        facts = " · ".join(filter(None, (score, chunks and f"{name}: {chunks}")))
        for at, text in enumerate(filter(None, (facts, answer))):
            lines.append((Text(" " * len(label) if at else label, "muted"), clipped(text, _ROOM)))
    return lines


def _answer(case: Case | None) -> str:
    if case is None:
        return ""
    if case.failure:
        return f"Failed: {case.failure}"
    return f"“{case.answer}”" if case.answer else ""


def _chunks(case: Case | None) -> str:
    """In rank order, each by its id or else its first words."""
    if case is None or (case.contexts is None and case.retrieved_ids is None):
        return ""
    names = case.retrieved_ids or [
        chunk.id or f"“{clipped(chunk.text, _CHUNK_START)}”" for chunk in case.contexts or ()
    ]
    gold = case.relevant_ids or {}
    return ", ".join(name + " (gold)" * (gold.get(name, 0) > 0) for name in names) or "none"


def _where_they_differ(old: str, new: str, room: int) -> tuple[str, str]:
    """Without the start that they share, if cutting them to `room` would leave nothing else."""
    shared = commonprefix([old, new])  # noqa: RUF071 (these are texts, not paths)
    if old == new or clipped(shared, room - _LEAD_IN) == shared:
        return old, new
    start = max(len(shared) - _LEAD_IN, 0)
    start = shared.find(" ", start) + 1 or start
    return f"…{old[start:]}", f"…{new[start:]}"
