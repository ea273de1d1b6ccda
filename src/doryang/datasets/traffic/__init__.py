"""Query logs, read as redacted traffic."""
