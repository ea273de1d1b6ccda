from importlib.util import find_spec
from pathlib import Path

import pytest
from support.needs import require

from doryang.judges.local import LocalEmbedder, LocalJudge


@pytest.fixture(scope="session")
def extra():
    require(find_spec("sentence_transformers"), "the 'local' extra is not installed")


@pytest.fixture(scope="session")
def embedder(extra):
    return LocalEmbedder(None, Path.cwd())


@pytest.fixture(scope="session")
def judge(embedder):
    return LocalJudge("local", None, embedder, Path.cwd())
