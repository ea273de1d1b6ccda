"""The page that compares two runs."""

import msgspec
from fastapi import APIRouter, Request, Response

from doryang.experiments.comparison import Comparison
from doryang.experiments.views import comparison_context
from doryang.runs import open_case_set_run
from doryang.web.access import Reading
from doryang.web.pages import Name, Served, page, read_query

router = APIRouter()

_MOVED_CASES = 50


class _RunIds(msgspec.Struct, frozen=True):
    a: Name
    b: Name


@router.get("/compare")
def compare(request: Request, caller: Reading, served: Served) -> Response:
    ids = read_query(request, _RunIds)
    comparison = Comparison(open_case_set_run(served, ids.a), open_case_set_run(served, ids.b))
    context = comparison_context(comparison, most_cases=_MOVED_CASES)
    return page(request, "served/comparison.html", **context)
