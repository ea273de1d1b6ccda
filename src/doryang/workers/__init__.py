"""Scoring on workers. The store says what is to be done; the broker only wakes a worker for it."""
