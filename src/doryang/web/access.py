"""How a route says who may call it: by a parameter of one of the types below."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.routing import APIRoute
from starlette.routing import BaseRoute

from doryang.web.roles import Caller, Role


@dataclass(frozen=True)
class Need:
    """A mark that `Guard` enforces before the route runs or its body is read."""

    roles: tuple[Role, ...] | None
    """None admits anyone."""

    async def __call__(self, request: Request) -> Caller | None:
        caller: Caller | None = request.state.caller
        return caller


INGESTING = Need(("ingest", "admin"))
REVIEWING = Need(("reviewer", "admin"))
READING = Need(("reader", "admin"))
BROWSING = Need(("reviewer", "reader", "admin"))

Ingesting = Annotated[Caller, Depends(INGESTING)]
Reviewing = Annotated[Caller, Depends(REVIEWING)]
Reading = Annotated[Caller, Depends(READING)]
Administering = Annotated[Caller, Depends(Need(("admin",)))]
Browsing = Annotated[Caller, Depends(BROWSING)]
Anyone = Annotated[None, Depends(Need(None))]


def need_of(route: BaseRoute) -> Need:
    """A route that does not say who may call it keeps the server from starting."""
    parameters = route.dependant.dependencies if isinstance(route, APIRoute) else []
    needs = {each.call for each in parameters if isinstance(each.call, Need)}
    if len(needs) != 1:
        raise TypeError(f"{route!r} must take one parameter that says who may call it.")
    return needs.pop()
