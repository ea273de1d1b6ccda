"""The monitor, with default settings, on simulated traffic, beside two common rules.

500 all-or-nothing scores a day fall in 20 segments, at random hours. Means drift by a sine of
0.02 and by daily noise. Of 208 days, the first 28 are the warm-up; changes start on day 74.
The other rules are tuned on separate quiet traffic to one false alert in 90 days.
A delay counts calendar days, the first being 1, and is capped at 60.

With `--seed 300000`, the monitor's false alerts in 90 days are 0.91 with four metrics, 0.72 with
three dimensions, 0.62 at 5,000 scores a day, and 1.02 with three times the daily noise. It finds a
drop of 0.2 at 1% of traffic in 5.7 ± 0.2 days with square-root sampling. When four metrics fall at
once, it finds 0.2 in 3.2 days at 5% and in 11.2 days at 1%.

                                        Monitor      σ, overall    σ, by segment    Weekly z
    Days to find 0.3 at 1%              7.2 ± 0.3          38.7             59.4        15.5
    A slow decline caught at 5%             98.7%         84.0%             0.3%       13.0%
    A slow decline caught at 1%             60.7%         82.3%             3.7%        6.7%
    An alert in a mix shift's week           7.0%         74.3%            24.3%        7.0%

The overall rule's delays near 40 days, and most of its catches, are chance alerts.

`--only second-falls --seed 500000 --trials 99` deepens a drop of 0.3 after 12 hours, in a third of
the traffic:

    The drop grows to    Scores a day    A new alert within six days    Median delay
    0.8                           500                       24 of 27         5 hours
    0.6                           500                       15 of 27        34 hours
    0.6                         5,000                       33 of 33          1 hour

A drop of 0.2 that begins at the midnight after a false alert gets an alert of its own in 4 of 38
trials. Otherwise the open alert stands for it.
"""

import argparse
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from doryang.monitor.detector import Detector
from doryang.records.settings import MonitorSettings

DAYS, WARM_UP, CHANGE, CAP, SEGMENTS = 208, 28, 74, 60, 20
SHARES = np.arange(1, SEGMENTS + 1) ** -1.15
SHARES /= SHARES.sum()
MEANS = np.resize([0.90, 0.80, 0.85, 0.75, 0.95], SEGMENTS)
MEANS[[2, 4, 17, 19]] = MEANS[[4, 2, 19, 17]]
SEGMENT_WITH = {"33%": 0, "5%": 4, "1%": 19}
SINCE_CHANGE = (np.arange(DAYS) - CHANGE)[:, None]
RULES = ("3σ global", "3σ segment", "weekly z")


@dataclass(frozen=True)
class Traffic:
    daily: int = 500
    noise: float = 0.1
    metrics: int = 1
    power: float = 1.0
    """Segments are sampled in proportion to this power of their traffic."""
    dimensions: int = 1
    segment: int = 0
    drop: float = 0.0
    decline: float = 0.0
    """Over 120 days."""
    mix_shift: bool = False

    def draw(self, seed):
        """Counts and sums by day, hour and series. Days before the change depend on no change."""
        rng = np.random.default_rng(seed)
        shares = np.tile(SHARES**self.power, (DAYS, 1))
        if self.mix_shift:
            shares[CHANGE:, MEANS <= 0.8] *= 3
        shares /= shares.sum(1, keepdims=True)
        phases = rng.uniform(0, 2 * np.pi, SEGMENTS)
        means = MEANS + 0.02 * np.sin(2 * np.pi * SINCE_CHANGE / 120 + phases)
        loss = self.drop * (SINCE_CHANGE >= 0) + self.decline * np.clip(SINCE_CHANGE / 120, 0, 1)
        means[:, self.segment] -= loss[:, 0]
        means = 1 / (1 + (1 / means - 1) * np.exp(rng.normal(0, self.noise, means.shape)))

        day, segment = np.divmod(
            np.repeat(np.arange(means.size), rng.poisson(self.daily * shares).ravel()), SEGMENTS
        )
        hour = day * 24 + rng.integers(0, 24, len(day))
        # Further dimensions split the same cases into five segments each.
        splits = [(segment, SEGMENTS)] + [
            (rng.choice(5, len(day), p=[0.6, 0.25, 0.1, 0.04, 0.01]), 5)
            for _ in range(self.dimensions - 1)
        ]
        luck, counts, sums = rng.random(len(day)), [], []
        for metric in range(self.metrics):
            # Metrics share the day's noise, and correlate by about a half on one case.
            own = np.where(rng.random(len(day)) < 0.7, luck, rng.random(len(day)))
            scores = (own if metric else luck) < means[day, segment]
            for values, width in splits:
                cells, shape = hour * width + values, (DAYS, 24, width)
                counts.append(np.bincount(cells, None, np.prod(shape)).reshape(shape))
                sums.append(np.bincount(cells, scores, np.prod(shape)).reshape(shape))
        return np.concatenate(counts, axis=2), np.concatenate(sums, axis=2)


