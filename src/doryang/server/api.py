"""Look after the server: its tokens, its store and its key."""

from msgspec import Struct

from doryang.ingest import key_mark
from doryang.project import Location, Project
from doryang.samples import touch_key_mark
from doryang.server.token_store import read_tokens
from doryang.server.tokens import issue_token, withdraw_token
from doryang.store import Database, check_move, copy_store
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


class Moved(Struct, frozen=True):
    source: str
    target: str
    """Without user and password."""
    rows: dict[str, int]
    """By table."""


def move_store(to: str, *, config: Location | None = None, store: Location | None = None) -> Moved:
    """Copy everything in the SQLite store to an empty PostgreSQL database, or else nothing."""
    project = Project.open(config, store)
    check_move(project.store or project.settings.store, to)
    source = project.existing_database()
    target = Database(to, project.root)
    return Moved(source.name, target.name, copy_store(source, target))


def adopt_key(*, config: Location | None = None, store: Location | None = None) -> None:
    """Make this host's redaction key the one that every server on the store must have."""
    project = Project.open(config, store)
    touch_key_mark(project.existing_database(), key_mark(project), adopt=True)
