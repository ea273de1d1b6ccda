"""The server's own routes: `/healthz`, and signing in and out."""

import re

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from doryang.server.authentication import Authenticator
from doryang.server.errors import sign_in_form
from doryang.web.access import (
    Anyone,
    Browsing,
    form_fields,
    is_from_own_page,
    read_cookie,
    set_cookie,
)
from doryang.web.pages import places_for
from doryang.web.roles import Caller

router = APIRouter()


# Browsers read //host and /\host as another site, and skip tabs and line ends in between.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]+")


@router.api_route("/healthz", methods=["GET", "HEAD"])
async def health(_: Anyone) -> dict[str, str]:
    return {"status": "ok"}


@router.get("/sign-in")
async def signed_in_already(caller: Browsing) -> Response:
    return _redirect(caller, "/")


@router.post("/sign-in")
async def sign_in(request: Request, _: Anyone) -> Response:
    body = await request.body()
    form = form_fields(body)
    token, wanted = form.get("token", "").strip(), form.get("next", "/")
    if not is_from_own_page(request, "visitor", body):
        return sign_in_form(request, wanted, "The form was out of date. Enter the token again.")
    authenticator: Authenticator = request.app.state.authenticator
    caller = await authenticator.holder(request, token)
    if caller is None:
        return sign_in_form(request, wanted, "That token is wrong, or has been revoked.")
    if not places_for(caller):
        return sign_in_form(request, wanted, "That token sends traces and opens no page.", 403)
    if earlier := read_cookie(request, "session"):
        await run_in_threadpool(authenticator.keyring.close_session, earlier)
    session = await run_in_threadpool(authenticator.keyring.open_session, token)
    response = _redirect(caller, wanted)
    set_cookie(request, response, "session", session)
    return response


@router.post("/sign-out")
def sign_out(request: Request, _: Browsing) -> Response:
    request.app.state.authenticator.keyring.close_session(read_cookie(request, "session"))
    response = RedirectResponse("/", 303)
    set_cookie(request, response, "session", "")
    return response


def _redirect(caller: Caller, wanted: str) -> Response:
    home = next(iter(places_for(caller)))
    return RedirectResponse(wanted if _OWN_PATH.fullmatch(wanted) else home, 303)
