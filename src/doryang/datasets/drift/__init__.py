"""How one sample of traffic differs from another."""
