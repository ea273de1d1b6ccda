"""Give each bad case one cause, from its scores alone, and rank the causes by their cost."""
