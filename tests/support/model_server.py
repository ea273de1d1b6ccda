"""A scripted model server on loopback that speaks the OpenAI, Anthropic and Ollama protocols.

Left alone, it answers each chat with the simplest JSON that fits the request's schema, and each
text with a bag-of-words vector. It judges nothing, so it tests plumbing and never accuracy.

    with ModelServer(hook=lambda call: Reply(status=500) if call.number == 3 else None) as server:
        settings = JudgeSettings(model="openai:judge", base_url=server.base_url)
"""

import contextlib
import json
import re
import socket
import threading
import zlib
from array import array
from base64 import b64encode
from dataclasses import dataclass, field
from socketserver import StreamRequestHandler, ThreadingTCPServer

PROBE = "model_check"
"""The purpose of the small call with which a judge learns which model is served."""
DIMENSIONS = 256
_KINDS = {
    "/chat/completions": ("openai", "chat"),
    "/embeddings": ("openai", "embed"),
    "/v1/messages": ("anthropic", "chat"),
    "/api/chat": ("ollama", "chat"),
    "/api/embed": ("ollama", "embed"),
    "/api/tags": ("ollama", "tags"),
}


@dataclass
class Call:
    number: int
    """From 0, in order of arrival."""
    protocol: str
    kind: str
    """`chat`, `embed` or `tags`. Hooks see the first two."""
    path: str
    headers: dict
    """Names are in lower case."""
    body: dict

    @property
    def schema(self):
        body = self.body
        holder = body.get("response_format", {}).get("json_schema")
        holder = holder or body.get("output_config", {}).get("format")
        return holder["schema"] if holder else body.get("format")

    @property
    def purpose(self):
        """The schema's name, which only the OpenAI protocol carries."""
        return self.body.get("response_format", {}).get("json_schema", {}).get("name")

    @property
    def is_probe(self):
        return PROBE in self.system

    @property
    def system(self):
        return self.body.get("system") or self._said_by("system")

    @property
    def user(self):
        return self._said_by("user")

    @property
    def text(self):
        return self.system + self.user

    @property
    def texts(self):
        """What is to be embedded."""
        given = self.body.get("input", [])
        return [given] if isinstance(given, str) else given

    def _said_by(self, role):
        return "".join(m["content"] for m in self.body.get("messages", []) if m["role"] == role)


@dataclass
class Reply:
    content: object = None
    """What the model says: text, or a value to write as JSON. Default: made from the schema."""
    status: int = 200
    error: object = None
    """With another status: a message, or the fields of the error object."""
    headers: dict = field(default_factory=dict)
    delay: float | None = None
    model: str | None = None
    finish: str | None = None
    """The stop reason, in the protocol's own word."""
    refusal: str | None = None
    usage: dict | None = None
    """In the protocol's own fields. Default: a token for four characters."""
    body: object = None
    """The whole body, as bytes or a value to write as JSON."""
    hang_up: bool = False


def example(schema, root=None):
    """The simplest value that fits: first choices, lowest numbers, and no empty list."""
    root = root or schema
    if "$ref" in schema:
        return example(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "const" in schema:
        return schema["const"]
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return example(schema["anyOf"][0], root)
    kind = schema.get("type", "object")
    kind = kind[0] if isinstance(kind, list) else kind
    if kind == "object":
        return {name: example(part, root) for name, part in schema.get("properties", {}).items()}
    if kind == "array":
        if "prefixItems" in schema:
            return [example(part, root) for part in schema["prefixItems"]]
        size = min(max(schema.get("minItems", 1), 1), schema.get("maxItems", 10**6))
        return [example(schema.get("items", {}), root) for _ in range(size)]
    if kind in ("integer", "number"):
        return schema.get("minimum", 1)
    return {"string": "scripted", "boolean": False, "null": None}[kind]


def bag_of_words(text):
    vector = [0.0] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()) or [""]:
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    return vector


