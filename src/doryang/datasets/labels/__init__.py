"""Labels: what needs them, taking them in, and when they go stale."""
