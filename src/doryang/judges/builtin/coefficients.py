"""Written by benchmarks/fit_builtin.py."""

INTERCEPT = 4.85
WEIGHTS = {
    "new_share": -1.92,
    "mostly_new": -1.82,
    "new_amount": -0.50,
    "new_pairs": -2.20,
    "spliced": -0.78,
    "new_number": -2.34,
    "moved_number": -0.57,
    "new_name": -1.92,
    "moved_name": -0.12,
    "lone_negation": -2.07,
    "changed_number": -3.45,
    "changed_name": -2.96,
    "changed_negation": -4.88,
    "opposite": -6.04,
}
