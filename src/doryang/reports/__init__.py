"""Views of results: terminal, HTML and JSON."""
