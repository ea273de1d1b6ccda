"""Sampled production traffic. Times are given as datetimes; `until` is not included."""
