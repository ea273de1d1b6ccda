"""Calibration: how far a judge agrees with people, where it is biased, and how to improve it."""
