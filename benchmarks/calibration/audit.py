"""Position bias in the verdicts that LLMBar (princeton-nlp) recorded in both orders."""

import sys

import doryang
from benchmarks.shared.common import read_rows

PUBLISHED = {"GPT-4/Vanilla": 0.95, "ChatGPT/Vanilla": 0.71}
"""Order consistency on the Natural subset."""


def main() -> int:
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
    sys.exit(main())
