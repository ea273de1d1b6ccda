"""Time and memory of `doryang cases build` on a large log, as a whole process.

The log is synthetic: each query joins two public ones (Banking77, or for one in five paraKQC),
one in ten repeats a popular query, and one in twenty holds an e-mail address or a phone number.

Of the million queries, 900,327 are distinct, and the time includes clustering them. The headline
figure is for JSON Lines. From CSV, it takes 36 s and 812 MiB.
"""

import argparse
import csv
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.shared.data import read_rows
from benchmarks.shared.processes import DORYANG, time_process

MOST_SECONDS, MOST_MIB = 120, 2e9 / 2**20


def log_rows(count: int) -> Iterator[dict]:
    rng = random.Random(0)
    english, korean = (
        [row["text"] for row in read_rows(f"{name}/queries")]
        for name in ("banking77", "parakqc_ko")
    )
    start = datetime(2026, 1, 1, tzinfo=UTC)
    for number in range(count):
        texts = korean if rng.random() < 0.2 else english
        if rng.random() < 0.1:
            query = texts[int(rng.paretovariate(0.7)) % len(texts)]
        else:
            query = " ".join(rng.choices(texts, k=2))
        if rng.random() < 0.05:
            phone = f"010-{rng.randrange(2000, 9999)}-{rng.randrange(1000, 9999)}"
            query += " " + rng.choice([f"user{number}@example.com", phone])
        yield {
            "id": f"r{number}",
            "timestamp": (start + timedelta(seconds=7 * number)).isoformat(),
            "user_id": f"u{rng.randrange(count // 10 + 1)}",
            "plan": rng.choices(["free", "pro", "enterprise"], [80, 19, 1])[0],
            "channel": rng.choice(["web", "app", "mail"]),
            "query": query,
        }


def write_log(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in log_rows(count))
        else:
            writer = csv.DictWriter(file, next(log_rows(1)))
            writer.writeheader()
            writer.writerows(log_rows(count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=1_000_000)
    parser.add_argument("--formats", nargs="+", choices=["jsonl", "csv"], default=["jsonl", "csv"])
    options = parser.parse_args()
    within = True
    print("| Log | MB | Different queries | Wall s | CPU s | Peak MiB |\n|---|---|---|---|---|---|")
    for kind in options.formats:
        with tempfile.TemporaryDirectory() as name:
            log = Path(name, f"log.{kind}")
            write_log(log, options.queries)
            cost = time_process([DORYANG, "cases", "build", log.name], cwd=log.parent)
            manifest = log.with_name("cases.jsonl.manifest.json").read_text(encoding="utf-8")
            traffic = json.loads(manifest)["traffic"]
            assert traffic["queries"] == options.queries
            print(
                f"| {options.queries:,} in {kind} | {log.stat().st_size / 1e6:.0f} "
                f"| {traffic['distinct']:,} | {cost.wall:.1f} | {cost.cpu:.1f} "
                f"| {cost.peak_mib:.0f} |",
                flush=True,
            )
            within &= cost.wall <= MOST_SECONDS and cost.peak_mib <= MOST_MIB
    sys.exit(0 if within else "Over two minutes or 2 GB.")


if __name__ == "__main__":
    main()
