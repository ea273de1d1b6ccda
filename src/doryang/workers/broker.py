"""Celery on Redis, set up for one store. Its keys carry the store's id, so projects can share it.

With `rediss://`, the certificate and host name are always checked before the password is sent.
The URL's `ssl_ca_certs` (a file) or `ssl_ca_path` (a folder) names a private CA. `ssl_certfile`,
`ssl_keyfile` and `ssl_password` give a client certificate. Paths start from the project's folder.
"""

import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args
from urllib.parse import parse_qs, parse_qsl, unquote, urlencode, urlsplit

from doryang.project import Project
from doryang.records.errors import DoryangError, InputError
from doryang.text import without_secrets
from doryang.workers.store import Lane, store_id

BROKER_VARIABLE = "DORYANG_BROKER"
TASK = "doryang.score"
LANES: tuple[Lane, ...] = get_args(Lane)
_TIMEOUT_SECONDS = 5
_TLS_FILES = ("ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile")
_TLS_CHECKS = {"ssl_cert_reqs": ("required", "cert_required"), "ssl_check_hostname": ("true",)}
_PRIVATE_CA = "To trust a private CA, end the broker's address with ?ssl_ca_certs=FILE."


class ClusterError(DoryangError):
    """The broker or the workers do not answer, or the workers cannot do what is asked."""

    exit_status = 3


class BrokerDown(ClusterError):
    """The broker cannot be reached now, but may come back."""


def broker_url(project: Project) -> str | None:
    return os.environ.get(BROKER_VARIABLE) or project.settings.cluster.broker


class Broker:
    def __init__(self, project: Project) -> None:
        url = broker_url(project)
        if not url:
            raise InputError(
                'Workers need a broker. Put broker = "redis://HOST:6379/0" under [cluster] in '
                f"doryang.toml, or set {BROKER_VARIABLE}."
            )
        self.name, self._passwords = _read_url(url)
        url, tls = _split_tls(url, project.root)
        if not project.database.shared:
            raise InputError(
                f"Workers need a PostgreSQL store, and {project.database.name} is not one. "
                'Set store = "postgresql://HOST/NAME", or remove the broker.'
            )
        try:
            import redis
            from celery import Celery
        except ImportError:
            raise InputError("Workers need Celery: pip install 'doryang[cluster]'.") from None
        self._redis_error = redis.RedisError
        self.app = Celery("doryang", backend="disabled", set_as_current=False, fixups=[])
        self.app.conf.update(
            # Unlike `broker_url`, these do not give way to an application's CELERY_BROKER_URL.
            broker_read_url=url,
            broker_write_url=url,
            broker_use_ssl=tls,
            broker_transport_options={
                "global_keyprefix": f"doryang:{store_id(project.database)}:",
                # Lanes take turns, so that neither waits for the other to empty.
                "queue_order_strategy": "round_robin",
                "visibility_timeout": project.settings.cluster.lost_after,
                "socket_timeout": _TIMEOUT_SECONDS,
                "socket_connect_timeout": _TIMEOUT_SECONDS,
                "socket_keepalive": True,
            },
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_channel_error_retry=True,
            accept_content=["json"],
            task_serializer="json",
            task_ignore_result=True,
            task_acks_late=True,
            task_reject_on_worker_lost=True,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
        )
        self._connection = self.app.connection_for_write(transport_options={"max_retries": 0})

    def check(self) -> None:
        """Refuse a wrong address or password before any work depends on it."""
        self.queued("batch")

    def queued(self, lane: Lane) -> int:
        with self._explained():
            return int(self._connection.default_channel.queue_declare(lane).message_count)

    def send(self, lane: Lane, task: str) -> None:
        with self._explained():
            producer = self.app.amqp.Producer(self._connection, auto_declare=False)
            self.app.send_task(
                TASK, [task], queue=lane, producer=producer, retry=False, ignore_result=True
            )

    def masked(self, message: str) -> str:
        return without_secrets(message, self._passwords)

    def close(self) -> None:
        self._connection.collect()
        self.app.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from kombu.exceptions import KombuError

        try:
            yield
        except (self._redis_error, KombuError, OSError) as error:
            cause = self.masked(str(error)).rstrip(".") + "."
            if "CERTIFICATE_VERIFY_FAILED" in cause:
                cause += f" Its certificate is not trusted, so no password was sent. {_PRIVATE_CA}"
            raise BrokerDown(f"Cannot use the broker {self.name}: {cause}") from None


def _read_url(url: str) -> tuple[str, list[str]]:
    """The broker's name for messages, and the passwords to mask in them."""
    try:
        parts = urlsplit(url)
        port = parts.port or 6379
        database = int(parts.path.strip("/") or 0)
    except ValueError:
        parts = urlsplit("")
    # Celery takes what follows a semicolon for a second broker.
    if parts.scheme not in ("redis", "rediss") or not parts.hostname or ";" in url:
        raise InputError(
            "The broker's address must look like redis://:PASSWORD@HOST:6379/0, or rediss://… "
            "for TLS. Percent-encode signs such as /, ; and # in the password."
        )
    query = parse_qs(parts.query)
    given = [parts.password or "", *query.get("password", ()), *query.get("ssl_password", ())]
    return f"{parts.scheme}://{parts.hostname}:{port}/{database}", [*given, *map(unquote, given)]


def _split_tls(url: str, root: Path) -> tuple[str, dict[str, object] | None]:
    """The URL without its TLS options, and those options with the certificate checks added.

    Celery checks no certificate by default, and options left in the URL would replace ours.
    """
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query))
    options = {name: query.pop(name) for name in list(query) if name.startswith("ssl")}
    if parts.scheme != "rediss":
        if options:
            raise InputError("The broker's address has TLS options. Begin it with rediss://.")
        return url, None
    tls: dict[str, object] = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    for name, value in options.items():
        if name in _TLS_FILES:
            tls[name] = str(path := root / Path(value).expanduser())
            if not path.exists():
                raise InputError(f"The broker's {name} names {path}, which does not exist.")
        elif name == "ssl_password":
            tls[name] = value
        elif value.lower() not in _TLS_CHECKS.get(name, ()):
            raise InputError(
                f"Remove {name} from the broker's address. The certificate and host name are "
                f"always checked. {_PRIVATE_CA}"
            )
    return parts._replace(query=urlencode(query)).geturl(), tls
