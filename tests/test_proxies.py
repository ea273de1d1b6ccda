import socket
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
from support.applications import ask
from support.events import fall, happen, project_with
from support.model_judges import judged
from support.model_server import ModelServer
from support.receivers import WEBHOOK_SECRET, Receiver

from doryang.actions import dispatch_due
from doryang.records.errors import InputError
from doryang.records.verdicts import Unjudged


def copy(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


class Socks5(StreamRequestHandler):
    """Connects to IPv4 addresses, without a password."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\x05\x00")
        request = self.rfile.read(10)
        self.server.connections += 1
        address = socket.inet_ntoa(request[4:8]), int.from_bytes(request[8:])
        with socket.create_connection(address) as target:
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
            threading.Thread(target=copy, args=(self.request, target), daemon=True).start()
            copy(target, self.request)


@pytest.fixture
def proxy(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with ThreadingTCPServer(("127.0.0.1", 0), Socks5) as server:
        server.daemon_threads = True
        server.connections = 0
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{server.server_address[1]}")
        yield server
        server.shutdown()


def call_application():
    with Receiver((200, {"Content-Type": "application/json"}, '{"answer": "Soon."}')) as server:
        assert ask(url=server.url).answer == "Soon."


def call_receiver():
    with Receiver() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DORYANG_WEBHOOK_SECRET", WEBHOOK_SECRET)
        project = project_with(f'[[receivers]]\nname = "a"\nkind = "webhook"\nurl = "{server.url}"')
        happen(project, fall())
        dispatch_due(project)
        assert len(server.requests) == 1


def judge_caller(provider):
    def call():
        with ModelServer() as server:
            address = server.base_url if provider == "openai" else server.url
            verdicts = judged(server, model=f"{provider}:judge", base_url=address)
        assert verdicts
        assert not any(isinstance(verdict, Unjudged) for verdict in verdicts.values())

    return call


CALLERS = {
    "application": call_application,
    "receiver": call_receiver,
    **{provider: judge_caller(provider) for provider in ("openai", "anthropic", "ollama")},
}


@pytest.mark.parametrize("caller", CALLERS)
def test_a_socks_proxy_is_used_unless_the_host_is_exempt(caller, proxy, monkeypatch):
    CALLERS[caller]()
    assert proxy.connections > 0
    proxy.connections = 0
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("DORYANG_STORE", "sqlite:///second.db")
    CALLERS[caller]()
    assert proxy.connections == 0


@pytest.mark.parametrize("caller", ["application", "openai"])
@pytest.mark.parametrize("address", ["socks://jo:hunter2@127.0.0.1:1", "127.0.0.1:port"])
def test_an_unusable_proxy_is_named_but_not_quoted(caller, address, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", address)
    with pytest.raises(InputError, match="ALL_PROXY cannot be used") as raised:
        CALLERS[caller]()
    assert "hunter2" not in str(raised.value)
