"""`local:NAME` and the local embedder.

The models in a folder are tiny and give one fixed output, so they test loading alone.
"""

import asyncio
import json
import socket
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from support.needs import require

from doryang.judges.local.download import MODEL
from doryang.judges.local.embedder import LocalEmbedder
from doryang.judges.local.entailment import Entailment
from doryang.judges.local.named import NamedJudge
from doryang.judges.local.weights import Weights
from doryang.judges.local.windows import overlapping
from doryang.providers import CallFailed
from doryang.records.cases import Case, Chunk, Turn
from doryang.records.errors import InputError
from doryang.records.verdicts import ANSWER_SUPPORT, RELEVANCY, Unjudged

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
def extra():
    require(find_spec("sentence_transformers"), "the 'local' extra is not installed")


@pytest.fixture
def folder(extra, tmp_path):
    return tmp_path / "nli"


def verdict(folder):
    # Longer than the model's 64 positions, so that it fails unless it is windowed.
    case = Case(id="1", answer="The shop is old.", contexts=(Chunk("the shop is big and " * 25),))
    return ask(NamedJudge("local", folder.name, None, folder.parent), case, ANSWER_SUPPORT)


def ask(judge, case, aspect):
    return asyncio.run(judge.judge([(case, frozenset([aspect]))]))[0][aspect]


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
        judge = NamedJudge("local", "nli", LocalEmbedder("nli", folder.parent), folder.parent)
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
        asyncio.run(NamedJudge("local", model, None, folder.parent).identify())


def test_a_missing_extra_gets_the_install_command(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match=r"pip install .*\[local\]"):
        NamedJudge("local", "nli", None, tmp_path)


def test_a_model_of_the_hub_reads_meaning_and_then_needs_no_network(extra, monkeypatch, capfd):
    from huggingface_hub import close_session

    version = Weights(MODEL, Path()).version
    with Weights(MODEL, Path()).loading():
        capfd.readouterr()
    close_session()  # An open connection would need no look-up.
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("used the network"))
    judge = NamedJudge("local", MODEL, None, Path())
    case = Case(
        id="1",
        answer="박물관은 1987년에 문을 열었습니다. It is open on Mondays.",
        contexts=(Chunk("The museum opened in 1987. It is closed on Mondays."),),
    )
    claims = ask(judge, case, ANSWER_SUPPORT).claims
    assert [claim.label for claim in claims] == ["supported", "contradicted"]
    assert asyncio.run(judge.identify([ANSWER_SUPPORT])).served == version
    assert capfd.readouterr() == ("", "")


def test_the_end_of_a_long_premise_or_hypothesis_is_read(extra):
    infer = Entailment(Weights(MODEL, Path())).infer
    padding = "The weather was mild and the streets were quiet. " * 45
    wrong = padding[:1127] + "The weather was freezing and the streets were loud. " * 9
    assert infer(padding + "The mayor resigned.", "The mayor stepped down.").entailment > 0.5
    assert infer(padding[:49], wrong).entailment < 0.5


def test_relevancy_is_a_cosine_with_the_question_in_its_context(folder):
    class FerryOrNot:
        async def embed(self, texts):
            if "storm" in texts[-1]:
                raise CallFailed("no reply")
            return np.array([("ferry" in text, "ferry" not in text) for text in texts], float)

    def relevancy(answer, *history):
        case = Case(id="1", question="And on Sundays?", answer=answer, history=history)
        return ask(NamedJudge("local", "nli", FerryOrNot(), folder.parent), case, RELEVANCY)

    answer = "The island ferry then leaves the harbour two hours later."
    earlier = Turn("user", "When does the ferry leave?"), Turn("assistant", "At 06:40.")
    assert (relevancy(answer, *earlier).value, relevancy(answer).value) == (1, 0)
    assert relevancy("A storm closes the whole harbour.") == Unjudged("judge_failed", "no reply")


def test_vectors_are_unit_length_and_cover_the_whole_text(extra):
    embedder = LocalEmbedder(None, Path())
    filler = "the weather was mild and the streets were quiet and " * 15
    ending = "Whales are mammals that live in the ocean. " * 12
    texts = ["고래는 바다에 사는 포유류다.", filler + ending, filler, "", "\ud83d"]
    vectors = asyncio.run(embedder.embed(texts))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1] * 5, abs=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    assert len(asyncio.run(embedder.embed([]))) == 0


def test_windows_leave_nothing_out():
    for length in range(60):
        ranges = overlapping(length, 8)
        assert {place for pair in ranges for place in range(*pair)} == set(range(length))
        assert all(end - start <= 8 for start, end in ranges)
