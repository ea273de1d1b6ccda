"""Synthetic cases, written from a corpus by a language model and checked against it."""
