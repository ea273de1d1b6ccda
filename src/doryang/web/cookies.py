"""The browser's two cookies, and the proof that a request comes from a page of this server."""

from typing import Literal
from urllib.parse import parse_qsl

from fastapi import Request, Response

from doryang.web.roles import SESSION_SECONDS, digest_of, same_secret

# A visitor's cookie does nothing but tie the sign-in form to the browser that it was sent to.
Cookie = Literal["session", "visitor"]
_MOST_FORM_FIELDS = 200


def read_cookie(request: Request, cookie: Cookie) -> str:
    return request.cookies.get(_name(request, cookie), "")


def set_cookie(request: Request, response: Response, cookie: Cookie, secret: str) -> None:
    """An empty secret removes the cookie."""
    # The origin shows TLS even where the proxy that ends it does not say so.
    origin = request.headers.get("origin", "")
    response.set_cookie(
        _name(request, cookie),
        secret,
        max_age=SESSION_SECONDS if secret else 0,
        secure=request.scope["scheme"] == "https" or origin.startswith("https://"),
        httponly=True,
        samesite="lax",
    )


def proof_of(secret: str) -> str:
    """What a page sends back. Another site can neither read nor compute it."""
    return digest_of(f"proof {secret}")


def is_from_own_page(request: Request, cookie: Cookie, body: bytes) -> bool:
    secret = read_cookie(request, cookie)
    if not secret or not _is_same_origin(request):
        return False
    proof = request.headers.get("x-csrf-token") or form_fields(body).get("csrf", "")
    return same_secret(proof, proof_of(secret))


def form_fields(body: bytes) -> dict[str, str]:
    try:
        return dict(parse_qsl(body.decode(), max_num_fields=_MOST_FORM_FIELDS))
    except ValueError:
        return {}


def _is_same_origin(request: Request) -> bool:
    # "same-site" will not do: it takes in every other port of this host.
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    origin = request.headers.get("origin")
    return origin is None or origin.partition("://")[2] == request.headers.get("host")


def _name(request: Request, cookie: Cookie) -> str:
    # Ports share cookies, so the servers of two projects would sign each other's users out.
    return f"doryang_{cookie}_{digest_of(request.app.state.served.database.name)[:8]}"
