import os
from unittest.mock import patch

import pytest


def require(condition, reason):
    """Skip where something is absent, except in CI, which must provide everything."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_model():
    """The folder of the local judge's model. No test downloads it."""
    from doryang.judges.local.download import model_folder
    from doryang.records.errors import InputError

    try:
        with patch("huggingface_hub.constants.HF_HUB_OFFLINE", True):
            return model_folder()
    except InputError:
        return require(False, "the local judge's model is not downloaded: run `make model`")
