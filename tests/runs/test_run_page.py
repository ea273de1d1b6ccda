"""A run's page at its edges."""

from support.review_pages import answers
from support.server import Server

import doryang
from doryang.render.wording import moment


def test_times_are_utc_wherever_the_server_stands_and_comparisons_belong_to_runs(tmp_path):
    (config := tmp_path / "doryang.toml").write_text("")
    run = doryang.evaluate(answers(2), config=config, progress=False)
    with Server(tmp_path, env={"TZ": "KST-9"}) as server:
        assert f"{moment(run.record.started)} UTC" in server.client.get(f"/runs/{run.id}").text
        compared = server.client.get("/compare", params={"a": run.id, "b": run.id})
        assert '<a href="/runs" aria-current="page">' in compared.text