def new_detector(traffic, counts):
    detector = Detector(MonitorSettings().false_alert_days)
    each = counts.shape[2] // traffic.metrics
    detector.add_series(np.repeat(np.arange(traffic.metrics), each).tolist())
    return detector


def alarms(detector, counts, sums, days):
    """The day and series of each."""
    for day in days:
        turns = detector.look(day, np.stack([counts[day], sums[day], sums[day]]))
        yield from ((day, turn.series) for turn in turns if turn.fell)


def rule_scores(counts, sums):
    """How far under its last 28 days each day or week lies, for each of the other rules."""
    counts, sums = counts.sum(1), sums.sum(1)

    def window(values, days, back):
        totals = np.pad(values, ((days + back, 0), (0, 0))).cumsum(0)
        return totals[days:][:DAYS] - totals[:DAYS]

    def rolling(counts, sums):
        means = sums / np.maximum(counts, 1)
        days, first, second = (window(x, 28, 1) for x in (counts > 0, means, means**2))
        deviation = np.sqrt((second - first**2 / days) / (days - 1))
        return np.where(counts > 0, (first / days - means) / deviation, 0)

    with np.errstate(all="ignore"):
        week, earlier = window(counts, 7, 0), window(counts, 28, 7)
        good, good_earlier = window(sums, 7, 0), window(sums, 28, 7)
        pooled = (good + good_earlier) / (week + earlier)
        error = np.sqrt(pooled * (1 - pooled) * (1 / week + 1 / earlier))
        pooled_days = rolling(counts.sum(1, keepdims=True), sums.sum(1, keepdims=True))
        found = pooled_days, rolling(counts, sums), (good_earlier / earlier - good / week) / error
    return [np.nan_to_num(each, posinf=0, neginf=0)[WARM_UP:] for each in found]


def rule_false_alerts(scores, limit):
    """In 90 days. An alert mutes its series for a week."""
    over, muted, alerts = np.concatenate(scores, axis=1) > limit, 0, 0
    for day in over:
        fired = day & (muted <= 0)
        alerts, muted = alerts + fired.sum(), np.where(fired, 7, muted - 1)
    return alerts / len(scores) * 90 / len(over)


def tuned_limits(seeds):
    by_rule = zip(*(rule_scores(*Traffic().draw([seed, 1])) for seed in seeds), strict=True)
    limits = np.arange(2, 12, 0.05)
    return [next(x for x in limits if rule_false_alerts(each, x) <= 1) for each in by_rule]


def false_alerts(traffic, seeds):
    """In 90 days, for each trial."""
    found = []
    for seed in seeds:
        counts, sums = traffic.draw(seed)
        raised = alarms(new_detector(traffic, counts), counts, sums, range(DAYS))
        found.append(sum(day >= WARM_UP for day, _ in raised) * 90 / (DAYS - WARM_UP))
    return np.array(found)


