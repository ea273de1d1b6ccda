"""Written by benchmarks/fit_builtin.py."""

INTERCEPT = 4.86
WEIGHTS = {
    "new_share": -1.91,
    "mostly_new": -1.82,
    "new_amount": -0.50,
    "new_pairs": -2.20,
    "spliced": -0.78,
    "new_number": -2.30,
    "moved_number": -0.55,
    "new_name": -1.88,
    "moved_name": -0.11,
    "lone_negation": -2.07,
    "changed_number": -3.45,
    "changed_name": -2.80,
    "changed_negation": -4.89,
    "opposite": -6.05,
}
