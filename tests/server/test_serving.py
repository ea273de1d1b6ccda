"""Starting, stopping, tokens at the command line, and failures."""

import os
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from support.commands import doryang as command, doryang_json
from support.server import Server

import doryang
from doryang.server.authentication import FREE_GUESSES, Guesses


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_an_empty_folder_is_served_with_a_generated_token_until_a_signal(stop):
    with Server(token=None, cold=True) as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert server.client.get("/").status_code == 200
        server.process.send_signal(stop)
        assert server.process.wait(60) == 0
        assert server.printed.partition("\n")[2] == server.log == ""
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert files and not any(server.token.encode() in path.read_bytes() for path in files)


def test_python_serves_from_a_plain_script_and_returns():
    Path("start.py").write_text("import doryang\ndoryang.serve(port=0)\nprint('returned')")
    env = {**os.environ, "DORYANG_TOKEN": "chosen-token"}
    script = [sys.executable, "start.py"]
    with subprocess.Popen(script, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert httpx.get(f"{url}/healthz", trust_env=False).json() == {"status": "ok"}
        finally:
            process.terminate()
        rest = process.stdout.read()
    assert rest.endswith("returned\n") and "chosen-token" not in rest


def test_a_misspelt_review_rubric_stops_the_start():
    Path("doryang.toml").write_text('[[review.rubric]]\nmetric = "faithfullness"\n')
    with pytest.raises(doryang.InputError, match="no metric 'faithfullness'"):
        doryang.serve(port=0, ready=lambda _: pytest.fail("It started."))


def test_a_busy_port_is_explained_and_leaves_no_store():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "in use" in doryang_json("serve", "--port", busy.getsockname()[1], status=2)["error"]
    assert not Path(".doryang").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sample": 5}, "0 to 1"),
        ({"sample": float("nan")}, "0 to 1"),
        ({"port": 70000}, "65535"),
        ({"host": ""}, "too short|address"),
        ({"host": "0.0.0.0"}, "too short"),
        ({"store": ":memory:"}, "in memory"),
    ],
)
def test_bad_options_are_refused(monkeypatch, options, cause):
    monkeypatch.setenv("DORYANG_TOKEN", "short")
    with pytest.raises(doryang.InputError, match=cause):
        doryang.serve(**{"port": 0, **options}, ready=lambda _: pytest.fail("it listens"))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(doryang.InputError, match=r"doryang\[server\]"):
        doryang.serve(port=0)


def test_a_short_token_works_only_when_addressed_to_this_machine():
    with Server(token="s3") as server:
        assert "token" not in server.document
        for host in ("localhost:1", "127.0.0.1", "[::1]:4318"):
            assert server.client.get("/sign-in", headers={"Host": host}).status_code == 303
        for headers in ({"Host": "rebound.test"}, {"X-Forwarded-For": "192.0.2.1"}):
            assert server.client.get("/sign-in", headers=headers).status_code == 401


def test_guesses_wait_ever_longer_and_a_right_one_waits_as_long():
    guesses = Guesses()
    assert not any(guesses.wait(f"early {n}", 0) for n in range(FREE_GUESSES + 1))
    assert guesses.wait(None, 0) == guesses.wait("one more", 0) == 0.5
    waits = [guesses.wait(f"late {n}", 0) for n in range(20)]
    assert waits[:2] == [1, 1.5] and waits[-1] is None
    assert guesses.wait(None, 0) is None
    assert guesses.wait("much later", 60) == 0


def test_repeating_one_wrong_token_is_no_guessing():
    guesses = Guesses()
    assert {guesses.wait("revoked", 0) for _ in range(1000)} == {0}
    assert guesses.wait(None, 0) == 0


def test_a_flood_of_guesses_is_turned_away_while_tokens_work():
    with Server() as server:
        address = ("127.0.0.1", server.client.base_url.port)
        flood = [socket.create_connection(address, 30) for _ in range(3 * FREE_GUESSES)]
        for n, connection in enumerate(flood):
            connection.sendall(b"GET / HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %d\r\n\r\n" % n)
        for token in (server.token, server.add_token("calm", "reader")):
            assert server.client_with(token).get("/sign-in").status_code == 303
        statuses = set()
        for connection in flood:
            with connection:
                statuses.add(connection.recv(12)[-3:])
        assert statuses == {b"401", b"429"}


def test_a_broken_store_gets_503_and_strangers_learn_no_cause():
    with Server() as server:
        with closing(sqlite3.connect(".doryang/doryang.db", 30)) as store:
            store.executescript("DROP TABLE tokens; DROP TABLE sessions")
        stranger = server.client_with("any").get("/")
        assert (stranger.status_code, stranger.headers["retry-after"]) == (503, "5")
        assert "doryang.db" not in stranger.text
        owner = server.client.post("/sign-out", headers={"Accept": "text/html"})
        assert owner.status_code == 503 and "Cannot use the store" in owner.text


def test_tokens_are_added_listed_and_revoked():
    assert doryang_json("tokens", "list") == {"tokens": []}
    assert not Path(".doryang").exists()
    secret = command("tokens", "add", "[bold]지우", "--role", "reviewer").stdout.strip()
    assert secret.startswith("dy_") and secret != doryang.add_token("app", "ingest")
    listed = command("tokens", "list").stdout
    assert "[bold]지우" in listed and secret not in listed
    assert doryang_json("tokens", "revoke", "app") == {"revoked": "app"}
    assert [(each.name, each.role) for each in doryang.list_tokens()] == [
        ("[bold]지우", "reviewer")
    ]
    with pytest.raises(doryang.InputError, match="no token 'app'"):
        doryang.revoke_token("app")


@pytest.mark.parametrize(
    ("name", "role"),
    [("taken", "admin"), ("admin", "admin"), ("", "reader"), ("a\nb", "reader"), ("a", "root")],
)
def test_bad_names_and_roles_are_refused(name, role):
    doryang.add_token("taken", "reader")
    with pytest.raises(doryang.InputError):
        doryang.add_token(name, role)
    assert [token.role for token in doryang.list_tokens()] == ["reader"]
