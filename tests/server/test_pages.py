import re
import time
from html import unescape

import pytest
from support.server import Server
from support.traffic import add_scored, sample

import doryang
from doryang.project import Project
from doryang.render import links

ODD_IDS = ["팀/질문 1", "a//b/", "..", "a/../b", "50%?#&", "two\nlines"]
PAGES = ["/", "/scores", "/samples", "/runs", "/calibration", "/drift"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    (settings := folder / "doryang.toml").write_text("")
    database = Project.open(settings).database
    add_scored(database, [(sample("old", days_ago=20), 0.5)], "earlier")
    many = [(sample(f"s{n}", f"part {n % 30}", 1 + n % 3), n / 200) for n in range(120)]
    add_scored(database, many + [(sample(id, "odd", 5), 1.0) for id in ODD_IDS])
    rows = [{"id": id, "retrieved_ids": ["a"], "relevant_ids": ["a"]} for id in ODD_IDS]
    with Server(folder) as started:
        started.run = doryang.evaluate(rows, metrics=["mrr"], config=settings).id
        yield started


def hrefs(text, pattern):
    return [unescape(found) for found in re.findall(f'{pattern} href="([^"]+)"', text)]


def listed(server, path):
    ids = []
    while path:
        text = server.client.get(path).text
        ids += [link.removeprefix("/samples/") for link in hrefs(text, 'class="asked" dir="auto"')]
        path = next(iter(hrefs(text, 'rel="next"')), None)
    return ids


def test_an_empty_store_says_what_to_do(tmp_path):
    with Server(tmp_path) as empty:
        assert [empty.client.get(path).status_code for path in PAGES] == [200] * len(PAGES)
        assert f"{empty.url}/v1/traces" in empty.client.get("/").text
        empty.client.post("/drift").raise_for_status()
        deadline = time.monotonic() + 30
        while "No cases are set" not in empty.client.get("/drift").text:
            assert time.monotonic() < deadline
            time.sleep(0.1)


def test_pages_of_the_worst_hold_every_sample_once_and_in_order(server):
    ids = listed(server, "/samples?metric=faithfulness&period=7d")
    assert ids[:120] == [f"s{n}" for n in range(120)]
    assert len(ids) == 120 + len(ODD_IDS)


def test_the_newest_come_first_by_default(server):
    ids = listed(server, "/samples?segment=&metric=&period=")
    assert (ids[0], ids[-1], len(set(ids))) == ("s117", "old", 121 + len(ODD_IDS))


def test_the_first_segment_is_the_worst_and_its_point_leads_to_its_samples(server):
    text = server.client.get("/scores?period=7d").text
    point = hrefs(text[text.index('id="segments"') :], "<a")
    point = next(link for link in point if link.startswith("/samples"))
    assert listed(server, point) == ["s0", "s30", "s60", "s90"]
    [onward] = hrefs(text, 'rel="next"')
    assert "part 29" not in text and "part 29" in server.client.get(onward).text


def test_a_change_of_scorer_is_named(server):
    assert "judge model: earlier → first" in server.client.get("/scores?period=30d").text
    assert "scorer changed" in server.client.get("/scores?period=30d").text
    assert "scorer changed" not in server.client.get("/scores?period=7d").text


@pytest.mark.parametrize("id", ODD_IDS)
def test_any_id_has_a_page(server, id):
    for run in ("production", server.run):
        title = re.search(r"<h1[^>]*>(.*?)</h1>", server.client.get(links.case(run, id)).text, re.S)
        assert unescape(title[1]) == id


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("/scores?period=soon", 400, "24h, 7d, 30d, 90d"),
        ("/scores?period=9999-12-31", 400, "year"),
        ("/scores?metric=faithfulnes", 400, "faithfulness"),
        ("/scores?dimension=tier", 400, "no dimension 'tier'"),
        ("/scores?page=0", 400, "page"),
        ("/scores?metrics=faithfulness", 400, "no parameter 'metrics'"),
        ("/samples?before=x", 400, "before"),
        ("/samples?before=99999999999999999999", 400, "before"),
        ("/samples?period=2026-02-30", 400, "period"),
        ("/samples?segment=%00", 400, "segment"),
        ("/runs?page=-1", 400, "page"),
        ("/compare?a=latest", 400, "`b`"),
        ("/compare?a=latest&b=production", 400, "/scores"),
        ("/samples/absent", 404, "no sample 'absent'"),
        ("/runs/absent", 404, "absent"),
        ("/runs/latest/cases/absent", 404, "no case 'absent'"),
        ("/calibration?run=absent", 404, "absent"),
    ],
)
def test_a_bad_address_is_explained(server, path, status, said):
    reply = server.client.get(path)
    assert reply.status_code == status
    assert said in reply.json()["error"]


def test_a_reader_cannot_queue_cases(server):
    reader = server.client_with(server.add_token("reader", "reader"))
    assert "for review</button>" not in reader.get("/runs/latest").text
    assert reader.post("/runs/latest/queue").status_code == 403
