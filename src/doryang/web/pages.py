"""Pages, and the data for their scripts, as the server sends them."""

import msgspec
from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from doryang.render.html import render
from doryang.web.access import READING, REVIEWING
from doryang.web.cookies import proof_of, read_cookie
from doryang.web.roles import Caller

_PLACES = (
    ("/", "Overview", READING),
    ("/alerts", "Alerts", READING),
    ("/scores", "Scores", READING),
    ("/samples", "Samples", READING),
    ("/runs", "Runs", READING),
    ("/calibration", "Calibration", READING),
    ("/drift", "Drift", READING),
    ("/review", "Review", REVIEWING),
    ("/review/flagged", "Flagged", REVIEWING),
)


def page(request: Request, template: str, /, **context: object) -> HTMLResponse:
    """Fill a template that extends server.html, or `layout` where it also serves as a report."""
    caller, session = request.state.caller, read_cookie(request, "session")
    places = places_for(caller)
    opened = "/runs" if request.scope["path"] == "/compare" else request.scope["path"]
    within = [path for path in places if f"{opened}/".startswith(f"{path}/")]
    site = {
        "caller": caller,
        "places": places,
        "here": max(within, key=len, default=None),
        "csrf": proof_of(session) if caller and session else "",
    }
    return HTMLResponse(render(template, layout="server.html", site=site, **context))


def places_for(caller: Caller | None) -> dict[str, str]:
    """The titles, by path, of the pages that the caller may open. The first is their home."""
    role = caller.role if caller else None
    return {path: title for path, title, need in _PLACES if role in (need.roles or ())}


def json_reply(content: object) -> Response:
    return Response(msgspec.json.encode(content), media_type="application/json")
