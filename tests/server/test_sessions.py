"""Signing in and out, and requests that another site forges."""

import html
import re
import sqlite3
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.browser import chromium
from support.commands import doryang
from support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("served")) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def field(reply, name):
    return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', reply.text)[1])


def submit(server, token, wanted="/", headers=None, **changes):
    client = server.client_with(Accept="text/html")
    form = client.get(wanted)
    assert form.status_code == 401
    data = {"token": token, "csrf": field(form, "csrf"), "next": field(form, "next"), **changes}
    return client, client.post("/sign-in", data=data, headers=headers)


def is_signed_in(client, url="/sign-in"):
    return client.get(url).status_code == 303


def test_signing_in_returns_to_the_wanted_page(server):
    wanted = "/samples?segment=%ED%99%98%EB%B6%88&metric=a"
    client, reply = submit(server, server.token, wanted)
    assert (reply.status_code, reply.headers["location"]) == (303, wanted)
    assert {"HttpOnly", "SameSite=lax"} <= set(reply.headers["set-cookie"].split("; "))
    assert server.token not in reply.headers["set-cookie"]
    assert is_signed_in(client)


@pytest.mark.parametrize(
    "elsewhere", ["//a.test", "/\\a.test", "https://a.test", "/\t/a.test", "/a\r\nX: y", "", "a:b"]
)
def test_signing_in_never_leads_to_another_site(server, elsewhere):
    assert submit(server, server.token, next=elsewhere)[1].headers["location"] == "/"


def test_a_reviewer_starts_at_the_queue_and_an_ingest_token_gets_no_session(server):
    client, reply = submit(server, server.add_token("민지", "reviewer"))
    assert reply.headers["location"] == "/review"
    refused = client.get("/")
    assert refused.status_code == 403
    assert "민지" in refused.text and 'href="/scores"' not in refused.text
    client, reply = submit(server, server.add_token("exporter", "ingest"))
    assert reply.status_code == 403 and not is_signed_in(client)


def test_a_wrong_token_gets_the_form_again_and_is_not_echoed(server):
    client, reply = submit(server, "nearly-right", "/runs")
    assert reply.status_code == 401 and field(reply, "next") == "/runs"
    assert "wrong" in reply.text and "nearly-right" not in reply.text
    assert not is_signed_in(client)


FOREIGN = [
    {"Origin": "http://127.0.0.1:1"},
    {"Origin": "null"},
    {"Sec-Fetch-Site": "same-site"},
    {"Sec-Fetch-Site": "cross-site"},
]


def test_signing_in_needs_the_proof_and_the_origin(server):
    anothers = field(server.client_with(Accept="text/html").get("/"), "csrf")
    for change in ({"csrf": ""}, {"csrf": anothers}, *({"headers": each} for each in FOREIGN)):
        client, reply = submit(server, server.token, **change)
        assert reply.status_code == 401 and not is_signed_in(client), change


def test_a_session_changes_nothing_without_the_proof_and_the_origin(server):
    client, _ = submit(server, server.token)
    proof = {"X-CSRF-Token": field(client.get("/nothing"), "csrf")}
    for headers in ({}, {"X-CSRF-Token": "0"}, *({**proof, **each} for each in FOREIGN)):
        for path in ("/sign-out", "/api/cases"):
            assert client.post(path, json=[], headers=headers).status_code == 403, headers
    copy = server.client_with()
    copy.cookies = dict(client.cookies)
    assert is_signed_in(copy)
    assert client.post("/sign-out", headers={**proof, "Origin": server.url}).status_code == 303
    assert not is_signed_in(copy)


@pytest.mark.parametrize(
    "proxied",
    [
        {"X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"},
        {"Origin": "https://doryang.test", "Host": "doryang.test"},
        {"Origin": "https://doryang.test", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_behind_tls_the_cookie_is_secure(server, proxied):
    _, reply = submit(server, server.token, headers=proxied)
    assert reply.headers["location"] == "/"
    assert "Secure" in reply.headers["set-cookie"].split("; ")


def test_revoking_ends_the_token_and_its_sessions_for_good(server):
    token = server.add_token("leaver", "reader")
    clients = [submit(server, token)[0], server.client_with(token)]
    assert all(map(is_signed_in, clients))
    doryang("tokens", "revoke", "leaver", cwd=server.folder)
    assert not any(map(is_signed_in, clients))
    server.add_token("leaver", "reader")
    assert not any(map(is_signed_in, clients))


def test_sessions_expire(server):
    tokens = (server.token, server.add_token("patient", "reader"))
    clients = [submit(server, token)[0] for token in tokens]
    assert all(map(is_signed_in, clients))
    with closing(sqlite3.connect(server.folder / ".doryang/doryang.db", 30)) as store, store:
        store.execute("UPDATE sessions SET expires = expires - 12 * 3600")
    assert not any(map(is_signed_in, clients))


def test_servers_of_a_store_share_sessions_but_not_those_of_another_admin_token(server):
    owner, _ = submit(server, server.token)
    reader, _ = submit(server, server.add_token("roamer", "reader"))
    with Server(server.folder) as twin, Server(server.folder, token=None) as other:
        assert is_signed_in(owner, f"{twin.url}/sign-in")
        assert is_signed_in(reader, f"{other.url}/sign-in")
        assert not is_signed_in(owner, f"{other.url}/sign-in")


def test_the_store_holds_no_secret(server):
    token = server.add_token("discreet", "reader")
    client, _ = submit(server, token)
    owner, _ = submit(server, server.token)
    stored = b"".join(
        path.read_bytes() for path in server.folder.glob(".doryang/doryang.db*") if path.is_file()
    )
    assert b"discreet" in stored
    for secret in (token, server.token, *client.cookies.values(), *owner.cookies.values()):
        assert secret.encode() not in stored


def test_a_browser_signs_in_and_out_and_a_name_stays_text(server, browser):
    name = "<img src=x onerror=alert(1)> 김"
    with server.page(browser, "/runs", server.add_token(name, "reader")) as page:
        assert page.url == f"{server.url}/runs"
        assert page.locator(".account span").inner_text() == name
        assert page.locator(".places [aria-current]").inner_text() == "Runs"
        assert page.evaluate("document.cookie") == ""
        page.click("#theme")
        page.get_by_role("button", name="Sign out").click()
        page.get_by_label("Token").wait_for()
        page.wait_for_selector("html[data-theme=dark]")


@contextmanager
def other_site(markup):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(markup.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield site.server_port
        site.shutdown()


# Another port of one host is the same site to a browser, which therefore sends the cookie along.
@pytest.mark.parametrize(("host", "status"), [("127.0.0.1", 403), ("localhost", 401)])
def test_a_form_on_another_site_is_refused_even_with_the_proof(server, browser, host, status):
    with closing(browser.new_context()) as context:
        page = context.new_page()
        server.sign_in(page, "/nothing")
        proof = page.locator("meta[name=csrf]").get_attribute("content")
        form = f"""<form method=post action={server.url}/sign-out>
            <input name=csrf value={proof}><button>Go</button></form>"""
        with other_site(form) as port:
            page.goto(f"http://{host}:{port}/")
            with page.expect_navigation() as sent:
                page.click("button")
        assert sent.value.status == status
        assert page.goto(f"{server.url}/nothing").status == 404
