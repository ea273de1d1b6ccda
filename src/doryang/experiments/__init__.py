"""Compares runs: their scores case by case, and their answers head to head."""
