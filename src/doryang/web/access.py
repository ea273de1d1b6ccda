"""Who may call a route, and the cookies that identify a browser.

A route says who may call it by taking one parameter of a type below, such as `caller: Reading`.
A reviewer cannot open the readers' pages, because they show the judge's scores.
"""

from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import parse_qsl

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute
from starlette.routing import BaseRoute

from doryang.web.roles import SESSION_SECONDS, Caller, Role, digest_of, same_secret


@dataclass(frozen=True)
class Permission:
    """The roles that may call a route. The server checks it before the route's body is read."""

    roles: tuple[Role, ...] | None
    """None admits anyone."""

    async def __call__(self, request: Request) -> Caller | None:
        caller: Caller | None = request.state.caller
        return caller


INGESTING = Permission(("ingest", "admin"))
REVIEWING = Permission(("reviewer", "admin"))
READING = Permission(("reader", "admin"))
BROWSING = Permission(("reviewer", "reader", "admin"))

Ingesting = Annotated[Caller, Depends(INGESTING)]
Reviewing = Annotated[Caller, Depends(REVIEWING)]
Reading = Annotated[Caller, Depends(READING)]
Administering = Annotated[Caller, Depends(Permission(("admin",)))]
Browsing = Annotated[Caller, Depends(BROWSING)]
Anyone = Annotated[None, Depends(Permission(None))]


def permission_of(route: BaseRoute) -> Permission:
    """The route's permission. A route without one keeps the server from starting."""
    parameters = route.dependant.dependencies if isinstance(route, APIRoute) else []
    found = {each.call for each in parameters if isinstance(each.call, Permission)}
    if len(found) != 1:
        raise TypeError(f"{route!r} must take one parameter that says who may call it.")
    return found.pop()


Cookie = Literal["session", "visitor"]
"""The visitor cookie only ties the sign-in form to the browser that it was sent to."""
_MOST_FORM_FIELDS = 200


def read_cookie(request: Request, cookie: Cookie) -> str:
    return request.cookies.get(_cookie_name(request, cookie), "")


def set_cookie(request: Request, response: Response, cookie: Cookie, secret: str) -> None:
    """An empty secret removes the cookie."""
    # The origin shows TLS even where the proxy that ends it does not say so.
    origin = request.headers.get("origin", "")
    response.set_cookie(
        _cookie_name(request, cookie),
        secret,
        max_age=SESSION_SECONDS if secret else 0,
        secure=request.scope["scheme"] == "https" or origin.startswith("https://"),
        httponly=True,
        samesite="lax",
    )


def csrf_token(secret: str) -> str:
    """The value that a page sends back with a change. Another site cannot read or compute it."""
    return digest_of(f"proof {secret}")


def is_from_own_page(request: Request, cookie: Cookie, body: bytes) -> bool:
    """Whether the request has this server's origin, and the CSRF token of one of its pages."""
    secret = read_cookie(request, cookie)
    if not secret or not _is_same_origin(request):
        return False
    sent = request.headers.get("x-csrf-token") or form_fields(body).get("csrf", "")
    return same_secret(sent, csrf_token(secret))


def form_fields(body: bytes) -> dict[str, str]:
    try:
        return dict(parse_qsl(body.decode(), max_num_fields=_MOST_FORM_FIELDS))
    except ValueError:
        return {}


def _is_same_origin(request: Request) -> bool:
    # "same-site" is not enough: it includes every other port of this host.
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    origin = request.headers.get("origin")
    return origin is None or origin.partition("://")[2] == request.headers.get("host")


def _cookie_name(request: Request, cookie: Cookie) -> str:
    # Ports share cookies, so the servers of two projects would sign each other's users out.
    return f"doryang_{cookie}_{digest_of(request.app.state.served.database.name)[:8]}"
