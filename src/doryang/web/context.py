"""What a route works on."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from doryang.project import Project
from doryang.store import Database


@dataclass(frozen=True)
class Context:
    """A lifespan finds it as `app.state.served`."""

    project: Project
    database: Database


async def _context(request: Request) -> Context:
    context: Context = request.app.state.served
    return context


Served = Annotated[Context, Depends(_context)]
