"""A real PostgreSQL and a real Redis, each on a free loopback port with a folder of its own."""

import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from itertools import count
from pathlib import Path

from support.needs import require

PASSWORD = "pg-secret-of-the-tests"


class _Service:
    """Runs for a `with` block. After `stop`, `start` brings it back with its port and data."""

    user = None
    stop_signal = signal.SIGTERM

    def __init__(self):
        # Not under pytest's folder, which another user cannot enter.
        self.folder = Path(tempfile.mkdtemp(prefix="doryang-service-"))
        self.process = None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self._command(), cwd=self.folder, user=self.user, stdout=output, stderr=output
            )
        deadline = time.monotonic() + 60
        while not self._answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise AssertionError(log.read_text())
            time.sleep(0.05)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        try:
            self.process.wait(60)
        finally:
            self.process.kill()

    def restart(self):
        self.stop()
        self.start()


class PostgreSQL(_Service):
    """`new_database()` gives the URL of an empty database, with the password in it."""

    # A fast shutdown, which does not wait for clients.
    stop_signal = signal.SIGINT

    def __init__(self):
        self._programs = _postgresql_programs()
        require(self._programs, "needs PostgreSQL's server programs (initdb, postgres)")
        super().__init__()
        self._numbers = count()
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self.user = "postgres"
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self.user)
        options = "-D data -U doryang --pwfile password -A scram-sha-256 -E UTF8 --no-sync"
        # As on most servers, and unlike in SQLite, "a" sorts before "B".
        collation = "--locale C --locale-provider icu --icu-locale en"
        subprocess.run(
            [self._programs / "initdb", *options.split(), *collation.split()],
            cwd=self.folder,
            user=self.user,
            check=True,
            stdout=subprocess.DEVNULL,
            timeout=120,
        )

    def url(self, database="postgres"):
        return f"postgresql://doryang:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self, template="template0"):
        name = f"store_{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def sql(self, statement, url=None):
        import psycopg

        with psycopg.connect(url or self.url(), autocommit=True, connect_timeout=60) as connection:
            connection.execute("SET statement_timeout = '60s'")
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def _command(self):
        options = f"-D data -h 127.0.0.1 -p {self.port} -F -c max_connections=300"
        return [self._programs / "postgres", *options.split(), "-k", ""]

    def _answers(self):
        asking = [self._programs / "pg_isready", "-q", "-d", self.url()]
        return subprocess.run(asking, timeout=60).returncode == 0


class Redis(_Service):
    """It keeps nothing over a restart."""

    def __init__(self):
        require(shutil.which("redis-server"), "needs redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def _command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def _answers(self):
        try:
            with socket.create_connection(("127.0.0.1", self.port), 5) as connection:
                connection.sendall(b"PING\r\n")
                return connection.recv(16).startswith((b"+PONG", b"-NOAUTH"))
        except OSError:
            return False


class SecureRedis(Redis):
    """It takes a password, and TLS on `tls_port` with a self-signed certificate for `name`."""

    password = "redis-secret-of-the-tests"

    def __init__(self, name="IP:127.0.0.1"):
        require(shutil.which("openssl"), "needs openssl")
        super().__init__()
        self.tls_port = self.port
        while self.tls_port == self.port:
            with socket.create_server(("127.0.0.1", 0)) as free:
                self.tls_port = free.getsockname()[1]
        self.url = f"rediss://:{self.password}@127.0.0.1:{self.tls_port}/0"
        self.certificate = self.folder / "cert.pem"
        request = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem "
            f"-out cert.pem -subj /CN=redis -addext subjectAltName={name}"
        )
        subprocess.run(
            request.split(), cwd=self.folder, check=True, capture_output=True, timeout=60
        )

    def passwords_received(self):
        """Not counting the one with which this asks."""
        with socket.create_connection(("127.0.0.1", self.port), 5) as connection:
            connection.sendall(f"AUTH {self.password}\r\nINFO commandstats\r\nQUIT\r\n".encode())
            stats = connection.makefile().read()
        return sum(map(int, re.findall(r"cmdstat_(?:auth|hello):calls=(\d+)", stats))) - 1

    def _command(self):
        options = (
            f"--requirepass {self.password} --tls-port {self.tls_port} --tls-cert-file cert.pem "
            "--tls-key-file key.pem --tls-auth-clients no"
        )
        return [*super()._command(), *options.split()]


def _postgresql_programs():
    on_path = shutil.which("initdb")
    found = on_path or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent
