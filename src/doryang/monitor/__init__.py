"""Watch each metric in each segment, and explain what fell."""
