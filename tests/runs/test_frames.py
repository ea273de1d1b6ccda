import pytest

import doryang
from doryang.files import read_cases


@pytest.mark.parametrize("method", ["to_pandas", "to_polars"])
def test_a_frame_tells_an_absent_answer_from_an_empty_one(method):
    outputs = [{"answer": "Nine."}, {}, {"answer": ""}]
    run = doryang.evaluate([{"question": "When?", "contexts": ["Nine."]} | o for o in outputs])
    assert [case.answer for case in read_cases(getattr(run, method)())] == ["Nine.", None, ""]
