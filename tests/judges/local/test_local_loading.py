"""Models in a folder. They are tiny and give one fixed output, so they test loading alone."""

import asyncio
import json
import sys

import pytest

from doryang.judges.local import LocalEmbedder, LocalJudge
from doryang.judges.local.windows import overlapping
from doryang.records.cases import Case, Chunk
from doryang.records.errors import InputError
from doryang.records.verdicts import ANSWER_SUPPORT

LABELS = ("entailment", "neutral", "contradiction")


def save_model(folder, labels=LABELS, logits=(9.0, 0.0, 0.0), *, with_head=True):
    import torch
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *map(str, range(200))]
    config = BertConfig(
        vocab_size=len(words),
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        max_position_embeddings=64,
        id2label=dict(enumerate(labels)),
    )
    model = BertForSequenceClassification(config)
    model.classifier.weight.data.zero_()
    model.classifier.bias.data = torch.tensor(logits)
    (model if with_head else model.bert).save_pretrained(folder)
    BertTokenizer({word: index for index, word in enumerate(words)}).save_pretrained(folder)


@pytest.fixture
def folder(extra, tmp_path):
    return tmp_path / "nli"


def verdict(folder):
    # Longer than the model's 64 positions, so that it fails unless it is windowed.
    case = Case(id="1", answer="The shop is old.", contexts=(Chunk("the shop is big and " * 25),))
    judge = LocalJudge("local", folder.name, None, folder.parent)
    return asyncio.run(judge.judge([(case, frozenset([ANSWER_SUPPORT]))]))[0][ANSWER_SUPPORT]


@pytest.mark.parametrize(
    ("labels", "logits", "label"),
    [
        (LABELS, (9.0, 0.0, 0.0), "supported"),
        (("CONTRADICTION", "NEUTRAL", "ENTAILMENT"), (9.0, 0.0, 0.0), "contradicted"),
        (("not_entailment", "entailment"), (9.0, 0.0), "not_found"),
    ],
)
def test_the_order_of_labels_comes_from_the_model(folder, labels, logits, label):
    save_model(folder, labels, logits)
    assert verdict(folder).claims[0].label == label


def test_an_output_that_is_no_number_is_no_score(folder):
    save_model(folder, logits=(float("nan"), 0.0, 0.0))
    assert verdict(folder).status == "judge_failed"


@pytest.mark.parametrize(
    ("options", "lost", "message"),
    [
        ({"labels": ("good", "fair", "bad")}, None, "must be an NLI model"),
        ({"with_head": False}, None, "weights lack classifier"),
        ({}, "tokenizer.json", "tokenizer"),
        ({}, "model.safetensors", "model.safetensors"),
    ],
)
def test_an_unfit_model_is_refused(folder, options, lost, message):
    save_model(folder, **options)
    if lost:
        (folder / lost).unlink()
    with pytest.raises(InputError, match=f"local:nli: cannot use .*{message}"):
        verdict(folder)


def test_code_that_comes_with_a_model_is_never_run(folder):
    save_model(folder)
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w').close()")
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="custom code"):
        verdict(folder)
    with pytest.raises(InputError, match="custom code"):
        asyncio.run(LocalEmbedder("nli", folder.parent).embed(["text"]))
    assert not (folder / "ran").exists()


def test_the_identity_follows_the_weights(folder):
    def identify():
        judge = LocalJudge("local", "nli", LocalEmbedder("nli", folder.parent), folder.parent)
        return asyncio.run(judge.identify())

    save_model(folder)
    before = identify()
    assert identify() == before
    save_model(folder, logits=(0.0, 9.0, 0.0))
    after = identify()
    assert after.served != before.served
    assert after.embedder != before.embedder


@pytest.mark.parametrize("model", ["./absent", "absent/model"])
def test_a_missing_model_is_named(folder, monkeypatch, model):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=f"local:{model}: there is no folder"):
        asyncio.run(LocalJudge("local", model, None, folder.parent).identify())


def test_a_missing_extra_gets_the_install_command(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match=r"pip install .*\[local\]"):
        LocalJudge("local", None, None, tmp_path)


def test_windows_leave_nothing_out():
    for length in range(60):
        ranges = overlapping(length, 8)
        assert {place for pair in ranges for place in range(*pair)} == set(range(length))
        assert all(end - start <= 8 for start, end in ranges)
