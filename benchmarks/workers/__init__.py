"""How workers scale, and what a cluster needs."""
