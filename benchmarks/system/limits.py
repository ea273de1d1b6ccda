"""Oversized input under a cap on memory and time: each must be read, or refused in plain words.

Name checks to run only those. The exit code is 1 if any crashed or met a cap.
"""

import gzip
import json
import os
import resource
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from itertools import chain, repeat
from pathlib import Path

from benchmarks.shared.processes import DORYANG

MB = 2**20
MEMORY_BYTES = 2048 * MB
CPU_SECONDS = 20
WALL_SECONDS = 120
OUTCOMES = {0: "read", 2: "refused", 3: "incomplete"}

SCORE = ("score", "FILE")
MONITOR = ("monitor", "FILE")
RETRIEVAL = ("retrieval", "FILE", "FILE")
CASE = {"question": "When does it leave?", "answer": "At noon.", "contexts": ["It leaves at noon."]}
SCORED = {"time": "2026-03-01", "faithfulness": 1}

Writer = Callable[[Path], None]


def text(parts: Callable[[], Iterable[str]]) -> Writer:
    def write(path: Path) -> None:
        with path.open("w") as file:
            file.writelines(parts())

    return write


def rows(records: Callable[[], Iterable[dict]]) -> Writer:
    return text(lambda: (json.dumps(record) + "\n" for record in records()))


def gzip_bomb(head: str, unit: str) -> Writer:
    """8 GB when unpacked."""

    def write(path: Path) -> None:
        member = gzip.compress(unit.encode() * (8 * MB // len(unit)))
        path.write_bytes(gzip.compress(head.encode()) + member * 1024)

    return write


def zip_bomb(path: Path) -> None:
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        sheet.writelines(repeat(b" " * MB, 160))


def nested(record: dict) -> Writer:
    return text(lambda: [json.dumps(record)[:-1], ', "x": ', "[" * 10**5, "]" * 10**5, "}\n"])


def wide(header: str, row: str, columns: int) -> Writer:
    names = (f",c{n}" for n in range(columns))
    return text(lambda: chain([header], names, ["\n", row, ",1" * columns, "\n"]))


def prose(characters: int) -> str:
    return "".join(f"Ferry {n} leaves gate {n % 97} at noon. " for n in range(characters // 36))


def segmented(record: dict, segments: int) -> Writer:
    return rows(lambda: ({**record, "segment": f"s{n % segments}"} for n in range(2 * segments)))


CHECKS: dict[str, tuple[tuple[str, ...], Writer]] = {
    "one-line.jsonl.gz": (SCORE, gzip_bomb('{"answer": "', "a")),
    "empty-lines.jsonl.gz": (SCORE, gzip_bomb('{"answer": "a"}\n', "\n")),
    "empty-lines.csv.gz": (SCORE, gzip_bomb("question,answer\n", "\n")),
    "rows.csv.gz": (SCORE, gzip_bomb("question,answer\n", "a,b\n")),
    "scores.csv.gz": (MONITOR, gzip_bomb("time,faithfulness\n", "2026-03-01,1\n")),
    "qrels.txt.gz": (RETRIEVAL, gzip_bomb("", "q 0 d 1\n")),
    "bomb.xlsx": (SCORE, zip_bomb),
    "deep.jsonl": (SCORE, nested(CASE)),
    "deep-scores.jsonl": (MONITOR, nested(SCORED)),
    "deep-cell.csv": (SCORE, text(lambda: ["answer,contexts\na,", "[" * 10**5, "]" * 10**5])),
    "long-cell.csv": (SCORE, text(lambda: ["question,answer\nq,", "a" * 70 * MB])),
    "commas.csv": (SCORE, text(lambda: ["question,answer\nq,a", "," * 60 * MB])),
    "long-answer.jsonl": (SCORE, rows(lambda: [CASE | {"answer": prose(30 * MB)}])),
    "long-chunk.jsonl": (SCORE, rows(lambda: [CASE | {"contexts": [prose(30 * MB)]}])),
    "many-chunks.jsonl": (SCORE, rows(lambda: [CASE | {"contexts": ["Noon."] * 10**6}])),
    "columns.csv": (SCORE, wide("question,answer", "q,a", 16_000)),
    "more-columns.csv": (SCORE, wide("question,answer", "q,a", 200_000)),
    "score-columns.csv": (MONITOR, wide("time,faithfulness", "2026-03-01,1", 200_000)),
    "keys.jsonl": (SCORE, rows(lambda: (CASE | {f"k{n}": 1} for n in range(5000)))),
    "score-keys.jsonl": (MONITOR, rows(lambda: (SCORED | {f"k{n}": 1} for n in range(20_000)))),
    "segments.jsonl": (SCORE, segmented(CASE, 5000)),
    "score-segments.jsonl": (MONITOR, segmented(SCORED, 5000)),
}


def capped() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def check(name: str) -> bool:
    command, write = CHECKS[name]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as errors:
        write(Path(folder, name))
        arguments = [name if word == "FILE" else word for word in command]
        process = subprocess.Popen(
            ["timeout", str(WALL_SECONDS), DORYANG, *arguments],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            preexec_fn=capped,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = code = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        message = " ".join(errors.read().split())
    outcome = OUTCOMES.get(code, f"FAILED ({code})")
    cost = f"{usage.ru_utime + usage.ru_stime:5.1f} s {usage.ru_maxrss / 1024:5.0f} MiB"
    print(f"{name:22} {outcome:12} {cost}  {message[-170:]}", flush=True)
    return code in OUTCOMES


if __name__ == "__main__":
    passed = [check(name) for name in sys.argv[1:] or CHECKS]
    sys.exit(not all(passed))
