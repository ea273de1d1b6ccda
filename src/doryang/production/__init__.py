"""Live traffic: take it in, sample it, score it and have it reviewed."""
