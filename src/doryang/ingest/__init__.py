"""Takes in production traffic: traces, sampling, scoring and retention."""
