"""The middleware before every route. No route runs, and no body is read, until the caller may.

A request without a valid token gets 401 on any path, so it cannot tell which paths exist. A change
made with a session cookie must come from one of this server's pages.
"""

from collections.abc import Sequence

from fastapi import HTTPException, Request, Response
from starlette.requests import ClientDisconnect
from starlette.routing import BaseRoute, Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from doryang.server.errors import ask_for_token, reply_to_error
from doryang.web.access import BROWSING, INGESTING, Permission, is_from_own_page

MOST_BODY_BYTES = 1024 * 1024
MOST_ANONYMOUS_BYTES = 32 * 1024

# Each page's own policy, which lists the hashes of its script and style, applies besides.
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"content-security-policy", b"frame-ancestors 'none'; base-uri 'none'; object-src 'none'"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]


class Guard:
    def __init__(self, app: ASGIApp, permissions: Sequence[tuple[BaseRoute, Permission]]) -> None:
        self._app = app
        self._permissions = permissions

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request, answered = Request(scope, receive), False
        request.state.caller = None

        async def send_with_headers(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        try:
            admitted = await self._admit(request)
            if isinstance(admitted, Response):
                await admitted(scope, receive, send_with_headers)
            else:
                await self._app(scope, admitted, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            if answered:
                raise
            await reply_to_error(request, error)(scope, receive, send_with_headers)

    async def _admit(self, request: Request) -> Response | Receive:
        """A refusal, or the stream from which the route reads its body."""
        permission = self._permission(request.scope)
        if permission and permission.roles is None:
            return _replay(await _body(request, MOST_ANONYMOUS_BYTES), request.receive)
        caller, by_cookie = await request.app.state.authenticator.caller(request)
        if caller is None:
            return ask_for_token(request)
        request.state.caller = caller
        if caller.role not in ((permission or BROWSING).roles or ()):
            raise HTTPException(403, f"A token with the role '{caller.role}' may not use this.")
        if permission is None:
            raise self._no_route(request.scope)
        # The routes that ingest limit their bodies themselves, as they stream and inflate them.
        streams = permission == INGESTING
        body = b"" if streams else await _body(request, MOST_BODY_BYTES)
        changes = request.method not in ("GET", "HEAD")
        if by_cookie and changes and not is_from_own_page(request, "session", body):
            raise HTTPException(403, "This did not come from a current page. Reload and try again.")
        return request.receive if streams else _replay(body, request.receive)

    def _permission(self, scope: Scope) -> Permission | None:
        return next(
            (p for route, p in self._permissions if route.matches(scope)[0] is Match.FULL), None
        )

    def _no_route(self, scope: Scope) -> HTTPException:
        allowed = [
            method
            for method in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
            if self._permission({**scope, "method": method})
        ]
        if allowed:
            methods = ", ".join(allowed)
            return HTTPException(405, f"This address takes {methods}.", {"Allow": methods})
        return HTTPException(404, "There is nothing at this address.")


async def _body(request: Request, most: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise HTTPException(413, f"The request is larger than {most // 1024:,} KiB.")
    return bytes(body)


def _replay(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
