"""Metrics beside ragas and people, their intervals, and diagnosis."""
