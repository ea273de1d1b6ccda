"""Who reaches which route."""

import re
import socket

import pytest
from fastapi import APIRouter
from google.rpc.status_pb2 import Status
from starlette.routing import Mount
from support.server import Server

from doryang.project import Project
from doryang.server import app as application

ROLES = ("ingest", "reviewer", "reader", "admin")
# The first pattern that matches "METHOD path" decides. A route that none matches fails the walk.
WHO_MAY = {
    r"(GET|HEAD) /healthz": None,
    r"POST /sign-in": set(),  # It takes a token in its form, and no other.
    r"POST /(v1/traces|api/cases)": {"ingest", "admin"},
    r"GET /sign-in|POST /sign-out": {"reviewer", "reader", "admin"},
    r"(GET|POST) /review(/.*)?": {"reviewer", "admin"},
    r"POST /runs/{name}/queue|POST /alerts/{id}/acknowledge": {"admin"},
    r"GET .*|POST /drift|POST /runs/{name}/texts": {"reader", "admin"},
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("served")) as server:
        yield server


@pytest.fixture(scope="module")
def clients(server):
    return {role: server.client_with(server.add_token(f"one {role}", role)) for role in ROLES}


def every_route():
    app = application.create_app(Project.open(), "unused")
    included = [route for router in application.ROUTERS for route in router.routes]
    found = {(method, route.path_format) for route in included for method in route.methods}
    # FastAPI's own account shows whether the application has routes besides.
    paths = app.openapi()["paths"]
    return sorted(found | {(method.upper(), path) for path in paths for method in paths[path]})


@pytest.mark.filterwarnings("ignore:Duplicate Operation ID")
def test_every_route_admits_the_right_roles_and_no_one_else(server, clients):
    routes = every_route()
    assert {("POST", "/v1/traces"), ("GET", "/review"), ("GET", "/")} <= set(routes)
    strangers = [server.client_with(), server.client_with("wrong"), server.client_with(Cookie="a")]
    for method, pattern in routes:
        name, path = f"{method} {pattern}", re.sub(r"\{\w+\}", "1", pattern)
        may = next(who for rule, who in WHO_MAY.items() if re.fullmatch(rule, name))
        for stranger in strangers:
            for accept in ("*/*", "text/html"):
                reply = stranger.request(method, path, headers={"Accept": accept})
                assert reply.status_code == (200 if may is None else 401), name
        for role, client in {**clients, "own": server.client}.items():
            status = client.request(method, path).status_code
            if may is None or role.replace("own", "admin") in may:
                assert status < 500 and status not in (401, 403), (name, role, status)
            else:
                assert status == (403 if may else 401), (name, role)


@pytest.mark.parametrize("mounted", [False, True])
def test_a_route_that_names_no_caller_stops_the_start(monkeypatch, mounted):
    router = APIRouter()
    if mounted:
        router.routes.append(Mount("/files", routes=[]))
    else:
        router.get("/forgotten")(lambda: "open")
    monkeypatch.setattr(application, "ROUTERS", [router])
    with pytest.raises(TypeError, match="who may call it"):
        application.create_app(Project.open(), "unused")


def test_a_stranger_cannot_tell_which_paths_exist(server):
    stranger = server.client_with()
    paths = ("/", "/nothing", "/docs", "/openapi.json", "/review/", "/healthz/", "/api/cases")
    replies = [stranger.request(method, path) for path in paths for method in ("GET", "OPTIONS")]
    assert len({(reply.status_code, reply.text) for reply in replies}) == 1
    assert replies[0].headers["www-authenticate"] == "Bearer"


def test_a_caller_is_told_of_unknown_paths_and_methods(server):
    for path in ("/docs", "/redoc", "/openapi.json"):
        assert server.client.get(path).status_code == 404
    reply = server.client.get("/api/cases")
    assert (reply.status_code, reply.headers["allow"]) == (405, "POST")


def test_only_the_whole_token_in_its_header_counts(server):
    stranger, token = server.client_with(), server.token
    assert stranger.get(f"/?token={token}&access_token={token}").status_code == 401
    for value in (token, f"Basic {token}", "Bearer", f"Bearer {token[:-1]}", b"Bearer \xff\xfe"):
        assert stranger.get("/", headers={"Authorization": value}).status_code == 401
    assert stranger.get("/sign-in", headers={"Authorization": f"bearer {token}"}).is_redirect
    assert token not in server.log


def test_exporters_are_refused_in_their_own_encoding(server, clients):
    for client, status in ((server.client_with(), 401), (clients["reader"], 403)):
        reply = client.post("/v1/traces", headers={"Content-Type": "application/x-protobuf"})
        assert reply.status_code == status
        assert reply.headers["content-type"] == "application/x-protobuf"
        assert "token" in Status.FromString(reply.content).message
        assert "token" in client.post("/v1/traces", json={}).json()["message"]


def test_a_stranger_is_refused_before_the_body_is_sent(server):
    with socket.create_connection(("127.0.0.1", server.client.base_url.port), 30) as connection:
        connection.sendall(b"POST /api/cases HTTP/1.1\r\nHost: a\r\nContent-Length: 999999\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 401"


def test_bodies_are_limited_whether_or_not_their_size_is_declared(server):
    stranger = server.client_with()
    assert stranger.post("/sign-in", content=b"a" * 40_000).status_code == 413
    assert stranger.post("/sign-in", content=iter([b"a" * 1000] * 40)).status_code == 413
    assert server.client.post("/sign-out", content=b"a" * 1_100_000).status_code == 413


def test_no_reply_may_be_cached_framed_or_sniffed(server):
    client = server.client
    for reply in (server.client_with().get("/"), client.get("/"), client.get("/nothing")):
        assert reply.headers["cache-control"] == "no-store"
        assert reply.headers["x-content-type-options"] == "nosniff"
        assert "frame-ancestors 'none'" in reply.headers["content-security-policy"]
        assert "server" not in reply.headers
