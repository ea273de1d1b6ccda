"""Written by benchmarks/fit_builtin.py."""

INTERCEPT = 4.83
WEIGHTS = {
    "new_share": -1.99,
    "mostly_new": -1.77,
    "new_amount": -0.47,
    "new_pairs": -2.19,
    "spliced": -0.75,
    "new_number": -2.34,
    "moved_number": -0.56,
    "new_name": -2.07,
    "moved_name": -0.10,
    "lone_negation": -1.90,
    "changed_number": -3.44,
    "changed_name": -3.96,
    "changed_negation": -4.84,
    "opposite": -6.07,
}
