"""The drift page: the case set against recent samples."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Lock, Thread

from fastapi import APIRouter, FastAPI, Request, Response
from starlette.background import BackgroundTask

from doryang.datasets.production_drift import WINDOW_DAYS, refresh_drift, stored_drift
from doryang.datasets.views import drift_context
from doryang.project import Project
from doryang.web.access import Reading
from doryang.web.pages import Served, page


class _Measuring:
    """At most one measurement at a time, for which a stopping server does not wait."""

    def __init__(self, project: Project) -> None:
        self._project, self.busy = project, Lock()

    def start(self) -> None:
        if self.busy.acquire(blocking=False):
            Thread(target=self._measure, name="drift", daemon=True).start()

    def _measure(self) -> None:
        try:
            refresh_drift(self._project)
        finally:
            self.busy.release()


@asynccontextmanager
async def _with_measuring(app: FastAPI) -> AsyncIterator[None]:
    app.state.drift = _Measuring(app.state.served.project)
    yield


router = APIRouter(lifespan=_with_measuring)


@router.get("/drift")
def drift(request: Request, caller: Reading, served: Served) -> Response:
    measuring: _Measuring = request.app.state.drift
    busy = measuring.busy.locked()
    check = stored_drift(served.database)
    due = not busy and (check is None or check.stale)
    found = check.drift if check else None
    response = page(
        request,
        "served/drift.html" if found else "served/no_drift.html",
        check=check,
        measuring=busy or due,
        window_days=WINDOW_DAYS,
        **(drift_context(found) if found else {}),
    )
    response.background = BackgroundTask(measuring.start) if due else None
    return response


@router.post("/drift")
def measure_again(request: Request, caller: Reading) -> dict[str, str]:
    request.app.state.drift.start()
    return {"message": "Measuring…"}
