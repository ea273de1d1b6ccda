"""Run the server, and manage its tokens."""

import errno
import os
import socket
from collections.abc import Callable
from importlib.util import find_spec

import msgspec

from doryang.project import Location, Project
from doryang.records.errors import InputError
from doryang.server.tokens import delete_token, issue_token, new_secret, read_tokens
from doryang.web.roles import Role, Token

_EXTRA = ("fastapi", "uvicorn", "opentelemetry", "opentelemetry.proto", "prometheus_client")


class Listening(msgspec.Struct, frozen=True, omit_defaults=True):
    url: str
    token: str | None = None
    """The admin token, if it was generated. It is never stored, and ends with the server."""

    def __str__(self) -> str:
        lines = [f"Doryang is at {self.url}", f"Send OTLP traces to {self.url}/v1/traces"]
        if self.token:
            lines += [
                f"Admin token, shown once and valid until the server stops: {self.token}",
                "For one that lasts, set DORYANG_TOKEN or use `doryang tokens add`.",
            ]
        return "\n".join(lines)


def serve(
    *,
    port: int = 4318,
    host: str = "127.0.0.1",
    sample: float | None = None,
    config: Location | None = None,
    store: Location | None = None,
    ready: Callable[[Listening], object] = lambda listening: print(listening, flush=True),
) -> None:
    """Take in traffic, score it and serve the pages, until Ctrl-C or SIGTERM.

    `port=0` takes a free port. `sample` is the share of traffic to keep, in place of the settings'.
    `ready` is called with the `url`, and the `token` if it was generated, once requests are
    answered. The settings are read once, at the start. Needs the `server` extra.

    It speaks plain HTTP. For other machines, end TLS in a proxy, at the root of a host name.
    """
    if not all(map(find_spec, _EXTRA)):
        raise InputError("The server needs its extra: pip install 'doryang[server]'")
    # These need the extra or load slowly, and `doryang tokens` does without them.
    from doryang.actions import check_actions
    from doryang.review import rubric
    from doryang.runs import production_run
    from doryang.server.app import create_app, run_until_stopped
    from doryang.server.background import Background

    project = _with_sample_rate(Project.open(config, store), sample)
    check_actions(project)
    chosen = os.environ.get("DORYANG_TOKEN", "").strip()
    _check_token(chosen, host)
    token = chosen or new_secret()
    with _listen(host, port) as listener:
        name = f"[{host}]" if ":" in host else host
        url = f"http://{name}:{listener.getsockname()[1]}"
        listening = Listening(url, None if chosen else token)
        if project.database.name == "in memory":
            raise InputError("The server cannot use a store in memory. Name a file with --store.")
        app = create_app(project, token)
        # A misspelt criterion should stop the server, not the first reviewer.
        rubric(project, production_run(project.database).record)
        with Background(project), Background(project, "monitoring"):
            run_until_stopped(app, listener, lambda: ready(listening))


def _with_sample_rate(project: Project, rate: float | None) -> Project:
    if rate is None:
        return project
    if not 0 <= rate <= 1:
        raise InputError(f"The sample rate must be from 0 to 1, such as 0.05 for 5%, not {rate}.")
    production = msgspec.structs.replace(project.settings.production, sample=rate)
    return project.with_settings(production=production)


def _check_token(chosen: str, host: str) -> None:
    from doryang.server.authentication import SHORTEST_SAFE_TOKEN, is_loopback

    if 0 < len(chosen) < SHORTEST_SAFE_TOKEN and not is_loopback(host):
        raise InputError(
            f"DORYANG_TOKEN is too short for a server that others can reach at {host}. Give it "
            f"{SHORTEST_SAFE_TOKEN} or more random characters, or unset it to have one generated."
        )


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"The port must be from 0 to 65535, not {port}.")
    if not host or not host.isascii():
        raise InputError(f"The host must be an address such as 127.0.0.1, not '{host}'.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} of {host} is in use, perhaps by another Doryang or an OpenTelemetry "
                "collector. Choose another with --port; 0 takes a free one."
            ) from None
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from None


def add_token(
    name: str, role: Role, *, config: Location | None = None, store: Location | None = None
) -> str:
    """Make a token and return its secret, which cannot be read again. It works at once.

    The role `ingest` sends traffic, `reviewer` opens the review pages, `reader` opens the other
    pages, and `admin` does all three. A reviewer's labels carry the token's name, so replace a lost
    token by revoking it and adding the same name again.
    """
    return issue_token(Project.open(config, store).database, name, role)


def list_tokens(*, config: Location | None = None, store: Location | None = None) -> list[Token]:
    """The tokens' names and roles."""
    return read_tokens(Project.open(config, store).open_database(create=False))


def revoke_token(
    name: str, *, config: Location | None = None, store: Location | None = None
) -> None:
    """End a token and its browser sessions at once. Labels given with it are kept."""
    delete_token(Project.open(config, store).open_database(create=False), name)
