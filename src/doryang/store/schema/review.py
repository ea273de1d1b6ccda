"""The queue of answers for people to label."""
