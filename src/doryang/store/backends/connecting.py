"""Connections to PostgreSQL, which take any text and keep the password to themselves."""

import os
import re
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import Format

from doryang.records.errors import InputError

SCHEMA = "doryang"
"""Names such as `sessions` and `alembic_version` may well be taken in the database."""

# Either side gives up on a silent peer within a minute, which frees that peer's locks.
_CLIENT = {"keepalives_idle": 20, "keepalives_interval": 5, "tcp_user_timeout": 40_000}
_SESSION = {
    "tcp_keepalives_idle": 30,
    "tcp_keepalives_interval": 10,
    "tcp_keepalives_count": 3,
    "search_path": SCHEMA,
    "default_transaction_isolation": "'read committed'",
    # Below 1, floats come back rounded, and a row is no longer found by its time.
    "extra_float_digits": 3,
    "jit": "off",
    "random_page_cost": 1.1,
}
_CONNECT_SECONDS = 5


class Address:
    def __init__(self, url: str) -> None:
        self._parts = _parsed(url)
        host, port, database = (self._parts.get(part, "") for part in ("host", "port", "dbname"))
        self.name = f"postgresql://{host}{port and ':'}{port}/{database}"

    def connect(self, patience: float, *, autocommit: bool = False) -> psycopg.Connection[Any]:
        defaults: dict[str, Any] = {
            **_CLIENT,
            "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_SECONDS),
            "fallback_application_name": "doryang",
        }
        parts = {**defaults, **self._parts, "client_encoding": "UTF8"}
        # A prepared plan that was made for an empty table would outlive its emptiness.
        connection = psycopg.connect(autocommit=True, prepare_threshold=None, **parts)
        session = {**_SESSION, "lock_timeout": int(patience * 1000)}
        connection.execute("; ".join(f"SET {name} = {value}" for name, value in session.items()))
        connection.autocommit = autocommit
        for dumper in (_BinaryTextDumper, _TextDumper):
            connection.adapters.register_dumper(str, dumper)
        for kind in ("text", "varchar"):
            connection.adapters.register_loader(kind, _TextLoader)
        return connection


def _parsed(url: str) -> dict[str, Any]:
    # libpq would take the rest of a password with @ or / for a host's name, and quote it.
    if match := re.fullmatch(r"postgres[\w+]*://((?:[^@/]*@)?[^@]*)", url):
        try:
            return conninfo_to_dict(f"postgresql://{match[1]}")
        except (psycopg.Error, UnicodeError):
            pass
    raise InputError(
        "The store's address is not a URL like postgresql://USER:PASSWORD@HOST:5432/DATABASE. "
        "In a password, write @ as %40, / as %2F and % as %25, or put it in PGPASSWORD."
    )


class _TextDumper(Dumper):
    """PostgreSQL's text cannot hold the byte 0. It becomes 1 1, and 1 becomes 1 2: same order."""

    def dump(self, obj: str) -> bytes:
        return obj.replace("\1", "\1\2").replace("\0", "\1\1").encode()


class _BinaryTextDumper(_TextDumper):
    format = Format.BINARY
    oid = psycopg.postgres.types["text"].oid


class _TextLoader(Loader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return text.replace("\1\1", "\0").replace("\1\2", "\1") if "\1" in text else text
