"""A real HTTP server on loopback that stands where Slack, PagerDuty or a webhook would."""

import base64
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

WEBHOOK_SECRET = "whsec_" + base64.b64encode(b"thirty-two bytes for tests only!").decode()


class Received(NamedTuple):
    path: str
    headers: dict
    body: bytes
    time: float

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """Gives `replies`, each (status, headers, text), in turn, and then 200.

    While `answering` is cleared, requests are recorded but get no reply.
    """

    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []
        self.answering = threading.Event()
        self.answering.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                receiver.requests.append(Received(self.path, dict(self.headers), body, time.time()))
                receiver.answering.wait()
                status, headers, text = (receiver.replies or [(200, {}, "ok")]).pop(0)
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(text.encode())}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # A sender that gave up is expected.
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def bodies(self):
        return [request.json for request in self.requests]
