"""Written by benchmarks/judges/fit_builtin.py."""

INTERCEPT = 4.70
WEIGHTS = {
    "new_share": -1.93,
    "mostly_new": -1.97,
    "new_amount": -0.45,
    "new_pairs": -2.00,
    "spliced": -0.73,
    "new_number": -1.99,
    "moved_number": -0.57,
    "new_name": -1.83,
    "moved_name": -0.36,
    "lone_negation": -1.33,
    "changed_number": -3.73,
    "changed_name": -4.28,
    "changed_negation": -2.77,
    "opposite": -7.56,
    "polarity": -2.69,
    "grafted": -5.56,
    "swapped": -8.03,
}
