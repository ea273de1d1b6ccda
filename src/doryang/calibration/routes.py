"""The server's calibration page, for production or for a run."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI, Request, Response
from msgspec import Struct

from doryang.calibration.current import calibration_with_cases, storing_calibrations
from doryang.calibration.page import calibration_context
from doryang.calibration.review_queue import last_labelled_run
from doryang.records.runs import PRODUCTION
from doryang.render import links
from doryang.runs import open_run, stored_runs
from doryang.web.access import Reading
from doryang.web.pages import Name, Served, page, read_query

_RUNS_OFFERED = 100


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with storing_calibrations(app.state.served.project):
        yield


router = APIRouter(lifespan=_lifespan)


class _CalibrationQuery(Struct, frozen=True):
    run: Name | None = None


@router.get("/calibration")
def calibration(request: Request, caller: Reading, served: Served) -> Response:
    """By default it shows the run in which the newest label was given."""
    database = served.database
    name = read_query(request, _CalibrationQuery).run or last_labelled_run(database) or PRODUCTION
    chosen = name if name == PRODUCTION else open_run(database, name).id
    records = [stored.record for stored in stored_runs(database, _RUNS_OFFERED)]
    names = [PRODUCTION, *(record.id for record in records if record.finished), chosen]
    choices = {"chosen": chosen, "run_names": list(dict.fromkeys(names))}
    result, run = calibration_with_cases(served.project, chosen)
    if result is None:
        return page(request, "served/uncalibrated.html", **choices)
    context = calibration_context(result, run, links.texts(chosen))
    return page(request, "served/calibration.html", **choices, **context)
