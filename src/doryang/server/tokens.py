"""Tokens and browser sessions in the store, which keeps only their SHA-256 hashes."""

import secrets
import time
from typing import get_args

from sqlalchemy import bindparam, delete, insert, select

from doryang.records.errors import InputError, did_you_mean
from doryang.store import Database
from doryang.store.schema import sessions, tokens
from doryang.web.roles import OWNER, SESSION_SECONDS, Caller, Role, Token, digest_of, same_secret

_LONGEST_NAME = 64

# Built once, as one of them runs for every request.
_BY_TOKEN = select(tokens.c.name, tokens.c.role).where(tokens.c.digest == bindparam("digest"))
_LIVE = (sessions.c.digest == bindparam("digest")) & (sessions.c.expires > bindparam("now"))
_BY_SESSION = (
    select(tokens.c.name, tokens.c.role)
    .join(sessions, sessions.c.token == tokens.c.digest)
    .where(_LIVE)
)
_OWNER_SESSION = select(sessions.c.digest).where(_LIVE, sessions.c.token.is_(None))


def new_secret() -> str:
    """256 random bits, so a fast hash protects it as well as a slow one would."""
    return f"dy_{secrets.token_urlsafe(32)}"


def issue_token(database: Database, name: str, role: Role) -> str:
    """Store a new token, and return its secret."""
    if role not in get_args(Role):
        raise InputError(f"There is no role '{role}'. Choose from {', '.join(get_args(Role))}.")
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable() and name == name.strip()):
        raise InputError(
            f"A token's name must be 1 to {_LONGEST_NAME} printable characters, "
            "with no space at either end."
        )
    if name == OWNER.name:
        raise InputError(f"The name '{name}' stands for the server's own token. Choose another.")
    secret = new_secret()
    with database.exclusive("tokens") as connection:
        if connection.scalar(select(tokens.c.name).where(tokens.c.name == name)):
            raise InputError(
                f"There is a token '{name}' already. Revoke it, or choose another name."
            )
        row = {"name": name, "role": role, "digest": digest_of(secret), "created": time.time()}
        connection.execute(insert(tokens).values(row))
    return secret


def read_tokens(database: Database) -> list[Token]:
    query = select(tokens.c.name, tokens.c.role, tokens.c.created).order_by(tokens.c.name)
    with database.transaction() as connection:
        return [Token(*row) for row in connection.execute(query)]


def delete_token(database: Database, name: str) -> None:
    """Its sessions are deleted with it."""
    if name.isprintable():
        digest = select(tokens.c.digest).where(tokens.c.name == name)
        with database.transaction() as connection:
            connection.execute(delete(sessions).where(sessions.c.token.in_(digest)))
            if connection.execute(delete(tokens).where(tokens.c.name == name)).rowcount:
                return
    close = did_you_mean(name, (token.name for token in read_tokens(database)))
    raise InputError(f"There is no token '{name}'.{close} `doryang tokens list` names them.")


class Keyring:
    """The server's own token, which stays in memory, and the store's tokens and sessions.

    Nothing is cached, so a revocation holds from the next request, on every server.
    """

    def __init__(self, database: Database, own_token: str) -> None:
        self._database = database
        self._own_token = own_token

    def is_own(self, token: str) -> bool:
        return same_secret(token, self._own_token)

    def token_holder(self, token: str) -> Caller | None:
        with self._database.transaction() as connection:
            row = connection.execute(_BY_TOKEN, {"digest": digest_of(token)}).first()
        return Caller(*row) if row else None

    def session_holder(self, secret: str) -> Caller | None:
        now = time.time()
        with self._database.transaction() as connection:
            if connection.scalar(
                _OWNER_SESSION, {"digest": self._owner_digest(secret), "now": now}
            ):
                return OWNER
            row = connection.execute(_BY_SESSION, {"digest": digest_of(secret), "now": now}).first()
        return Caller(*row) if row else None

    def open_session(self, token: str) -> str:
        """Returns the secret for the session's cookie."""
        secret, now, is_own = new_secret(), time.time(), self.is_own(token)
        session = insert(sessions).values(
            digest=self._owner_digest(secret) if is_own else digest_of(secret),
            token=None if is_own else digest_of(token),
            expires=now + SESSION_SECONDS,
        )
        with self._database.transaction() as connection:
            connection.execute(delete(sessions).where(sessions.c.expires <= now))
            connection.execute(session)
        return secret

    def close_session(self, secret: str) -> None:
        digests = [digest_of(secret), self._owner_digest(secret)]
        with self._database.transaction() as connection:
            connection.execute(delete(sessions).where(sessions.c.digest.in_(digests)))

    def _owner_digest(self, secret: str) -> str:
        """It changes with the server's token, yet gives no way to test guesses of that token."""
        return digest_of(f"{digest_of(self._own_token)}{secret}")
