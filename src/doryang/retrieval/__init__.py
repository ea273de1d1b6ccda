"""Scores ranked results against relevance judgments, in TREC's and BEIR's formats."""
