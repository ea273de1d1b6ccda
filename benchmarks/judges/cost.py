"""What the four usual RAG metrics cost with a language-model judge, beside ragas and DeepEval.

    python -m benchmarks.judges.cost [CASES]

Each tool is a whole process that scores standard cases (see shared/data.py), and each peer is in
its fastest configuration. This process is the scripted server, which takes 200 ms a call and works
on 16 at once, whoever asks. Everything runs with loopback only, for which `unshare` needs root.

    A case                          Doryang      ragas    DeepEval
    Embedding calls                    0.12          2           0
    Longest chain of model calls          1          5           2
    Client CPU, with start-up        9.2 ms    36.3 ms     29.1 ms

Doryang makes one more model call a run. It and DeepEval keep all 16 slots full, so the number of
calls caps the ratio of their speeds at 2.24. A second run makes one call of 61 characters. When
only the answers change, no call on the reference is repeated.

With correctness, both noise sensitivities and citations, a case takes 14,559 characters. ragas
takes 140,942, with one noise sensitivity and no citations.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from support import model_server
from support.judged_runs import CORE, IN_FLIGHT, SCORE, make_project, scores_in
from support.model_server import Call, ModelServer
from support.scripts import filled, varied

from benchmarks.shared.data import standard_cases
from benchmarks.shared.processes import QUIET, Cost, peer_python, time_process
from doryang.metrics import CORE_METRICS

DELAY = 0.2
PEERS = ("ragas", "deepeval")
EXTENDED = (
    *CORE_METRICS,
    *("correctness_precision", "correctness_recall"),
    *("noise_sensitivity", "noise_sensitivity_irrelevant", "context_utilization", "self_knowledge"),
    *("citation_precision", "citation_recall"),
)
# As a model would answer on the standard case. Ten truths from thirty sentences favours DeepEval.
LIST_SIZES = {"statements": 5, "claims": 5, "verdicts": 5, "truths": 10, "classifications": 2}


class ScriptedJudge:
    """The server's hook: valid replies of a realistic size, and when each call was served."""

    def __init__(self, words: list[str], delay: float) -> None:
        self.served: list[tuple[float, float, Call]] = []
        self._words, self._delay = words, delay
        self._slots = threading.Semaphore(IN_FLIGHT)

    def __call__(self, call: Call) -> object:
        for message in call.body.get("messages", ()):
            if not isinstance(message["content"], str):  # DeepEval sends a list of parts.
                message["content"] = "".join(part["text"] for part in message["content"])
        reply = self._reply(call) if call.kind == "chat" and not call.is_probe else None
        with self._slots:
            started = time.perf_counter()
            time.sleep(self._delay)
            self.served.append((started, time.perf_counter(), call))
        return reply

    def _reply(self, call: Call) -> object:
        # ragas puts its schema in the system message.
        schema = call.schema or json.JSONDecoder().raw_decode(call.system, call.system.find("{"))[0]
        on_reference = "ContextualRecallVerdict" in schema.get("$defs", {})
        sizes = LIST_SIZES | ({"verdicts": 2} if on_reference else {})
        reply = filled(schema, call.number, self._words, sizes)
        return reply | ({"noncommittal": 0} if "noncommittal" in reply else {})


@dataclass(frozen=True)
class Trial:
    cost: Cost
    served: list[tuple[float, float, Call]]

    def calls(self, kind: str) -> list[Call]:
        return [call for _, _, call in self.served if call.kind == kind and not call.is_probe]

    @property
    def span(self) -> float:
        """From the first call to the last reply, which leaves out start-up."""
        return max(end for _, end, _ in self.served) - min(start for start, _, _ in self.served)

    def chain(self, *kinds: str) -> int:
        """The most calls of which each began after the one before had ended."""
        length, free_from = 0, 0.0
        for start, end, call in sorted(self.served, key=lambda served: served[1]):
            if call.kind in kinds and not call.is_probe and start >= free_from:
                length, free_from = length + 1, end
        return length


def trial(tool: str, rows: list[dict], delay: float) -> Trial:
    """Any tool that leaves a judgement missing ends with a status that stops the benchmark."""
    judge = ScriptedJudge(" ".join(rows[0]["contexts"]).split(), delay)
    with tempfile.TemporaryDirectory() as scratch, ModelServer(judge) as server:
        folder, command = make_project(scratch, server, rows), SCORE
        if tool == "doryang_extended":
            command = [",".join(EXTENDED) if word == CORE else word for word in SCORE]
        elif tool != "doryang":
            script = str(Path(__file__).resolve().with_name("cost_peer.py"))
            command = [peer_python(tool.removesuffix("_extended")), script, tool, server.base_url]
        return Trial(time_process(command, cwd=folder, env=QUIET), judge.served)


