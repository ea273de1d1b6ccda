"""The review page, the requests of its script, and the page of flagged failures.

Handing out an item takes a lease, so the page itself is empty and its script asks by POST. Only the
reply to a label holds anything that a judge said.
"""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Request, Response

from doryang.records.errors import InputError
from doryang.render import links
from doryang.render.wording import counted
from doryang.review.api import write_flagged
from doryang.review.case_edits import SetChangedError
from doryang.review.queueing import queue_run
from doryang.review.records import Item
from doryang.review.reviewer import Reviewer, flagged_failures
from doryang.review.store import count_hidden_flags
from doryang.review.views import item_json, revealed_json
from doryang.runs import open_case_set_run
from doryang.web.access import Administering, Reviewing
from doryang.web.pages import Served, json_reply, page, places_for
from doryang.web.roles import Caller

router = APIRouter()

_MOST_LISTED = 100
_SHEET_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

Key = Annotated[int, Body(embed=True)]
Text = Annotated[str, Body()]


@router.get("/review")
def review_page(request: Request, caller: Reviewing) -> Response:
    return page(request, "review.html")


@router.post("/review/next")
def next_item(caller: Reviewing, served: Served) -> Response:
    reviewer = Reviewer(served.project, caller.name)
    return _state(reviewer, reviewer.next())


@router.post("/review/label")
def label(
    caller: Reviewing,
    served: Served,
    key: Key,
    shown: Text,
    values: Annotated[dict[str, int], Body()],
    note: Text = "",
    flagged: Annotated[bool, Body()] = False,
) -> Response:
    reviewer = Reviewer(served.project, caller.name)
    revealed = reviewer.label(key, values, note, flagged, shown)
    return _state(
        reviewer, reviewer.next(), revealed=revealed_json(revealed), saved=revealed.answers
    )


@router.post("/review/skip")
def skip(caller: Reviewing, served: Served, key: Key) -> Response:
    reviewer = Reviewer(served.project, caller.name)
    with suppress(InputError):  # Skipping is also the way past an item that was deleted.
        reviewer.skip(key)
    return _state(reviewer, reviewer.next())


@router.post("/review/undo")
def undo(
    caller: Reviewing, served: Served, key: Annotated[int | None, Body(embed=True)] = None
) -> Response:
    reviewer = Reviewer(served.project, caller.name)
    item = reviewer.undo(key)
    return _state(reviewer, item or reviewer.next(), undone=item is not None)


@router.post("/review/promote")
def promote(
    caller: Reviewing,
    served: Served,
    key: Key,
    shown: Text,
    reference: Text,
    gold: Annotated[list[int], Body()],
) -> Response:
    reviewer = Reviewer(served.project, caller.name)
    try:
        done = reviewer.promote(key, reference, gold, shown)
    except SetChangedError as error:
        refused = json_reply({"error": str(error), "item": item_json(reviewer.item(key))})
        refused.status_code = 409
        return refused
    outcome = {"case": done.case, "added": done.added, "notes": done.notes}
    return json_reply(outcome | {"item": item_json(reviewer.item(key))})


@router.post("/review/unpromote")
def unpromote(caller: Reviewing, served: Served, key: Key) -> Response:
    reviewer = Reviewer(served.project, caller.name)
    return json_reply({"removed": reviewer.unpromote(key), "item": item_json(reviewer.item(key))})


@router.get("/review/flagged")
def flagged_page(request: Request, caller: Reviewing, served: Served) -> Response:
    """Only admins get links to the cases in full, since those pages show the judge's scores."""
    viewer = _blind_viewer(caller)
    failures = flagged_failures(served.project, _MOST_LISTED + 1, viewer)
    return page(
        request,
        "review_flagged.html",
        failures=failures[:_MOST_LISTED],
        has_more=len(failures) > _MOST_LISTED,
        hidden=count_hidden_flags(served.project.database, viewer) if viewer else 0,
        case_address=links.case if "/samples" in places_for(caller) else None,
    )


@router.get("/review/flagged/sheet")
def flagged_sheet(
    caller: Reviewing, served: Served, format: Literal["xlsx", "csv"] = "xlsx"
) -> Response:
    with TemporaryDirectory() as folder:
        path = Path(folder, f"flagged.{format}")
        write_flagged(flagged_failures(served.project, viewer=_blind_viewer(caller)), path)
        content = path.read_bytes()
    disposition = {"Content-Disposition": f'attachment; filename="{path.name}"'}
    return Response(content, media_type=_SHEET_TYPES[format], headers=disposition)


@router.post("/runs/{name}/queue")
def queue(name: str, caller: Administering, served: Served) -> dict[str, str]:
    added = queue_run(served.project, open_case_set_run(served, name)).added
    return {"message": f"Queued {counted(added, 'case')}." if added else "All are queued already."}


def _blind_viewer(caller: Caller) -> str | None:
    """Whom flags are hidden from. Admins see every one, since a second label may never come."""
    return None if caller.role == "admin" else caller.name


def _state(reviewer: Reviewer, item: Item | None, **more: object) -> Response:
    """What to show next. It comes with the reply to every step, which saves a round trip."""
    progress = reviewer.progress()
    counts = {"labelled": progress.mine, "waiting": progress.waiting}
    state = {"item": item and item_json(item), "progress": counts, "last": reviewer.last_finished()}
    return json_reply(state | more)
