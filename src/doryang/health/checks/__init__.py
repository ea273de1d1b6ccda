"""Checks of the set, the judge, reviewers' flags and the gate, which raise events."""

from doryang.health.checks.schedule import run_due_checks

__all__ = ["run_due_checks"]
