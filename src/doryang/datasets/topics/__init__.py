"""Topics of queries, and their names."""
