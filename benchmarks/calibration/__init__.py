"""Corrected means, calibration statuses, panel weights and the audit."""
