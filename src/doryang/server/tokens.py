"""Issuing tokens, and telling whose a token or a session is."""

import secrets
import time
from typing import get_args

from doryang.records.errors import InputError, did_you_mean
from doryang.server import token_store as access
from doryang.store import Database
from doryang.web.roles import OWNER, SESSION_SECONDS, Caller, Role, Token, digest_of, same_secret

_LONGEST_NAME = 64


def new_secret() -> str:
    """256 random bits, so a quick hash guards it as well as a slow one would."""
    return f"dy_{secrets.token_urlsafe(32)}"


def issue_token(database: Database, name: str, role: Role) -> str:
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
    if not access.save_token(database, Token(name, role, time.time()), digest_of(secret)):
        raise InputError(f"There is a token '{name}' already. Revoke it, or choose another name.")
    return secret


def withdraw_token(database: Database, name: str) -> None:
    if not (name.isprintable() and access.delete_token(database, name)):
        close = did_you_mean(name, (token.name for token in access.read_tokens(database)))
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
        return access.token_holder(self._database, digest_of(token))

    def open_session(self, token: str) -> str:
        secret, expires = new_secret(), time.time() + SESSION_SECONDS
        if self.is_own(token):
            access.save_session(self._database, self._owner_digest(secret), None, expires)
        else:
            access.save_session(self._database, digest_of(secret), digest_of(token), expires)
        return secret

    def session_holder(self, secret: str) -> Caller | None:
        if access.is_owner_session(self._database, self._owner_digest(secret)):
            return OWNER
        return access.session_holder(self._database, digest_of(secret))

    def close_session(self, secret: str) -> None:
        access.delete_sessions(self._database, [digest_of(secret), self._owner_digest(secret)])

    def _owner_digest(self, secret: str) -> str:
        # Ends with a change of the token, yet leaves nothing in the store to try guesses against.
        return digest_of(f"{digest_of(self._own_token)}{secret}")
