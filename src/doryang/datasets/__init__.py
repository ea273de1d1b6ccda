"""Evaluation sets that stay true to traffic: building, topics, drift and refreshing."""
