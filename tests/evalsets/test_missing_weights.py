"""A case that was added by hand, without a weight."""

import pytest

from doryang.evalsets.labels.labelling import progress
from doryang.evalsets.traffic.logs import read_traffic
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.runs.project import Project
from doryang.runs.redacting import open_redactor


@pytest.mark.parametrize(("weight", "share"), [(1 / 9, 1 / 10), (11, 1 / 100)])
def test_it_is_an_average_case_among_shares_and_one_among_counts(weight, share):
    cases = [Case(id=str(n), weight=weight) for n in range(9)]
    added = Case(id="added", reference="Yes.")
    assert progress([*cases, added], "cases.jsonl", 1).share == pytest.approx(share)


@pytest.mark.parametrize("missing", [{}, {"weight": None}, {"weight": ""}])
def test_it_is_refused_in_traffic_of_shares(missing):
    rows = [{"question": "When?", "weight": 0.01}, {"question": "Where?", **missing}]
    with pytest.raises(InputError, match="Give every row a weight"):
        read_traffic(rows, open_redactor(Project.open()))
