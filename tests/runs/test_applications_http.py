import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support.applications import ask, ask_all

from doryang.records.cases import Case, Turn
from doryang.records.errors import InputError
from doryang.records.settings import AppSettings
from doryang.runs.applications import open_application
from doryang.runs.applications.base import MAX_REPLY_BYTES

JSON = "application/json"


class Server(ThreadingHTTPServer):
    request_queue_size = 256


@pytest.fixture
def serve():
    """Starts a server whose `respond(request)` gives status, content type and parts of a body."""
    servers = []

    def start(respond):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, content_type, parts = respond(self)
                with suppress(ConnectionError):
                    self.send_response(status)
                    self.send_header("Content-Type", content_type)
                    self.end_headers()
                    for part in [parts] if isinstance(parts, str) else parts:
                        self.wfile.write(part.encode())

            def log_message(self, *_):
                pass

        server = Server(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.server_port}/ask"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_the_endpoint_gets_question_history_and_headers_but_no_gold(serve, monkeypatch):
    seen = []

    def respond(request):
        seen.append((request.body, request.headers["Authorization"]))
        return 200, JSON, '{"answer": "아홉 시", "retrieved_ids": [7]}'

    monkeypatch.setenv("APP_KEY", "k-123")
    asked = Case(id="1", question="언제?", history=(Turn("user", "Hi"),), reference="gold")
    case = ask(None, asked, url=serve(respond), headers={"Authorization": "Bearer ${APP_KEY}"})
    body = {"question": "언제?", "history": [{"role": "user", "content": "Hi"}]}
    assert seen == [(body, "Bearer k-123")]
    assert (case.answer, case.retrieved_ids) == ("아홉 시", ("7",))
    assert case.latency is not None


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("text/plain; charset=utf-8", "아홉 시\n"),
        (JSON, '"아홉 시"'),
        ("text/plain", '{"answer": "아홉 시"}'),
        ("text/html", '\ufeff{"answer": "아홉 시"}'),
    ],
)
def test_text_and_mislabelled_json_are_read(serve, content_type, body):
    assert ask(url=serve(lambda request: (200, content_type, body))).answer == "아홉 시"


@pytest.mark.parametrize(
    ("response", "error"),
    [
        ((503, "text/plain", "warming up"), "HTTP 503 Service Unavailable: warming up"),
        ((307, "text/plain", ""), "redirects are not followed"),
        ((200, "text/html", "<h1>Sign in</h1>"), "got text/html"),
        ((200, JSON, '{"answer": "cut'), "malformed reply"),
        ((200, "text/plain", ["x" * MAX_REPLY_BYTES, "x"]), "limit of 16 MiB"),
    ],
)
def test_a_bad_response_is_a_failure(serve, response, error):
    case = ask(url=serve(lambda request: response))
    assert error in case.error
    assert case.answer is None


def test_a_reply_that_trickles_still_times_out(serve):
    over = threading.Event()

    def trickle():
        while not over.wait(0.02):
            yield " "

    case = ask(url=serve(lambda request: (200, JSON, trickle())), timeout=0.3)
    over.set()
    assert case.error == "timed out after 0.3 s"


def test_the_connection_pool_does_not_limit_concurrency(serve):
    together = threading.Barrier(110)
    url = serve(lambda request: (200, "text/plain", str(together.wait(30))))
    assert len({case.answer for case in ask_all(["q"] * 110, url=url, concurrency=110)}) == 110


def test_a_server_that_is_down_is_named_without_its_query():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/ask"
        assert ask(url=f"{url}?key=hush").error.startswith(f"no reply from {url}: ConnectError")


def test_secrets_that_a_server_echoes_are_hidden(serve, monkeypatch):
    def respond(request):
        echo = [request.path, request.headers["X-Key"], request.headers["Authorization"]]
        return 401, "text/plain", " ".join(echo)

    monkeypatch.setenv("APP_KEY", "hush-header")
    url = serve(respond).replace("//", "//reader:hush-password@") + "?key=hush%2Fquery"
    error = ask(url=url, headers={"X-Key": "${APP_KEY}"}).error
    assert error == "HTTP 401 Unauthorized: /ask?key=*** *** Basic ***"


def test_the_name_holds_no_credentials(serve):
    url = serve(None)
    settings = AppSettings(url=url.replace("//", "//reader:hush@") + "?key=hush#hush")
    assert open_application(settings, Path.cwd()).name == url


@pytest.mark.parametrize(
    ("headers", "message"),
    [
        ({"X-Key": "${ABSENT_KEY}"}, "ABSENT_KEY"),
        ({"X-Key": "${EMPTY_KEY}"}, "EMPTY_KEY"),
        ({"X-Key": "hush\r\nX-Other: 1"}, "one line"),
        ({"X Key": "hush"}, "without spaces"),
    ],
)
def test_bad_headers_are_refused(serve, monkeypatch, headers, message):
    monkeypatch.setenv("EMPTY_KEY", "")
    with pytest.raises(InputError, match=message) as refusal:
        open_application(AppSettings(url=serve(None), headers=headers), Path.cwd())
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize("url", ["", "127.0.0.1/ask", "http://", "http://127.0.0.1:port"])
def test_bad_addresses_are_refused(url):
    with pytest.raises(InputError, match="not an HTTP address"):
        open_application(AppSettings(url=url), Path.cwd())
