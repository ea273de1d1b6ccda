"""The exactness and speed of retrieval metrics."""
