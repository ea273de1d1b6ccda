"""Errors, in the form that the caller reads: a page, JSON, or OTLP's status message."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from doryang.ingest import JSON, PROTOBUF, status_reply
from doryang.records.errors import DoryangError, InputError
from doryang.server.tokens import new_secret
from doryang.web.access import csrf_token, read_cookie, set_cookie
from doryang.web.pages import page

_log = logging.getLogger("doryang.server")
_CHALLENGE = {"WWW-Authenticate": "Bearer"}
_TITLES = {403: "Not allowed", 404: "Not found", 500: "Something broke", 503: "Not available now"}


def reply_to_error(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return error_reply(request, error.status_code, error.detail, error.headers)
        case RequestValidationError():
            first = error.errors()[0]
            return error_reply(request, 400, f"{'.'.join(map(str, first['loc']))}: {first['msg']}.")
        case InputError():
            return error_reply(request, 400, str(error))
        case DoryangError():
            _log.error("%s", error)
            # The cause names files and settings, so only a known caller sees it.
            cause = str(error) if request.state.caller else "The server cannot answer now."
            return error_reply(request, 503, cause, {"Retry-After": "5"})
    _log.error("A fault in Doryang stopped a request.", exc_info=error)
    return error_reply(
        request, 500, "A fault in Doryang stopped this request. Its log has the cause."
    )


def error_reply(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    # A message may quote the caller's text, which may not be valid Unicode.
    message = message.encode(errors="replace").decode()
    response: Response
    if request.scope["path"] == "/v1/traces":
        sent = request.headers.get("content-type", "").lower()
        encoding = PROTOBUF if sent.startswith(PROTOBUF) else JSON
        response = Response(status_reply(encoding, message), media_type=encoding)
    elif _is_browser(request):
        title = _TITLES.get(status, HTTPStatus(status).phrase)
        response = page(request, "error.html", status=status, title=title, message=message)
    else:
        response = JSONResponse({"error": message})
    response.status_code = status
    response.headers.update(headers or {})
    return response


def ask_for_token(request: Request) -> Response:
    if not _is_browser(request):
        message = "This needs a valid token, in the header `Authorization: Bearer TOKEN`."
        return error_reply(request, 401, message, _CHALLENGE)
    wanted = request.scope["raw_path"] + b"?" + request.scope["query_string"]
    is_page = request.method == "GET"
    return sign_in_form(request, wanted.decode("latin-1").removesuffix("?") if is_page else "/")


def sign_in_form(request: Request, wanted: str, problem: str = "", status: int = 401) -> Response:
    visitor = read_cookie(request, "visitor") or new_secret()
    response = page(
        request, "sign_in.html", wanted=wanted, problem=problem, proof=csrf_token(visitor)
    )
    response.status_code = status
    response.headers.update(_CHALLENGE)
    set_cookie(request, response, "visitor", visitor)
    return response


def _is_browser(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")
