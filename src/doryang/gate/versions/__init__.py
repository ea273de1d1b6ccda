"""Git history, and running the old version beside the new."""