def delays(quiet, changes, seeds, limits=()):
    """By change, trial and rule, the monitor first. A miss is infinite.

    Where a false alert is still open when the change comes, only a new alert counts.
    """
    found = np.full((len(changes), len(seeds), 1 + len(limits)), np.inf)
    for trial, seed in enumerate(seeds):
        past = quiet.draw(seed)
        warm = new_detector(quiet, past[0])
        list(alarms(warm, *past, range(CHANGE)))
        for index, change in enumerate(changes):
            traffic = replace(quiet, **change)
            counts, sums = traffic.draw(seed)
            counts[:CHANGE], sums[:CHANGE] = past[0][:CHANGE], past[1][:CHANGE]
            width = counts.shape[2] // traffic.metrics
            days = 7 if traffic.mix_shift else CAP if traffic.drop else DAYS - CHANGE
            for day, series in alarms(deepcopy(warm), counts, sums, range(CHANGE, CHANGE + days)):
                if traffic.mix_shift or series % width == traffic.segment:
                    found[index, trial, 0] = day - CHANGE + 1
                    break
            for rule, scores in enumerate(rule_scores(counts, sums) if limits else ()):
                pooled = traffic.mix_shift or scores.shape[1] == 1
                watched = scores.max(1) if pooled else scores[:, traffic.segment]
                over = np.flatnonzero(watched[CHANGE - WARM_UP :] > limits[rule])
                found[index, trial, rule + 1] = over[0] + 1 if len(over) else np.inf
    return found


def repeats(traffic, seeds):
    """How often a drop that lasts for 134 days is reported again, for each trial."""
    found = []
    for seed in seeds:
        counts, sums = traffic.draw(seed)
        raised = alarms(new_detector(traffic, counts), counts, sums, range(DAYS))
        found.append(sum(day >= CHANGE and series == traffic.segment for day, series in raised))
    return np.maximum(np.array(found) - 1, 0)


def second_falls(segment, first, second, seeds, daily=500):
    """Hours from a fall until its alert, when it comes 12 hours after a smaller one.

    Trials in which the first fall has raised no alert by then are left out. A miss is infinite.
    """
    found, traffic = [], Traffic(daily=daily)
    for seed in seeds:
        rng = np.random.default_rng([seed, 2])
        counts, sums = (each[: CHANGE + 8] for each in traffic.draw(seed))
        start, hours = CHANGE * 24 + rng.integers(24), np.arange(len(counts) * 24).reshape(-1, 24)
        loss = np.select([hours >= start + 12, hours >= start], [second, first])
        kept = 1 - loss / MEANS[segment]
        sums[..., segment] = rng.binomial(sums[..., segment].astype(int), kept)
        detector = new_detector(traffic, counts)
        raised = [
            turn.hour + 1 - (start + 12)
            for day in range(len(counts))
            for turn in detector.look(day, np.stack([counts[day], sums[day], sums[day]]))
            if turn.fell and turn.series == segment and turn.hour >= start
        ]
        if raised and raised[0] <= 0:
            found.append(min((hours for hours in raised if hours > 0), default=np.inf))
    return np.array(found)


def under_false_alerts(seeds, drop=0.2):
    """Days to find a drop that begins at the midnight after a false alert. A miss is infinite."""
    found, traffic = [], Traffic()
    for seed in seeds:
        counts, sums = traffic.draw(seed)
        detector, rng = new_detector(traffic, counts), np.random.default_rng([seed, 3])
        for day, series in alarms(detector, counts, sums, range(DAYS - CAP)):
            if day >= WARM_UP and detector.state.alarmed[series]:
                fallen, days = sums.copy(), range(day + 1, day + 1 + CAP)
                kept = 1 - drop / MEANS[series]
                fallen[days, :, series] = rng.binomial(sums[days, :, series].astype(int), kept)
                later = alarms(deepcopy(detector), counts, fallen, days)
                found.append(next((at - day for at, each in later if each == series), np.inf))
    return np.array(found)


