"""Whether a set, and its scores, still stand for traffic."""
