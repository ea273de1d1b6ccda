"""Views of results, and how they are drawn."""
