import pytest
from support.needs import require_model

from doryang.judges.local.judge import LocalJudge


@pytest.fixture(scope="session")
def judge():
    require_model()
    return LocalJudge()
