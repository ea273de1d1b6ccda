"""Relevance judgments and ranked results, in TREC's and BEIR's formats."""

from doryang.files.trec.reading import read_qrels, read_run

__all__ = ["read_qrels", "read_run"]
