"""Alerts when harder queries become commoner, with and without the allowance for the mix.

500 all-or-nothing scores a day have a query type and a tier. On day 45 of 75 the hard type
(mean 0.55, against 0.92) goes from 10% to 50% of traffic. A real drop takes 0.2 from the tier gold,
which has 20% of traffic. "Alone" watches the tiers without the query types, so allows for nothing.

A real drop that comes with the shift is found in a median of one day.
"""

import argparse

import numpy as np
import polars as pl

from doryang.metrics import get_metrics
from doryang.monitor.replay import replay
from doryang.records.settings import MonitorSettings
from doryang.samples import DAY

DAYS, CHANGE, DAILY, NEVER = 75, 45, 500, 1000
SCENARIOS = {
    "no change": {},
    "shift": {"shift": CHANGE},
    "shift over 20 days": {"shift": CHANGE, "over": 20},
    "drop": {"drop": CHANGE},
    "shift and drop at once": {"shift": CHANGE, "drop": CHANGE},
    "drop 10 days after a shift": {"shift": CHANGE, "drop": CHANGE + 10},
}


def traffic(seed, shift=NEVER, drop=NEVER, over=0.001):
    rng, size = np.random.default_rng(seed), DAYS * DAILY
    days = np.sort(rng.uniform(0, DAYS, size))
    tiers = rng.choice(["free", "gold", "trial"], size, p=[0.75, 0.2, 0.05])
    hard = rng.random(size) < 0.1 + 0.4 * np.clip((days - shift) / over, 0, 1)
    means = np.where(hard, 0.55, 0.92) - 0.2 * ((tiers == "gold") & (days >= drop))
    columns = {"time": days * DAY, "by tier": tiers, "by type": np.where(hard, "hard", "easy")}
    return pl.DataFrame(columns | {"faithfulness": 1.0 * (rng.random(size) < means)}).with_columns(
        id=pl.row_index().cast(pl.String), version=pl.lit(None, pl.String), judge=pl.lit("one")
    )


def outcome(seed, dimensions=("tier", "type"), **change):
    """The false alerts in tiers since the change, and the days until the real drop is found."""
    metrics = [metric.info for metric in get_metrics(["faithfulness"])]
    alerts = replay(traffic(seed, **change), metrics, dimensions, MonitorSettings()).alerts
    found = [(a.segment, a.at.timestamp() / DAY) for a in alerts if a.dimension == "tier"]
    drop = change.get("drop", NEVER)
    delays = [day - drop for tier, day in found if tier == "gold" and day >= drop]
    return sum(day >= CHANGE for _, day in found) - len(delays), min(delays, default=np.inf)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    seeds = range(100_000, 100_000 + parser.parse_args().trials)
    for name, change in SCENARIOS.items():
        for title, dimensions in (("alone", ["tier"]), ("with types", ["tier", "type"])):
            false, days = np.array([outcome(seed, dimensions, **change) for seed in seeds]).T
            line = f"{name:28}{title:12}{false.mean():.2f} false alerts"
            if "drop" in change:
                line += f", {np.isfinite(days).mean():.0%} found, median {np.median(days):.2f} days"
            print(line, flush=True)


if __name__ == "__main__":
    main()