def measure(tool: str, rows: list[dict]) -> dict[str, float]:
    trial(tool, rows[:1], 0)  # Warms the disk cache and compiles the imports.
    # One case alone gives the start-up cost; slow replies keep its rounds of calls apart.
    one, whole, count = trial(tool, rows[:1], 0.5), trial(tool, rows, DELAY), len(rows)
    chats = whole.calls("chat")
    schemas = (json.dumps(call.schema, separators=(",", ":")) for call in chats if call.schema)
    return {
        "Model calls a case": len(chats) / count,
        "Embedding calls a case": len(whole.calls("embed")) / count,
        "Calls to learn the model, in all": sum(call.is_probe for _, _, call in whole.served),
        "Message characters a case": sum(len(call.text) for call in chats) / count,
        "Schema characters beside them": sum(map(len, schemas)) / count,
        "Longest chain of model calls": one.chain("chat"),
        "Longest chain with embeddings": one.chain("chat", "embed"),
        "CPU ms a case, with start-up": 1000 * whole.cost.cpu / count,
        "CPU ms a case, without": 1000 * (whole.cost.cpu - one.cost.cpu) / (count - 1),
        "Wall s, with start-up": whole.cost.wall,
        "Wall s, first call to last": whole.span,
        "Wall s if all slots stayed full": len(whole.served) * DELAY / IN_FLIGHT,
    }


def extended(rows: list[dict]) -> None:
    """ragas runs one mode of noise sensitivity, and has no metric of citations."""
    cited = [row | {"answer": with_citations(row["answer"])} for row in rows]
    print(f"{f'With correctness and noise, {len(rows)}':<34}{'doryang':>11}{'ragas':>11}")
    trials = [trial(f"{tool}_extended", cited, 0) for tool in ("doryang", "ragas")]
    figures = {
        "Model calls a case": [len(each.calls("chat")) for each in trials],
        "Embedding calls a case": [len(each.calls("embed")) for each in trials],
        "Message characters a case": [sum(len(c.text) for c in t.calls("chat")) for t in trials],
    }
    for name, totals in figures.items():
        print(f"{name:<34}" + "".join(f"{total / len(rows):>11,.2f}" for total in totals))


def with_citations(answer: str) -> str:
    sentences = answer.removesuffix(".").split(". ")
    return " ".join(f"{text} [{number}]." for number, text in enumerate(sentences, 1))


def reruns(rows: list[dict]) -> None:
    with tempfile.TemporaryDirectory() as scratch, ModelServer(varied) as server:
        first = scores_in(make_project(scratch, server, rows))
        print(f"Doryang gave {sum(v is not None for v in first.values())} of {len(first)} scores")
        server.calls.clear()
        same = scores_in(scratch) == first
        sent = sum(len(call.text) for call in server.calls)
        print(f"Second run: {len(server.calls)} call(s), {sent} characters; same scores: {same}")
        server.calls.clear()
        changed = [row | {"answer": f"In short: {row['answer']}"} for row in rows]
        scores_in(make_project(scratch, server, changed))
        again = sum(call.purpose == "reference" for call in server.chats)
        print(f"Answers changed: {len(server.chats)} model calls, {again} on the reference")


def main(count: int) -> None:
    model_server.DIMENSIONS = 1536
    rows = list(standard_cases(count))
    figures = {tool: measure(tool, rows) for tool in ("doryang", *PEERS)}
    print(f"{f'{count} cases':<34}" + "".join(f"{tool:>11}" for tool in figures))
    for name, ours in figures["doryang"].items():
        line = f"{name:<34}" + "".join(f"{each[name]:>11,.2f}" for each in figures.values())
        if name.startswith("Wall"):
            line += f"   {min(figures[peer][name] for peer in PEERS) / ours:.2f}× the best peer"
        print(line)
    reruns(rows)
    extended(rows[:20])


if __name__ == "__main__":
    if "DORYANG_LOOPBACK_ONLY" in os.environ:
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        main(int(sys.argv[1]) if sys.argv[1:] else 200)
    else:
        for peer in PEERS:
            peer_python(peer)  # Installs it while there is still a network.
        environment = os.environ | {"DORYANG_LOOPBACK_ONLY": "1"}
        os.execvpe("unshare", ["unshare", "-n", sys.executable, *sys.orig_argv[1:]], environment)
