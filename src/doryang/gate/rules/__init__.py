"""Proposes, measures and proves rules, and refuses to loosen them without a reason.

Read `noise.py`, `proposals.py` and `proof.py`, then `ratchet.py` and `loosenings.py`.
"""
