"""Drift on simulated topic counts, beside the fixed rule "alert when KL > 0.1".

Shares are proportional to 1/rank, topics are known perfectly and queries are independent. There
are 900 trials without a change and 300 with one.

    Topics, reference, window        False alarms    The fixed rule's    New topic named: 2%    5%
    77, 5,000, 5,000 (a snapshot)              0%                  0%                   100%  100%
    77, 100, 5,000                           4.0%               99.8%                     0%   91%
    20, 100, 500                             3.8%               46.4%                     0%   50%

With 300 reference queries, a new 5% topic is always named. A stratified set raises 2.3% false
alarms by its weights, and none by its snapshot.
"""

import argparse

import numpy as np

from doryang.stats import Grouping, compare_mixes
from doryang.stats.drift import smoothed_kl

SIZES = [(20, 100, 500), (77, 100, 5000), (20, 300, 5000), (77, 300, 5000), (77, 1000, 500)]
SNAPSHOT = (77, 5000, 5000)


def zipf(topics):
    """With a last topic that nobody asks yet."""
    shares = np.append(1 / np.arange(1, topics + 1), 0)
    return shares / shares.sum()


def with_new_topic(shares, share):
    return np.append(shares[:-1] * (1 - share), share)


def alarm_rates(draw, trials, rng):
    """The recipe's, Doryang's, and how often Doryang names the last topic as growing."""
    alarms = np.zeros(3)
    for _ in range(trials):
        reference, window = (np.asarray(side, dtype=float) for side in draw())
        seen = reference + window > 0
        grouping = Grouping(reference[seen], window[seen], np.arange(seen.sum()))
        (outcome,) = compare_mixes([grouping], rng)
        named = seen[-1] and any(seen.sum() - 1 in move.cells for move in outcome.growing)
        alarms += smoothed_kl(reference[seen], window[seen]) > 0.1, outcome.drifted, named
    return alarms / trials


def sampled(before, n, after, m, rng):
    return lambda: (rng.multinomial(n, before), rng.multinomial(m, after))


def plain_rows(trials, rng):
    print("topics, reference, window | false alarms: recipe, Doryang | 2%, 5% topic named")
    for topics, n, m in (*SIZES, SNAPSHOT):
        shares = zipf(topics)
        recipe, ours, _ = alarm_rates(sampled(shares, n, shares, m, rng), trials, rng)
        power = [
            alarm_rates(sampled(shares, n, with_new_topic(shares, s), m, rng), trials // 3, rng)
            for s in (0.02, 0.05)
        ]
        found = ", ".join(f"{named:.1%} (recipe alerts {alerts:.0%})" for alerts, _, named in power)
        print(f"{topics}, {n}, {m} | {recipe:.1%}, {ours:.1%} | {found}")


def stratified_rows(trials, rng):
    print("300 cases, half from a stratum with 5% of traffic | false alarms: recipe, Doryang")
    common = zipf(20)[:-1]
    rare = common[::-1]
    traffic = 0.95 * common + 0.05 * rare
    weights = np.array([0.95, 0.05]) / 150
    effective = 1 / (150 * np.square(weights).sum())

    def strata():
        return np.array([rng.multinomial(150, common), rng.multinomial(150, rare)])

    references = {
        "without its weights": lambda: strata().sum(axis=0),
        "weighted, at its effective size": lambda: effective * weights @ strata(),
        "by its snapshot": lambda: rng.multinomial(5000, traffic),
    }
    for name, reference in references.items():
        recipe, ours, _ = alarm_rates(
            lambda reference=reference: (reference(), rng.multinomial(5000, traffic)), trials, rng
        )
        print(f"{name} | {recipe:.1%}, {ours:.1%}")


def jittered_rows(trials, rng):
    print("77 shares times lognormal noise, 5,000 a side | alerts: recipe, Doryang")
    shares = zipf(77)
    for sigma in (0.15, 0.6):

        def draw(sigma=sigma):
            moved = shares * rng.lognormal(0, sigma, len(shares))
            return sampled(shares, 5000, moved / moved.sum(), 5000, rng)()

        recipe, ours, _ = alarm_rates(draw, trials // 3, rng)
        print(f"sigma {sigma} | {recipe:.1%}, {ours:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--trials", type=int, default=900)
    trials = parser.parse_args().trials
    print(f"{trials} trials without a change, {trials // 3} with one")
    for rows in (plain_rows, stratified_rows, jittered_rows):
        rows(trials, np.random.default_rng(2027))
