import json
import time
from pathlib import Path

import msgspec
import pytest

from doryang.ingest import sampling, store as intake
from doryang.ingest.posted import read_posted
from doryang.ingest.receiver import Receiver
from doryang.ingest.traces.parts import TraceParts
from doryang.project import Project
from doryang.records.errors import StoreError
from doryang.samples import count_samples, find_sample

pytestmark = pytest.mark.usefixtures("each_store")

ID = "a" * 32


@pytest.fixture
def project():
    Path("doryang.toml").write_text("[production]\nsample = 1\nmax_segments = 1")
    return Project.open()


def posted(project, **fields):
    body = json.dumps([{"id": ID, "question": "Why?", "answer": "So."} | fields]).encode()
    return [(each.case.id, each) for each in read_posted(body, project.settings.production)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_posted_case_wins_over_spans_of_the_same_id(project, order):
    Receiver(project).store([[(ID, TraceParts())], posted(project)][::order])
    assert count_samples(project.database) == 1


def test_a_late_resend_of_a_sample_is_no_more_traffic(project):
    receiver = Receiver(project)
    receiver.store([posted(project)])
    with project.database.transaction() as connection:
        assert intake.expire_arrivals(connection, time.time() + 1, 10) == 1
    receiver.store([posted(project)])
    assert [each.exchanges for each in intake.traffic_counts(project.database)] == [1]


def test_a_time_far_ahead_is_replaced_kept_and_named(project, caplog):
    sampling._warn_of_future.cache_clear()
    Receiver(project).store([posted(project, time="2062-03-04T05:06:07Z")])
    case = find_sample(project.database, ID).sample.case
    assert case.time.timestamp() <= time.time()
    assert case.metadata["posted_time"].startswith("2062-03-04") and "2062-03-04" in caplog.text


def test_what_was_not_committed_takes_no_room_among_the_segments(project, monkeypatch):
    def refuse(*_):
        raise StoreError("The disk is full.")

    receiver = Receiver(project)
    with monkeypatch.context() as patch:
        patch.setattr(intake, "count_traffic", refuse)
        with pytest.raises(StoreError):
            receiver.store([posted(project, segment="lost")])
    receiver.store([posted(project, segment="kept")])
    assert find_sample(project.database, ID).sample.case.segment == "kept"


def test_no_id_of_the_user_is_stored(project):
    ids = {"user": "alice77", "user_id": "kimcs88", "ctx": {"user_id": "parkjh99", "user": "Why"}}
    Receiver(project).store([posted(project, question="Why Alice77 kimcs88 parkjh99?", **ids)])
    stored = find_sample(project.database, ID).sample
    assert stored.case.question == f"Why {stored.user} {stored.user} {stored.user}?"
    assert stored.case.metadata == {"ctx": {"user": "Why"}}
    assert b"kimcs88" not in msgspec.json.encode(stored)
