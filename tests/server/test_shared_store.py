"""Servers that share one PostgreSQL database."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.commands import doryang as command, wait_until
from support.otlp import as_json, documents, span
from support.server import Server
from support.services import PASSWORD, PostgreSQL

import doryang
from doryang.ingest import check_redaction_key
from doryang.project import Project
from doryang.samples import backlog, count_samples, daily_totals, find_sample

SETTINGS = "[production]\nsample = 1\nretention_days = 36500\n[review]\nshare = 1\ndouble = 0"
USER = "customer-kim77"
CASE = {"question": "When?", "answer": "At nine.", "contexts": ["At nine."]}


def host(name):
    Path(name).mkdir()
    Path(name, "doryang.toml").write_text(SETTINGS)
    return Server(name)


def send(server, *spans):
    headers = {"Content-Type": "application/json"}
    server.client.post("/v1/traces", content=as_json(spans), headers=headers).raise_for_status()


def test_two_servers_act_as_one(postgresql_store, monkeypatch):
    monkeypatch.setenv("DORYANG_REDACTION_KEY", "k" * 40)
    database, traces = Project.open().database, [f"{n:032x}" for n in range(1, 21)]
    root = {"openinference.span.kind": "CHAIN", "input.value": "When?", "output.value": "At nine."}
    with host("a") as a, host("b") as b, ThreadPoolExecutor(4) as pool:
        halves = [
            half
            for trace in traces
            for half in (
                (a, span(1, 0, 0, 9, root | {"user.id": USER}, trace=trace)),
                (b, span(2, 1, 1, 2, documents(f"note on {USER}"), trace=trace)),
            )
        ]
        # One trace in each order; then the others at once, and all again.
        for half in (halves[0], halves[1], halves[3], halves[2]):
            send(*half)
        list(pool.map(lambda half: send(*half), halves[4:] + halves))
        assert count_samples(database) == len(traces)
        for trace in traces:
            case = find_sample(database, trace).sample.case
            assert (case.answer, len(case.contexts)) == ("At nine.", 1)
            assert USER not in repr(case)
        wait_until(lambda: not backlog(database))
        totals = daily_totals(database, metric="faithfulness", dimension="")
        assert sum(total.scored for total in totals) == len(traces)

        desks = [s.client_with(a.add_token(f"r{n}", "reviewer")) for n, s in enumerate([a, b] * 3)]
        held = list(pool.map(lambda desk: desk.post("/review/next").json()["item"]["key"], desks))
        assert len(set(held)) == len(desks)

        for path in ("/", "/review", "/samples", f"/samples/{traces[0]}", "/runs"):
            page = b.client.get(path, follow_redirects=True)
            assert (page.status_code, PASSWORD in page.text) == (200, False), path

        browser = a.client_with(Accept="text/html")
        proof = re.search(r'name="csrf" value="([^"]*)"', browser.get("/").text)[1]
        browser.post("/sign-in", data={"token": a.add_token("ana", "reader"), "csrf": proof})
        assert browser.get(f"{b.url}/").status_code == 200
        doryang.revoke_token("ana")
        assert browser.get(f"{b.url}/").status_code == 401


def test_a_server_with_another_key_is_refused_until_that_is_adopted(postgresql_store, monkeypatch):
    monkeypatch.setenv("DORYANG_REDACTION_KEY", "a" * 40)
    check_redaction_key(Project.open())
    monkeypatch.setenv("DORYANG_REDACTION_KEY", "b" * 40)
    assert "another redaction key" in command("serve", "--port", 0, status=2).stderr
    command("store", "adopt-key")
    check_redaction_key(Project.open())
    monkeypatch.setenv("DORYANG_REDACTION_KEY", "a" * 40)
    with pytest.raises(doryang.InputError, match="another redaction key"):
        check_redaction_key(Project.open())


def test_traffic_is_refused_while_the_database_is_down_and_scored_afterwards(monkeypatch):
    with PostgreSQL() as postgresql:
        monkeypatch.setenv("DORYANG_STORE", postgresql.new_database())
        with host("a") as server:
            database = Project.open().database
            clients = server.client, server.client_with(server.add_token("app", "ingest"))

            def post(name):
                return [c.post("/api/cases", json=[{"id": name, **CASE}]) for c in clients]

            assert all(reply.is_success for reply in post("before"))
            wait_until(lambda: not backlog(database))
            postgresql.stop()
            for reply in post("during"):
                assert (reply.status_code, "Retry-After" in reply.headers) == (503, True)
            postgresql.start()
            assert all(reply.is_success for reply in post("during"))
            wait_until(lambda: not backlog(database))
            assert find_sample(database, "during").scores
            assert PASSWORD not in server.log
