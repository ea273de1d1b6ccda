"""Tokens and sessions in the store."""

import time

from sqlalchemy import bindparam, delete, insert, select

from doryang.store import Database
from doryang.store.schema import sessions, tokens
from doryang.web.roles import Caller, Token

# Built once, as one of them runs for every request.
_BY_TOKEN = select(tokens.c.name, tokens.c.role).where(tokens.c.digest == bindparam("digest"))
_LIVE = (sessions.c.digest == bindparam("digest")) & (sessions.c.expires > bindparam("now"))
_BY_SESSION = (
    select(tokens.c.name, tokens.c.role)
    .join(sessions, sessions.c.token == tokens.c.digest)
    .where(_LIVE)
)
_WITHOUT_TOKEN = select(sessions.c.digest).where(_LIVE, sessions.c.token.is_(None))


def save_token(database: Database, token: Token, digest: str) -> bool:
    """False if the name is taken."""
    with database.exclusive("tokens") as connection:
        if connection.scalar(select(tokens.c.name).where(tokens.c.name == token.name)):
            return False
        connection.execute(
            insert(tokens).values(
                name=token.name, role=token.role, digest=digest, created=token.created
            )
        )
    return True


def read_tokens(database: Database) -> list[Token]:
    query = select(tokens.c.name, tokens.c.role, tokens.c.created).order_by(tokens.c.name)
    with database.transaction() as connection:
        return [Token(*row) for row in connection.execute(query)]


def delete_token(database: Database, name: str) -> bool:
    """Its sessions go with it. False if there is no such token."""
    digest = select(tokens.c.digest).where(tokens.c.name == name)
    with database.transaction() as connection:
        connection.execute(delete(sessions).where(sessions.c.token.in_(digest)))
        return connection.execute(delete(tokens).where(tokens.c.name == name)).rowcount > 0


def token_holder(database: Database, digest: str) -> Caller | None:
    with database.transaction() as connection:
        row = connection.execute(_BY_TOKEN, {"digest": digest}).first()
    return Caller(*row) if row else None


def save_session(database: Database, digest: str, token: str | None, expires: float) -> None:
    with database.transaction() as connection:
        connection.execute(delete(sessions).where(sessions.c.expires <= time.time()))
        connection.execute(insert(sessions).values(digest=digest, token=token, expires=expires))


def session_holder(database: Database, digest: str) -> Caller | None:
    with database.transaction() as connection:
        row = connection.execute(_BY_SESSION, {"digest": digest, "now": time.time()}).first()
    return Caller(*row) if row else None


def is_owner_session(database: Database, digest: str) -> bool:
    with database.transaction() as connection:
        return bool(connection.scalar(_WITHOUT_TOKEN, {"digest": digest, "now": time.time()}))


def delete_sessions(database: Database, digests: list[str]) -> None:
    with database.transaction() as connection:
        connection.execute(delete(sessions).where(sessions.c.digest.in_(digests)))
