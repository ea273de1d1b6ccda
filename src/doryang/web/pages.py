"""What a route works on, the query parameters that it reads, and the page that it sends."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TypeVar

import msgspec
from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse

from doryang.project import Project
from doryang.records.errors import InputError, did_you_mean
from doryang.render.html import render
from doryang.render.wording import some
from doryang.store import Database
from doryang.web.access import READING, REVIEWING, csrf_token, read_cookie
from doryang.web.roles import Caller

_NAVIGATION = (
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


PageNumber = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]
Key = Annotated[int, msgspec.Meta(ge=1, le=2**62)]
Name = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$")]
"""Text without NUL, which PostgreSQL cannot look up."""

Shape = TypeVar("Shape", bound=msgspec.Struct)


@dataclass(frozen=True)
class Context:
    """The project being served. A route takes it as `served: Served`.

    A router's lifespan finds it as `app.state.served`.
    """

    project: Project
    database: Database


async def _context(request: Request) -> Context:
    context: Context = request.app.state.served
    return context


Served = Annotated[Context, Depends(_context)]


def page(request: Request, template: str, /, **context: object) -> HTMLResponse:
    """Fill a template that extends served/page.html. One that is also a report extends `layout`."""
    caller, session = request.state.caller, read_cookie(request, "session")
    places = places_for(caller)
    opened = "/runs" if request.scope["path"] == "/compare" else request.scope["path"]
    within = [path for path in places if f"{opened}/".startswith(f"{path}/")]
    site = {
        "caller": caller,
        "places": places,
        "here": max(within, key=len, default=None),
        "csrf": csrf_token(session) if caller and session else "",
    }
    return HTMLResponse(render(template, layout="server.html", site=site, **context))


def places_for(caller: Caller | None) -> dict[str, str]:
    """The titles, by path, of the pages that the caller may open. The first is their home."""
    role = caller.role if caller else None
    return {path: title for path, title, need in _NAVIGATION if role in (need.roles or ())}


def json_reply(content: object) -> Response:
    return Response(msgspec.json.encode(content), media_type="application/json")


def read_query(request: Request, shape: type[Shape]) -> Shape:
    """The query parameters as a struct. An unknown parameter or a bad value gets status 400.

    An empty parameter counts as absent, because that is how a form sends "any".
    """
    given = {name: value for name, value in request.query_params.items() if value}
    for name in given:
        check_known("parameter", name, shape.__struct_fields__)
    try:
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"This address has a bad parameter. {error}.".replace("$.", "")) from None


def check_known(kind: str, name: str | None, known: Sequence[str]) -> None:
    """Refuse a name that is not among the known ones, and suggest the closest."""
    if name is not None and name not in known:
        advice = did_you_mean(name[:80], known) or f" Known: {some(known, 12) or 'none yet'}."
        raise InputError(f"There is no {kind} '{name[:80]}' here.{advice}")
