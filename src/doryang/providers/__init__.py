"""Language models and embedders behind an API: calling, retrying, caching and paying."""
