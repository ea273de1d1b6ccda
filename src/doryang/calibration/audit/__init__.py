"""Measure a judge's biases: position, length, self-preference and style, and its noise."""

SAMPLE = 100
"""Answers to probe: enough to clear a steady judge at the usual tolerance."""
TOLERANCE = 0.05
"""The share of the scale up to which an effect is taken to be harmless."""
