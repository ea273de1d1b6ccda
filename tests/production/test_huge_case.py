import json
from contextlib import closing

import pytest

from doryang.files.limits import MB
from doryang.production.intake.posted import read_posted
from doryang.production.intake.writer import Writer
from doryang.records.errors import InputError
from doryang.runs.project import Project


def test_a_huge_case_is_refused_but_a_large_request_is_not():
    project = Project.open(None, None)

    def read(body):
        return [(each.case.id, each) for each in read_posted(body, project.settings.production)]

    huge = json.dumps([{"question": "When?"}, {"answer": "a" * 8 * MB}]).encode()
    with closing(Writer(project)) as writer:
        with pytest.raises(InputError, match="Case or trace 2 holds more than 8 MB"):
            writer.submit(huge, read).result()
        assert writer.submit(b'[{"question": "When?"}]' + b" " * 9 * MB, read).result() == 1
