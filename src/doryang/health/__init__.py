"""Whether the numbers can be trusted: `status`, the scheduled checks and the front page."""
