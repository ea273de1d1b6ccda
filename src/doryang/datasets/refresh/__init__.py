"""Bringing a set up to date with traffic."""
