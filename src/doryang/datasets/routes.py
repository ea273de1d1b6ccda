"""The drift page: the case set against recent samples."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Lock, Thread

from fastapi import APIRouter, FastAPI, Request, Response

from doryang.datasets.production_drift import (
    DRIFT_WINDOW_DAYS,
    measure_production_drift,
    stored_drift,
)
from doryang.datasets.views import drift_context
from doryang.project import Project
from doryang.web.access import Reading
from doryang.web.pages import Served, page


class _BackgroundMeasurement:
    """Runs one measurement at a time. A server that is stopping does not wait for it."""

    def __init__(self, project: Project) -> None:
        self._project, self.busy = project, Lock()

    def start(self) -> None:
        if self.busy.acquire(blocking=False):
            Thread(target=self._measure, name="drift", daemon=True).start()

    def _measure(self) -> None:
        try:
            measure_production_drift(self._project)
        finally:
            self.busy.release()


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.drift = _BackgroundMeasurement(app.state.served.project)
    yield


router = APIRouter(lifespan=_lifespan)


@router.get("/drift")
def drift(request: Request, caller: Reading, served: Served) -> Response:
    """Show the last result. If another is due, the page's script posts for it and reloads."""
    busy = request.app.state.drift.busy.locked()
    measurement = stored_drift(served.database)
    due = not busy and (measurement is None or measurement.stale)
    found = measurement.drift if measurement else None
    return page(
        request,
        "served/drift.html" if found else "served/no_drift.html",
        measurement=measurement,
        measuring=busy or due,
        due=due,
        window_days=DRIFT_WINDOW_DAYS,
        **(drift_context(found) if found else {}),
    )


@router.post("/drift")
def measure(request: Request, caller: Reading) -> dict[str, str]:
    request.app.state.drift.start()
    return {"message": "Measuring…"}
