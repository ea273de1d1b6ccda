"""Position bias in the verdicts that LLMBar (princeton-nlp) recorded in both orders.

Nothing is tuned here. The audit takes the Natural subset with the Vanilla prompt: it clears GPT-4
and finds ChatGPT biased. The exit status is 1 if their consistency is not the published one.

Accuracy is against people's preferences on all 885 pairs, here with the Metrics_Reference prompt.
A flip counts as a tie, so accuracy in both orders is the mean of the single orders. The gain is in
knowing which verdicts to doubt.

    Judge      A first    B first     Both    Flipped    Where the orders agree
    GPT-4        0.818      0.820    0.819        13%                     0.868
    PaLM2        0.708      0.715    0.712        28%                     0.794
    ChatGPT      0.607      0.595    0.601        41%                     0.671
"""

import sys

import numpy as np

import doryang
from benchmarks.shared.agreement import estimate
from benchmarks.shared.data import read_rows
from doryang.experiments import average_orders

PUBLISHED = {"GPT-4/Vanilla": 0.95, "ChatGPT/Vanilla": 0.71}
"""Order consistency on the Natural subset."""


def both_order_line(rows: list[dict], judge: str) -> str:
    """Only pairs with a verdict in both orders count, as in the product."""
    given = [row for row in rows if judge in row["judges"]]
    whole = [row for row in given if None not in row["judges"][judge].values()]
    verdicts = [row["judges"][judge] for row in whole]
    gold = np.array([float(row["gold"] == "b") for row in whole])
    found = [average_orders(float(v["ab"] == "a"), float(v["ba"] == "b")) for v in verdicts]
    credit = 1 - np.abs(np.array([preference.value for preference in found]) - gold)
    changed = np.array([preference.order_changed for preference in found])
    ab, ba = (np.mean([v[order] == "b" for v in verdicts] == gold) for order in ("ab", "ba"))
    decided = estimate(lambda at: credit[at][~changed[at]].mean(), range(len(whole)))
    return (
        f"{judge:<28}{len(whole):>4}/{len(given):<5}{ab:>8.3f}{ba:>8.3f}{credit.mean():>8.3f}"
        f"{changed.mean():>9.3f}   {decided}"
    )


def accuracy_by_order() -> None:
    rows = read_rows("llmbar/pairs")
    print(f"\nLLMBar: accuracy of each judge that was recorded on all {len(rows)} pairs")
    print(f"  {'':<28}{'scored':<10} A first B first    both  flipped   where the orders agree")
    for judge in sorted(set.intersection(*(set(row["judges"]) for row in rows))):
        print(f"  {both_order_line(rows, judge)}")
    print("  A flip is a tie and earns half, so `both` is the mean of the two single orders.")


def audit_consistency() -> int:
    audit = doryang.audit_pairs(
        {"id": row["id"], "judge": judge, **verdicts}
        for row in read_rows("llmbar/pairs")
        if row["subset"] == "Natural"
        for judge, verdicts in row["judges"].items()
        if judge.endswith("/Vanilla")
    )
    for each in audit.measurements:
        kept = each.consistency
        print(
            f"{each.judge:21} {each.measured:3}/{each.total} pairs  "
            f"consistency {kept.mean:.0%} ({kept.low:.0%} to {kept.high:.0%})  "
            f"lean {each.effect:+.3f} ({each.low:+.3f} to {each.high:+.3f})  {each.finding}"
        )
    found = {each.judge: each.consistency.mean for each in audit.measurements}
    differing = [judge for judge, share in PUBLISHED.items() if found[judge] != share]
    print(f"Differs from the published figure: {', '.join(differing) or 'none'}")
    return 1 if differing else 0


if __name__ == "__main__":
    status = audit_consistency()
    accuracy_by_order()
    sys.exit(status)
