"""Metric declarations: name, inputs, range, direction, version and arithmetic."""
