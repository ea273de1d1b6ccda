"""Building case sets, detecting drift and refreshing."""
