"""Runs as arrays of scores, and their paired differences."""
