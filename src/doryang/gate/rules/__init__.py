"""Propose, measure and prove rules, and keep them from creeping."""
