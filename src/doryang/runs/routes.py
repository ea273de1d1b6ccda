"""The pages of runs and their cases."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Body, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from doryang.records.errors import InputError
from doryang.records.runs import PRODUCTION
from doryang.render import links
from doryang.runs.production import production_run
from doryang.runs.reports import MOST_TEXTS_AT_ONCE, case_texts, run_context, single_case_list
from doryang.runs.results import Results, find_run
from doryang.runs.store import stored_runs
from doryang.samples import sample_keys
from doryang.store import Database
from doryang.web.access import Reading
from doryang.web.pages import Context, Name, PageNumber, Served, json_reply, page, read_query

_RUNS_A_PAGE = 50

router = APIRouter()


class _RunsQuery(msgspec.Struct, frozen=True):
    page: PageNumber = 1


class _CaseQuery(msgspec.Struct, frozen=True):
    id: Name


@router.get("/runs")
def runs(request: Request, caller: Reading, served: Served) -> Response:
    number = read_query(request, _RunsQuery).page
    end = number * _RUNS_A_PAGE
    found = stored_runs(served.database, end + 1)
    return page(
        request,
        "served/runs.html",
        records=[stored.record for stored in found[end - _RUNS_A_PAGE : end]],
        newer=number > 1 and links.to("/runs", page=number - 1),
        older=len(found) > end and links.to("/runs", page=number + 1),
    )


@router.get("/runs/{name}")
def run(request: Request, name: str, caller: Reading, served: Served) -> Response:
    if name == PRODUCTION:
        return RedirectResponse("/scores")
    found = open_case_set_run(served, name)
    earlier = (
        stored.record
        for stored in stored_runs(served.database, _RUNS_A_PAGE)
        if stored.record.finished
        and stored.record.started < found.record.started
        and stored.record.fingerprint.cases == found.fingerprint.cases
    )
    context = run_context(found, links.texts(found.id))
    return page(request, "served/run.html", earlier=next(earlier, None), **context)


@router.get("/runs/{name}/cases")
def named_case(request: Request, name: str, caller: Reading, served: Served) -> Response:
    """A case by `?id=`, for ids that a browser would change in a path, such as `..`."""
    return case(request, name, read_query(request, _CaseQuery).id, caller, served)


@router.get("/runs/{name}/cases/{id:path}")
def case(request: Request, name: str, id: str, caller: Reading, served: Served) -> Response:
    if name == PRODUCTION:
        return RedirectResponse(links.case(name, id))
    found = open_case_set_run(served, name)
    if id not in found.ids:
        raise HTTPException(404, f"Run {found.id} has no case '{id[:200]}'.")
    return page(
        request,
        "served/case.html",
        id=id,
        cases=single_case_list(found, id),
        crumbs=[
            ("/runs", "Runs"),
            (links.run(found.id), found.id),
            (links.case(found.id, id), "Case"),
        ],
        segments=[],
    )


@router.post("/runs/{name}/texts")
def texts(
    name: str,
    ids: Annotated[list[str], Body(max_length=MOST_TEXTS_AT_ONCE)],
    caller: Reading,
    served: Served,
) -> Response:
    """Some cases in full. It changes nothing, and is a POST only because ids can be long."""
    if name == PRODUCTION:
        found = Results(production_run(served.database, sample_keys(served.database, ids)))
    else:
        found = open_case_set_run(served, name)
    return json_reply(case_texts(found, ids))


def open_case_set_run(served: Context, name: str) -> Results:
    """Like `open_run`, but refuses `production`."""
    if name == PRODUCTION:
        raise InputError("Production is not a run of the case set. Its scores are at /scores.")
    return open_run(served.database, name)


def open_run(database: Database, name: str) -> Results:
    """The run that an address names, or a 404."""
    try:
        return Results(find_run(database, name))
    except InputError:
        raise HTTPException(404, f"No finished run is named {name[:80]!r}.") from None
