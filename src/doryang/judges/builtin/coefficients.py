"""Written by benchmarks/fit_builtin.py."""

INTERCEPT = 4.0
WEIGHTS = {
    "new_share": -3.0,
    "new_amount": -0.7,
    "outside_closest": -0.5,
    "outside_evidence": -1.0,
    "new_pairs": -1.0,
    "spliced": -0.5,
    "new_number": -1.0,
    "moved_number": -0.5,
    "new_name": -1.0,
    "moved_name": -0.3,
    "replaced_word": -0.5,
    "new_negation": -1.0,
    "changed_number": -3.5,
    "changed_name": -3.5,
    "changed_negation": -4.5,
    "opposite": -3.0,
}
