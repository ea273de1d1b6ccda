import os

import pytest


def require(condition, reason):
    """Skip where something is absent, except in CI, which must provide everything."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
