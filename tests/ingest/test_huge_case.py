import json
import time
from contextlib import closing
from pathlib import Path

import pytest

from doryang.files import MB
from doryang.ingest.posted import read_posted
from doryang.ingest.receiver import Receiver, Writer
from doryang.ingest.scoring import SampleScorer
from doryang.project import Project
from doryang.records.errors import InputError


def test_a_huge_case_is_refused_but_a_large_request_is_not():
    project = Project.open(None, None)

    def read(body):
        return [(each.case.id, each) for each in read_posted(body, project.settings.production)]

    huge = json.dumps([{"question": "When?"}, {"answer": "a" * 8 * MB}]).encode()
    with closing(Writer(project)) as writer:
        with pytest.raises(InputError, match="Case or trace 2 holds more than 8 MB"):
            writer.submit(huge, read).result()
        assert writer.submit(b'[{"question": "When?"}]' + b" " * 9 * MB, read).result() == 1


def test_a_sample_too_large_to_judge_is_no_trouble_and_is_not_tried_again():
    Path("doryang.toml").write_text("[production]\nsample = 1.0\n")
    project = Project.open(None, None)
    body = json.dumps([{"question": "When?", "answer": "Noon.", "contexts": ["Noon."] * 10_001}])
    (exchange,) = read_posted(body.encode(), project.settings.production)
    Receiver(project).store([[("a", exchange)]])
    with SampleScorer(project) as scorer:
        assert scorer.score_due() == 1
        assert scorer.score_due(time.time() + 600) == 0
