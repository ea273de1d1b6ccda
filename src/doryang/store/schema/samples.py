"""Sampled production traffic and its scores."""