def shown(values):
    return f"{values.mean():6.2f} ± {values.std() / np.sqrt(len(values)):.2f}"


def report_false_alerts(seeds):
    print("False alerts in 90 days (mean ± standard error)")
    for name, traffic, share in (
        ("as described", Traffic(), 1),
        ("square-root sampling", Traffic(power=0.5), 3),
        ("5,000 scores a day", Traffic(daily=5000), 3),
        ("daily noise 0.3", Traffic(noise=0.3), 3),
        ("four metrics", Traffic(metrics=4), 3),
        ("three dimensions", Traffic(dimensions=3), 3),
        ("after a shift of the mix", Traffic(mix_shift=True), 3),
    ):
        print(f"  {name:34}{shown(false_alerts(traffic, seeds[::share]))}", flush=True)
    print("Repeated alerts while a drop lasts")
    for share, drop in (("33%", 0.1), ("5%", 0.2)):
        again = repeats(Traffic(segment=SEGMENT_WITH[share], drop=drop), seeds[::6])
        print(f"  {f'{drop} at {share}':34}{shown(again)}")


def report_delays(seeds):
    limits = tuned_limits(seeds)
    rules = (f"{rule} at {limit:.1f}" for rule, limit in zip(RULES, limits, strict=True))
    print(f"{'':36}{'monitor':>13}" + "".join(f"{rule:>20}" for rule in rules))
    drops = [("33%", 0.1), ("5%", 0.1), ("5%", 0.2), ("1%", 0.1), ("1%", 0.2), ("1%", 0.3)]
    for title, quiet, chosen, others in (
        ("", Traffic(), drops, limits),
        (", square-root", Traffic(power=0.5), [("1%", 0.2)], ()),
        (", four metrics", Traffic(metrics=4), [("5%", 0.2), ("1%", 0.2)], ()),
    ):
        changes = [{"segment": SEGMENT_WITH[share], "drop": drop} for share, drop in chosen]
        for (share, drop), days in zip(chosen, delays(quiet, changes, seeds, others), strict=True):
            cells = (f"{shown(rule):>13}" for rule in np.minimum(days, CAP).T)
            print(f"{f'Days to find {drop} at {share}{title}':40}", *cells, sep="      ")
    changes = [{"segment": SEGMENT_WITH[share], "decline": 0.15} for share in ("5%", "1%")]
    found = delays(Traffic(), [*changes, {"mix_shift": True}], seeds, limits)
    titles = (
        "Slow decline caught at 5%",
        "Slow decline caught at 1%",
        "Alert in a mix shift's week",
    )
    for title, days, within in zip(titles, found, (DAYS, DAYS, 7), strict=True):
        print(f"{title:40}", *(f"{each:13.1%}" for each in (days <= within).mean(0)), sep="      ")


def report_second_falls(seeds):
    print("A second fall 12 hours after the first, at 33%")
    for daily, first, second in ((500, 0.3, 0.8), (500, 0.3, 0.6), (5000, 0.3, 0.6)):
        hours = second_falls(SEGMENT_WITH["33%"], first, second, seeds[::3], daily)
        print(
            f"  {first} then {second}, {daily} scores a day: {np.isfinite(hours).sum()} of "
            f"{len(hours)} found within six days, in a median of {np.median(hours):.0f} hours"
        )
    days = under_false_alerts(seeds[::3])
    print(f"A drop of 0.2 under a false alert: {np.isfinite(days).sum()} of {len(days)} found")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--seed", type=int, default=100_000, help="Under 1,000 were for tuning.")
    parser.add_argument("--only", choices=["false-alerts", "delays", "second-falls"])
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.trials)
    reports = {
        "false-alerts": report_false_alerts,
        "delays": report_delays,
        "second-falls": report_second_falls,
    }
    for name, report in reports.items():
        if options.only in (None, name):
            report(seeds)


if __name__ == "__main__":
    main()