class ModelServer:
    """`hook(call)` returns a `Reply`, the content of one, or `None` for the default.

    Hooks run in the connections' threads. Every attribute may be changed while the server runs.
    """

    def __init__(self, hook=None, *, delay=0.0, model=None, one_at_a_time=False):
        self.hook = hook
        self.delay = delay
        self.model = model
        """The name reported as served. Default: the one asked for."""
        self.one_at_a_time = one_at_a_time
        self.digests = {"judge:latest": "a1" * 32}
        """The models that Ollama lists."""
        self.calls = []
        self.in_flight = 0
        self.most_in_flight = 0
        self._lock = threading.Lock()
        self._turn = threading.Lock()
        self._stopped = threading.Event()
        self._connections = set()
        self._listener = _Listener(("127.0.0.1", 0), _Connection)
        self._listener.owner = self
        self.url = f"http://127.0.0.1:{self._listener.server_address[1]}"
        """The address for Anthropic and Ollama."""
        self.base_url = f"{self.url}/v1"
        """The address for OpenAI."""

    @property
    def chats(self):
        """Chat calls, apart from probes."""
        return [call for call in self.calls if call.kind == "chat" and not call.is_probe]

    @property
    def embeddings(self):
        return [call for call in self.calls if call.kind == "embed"]

    def __enter__(self):
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        """Dies: open connections are cut, and new ones refused."""
        self._stopped.set()
        self._listener.shutdown()
        self._listener.server_close()
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _answer(self, path, headers, content):
        """The bytes of the HTTP response, or `None` to hang up."""
        route = path.partition("?")[0]
        known = [kind for ending, kind in _KINDS.items() if route.endswith(ending)]
        if not known:
            return _response(404, {}, {"error": {"message": f"No route {route}"}})
        body = json.loads(content or "{}")
        with self._lock:
            call = Call(len(self.calls), *known[0], path, headers, body)
            self.calls.append(call)
            if call.kind == "tags":
                models = [{"name": name, "digest": d} for name, d in self.digests.items()]
                return _response(200, {}, {"models": models})
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            with self._turn if self.one_at_a_time else contextlib.nullcontext():
                reply = self.hook(call) if self.hook else None
                reply = reply if isinstance(reply, Reply) else Reply(reply)
                self._stopped.wait(self.delay if reply.delay is None else reply.delay)
        finally:
            with self._lock:
                self.in_flight -= 1
        if reply.hang_up or self._stopped.is_set():
            return None
        return _response(reply.status, reply.headers, self._body(call, reply))

    def _body(self, call, reply):
        if reply.body is not None:
            return reply.body
        if reply.status != 200:
            error = reply.error or "Scripted failure"
            if call.protocol == "ollama":
                return {"error": error}
            return {"error": error if isinstance(error, dict) else {"message": error}}
        body = _chat(call, reply) if call.kind == "chat" else _vectors(call)
        return {"model": reply.model or self.model or call.body["model"], **body}


def _chat(call, reply):
    content = example(call.schema or {}) if reply.content is None else reply.content
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    read, written = len(call.text) // 4, len(text) // 4
    if call.protocol == "anthropic":
        return {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "text", "text": text}],
            "stop_reason": reply.finish or "end_turn",
            "usage": reply.usage or {"input_tokens": read, "output_tokens": written},
        }
    if call.protocol == "ollama":
        return {
            "message": {"role": "assistant", "content": text},
            "done": True,
            "done_reason": reply.finish or "stop",
            **(reply.usage or {"prompt_eval_count": read, "eval_count": written}),
        }
    message = {"role": "assistant", "content": text, "refusal": reply.refusal}
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {
        "id": f"chat-{call.number}",
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "message": message, "finish_reason": reply.finish or "stop"}],
        "usage": reply.usage or usage,
    }


def _vectors(call):
    vectors = [bag_of_words(text) for text in call.texts]
    read = sum(len(text) // 4 for text in call.texts)
    if call.protocol == "ollama":
        return {"embeddings": vectors, "prompt_eval_count": read}
    if call.body.get("encoding_format") == "base64":
        vectors = [b64encode(array("f", vector).tobytes()).decode() for vector in vectors]
    return {
        "object": "list",
        "data": [
            {"object": "embedding", "index": i, "embedding": v} for i, v in enumerate(vectors)
        ],
        "usage": {"prompt_tokens": read, "total_tokens": read},
    }


def _response(status, headers, body):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    fields = {"Content-Type": "application/json", "Content-Length": len(content), **headers}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"HTTP/1.1 {status} Scripted\r\n{head}\r\n".encode() + content


class _Listener(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 512


class _Connection(StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        owner = self.server.owner
        owner._connections.add(self.connection)
        with contextlib.suppress(ConnectionError):  # Clients that time out go away.
            while self._exchange(owner):
                pass
        owner._connections.discard(self.connection)

    def _exchange(self, owner):
        first = self.rfile.readline().decode()
        headers = {}
        while line := self.rfile.readline().decode().strip():
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()
        size = int(headers.get("content-length", 0))
        content = self.rfile.read(size)
        if not first or not headers or len(content) < size:
            return False
        response = owner._answer(first.split()[1], headers, content)
        if response:
            self.wfile.write(response)
        return response is not None
