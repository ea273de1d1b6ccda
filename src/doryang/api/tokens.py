"""Tokens for the server."""

from doryang.production.tokens import issue_token, withdraw_token
from doryang.project import Location, Project
from doryang.store.access import read_tokens
from doryang.web.roles import Role, Token


def add_token(
    name: str, role: Role, *, config: Location | None = None, store: Location | None = None
) -> str:
    """Make a token and return its secret, which cannot be read again. It works at once."""
    return issue_token(Project.open(config, store).database, name, role)


def list_tokens(*, config: Location | None = None, store: Location | None = None) -> list[Token]:
    """The tokens' names and roles."""
    return read_tokens(Project.open(config, store).open_database(create=False))


def revoke_token(
    name: str, *, config: Location | None = None, store: Location | None = None
) -> None:
    """End a token and its browser sessions at once. Labels given with it are kept."""
    withdraw_token(Project.open(config, store).open_database(create=False), name)
