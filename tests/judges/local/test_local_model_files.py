"""How the local judge comes by its model."""

import json
import os
import subprocess
import sys

import pytest
from support.needs import require_model

import doryang
from doryang.judges.local.download import FOLDER_VARIABLE, MODEL, REVISION, VOCABULARY, WEIGHTS
from doryang.judges.local.network import GRAPH, TUNING

CHUNK = "The museum is closed on Mondays."
PARAPHRASE = {"answer": "You can't visit on Mondays.", "contexts": [CHUNK]}


def faithfulness(*rows):
    run = doryang.evaluate(list(rows), "faithfulness", judges="local", progress=False)
    return [case.scores["faithfulness"].value for case in run.cases]


@pytest.fixture
def offline(monkeypatch, tmp_path):
    monkeypatch.setenv(FOLDER_VARIABLE, "")  # A new value, so that no loaded model is reused.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))


def test_copies_and_refusals_need_no_model(offline):
    chunks = [CHUNK, "On Mondays the museum is closed to all."]
    rows = [{"answer": answer, "contexts": chunks} for answer in (CHUNK, "I don't know.")]
    assert faithfulness(*rows) == [1, None]


def test_without_a_network_the_error_names_both_ways_out(offline):
    with pytest.raises(doryang.InputError, match=f"(?s)--judge builtin.*{FOLDER_VARIABLE}"):
        faithfulness(PARAPHRASE)


def test_a_python_without_onnx_runtime_is_told_so_before_any_download(offline, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(doryang.InputError, match="needs ONNX Runtime"):
        faithfulness(PARAPHRASE)


def test_a_damaged_download_is_named(offline, tmp_path):
    folder = tmp_path / "hub" / f"models--{MODEL.replace('/', '--')}" / "snapshots" / REVISION
    folder.mkdir(parents=True)
    for name in (VOCABULARY, WEIGHTS):
        (folder / name).write_text("cut")
    with pytest.raises(doryang.InputError, match="--force-download"):
        faithfulness(PARAPHRASE)


def test_a_folder_with_other_files_is_refused(monkeypatch, tmp_path):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(doryang.InputError, match=f"{VOCABULARY} cannot be read"):
        faithfulness(PARAPHRASE)
    (tmp_path / VOCABULARY).write_text("{}")
    with pytest.raises(doryang.InputError, match="belongs to another model"):
        faithfulness(PARAPHRASE)


def test_a_folder_serves_without_pytorch_and_leaves_no_telemetry_behind(tmp_path):
    source, home = require_model(), tmp_path / "home"
    home.mkdir()
    for name in (VOCABULARY, WEIGHTS):
        (tmp_path / name).symlink_to(source / name)
    (tmp_path / "answers.jsonl").write_text(json.dumps(PARAPHRASE))
    program = (
        "import sys, doryang; sys.modules['torch'] = sys.modules['huggingface_hub'] = None\n"
        "run = doryang.evaluate('answers.jsonl', 'faithfulness', judges='local', progress=False)\n"
        "print(run.metrics['faithfulness'].mean)"
    )
    # ONNX Runtime keeps an identifier in the home folder once its telemetry has started.
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    env = {**kept, "HOME": str(home), FOLDER_VARIABLE: str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.stderr == ""
    assert float(done.stdout) > 0.5
    assert list(home.iterdir()) == []


def test_the_files_that_the_package_ships_are_small():
    assert GRAPH.stat().st_size + TUNING.stat().st_size < 10_000_000
