"""How often 95% intervals hold the truth when cases come in conversations.

There are 27 settings, with 2,000 draws each. For 30 conversations with a correlation of 0.7 within
each, the coverage is:

    Interval of         Cases as independent    Clustered
    A mean                             62.8%        95.4%
    A difference                       62.1%        94.3%
    A corrected mean                   70.8%        97.7%

The benchmark also counts how well conversations are inferred from histories alone, on mtRAG (IBM).
"""

from collections import defaultdict
from itertools import product

from support.conversations import INTERVALS, coverage

from benchmarks.shared.data import read_rows
from doryang.files import read_cases
from doryang.runs.preparation import with_conversations

DRAWS = 2000


def simulated() -> None:
    print("interval        conversations  correlation  by case (width)  by conversation (width)")
    for interval, count, correlation in product(INTERVALS, (10, 30, 100), (0, 0.3, 0.7)):
        naive, clustered = (
            "{:.1%} ({:.2f})".format(
                *coverage(interval, count, correlation, clustered=each, draws=DRAWS)
            )
            for each in (False, True)
        )
        print(f"{interval:<16}{count:>13}{correlation:>13}{naive:>17}{clustered:>25}")


def inferred() -> None:
    rows = [r for r in read_rows("mtrag/mtrag_human_eval") if r["generator"] == "reference"]
    sources = defaultdict(set)
    for case in with_conversations(read_cases(rows)):
        sources[case.conversation or case.id].add(case.metadata["source_id"])
    mixed = sum(len(each) > 1 for each in sources.values())
    real = len({row["source_id"] for row in rows})
    print(
        f"mtRAG: {len(rows)} turns of {real} conversations; inferred {len(sources)}, {mixed} mixed"
    )


if __name__ == "__main__":
    inferred()
    simulated()
