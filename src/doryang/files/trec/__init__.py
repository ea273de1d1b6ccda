"""Relevance judgments and ranked results, in TREC's and BEIR's formats."""
