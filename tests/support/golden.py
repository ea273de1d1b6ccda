"""What each of Doryang's judges does on fixed cases, recorded under its declared version.

To record it after adding a judge, raising a version or adding a case:

    cd tests && python -m support.golden [JUDGE ...]
"""

import asyncio
import json
import random
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

import msgspec
import numpy as np

from doryang.judges import JUDGE_KINDS, JudgeInputs, load_prompts
from doryang.judges.local.entailment import Entailment, Inference
from doryang.records.hashes import value_hash
from doryang.records.settings import JudgeSettings, RubricSettings
from support.golden_cases import CASES
from support.model_judges import using
from support.model_server import ModelServer, Reply, bag_of_words

FOLDER = Path(__file__).parents[1] / "judges" / "golden"
COMMAND = "cd tests && python -m support.golden"
_RUBRICS = (
    RubricSettings(name="brevity", criteria="Is it brief?"),
    RubricSettings(name="kind", criteria="Is it kind?", levels=("No.", "Yes."), reads=("answer",)),
)
_TOLERANCES = {"local": 0.01}
"""How far processors and versions of ONNX Runtime may move a number."""


class Refused(Exception):
    pass


class _Words:
    name, served = "words", None

    async def embed(self, texts):
        vectors = np.array([bag_of_words(text) for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _task(judge, case):
    """As the scorer would ask it."""
    aspects = judge.aspects.items()
    return case, frozenset(a for a, needs in aspects if all(getattr(case, f) for f in needs))


async def _verdicts(judge):
    found = await judge.judge([task for case in CASES if (task := _task(judge, case))[1]])
    ids = [case.id for case in CASES if _task(judge, case)[1]]
    return (await judge.identify()).version, dict(zip(ids, found, strict=True))


def _offline(kind, model=None):
    inputs = JudgeInputs(JudgeSettings(model=model or kind), Path(), _Words())
    return asyncio.run(_verdicts(JUDGE_KINDS[kind].open(inputs)))


def _local_named():
    """With a scripted model, whose reply turns on every character that it is given."""

    def infer(_, *pair):
        share = random.Random(repr(pair)).random()
        return Inference(share, 0.9 * (1 - share))

    with (
        patch.object(Entailment, "infer", infer),
        patch("doryang.judges.local.named.Weights"),
    ):
        return _offline("local", "local:scripted")


def _scripted(schema, draw):
    if "enum" in schema:
        return schema["enum"][int(draw() * len(schema["enum"]))]
    if schema["type"] == "object":
        return {name: _scripted(part, draw) for name, part in schema["properties"].items()}
    if schema["type"] == "array":
        size = schema.get("minItems", 0) + int(draw() * 2.5)
        return [_scripted(schema["items"], draw) for _ in range(size)]
    return ("When does the ferry leave?", "환불 기간", "It says so.", "…", "")[int(draw() * 5)]


def _reply(call):
    if call.kind != "chat" or call.is_probe:
        return None
    content = _scripted(call.schema, random.Random(call.user).random)
    if "fenced" in call.user:
        return f"```json\n{json.dumps(content)}\n```"
    return Reply("Sorry, no.") if "garbled" in call.user else content


def _request(call, prompts):
    """Prompts have hashes of their own, so each stands here by its name."""
    if call.kind == "embed":
        return call.texts
    system = call.system
    for name, text in prompts.items():
        system = system.replace(text, f"({name}.txt)")
    rest = {key: value for key, value in call.body.items() if key != "messages"}
    return {"system": system, "user": call.user, "rest": value_hash(json.dumps(rest))}


def _llm():
    prompts = load_prompts(None)

    async def work(judge):
        version, found = (await judge.identify()).version, {}
        for case in CASES:
            server.calls.clear()
            [verdicts] = await judge.judge([_task(judge, case)])
            if case.reference and case.answer:
                verdicts["preference"] = await judge.prefer(case, case.answer, case.reference)
            requests = sorted((_request(call, prompts) for call in server.calls), key=repr)
            found[case.id] = {**verdicts, "requests": requests}
        return version, found

    with ModelServer(_reply) as server:
        return using(server, work, rubrics=_RUBRICS, attempts=1)


JUDGES = {kind: partial(_offline, kind) for kind in JUDGE_KINDS}
JUDGES |= {"llm": _llm, "local-named": _local_named}
"""Each gives the judge's version, and what it did with each case."""


def _same(then, now, tolerance):
    if isinstance(then, dict) and isinstance(now, dict):
        return then.keys() == now.keys() and all(_same(then[k], now[k], tolerance) for k in then)
    if isinstance(then, list) and isinstance(now, list):
        return len(then) == len(now) and all(map(partial(_same, tolerance=tolerance), then, now))
    if isinstance(then, float) and isinstance(now, float):
        return abs(then - now) <= tolerance
    return then == now


class Golden:
    """One judge's file. Its first line holds the version, and a seal over it and the verdicts."""

    def __init__(self, name, folder=FOLDER):
        self._name, self._path = name, folder / f"{name}.jsonl"
        self._tolerance = _TOLERANCES.get(name, 1e-5)
        self._version, self._cases = "0", {}
        if not self._path.exists():
            return
        head, *lines = map(json.loads, self._path.read_bytes().splitlines())
        self._version, self._cases = head["version"], dict(lines)
        if head["seal"] != value_hash([self._version, self._cases]):
            raise Refused(f"{self._path} was edited by hand. Restore it, and run `{COMMAND}`.")

    def check(self, version, cases):
        if not self._cases:
            raise Refused(f"`{self._name}` has no golden verdicts. Run `{COMMAND} {self._name}`.")
        self._refuse_changes(version, cases := _plain(cases))
        if version != self._version or cases.keys() != self._cases.keys():
            raise Refused(f"`{self._name}` has a new version or new cases. Run `{COMMAND}`.")

    def write(self, version, cases):
        self._refuse_changes(version, cases := _plain(cases))
        cases |= self._cases if version == self._version else {}
        lines = [{"version": version, "seal": value_hash([version, cases])}, *cases.items()]
        self._path.write_bytes(b"".join(msgspec.json.encode(line) + b"\n" for line in lines))

    def _refuse_changes(self, version, cases):
        if int(version) < int(self._version):
            raise Refused(f"`{self._name}` had version {self._version}. A version may only rise.")
        recorded = self._cases if version == self._version else {}
        moved = [id for id in recorded if not _same(recorded[id], cases.get(id), self._tolerance)]
        if moved:
            then, now = recorded[moved[0]], cases.get(moved[0])
            if isinstance(now, dict):
                then, now = (
                    {key: value for key, value in one.items() if other.get(key) != value}
                    for one, other in ((then, now), (now, then))
                )
            raise Refused(
                f"`{self._name}` is still version {version}, but it now judges these cases "
                f"differently: {', '.join(moved)}.\nThe first was {then}\nand is now {now}\n"
                "If that is not meant, undo the change to the code or the dependency. If it is, "
                f"raise the judge's version in judges/registry.py, run `{COMMAND}`, and tell "
                "users in the changelog to measure their baselines and calibrations again."
            )


def _plain(cases):
    return json.loads(msgspec.json.encode(cases))


def main(names):
    if unknown := set(names) - set(JUDGES):
        sys.exit(f"Not in judges/registry.py: {', '.join(sorted(unknown))}.")
    try:
        for name in names or JUDGES:
            Golden(name).write(*JUDGES[name]())
    except Refused as refusal:
        sys.exit(str(refusal))


if __name__ == "__main__":
    main(sys.argv[1:])
