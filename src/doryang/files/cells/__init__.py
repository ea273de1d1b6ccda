"""What one cell means, whichever format it came from."""
